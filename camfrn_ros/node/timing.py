"""Times the node over DDS, beside one that only republishes."""

from itertools import repeat

from camfrn_ros.arrays import Bytes
from camfrn_ros.errors import CamfrnError
from camfrn_ros.evaluation.machine import peak_memory
from camfrn_ros.evaluation.series import percentiles
from camfrn_ros.inference.pipeline import Pipeline
from camfrn_ros.node.private import private_node, settings_for
from camfrn_ros.node.roundtrip import main_topics
from camfrn_ros.recordings.recording import Frame


def time_nodes(
    model: str, pipeline: Pipeline, rgb: Bytes, rate: float, seconds: float
) -> dict[str, dict[str, float]]:
    """Latencies run from the camera's stamp to a subscriber's callback."""
    height, width = rgb.shape[:2]
    settings = settings_for(model, pipeline.backend.name, rgb)
    nodes = {
        "node": private_node(settings, main_topics(pipeline.available)),
        "node that only republishes": private_node({}, ["image"], module="camfrn_ros.node.relay"),
    }
    rows = {}
    for name, starting in nodes.items():
        with starting as (trip, process):
            trip.stream(repeat(Frame("", 0, rgb), max(round(rate * seconds), 2)), rate)
            if not (latencies := list(trip.returned().values())):
                raise CamfrnError(f"no {width}x{height} frame came back from the {name}")
            rows[name] = percentiles("latency", latencies) | {
                "rate_hz": trip.figures()["live_rate_hz"],
                "memory_mb": peak_memory(process.pid),
            }
    return rows
