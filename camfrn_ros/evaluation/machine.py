"""What a timing depends on. It holds nothing that names the machine or its user."""

import platform
import re
from pathlib import Path

import cv2


def describe_machine() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = f"{processor[1]}, " if processor else ""
    cores = cv2.getNumberOfCPUs()
    return f"{name}{platform.machine()}, {cores} cores, Python {platform.python_version()}"


def peak_memory(process: int) -> int:
    """The most megabytes that a process has held resident, shared memory included."""
    status = Path(f"/proc/{process}/status").read_text()
    return round(int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6)
