"""`camfrn evaluate --live`: a drive replayed in real time through a node."""

import logging
import time
from collections.abc import Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from tqdm import tqdm

from camfrn_ros.errors import CamfrnError
from camfrn_ros.evaluation.series import thinned
from camfrn_ros.inference.pipeline import Pipeline
from camfrn_ros.node.private import private_node, settings_for
from camfrn_ros.node.roundtrip import Roundtrip, main_topics, spinning
from camfrn_ros.node.watchdog import status_name
from camfrn_ros.recordings.recording import NANOSECONDS, Recording
from camfrn_ros.topics import NODE_NAME

log = logging.getLogger(__name__)
# Seconds to listen for a running node's diagnostics, which come every second.
DISCOVERY = 4.0


def replayed(trip: Roundtrip, recording: Recording, rate: float | None) -> dict[str, Any]:
    trip.stream(tqdm(recording, "live", recording.count, unit="frame", disable=None), rate)
    returned = trip.returned()
    seconds = [(stamp - trip.stamps[0]) / NANOSECONDS for stamp in returned]
    return {
        "sent": len(trip.stamps),
        "returned": len(returned),
        "figures": trip.figures(),
        "timeline": {"latency_ms": thinned(seconds, [*returned.values()])} if returned else {},
    }


def find_running(node: Node, target: str) -> dict[str, str] | None:
    """What the node named `target` says of itself, if it is running."""
    found: list[dict[str, str]] = []

    def listen(message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name == status_name(target):
                found.append({each.key: each.value for each in status.values})

    node.create_subscription(DiagnosticArray, "/diagnostics", listen, 50)
    # All of it, as a live camera may be discovered well after the node.
    time.sleep(DISCOVERY)
    return found[-1] if found else None


def through_running(
    node: Node, target: str, about: Mapping[str, str], recording: Recording, rate: float | None
) -> dict[str, Any]:
    topic = about.get("image_topic")
    if not topic or topic.endswith("/compressed"):
        raise CamfrnError(f"{target} must be active, with raw transport, for a live evaluation")
    # Old frames must never be mixed into a real camera's.
    if node.count_publishers(topic):
        raise CamfrnError(f"something already publishes {topic}; stop it for a live evaluation")
    labels = ["labels"] if node.count_publishers(f"{target}/output/labels") else []
    trip = Roundtrip(node, target, topic, main_topics(labels))
    trip.wait_for(None)
    name = f"{about['model']}, live in {target}"
    return {"name": name, "backend": about["backend"]} | replayed(trip, recording, rate)


def evaluate_live(
    recording: Recording, target: str | None, pipelines: Mapping[str, Pipeline], rate: float | None
) -> list[dict[str, Any]]:
    """Use the node named `target`, or the usual one. Failing both, start one for each model."""
    name = "/" + (target or NODE_NAME).lstrip("/")
    with spinning(Node("camfrn_evaluate")) as node:
        if (about := find_running(node, name)) is not None:
            return [through_running(node, name, about, recording, rate)]
    if target:
        raise CamfrnError(f"no node named {name} reports on /diagnostics")
    log.info("%s is not running, so each model gets a node of its own", name)
    first = next(iter(recording)).rgb
    entries = []
    for model, pipeline in pipelines.items():
        backend = pipeline.backend.name
        parameters = settings_for(model, backend, first)
        with private_node(parameters, main_topics(pipeline.available)) as (trip, _):
            about = {"name": f"{model}, live", "backend": backend}
            entries.append(about | replayed(trip, recording, rate))
    return entries
