"""The real node, with faults injected into its backend. A frame's first byte chooses the fault."""

import os
import sys
import threading
import time
from pathlib import Path

from camfrn_ros import BackendError
from camfrn_ros.inference import backend
from camfrn_ros.inference.cpu import CpuBackend
from camfrn_ros.node.__main__ import main

FAIL, HANG, SLOW = 1, 2, 3
SLOW_SECONDS = 0.2


class Faulty(CpuBackend):
    def prepare(self, height, width, outputs):
        """Stands for an engine build, which lasts as long as a file does."""
        while Path(os.environ.get("BUILDING", "/nowhere")).exists():
            time.sleep(0.05)
        super().prepare(height, width, outputs)

    def run(self, rgb, outputs):
        print("computing", *sorted(outputs), flush=True)
        if rgb.flat[0] == FAIL:
            raise BackendError("cudaStreamSynchronize failed: cudaErrorIllegalAddress")
        if rgb.flat[0] == HANG:
            threading.Event().wait()
        if rgb.flat[0] == SLOW:
            time.sleep(SLOW_SECONDS)
        return super().run(rgb, outputs)


if __name__ == "__main__":
    backend.CpuBackend = Faulty
    # A FAKE GPU, as far as the diagnostics can tell.
    backend.has_nvidia_gpu = lambda: "FAKE_GPU" in os.environ
    sys.exit(main())
