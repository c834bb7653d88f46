"""Starting and ending ROS in a process of this package."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from camfrn_ros.errors import CamfrnError
from camfrn_ros.resources import shipped

# Exit statuses. The launch file restarts the node after a fault, but not after a failed start.
FAULT, FAILED_START = 1, 2
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
PROFILE_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")


def use_large_frame_profile() -> None:
    """Give Fast DDS room for large frames, unless the user has configured it."""
    if any(map(os.environ.get, (*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS"))):
        return
    # Humble confines only its own UDP transport to this host, so the profile's would leak.
    if os.environ.get("ROS_LOCALHOST_ONLY") == "1" or any(
        Path(name).exists() for name in PROFILE_FILES
    ):
        return
    for variable in PROFILE_VARIABLES:
        os.environ[variable] = str(shipped("config") / "fastdds.xml")


@contextmanager
def ros_session(arguments: list[str] | None = None) -> Iterator[None]:
    """Signals stay Python's, so that ROS is still there while the caller winds down."""
    try:
        import rclpy
        from rclpy.signals import SignalHandlerOptions
        from rclpy.utilities import try_shutdown
    except ImportError as error:
        raise CamfrnError(f"this needs ROS 2: source its setup.bash first ({error})") from error
    use_large_frame_profile()
    try:
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise CamfrnError(f"ROS cannot start: {error}") from error
    try:
        yield
    finally:
        try_shutdown()


def private_session() -> AbstractContextManager[None]:
    """For frames that have no business on the network."""
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    return ros_session([])
