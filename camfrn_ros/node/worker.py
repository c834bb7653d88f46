"""The inference thread: from the newest message to its published results."""

import threading
import time
from typing import Any, NamedTuple

import numpy as np

from camfrn_ros.errors import FrameError
from camfrn_ros.imaging.encodings import Decoder
from camfrn_ros.inference.pipeline import Pipeline
from camfrn_ros.node.camera import Camera
from camfrn_ros.node.health import Health
from camfrn_ros.node.outputs import Outputs
from camfrn_ros.node.parameters import Parameters
from camfrn_ros.recordings.recording import stamp_of
from camfrn_ros.topics import IMAGE_TOPICS

# A CUDA context does not recover from most errors, so only a new process helps.
MOST_FAILURES_IN_A_ROW = 3
LOG_PERIOD = 5.0  # seconds
ANY_SIZE = 360, 480
USUAL_OUTPUTS = ((), ("labels",), ("restored",), ("restored", "labels"))


class Activity(NamedTuple):
    """What the thread is inside, for the watchdog."""

    building: bool
    since: float


class Worker(threading.Thread):
    """Holds one waiting frame at most. It sets `fatal` when it can do no more."""

    def __init__(
        self, pipeline: Pipeline, outputs: Outputs, parameters: Parameters, logger: Any
    ) -> None:
        super().__init__(name="inference", daemon=True)
        self.pipeline, self.outputs = pipeline, outputs
        self.parameters, self.logger = parameters, logger
        self.health = Health()
        self.decoder = Decoder(parameters.current.bit_depth)
        self.warm = threading.Event()
        self.fatal: str | None = None
        self.activity: Activity | None = None
        self.wake = threading.Condition()
        self.waiting: tuple[Any, float] | None = None
        self.stopping = False
        # Held while publishing, so that nothing is sent once `detach` has returned.
        self.sending = threading.Lock()
        self.camera: Camera | None = None

    def attach(self, camera: Camera) -> None:
        self.health.start()
        self.camera = camera

    def detach(self) -> None:
        with self.sending:
            camera, self.camera = self.camera, None
        if camera:
            camera.close()
        with self.wake:
            self.waiting = None

    def offer(self, message: Any) -> None:
        """Called by the executor. The newest frame wins."""
        self.health.received(stamp_of(message))
        with self.wake:
            if self.waiting:
                self.health.lost("superseded")
            self.waiting = message, time.monotonic()
            self.wake.notify()

    def stop(self) -> None:
        self.detach()
        with self.wake:
            self.stopping = True
            self.wake.notify()

    def take(self) -> tuple[Any, float] | None:
        """Wait for a frame, or return None once stopped."""
        self.activity = None
        with self.wake:
            self.wake.wait_for(lambda: self.waiting or self.stopping)
            taken, self.waiting = self.waiting, None
        return None if self.stopping else taken

    def run(self) -> None:
        # Whatever a backend raises must reach the watchdog, and not just end this thread.
        try:
            self.begin(building=True)
            self.warm_up()
        except Exception as error:
            self.fatal = f"warm-up failed: {error}"
            return
        self.warm.set()
        failures = 0
        while taken := self.take():
            try:
                self.process(*taken)
                failures = 0
            except FrameError as error:
                self.health.lost("bad", str(error))
                self.logger.error(f"bad frame: {error}", throttle_duration_sec=LOG_PERIOD)
            except Exception as error:
                self.health.lost("failed", str(error))
                self.logger.error(f"inference failed: {error!r}")
                failures += 1
                if failures == MOST_FAILURES_IN_A_ROW:
                    self.fatal = f"inference failed {failures} times in a row: {error}"
                    return

    def begin(self, *, building: bool) -> None:
        self.activity = Activity(building, time.monotonic())

    def warm_up(self) -> None:
        settings = self.parameters.current
        size = settings.height, settings.width
        if size == (0, 0):
            # An engine for a guessed size would cost minutes and serve nobody.
            if self.pipeline.backend.name == "tensorrt":
                return
            size = ANY_SIZE
        for outputs in USUAL_OUTPUTS:
            self.pipeline(np.zeros((*size, 3), np.uint8), outputs)

    def process(self, message: Any, received: float) -> None:
        camera = self.camera
        self.begin(building=False)
        rgb = self.decoder.decode(message)
        self.health.saw(rgb)
        topics = self.outputs.subscribed()
        wanted = {field for name in topics for field in IMAGE_TOPICS[name].needs}
        self.begin(building=True)
        self.pipeline.prepare(rgb.shape[0], rgb.shape[1], wanted)
        self.begin(building=False)
        result = self.pipeline(rgb, wanted)
        batch = self.outputs.render(
            topics, result, message.header, camera and camera.info_for(message)
        )
        with self.sending:
            if camera is None or camera is not self.camera:
                return
            age, limit = time.monotonic() - received, self.parameters.current.max_age
            if age > limit:
                self.health.lost("late", f"one took {age:.3f} s, and max_age is {limit} s")
                return
            self.outputs.publish(batch, 1000 * age)
        self.health.published(time.monotonic() - received, result.flare_score)
