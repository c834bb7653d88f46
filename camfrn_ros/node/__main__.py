"""The `perception_node` executable."""

import signal
import sys
import threading

from camfrn_ros.errors import CamfrnError
from camfrn_ros.node.session import FAILED_START, ros_session


def main() -> int:
    stopping = threading.Event()
    # Before the slow imports, so that an early Ctrl-C is as quiet as a late one.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    try:
        with ros_session():
            from camfrn_ros.node.spin import spin

            return spin(stopping)
    except CamfrnError as error:
        print(f"error: {error}", file=sys.stderr)
        return FAILED_START


if __name__ == "__main__":
    sys.exit(main())
