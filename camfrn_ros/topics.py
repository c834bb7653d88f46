"""The image topics that the node publishes, and that `camfrn run` writes to a bag."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from camfrn_ros.arrays import Bytes
from camfrn_ros.imaging.palette import Colour, colourise, overlay
from camfrn_ros.inference.pipeline import Result

NODE_NAME = "camfrn"


class ImageTopic(NamedTuple):
    needs: tuple[str, ...]  # fields of `Result`
    paint: Callable[..., Bytes] | None = None  # takes those fields, then the palette

    def render(self, result: Result, palette: Sequence[Colour]) -> Bytes:
        maps: list[Bytes] = [getattr(result, name) for name in self.needs]
        return self.paint(*maps, palette) if self.paint else maps[0]


# By name under ~/output/.
IMAGE_TOPICS = {
    "image": ImageTopic(("restored",)),
    "labels": ImageTopic(("labels",)),
    "color": ImageTopic(("labels",), colourise),
    "overlay": ImageTopic(("restored", "labels"), overlay),
    "confidence": ImageTopic(("confidence",)),
    "flare": ImageTopic(("flare_map",)),
}


def topics_of(outputs: Collection[str]) -> dict[str, ImageTopic]:
    """The topics that these outputs can fill."""
    return {name: topic for name, topic in IMAGE_TOPICS.items() if set(topic.needs) <= set(outputs)}


def image_fields(pixels: Bytes) -> dict[str, Any]:
    """An Image message's fields, bar its header and data, for unpadded rows."""
    height, width = pixels.shape[:2]
    encoding = "rgb8" if pixels.ndim == 3 else "mono8"
    step = pixels.size // height
    return {"height": height, "width": width, "encoding": encoding, "is_bigendian": 0, "step": step}


def camera_info_topic(image_topic: str) -> str:
    """By convention, a camera's calibration is its image's sibling."""
    return image_topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"
