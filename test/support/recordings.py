"""Tiny real bags, videos and folders."""

from contextlib import closing

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from camfrn_ros.imaging.files import write_png
from camfrn_ros.recordings.video import VideoWriter
from support.frames import raw

CAMERA, PERIOD = "/front/image_raw", 40_000_000
ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_JAZZY)


def flat(level, size=(24, 32)):
    return np.full((*size, 3), level, np.uint8)


def stamp(number):
    return 1_700_000_000 * 10**9 + number * PERIOD


def message(store, number, fields):
    """`fields` is an RGB array, comes from support.frames, or is a focal length."""
    types, sequence = store.types, [number] if store is ROS1 else []
    time = types["builtin_interfaces/msg/Time"](*divmod(stamp(number), 10**9))
    header = types["std_msgs/msg/Header"](*sequence, time, "optical")
    if isinstance(fields, float):
        matrices = np.zeros(5), np.full(9, fields), np.zeros(9), np.zeros(12)
        region = types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
        kind = types["sensor_msgs/msg/CameraInfo"]
        return kind(header, 24, 32, "plumb_bob", *matrices, 0, 0, region)
    fields = raw(fields) if isinstance(fields, np.ndarray) else fields
    kind = types[f"sensor_msgs/msg/{'Compressed' * hasattr(fields, 'format')}Image"]
    return kind(header=header, **vars(fields) | {"data": np.frombuffer(fields.data, np.uint8)})


def write_bag(path, topics, storage="SQLITE3", compression=None, first=0):
    """`topics` maps each name to its frames. One that is None is missing."""
    if path.suffix == ".bag":
        store, writer, serialise = ROS1, rosbag1.Writer(path), ROS1.serialize_ros1
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
        store, serialise = ROS2, ROS2.serialize_cdr
        if compression:
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for number, row in enumerate(zip(*topics.values(), strict=True), first):
            for place, (topic, fields) in enumerate(zip(topics, row, strict=True)):
                if fields is None:
                    continue
                kind = (made := message(store, number, fields)).__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=store)
                writer.write(connections[topic], stamp(number) + 500 + place, serialise(made, kind))
    return path


def read_bag(path):
    """Each topic's messages."""
    topics = {}
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            made = reader.deserialize(data, connection.msgtype)
            topics.setdefault(connection.topic, []).append(made)
    return topics


def write_video(path, frames):
    with closing(VideoWriter(path, 25)) as writer:
        for number, rgb in enumerate(frames):
            writer.write(rgb, number * PERIOD)
    return path


def write_folder(path, frames):
    for number, pixels in enumerate(frames):
        write_png(path / f"frame{number}.png", pixels)
    return path
