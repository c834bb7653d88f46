import contextlib
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from camfrn_ros import FrameError
from camfrn_ros.imaging.encodings import ALIASES, ENCODINGS, Decoder
from support import frames
from support.frames import altered, bar_colours, bars, compressed, raw

NOISE = np.random.default_rng(0).integers(0, 256, (6, 5, 3), np.uint8)


@pytest.mark.parametrize("encoding", frames.COLOUR_ENCODINGS)
@pytest.mark.parametrize("padding", [0, 7])
def test_colours_are_right(encoding, padding):
    rgb = Decoder().decode(raw(bars(), encoding, padding=padding))
    assert rgb.shape == (48, 64, 3)
    np.testing.assert_allclose(bar_colours(rgb), frames.COLOURS, atol=2)


@pytest.mark.parametrize("encoding", ["mono8", "mono16"])
def test_grey_fills_all_three_channels(encoding):
    np.testing.assert_array_equal(Decoder().decode(raw(NOISE, encoding)), NOISE[..., [1, 1, 1]])


def test_padded_rows_give_the_same_pixels():
    message = raw(NOISE, padding=1)
    assert (message.width, message.step) == (5, 16)
    np.testing.assert_array_equal(Decoder().decode(message), NOISE)


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("encoding", ["rgb16", "rgba16"])
def test_any_sensor_depth_in_either_byte_order(big_endian, bits, encoding):
    stored = np.uint16(np.round(NOISE / 255 * (2**bits - 1)))
    if encoding == "rgba16":
        stored = np.dstack([stored, np.full((6, 5), 65535, np.uint16)])
    message = raw(NOISE, encoding, stored=stored, big_endian=big_endian)
    np.testing.assert_array_equal(Decoder().decode(message), NOISE)


def test_brightness_does_not_pump_when_a_12_bit_scene_goes_dark():
    def level(decoder, value):
        stored = np.full((6, 5), value, np.uint16)
        return decoder.decode(raw(NOISE, "mono16", stored=stored))[0, 0, 0]

    decoder = Decoder()
    assert [level(decoder, 4095), level(decoder, 803)] == [255, 50]
    assert level(Decoder(bit_depth=12), 803) == 50


@pytest.mark.parametrize("description", frames.COMPRESSED_FORMATS)
def test_compressed_colours_are_right(description):
    rgb = Decoder().decode(compressed(bars(), description))
    np.testing.assert_allclose(bar_colours(rgb), frames.COLOURS, atol=4)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (altered(raw(bars()), data=bytes(100)), "data has 100 bytes"),
        (altered(raw(bars()), step=0), "step is 0"),
        (altered(raw(bars()), width=0), "empty"),
        (altered(raw(bars()), encoding="32FC1"), "depth image"),
        (altered(raw(bars()), width=9000), "limit is 8192"),
        (altered(raw(bars(), "nv12"), height=47), "even sides"),
        (altered(compressed(bars()), data=b"not a picture"), "corrupt"),
        (altered(compressed(bars()), data=b""), "corrupt"),
        (altered(compressed(bars()), format="16UC1; compressedDepth"), "depth image"),
    ],
)
def test_a_bad_frame_names_its_cause(message, cause):
    with pytest.raises(FrameError, match=cause):
        Decoder().decode(message)


@pytest.mark.parametrize("description", ["jpeg", "png"])
def test_a_frame_that_is_cut_short_is_not_half_decoded(description):
    noise = np.random.default_rng(0).integers(0, 256, (96, 96, 3), np.uint8)
    message = compressed(noise, description)
    with pytest.raises(FrameError, match="cut short"):
        Decoder().decode(altered(message, data=message.data[: len(message.data) // 2]))


@pytest.mark.parametrize("side", [5000, 12000, 60000])
def test_a_declared_size_past_the_limit_is_refused_from_the_header(side):
    message = compressed(bars(), "png")
    header = b"IHDR" + struct.pack(">II", side, side) + message.data[24:29]
    data = message.data[:12] + header + struct.pack(">I", zlib.crc32(header)) + message.data[33:]
    with pytest.raises(FrameError, match="limit"):
        Decoder().decode(altered(message, data=data))


def decodes_or_is_refused(message):
    with contextlib.suppress(FrameError):
        rgb = Decoder().decode(message)
        assert (rgb.dtype, rgb.shape[2:]) == (np.uint8, (3,))
        assert rgb.flags.c_contiguous
        return rgb.shape[:2]


numbers = st.integers(0, 12) | st.integers(0, 2**32 - 1)


@given(
    encoding=st.sampled_from([*ENCODINGS, *ALIASES]) | st.text(max_size=8),
    height=numbers,
    width=numbers,
    step=st.integers(0, 100) | numbers,
    is_bigendian=st.integers(0, 255),
    size=st.integers(0, 2000),
)
def test_any_raw_message_decodes_or_is_refused(size, **fields):
    shape = decodes_or_is_refused(altered(raw(NOISE), data=bytes(size), **fields))
    assert shape in (None, (fields["height"], fields["width"]))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("size", [(1, 1), (1, 4), (2, 2), (3, 1), (5, 3)])
def test_tiny_frames_decode_or_are_refused(encoding, size):
    fields = {"height": size[0], "width": size[1], "step": 64, "data": bytes(640)}
    assert decodes_or_is_refused(altered(raw(NOISE), encoding=encoding, **fields)) in (None, size)


@given(
    description=st.sampled_from(frames.COMPRESSED_FORMATS),
    damage=st.dictionaries(st.integers(0, 700), st.integers(0, 255), max_size=6),
    length=st.integers(0, 3000),
)
def test_any_damaged_file_decodes_or_is_refused(description, damage, length):
    message = compressed(bars(16, 16), description)
    data = bytearray(message.data)
    for place, value in damage.items():
        data[place % len(data)] = value
    decodes_or_is_refused(altered(message, data=bytes(data[:length])))
