"""The shipped bundles, and tiny real ones."""

import hashlib

from onnx import parser

from camfrn_ros.inference.bundle import Manifest, write_manifest
from camfrn_ros.resources import shipped

SHIPPED = sorted(path.name for path in shipped("models").iterdir())
# It restores nothing, calls bright pixels class 1, and scores a frame by its brightness.
MIRROR = """
<ir_version: 9, opset_import: ["": 18]>
mirror (uint8[1, H, W, 3] image) => (uint8[1, H, W, 3] restored, uint8[1, H, W] labels,
                                     float[1] flare_score)
<int64[1] last = {3}, int64[3] frame = {1, 2, 3}, float white = {WHITE}> {
    levels = Cast <to = 1> (image)
    restored = Cast <to = 2> (levels)
    shares = Div (levels, white)
    grey = ReduceMean <keepdims = 0> (shares, last)
    bright = Round (grey)
    labels = Cast <to = 2> (bright)
    flare_score = ReduceMean <keepdims = 0> (shares, frame)
}
"""


def mirror_bundle(folder, white="255.0", **fields):
    graph = parser.parse_model(MIRROR.replace("WHITE", white)).SerializeToString()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(graph)
    classes = {"classes": ["dark", "bright"], "palette": [(0, 0, 255), (255, 255, 0)]}
    checksum = hashlib.sha256(graph).hexdigest()
    write_manifest(folder, Manifest(**{"name": "mirror", "sha256": checksum} | classes | fields))
    return folder
