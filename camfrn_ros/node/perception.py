"""The lifecycle node. A frame goes from `Camera` through `Worker` to `Outputs`."""

import threading
from typing import Any

from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from camfrn_ros.errors import CamfrnError
from camfrn_ros.inference.pipeline import Pipeline
from camfrn_ros.node.camera import Camera
from camfrn_ros.node.outputs import Outputs
from camfrn_ros.node.parameters import ParameterError, Parameters
from camfrn_ros.node.worker import Worker
from camfrn_ros.topics import NODE_NAME

SUCCESS, FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE
POLL = 0.05  # seconds


class PerceptionNode(LifecycleNode):
    """`stopping` is set when the process is told to end, and cuts every wait short."""

    def __init__(self, stopping: threading.Event) -> None:
        super().__init__(NODE_NAME)
        self.stopping = stopping
        self.worker: Worker | None = None
        self.parameters = Parameters(self, lambda: self.worker is not None)

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Load the model, and start warming it up."""
        settings = self.parameters.current
        # rclpy would swallow an exception here without a word.
        try:
            if bool(settings.width) != bool(settings.height) or (
                settings.build_only and not settings.width
            ):
                raise ParameterError(
                    "set both width and height, to the size of the camera's frames"
                )
            pipeline = Pipeline.load(settings.model, settings.backend, threads=settings.threads)
            outputs = Outputs(self, pipeline.bundle)
        except Exception as error:
            self.get_logger().error(str(error) if isinstance(error, CamfrnError) else repr(error))
            return FAILURE
        self.worker = Worker(pipeline, outputs, self.parameters, self.get_logger())
        self.worker.start()
        return SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Subscribe, once the model is warm."""
        worker = self.worker
        while worker and not self.stopping.is_set():
            if worker.warm.wait(POLL):
                try:
                    camera = Camera(self, self.parameters.current.transport, self.offer)
                except Exception as error:
                    self.get_logger().error(f"cannot subscribe to the camera: {error!r}")
                    return FAILURE
                worker.attach(camera)
                self.get_logger().info(f"active, on {camera.images.topic}")
                return SUCCESS
        return FAILURE

    def offer(self, message: Any) -> None:
        """A closed subscription lingers until a garbage collection, and must not hold the model."""
        if self.worker:
            self.worker.offer(message)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self.worker:
            self.worker.detach()
        return SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Release the model, once the frame or the build in hand is done."""
        if worker := self.worker:
            worker.stop()
            while worker.is_alive():
                worker.join(POLL)
                if self.stopping.is_set():
                    return FAILURE
            self.worker = None
            worker.outputs.close()
        return SUCCESS

    on_shutdown = on_error = on_cleanup
