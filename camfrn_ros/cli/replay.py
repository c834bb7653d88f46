"""`camfrn replay`."""

from typing import Annotated

from typer import Option, echo

from camfrn_ros.cli.options import Input, Rate, Size, Topic, parse_size
from camfrn_ros.errors import CamfrnError


def replay(
    source: Input,
    to: Annotated[str, Option(help="The topic to publish.")] = "/camera/image_raw",
    topic: Topic = None,
    rate: Rate = None,
    size: Size = None,
    loop: Annotated[bool, Option("--loop", help="Start again at the end.")] = False,
    wait: Annotated[bool, Option(help="Wait for a subscriber before the first frame.")] = True,
) -> None:
    """Publish a bag, a video or a folder of images as a live camera."""
    import time
    from contextlib import suppress

    from camfrn_ros.node.session import ros_session
    from camfrn_ros.recordings import open_recording

    shape = parse_size(size) if size else None
    recording = open_recording(source, topic)
    # Ctrl-C is how a loop ends, and launch would report any other status as a crash.
    with ros_session([]), suppress(KeyboardInterrupt):
        from rclpy.exceptions import InvalidTopicNameException
        from rclpy.node import Node

        from camfrn_ros.node.replay import SETTLING, LiveCamera, paced

        try:
            camera = LiveCamera(Node("camfrn_replay"), to)
        except InvalidTopicNameException as error:
            raise CamfrnError(str(error)) from error
        if wait:
            echo(f"waiting for a subscriber to {to}", err=True)
            while not camera.has_subscriber():
                pass
        sent = 0
        while loop or not sent:
            frames = (frame.resized(shape) for frame in recording) if shape else recording
            sent += sum(1 for _ in map(camera.publish, paced(frames, rate)))
        # Lets the last frame arrive before its publisher goes.
        time.sleep(SETTLING)
        echo(f"{sent} frames published, {recording.skipped} skipped")
