"""Arrays into messages."""

import array

from sensor_msgs.msg import Image
from std_msgs.msg import Header

from camfrn_ros.arrays import Bytes
from camfrn_ros.topics import image_fields


def to_image(pixels: Bytes, header: Header) -> Image:
    message = Image(header=header, **image_fields(pixels))
    # Filled in place: rclpy copies whatever is assigned, and may check it byte by byte.
    data: array.array[int] = message.data
    data.frombytes(pixels.reshape(-1).data)
    return message
