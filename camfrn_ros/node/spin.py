"""Runs the node until it is told to stop."""

import logging
import os
import threading
from typing import Any

from rclpy.executors import SingleThreadedExecutor

from camfrn_ros.node.perception import SUCCESS, PerceptionNode
from camfrn_ros.node.segments import reclaim_segments
from camfrn_ros.node.session import FAILED_START
from camfrn_ros.node.watchdog import Watchdog

POLL = 0.1  # seconds between looks at `stopping`
PATIENCE = 2.0  # seconds to wait, on the way out, for the frame in hand


class RosLogHandler(logging.Handler):
    """Sends the library's log, such as the backend's choice, to the node's."""

    def __init__(self, logger: Any) -> None:
        super().__init__()
        self.logger = logger

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy ties each line of code to one severity.
        if record.levelno >= logging.WARNING:
            self.logger.warning(record.getMessage())
        else:
            self.logger.info(record.getMessage())


def spin_once(node: PerceptionNode, executor: SingleThreadedExecutor) -> None:
    try:
        executor.spin_once(POLL)
    except RuntimeError as error:
        # rclpy raises when a client asks, by id, for a transition that the state does not allow.
        if "transition" not in str(error).lower():
            raise
        node.get_logger().error(f"refused a lifecycle request: {error}")


def serve(node: PerceptionNode, executor: SingleThreadedExecutor) -> int:
    settings = node.parameters.current
    if settings.autostart or settings.build_only:
        if node.trigger_configure() != SUCCESS or (worker := node.worker) is None:
            return FAILED_START
        # Services answer while an engine builds.
        while node.worker is worker and not (worker.warm.is_set() or node.stopping.is_set()):
            spin_once(node, executor)
        if settings.build_only or node.stopping.is_set():
            return 0
        # Unless a lifecycle client has taken over meanwhile.
        if node.worker is worker and worker.camera is None and node.trigger_activate() != SUCCESS:
            return FAILED_START
    while not node.stopping.is_set():
        spin_once(node, executor)
    return 0


def spin(stopping: threading.Event) -> int:
    """Return the process's exit status."""
    node = PerceptionNode(stopping)
    reclaim_segments()
    library_log = logging.getLogger("camfrn_ros")
    library_log.setLevel(logging.INFO)
    library_log.addHandler(RosLogHandler(node.get_logger()))
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    watchdog = Watchdog(node)
    watchdog.start()
    status = serve(node, executor)
    watchdog.stop()
    if worker := node.worker:
        worker.stop()
        worker.join(PATIENCE)
        if worker.is_alive():
            # Python's own exit would abort on a thread that is still in native code.
            os._exit(status)
    executor.shutdown()
    node.destroy_node()
    return status
