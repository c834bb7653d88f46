"""Real builds of the package, from a copy of the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = ["camfrn_ros", "training", "models", "config", "launch", "resource"]
FILES = ["package.xml", "setup.py", "setup.cfg", "pyproject.toml"]


def copy_checkout(folder):
    folder.mkdir(parents=True)
    for path in map(ROOT.joinpath, FOLDERS + FILES):
        (shutil.copytree if path.is_dir() else shutil.copy)(path, folder / path.name)
    return folder


def colcon_build(workspace, *options):
    """Return the command that runs its arguments with the workspace sourced."""
    copy_checkout(workspace / "src" / "camfrn_ros")
    colcon = shutil.which("colcon", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    environment = os.environ | {"VIRTUAL_ENV": sys.prefix}
    subprocess.run([colcon, "build", *options], cwd=workspace, env=environment, check=True)
    return ["bash", "-c", 'source "$0" && exec "$@"', str(workspace / "install/setup.bash")]
