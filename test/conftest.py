import os
import signal

import pytest
from hypothesis import settings

from camfrn_ros import Pipeline
from camfrn_ros.synthesis.drive import Drive

# Nothing leaves this host, or reaches the default domain.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"

# A shell's background job ignores SIGINT, and the processes under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def pipeline():
    return Pipeline.load(backend="cpu")


@pytest.fixture(scope="session")
def glare():
    """A rendered frame with the sun out: flared, target and labels."""
    return Drive().frame(Drive.GLARE_TIME)
