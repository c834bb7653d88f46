"""Publishes diagnostics, and ends a process that cannot go on."""

import os
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from std_msgs.msg import Header

from camfrn_ros.inference.backend import has_nvidia_gpu
from camfrn_ros.node.health import Level
from camfrn_ros.node.session import FAILED_START, FAULT
from camfrn_ros.node.worker import Worker

if TYPE_CHECKING:
    from camfrn_ros.node.perception import PerceptionNode

CHECK_PERIOD, REPORT_PERIOD = 0.1, 1.0  # seconds
# Long enough for the last report to leave.
LAST_WORDS = 0.3


def status_name(node_name: str) -> str:
    return f"{node_name}: pipeline"


class Watchdog(threading.Thread):
    """Has a thread of its own, so it works while inference or the executor is stuck."""

    def __init__(self, node: "PerceptionNode") -> None:
        super().__init__(name="watchdog", daemon=True)
        self.node = node
        self.publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.has_gpu = has_nvidia_gpu()
        self.stopping = threading.Event()

    def run(self) -> None:
        reported = 0.0
        while not self.stopping.wait(CHECK_PERIOD):
            worker = self.node.worker
            if worker and (cause := worker.fatal or self.hang(worker)):
                self.node.get_logger().fatal(cause)
                self.report(worker, [(Level.ERROR, cause)])
                time.sleep(LAST_WORDS)
                # An ordinary exit would wait for the stuck thread.
                os._exit(FAULT if worker.warm.is_set() else FAILED_START)
            if time.monotonic() - reported >= REPORT_PERIOD:
                reported = time.monotonic()
                self.report(worker, list(self.findings(worker)))

    def stop(self) -> None:
        self.stopping.set()
        self.join()

    def hang(self, worker: Worker) -> str | None:
        activity, settings = worker.activity, self.node.parameters.current
        if activity is None:
            return None
        limit = settings.build_timeout if activity.building else settings.hang_timeout
        if time.monotonic() - activity.since < limit:
            return None
        work = "a build" if activity.building else "a frame"
        return f"the backend has hung: {work} took over {limit} s"

    def findings(self, worker: Worker | None) -> Iterator[tuple[Level, str]]:
        if worker is None:
            yield Level.WARN, "unconfigured"
            return
        activity, camera, pipeline = worker.activity, worker.camera, worker.pipeline
        busy = time.monotonic() - activity.since if activity else 0
        if not worker.warm.is_set() or (activity and activity.building and busy > REPORT_PERIOD):
            yield Level.WARN, f"warming up or building an engine, for {busy:.0f} s so far"
        elif camera is None:
            yield Level.WARN, "inactive"
        else:
            if busy > max(self.node.parameters.current.max_age, REPORT_PERIOD):
                yield Level.ERROR, f"the backend has not answered for {busy:.0f} s"
            yield from worker.health.faults(self.node.parameters.current, camera.why_silent)
        if self.has_gpu and pipeline.backend.name != "tensorrt":
            yield Level.WARN, f"the GPU is unused, because {pipeline.backend_reason}"

    def report(self, worker: Worker | None, findings: list[tuple[Level, str]]) -> None:
        findings.sort(key=lambda finding: -finding[0])
        values = {}
        if worker:
            values = {
                "model": worker.pipeline.bundle.manifest.name,
                "backend": worker.pipeline.backend.name,
            }
            if camera := worker.camera:
                values["image_topic"] = camera.images.topic
            values |= worker.health.figures()
        status = DiagnosticStatus(
            level=bytes([findings[0][0] if findings else Level.OK]),
            name=status_name(self.node.get_fully_qualified_name()),
            message="; ".join(text for _, text in findings) or "OK",
            hardware_id=self.node.resolve_topic_name("~/input/image"),
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        header = Header(stamp=self.node.get_clock().now().to_msg())
        self.publisher.publish(DiagnosticArray(header=header, status=[status]))
