import numpy as np
import PIL.Image
import pytest

from camfrn_ros import FrameError
from camfrn_ros.imaging.files import list_images, read_rgb, write_png
from camfrn_ros.imaging.palette import PALETTE, colourise
from support.frames import bars


def test_a_folder_sorts_naturally_and_passes_over_strays(tmp_path):
    for name in ("f10.png", "f2.JPG", "ф3.jpeg", "notes.txt", "._f1.png"):
        (tmp_path / name).touch()
    (tmp_path / "folder.png").mkdir()
    assert [path.name for path in list_images(tmp_path)] == ["f2.JPG", "f10.png", "ф3.jpeg"]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_file_reads_as_rgb_in_any_mode(tmp_path, mode):
    picture = PIL.Image.fromarray(bars())
    (picture.quantize(4) if mode == "P" else picture.convert(mode)).save(tmp_path / "路.png")
    np.testing.assert_array_equal(read_rgb(tmp_path / "路.png"), bars())


def test_16_bit_grey_reads_as_8_bit(tmp_path):
    PIL.Image.fromarray(np.full((4, 4), 200 * 257, np.uint16)).save(tmp_path / "deep.png")
    assert (read_rgb(tmp_path / "deep.png") == 200).all()


def test_an_exif_rotation_is_applied(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(bars()).save(tmp_path / "phone.jpg", exif=exif, quality=98)
    rgb = read_rgb(tmp_path / "phone.jpg")
    assert rgb.shape == (64, 48, 3)
    np.testing.assert_allclose(rgb[8, 24], bars()[0, 0], atol=3)


def test_a_broken_file_is_named(tmp_path):
    (tmp_path / "broken.png").write_text("text")
    with pytest.raises(FrameError, match=r"broken\.png"):
        read_rgb(tmp_path / "broken.png")


def test_a_written_png_has_the_same_pixels(tmp_path):
    write_png(tmp_path / "new" / "bars.png", bars())
    np.testing.assert_array_equal(PIL.Image.open(tmp_path / "new" / "bars.png"), bars())


def test_labels_take_their_colours_and_unknown_ones_are_black():
    colours = colourise(np.array([[0, 9, 200]], np.uint8))
    np.testing.assert_array_equal(colours[0], [PALETTE[0], PALETTE[9], (0, 0, 0)])
