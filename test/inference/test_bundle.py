import pytest

from camfrn_ros import BundleError
from camfrn_ros.inference.bundle import load_bundle
from support.bundles import SHIPPED, mirror_bundle

BUDGETS = {"camfrn-rt": 28e6, "camfrn-small": 17e6, "otgan-small": 3e6}


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_bundle_keeps_its_budget_and_credits_its_data(name):
    bundle = load_bundle(name)
    assert sum(path.stat().st_size for path in bundle.folder.iterdir()) <= BUDGETS[name]
    assert "Non-commercial" in bundle.manifest.licence
    assert any("CamVid" in data.credit for data in bundle.manifest.training_data)
    assert b".py" not in b"".join(node.SerializeToString() for node in bundle.graph.graph.node)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(BundleError, match=r"'camfrn_rt'.*camfrn-rt"):
        load_bundle("camfrn_rt")


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("model.onnx", lambda data: data[:-9], "checksum"),
        ("model.yaml", lambda data: data.replace(b"version: 1", b"version: 2"), "upgrade"),
        ("model.yaml", lambda data: b"", "no format_version"),
        ("model.yaml", lambda data: data + b"\n]: [", "damaged"),
        ("model.yaml", lambda data: data.replace(b"dark, ", b""), "one colour for each class"),
    ],
)
def test_a_damaged_bundle_names_the_file_and_the_cause(tmp_path, file, change, cause):
    path = mirror_bundle(tmp_path) / file
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(BundleError, match=f"(?s){file}.*{cause}"):
        load_bundle(tmp_path)


def test_an_int8_graph_may_be_absent_but_not_damaged(tmp_path):
    assert load_bundle(mirror_bundle(tmp_path, int8_sha256="0" * 64)).int8_graph is None
    (tmp_path / "model.int8.onnx").write_bytes((tmp_path / "model.onnx").read_bytes())
    with pytest.raises(BundleError, match=r"model\.int8\.onnx is damaged"):
        load_bundle(tmp_path)


def test_a_folder_without_a_bundle_says_what_it_lacks(tmp_path):
    with pytest.raises(BundleError, match=r"not a bundle.*model\.yaml"):
        load_bundle(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows_opens(tmp_path, encoding):
    path = mirror_bundle(tmp_path) / "model.yaml"
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert load_bundle(tmp_path).manifest.classes == ["dark", "bright"]
