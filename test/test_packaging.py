"""Each way of installing gives a product that works outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from support.installs import colcon_build, copy_checkout
from support.recordings import flat, write_folder

PROBE = """
import camfrn_ros, camfrn_training
from camfrn_ros.resources import shipped
for path in ("config/fastdds.xml", "recipes/finetune.yaml", "models/camfrn-rt/weights.safetensors"):
    kind, name = path.split("/", 1)
    print((shipped(kind) / name).resolve(strict=True))
print(camfrn_ros.__file__, camfrn_training.__file__, sep="\\n")
"""


def check_product(home, prefix, command, environment=None):
    def output(*words):
        return subprocess.check_output([*prefix, *words], cwd=home, env=environment, text=True)

    paths = output(sys.executable, "-c", PROBE).splitlines()
    assert [path for path in paths if not path.startswith(str(home))] == []
    output(command, "evaluate", write_folder(home / "frames", [flat(90)]), "--backend", "cpu")
    assert "camfrn-rt" in (home / "report/report.html").read_text()


def test_pip_installs_a_wheel_of_a_git_clone(tmp_path):
    clone = copy_checkout(tmp_path / "clone")
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], ["commit", "--message", "All"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
    ]
    subprocess.run([*pip, "--target", tmp_path / "site", f"git+{clone.as_uri()}"], check=True)
    shutil.rmtree(clone)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    check_product(tmp_path, [], tmp_path / "site/bin/camfrn", environment)


@pytest.mark.parametrize("options", [[], ["--symlink-install"]], ids=["copied", "linked"])
def test_colcon_builds_it_for_the_virtual_environment(tmp_path, options):
    sourced, prefix = colcon_build(tmp_path, *options), tmp_path / "install/camfrn_ros"
    if not options:
        shutil.rmtree(tmp_path / "src")
    check_product(tmp_path, sourced, prefix / "lib/camfrn_ros/camfrn")
    assert (prefix / "lib/camfrn_ros/perception_node").read_text().startswith(f"#!{sys.prefix}/")
    assert (prefix / "share/camfrn_ros/launch/pipeline.launch.py").exists()
