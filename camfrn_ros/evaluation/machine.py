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
