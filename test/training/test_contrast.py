import pytest
import torch
from torch.nn import functional

from camfrn_training.networks.deployed import at_work_size, spread
from camfrn_training.networks.layers import normalised
from camfrn_training.networks.realtime.contrast import equalised
from camfrn_training.networks.realtime.curve import Cells


def stripes(level, depth):
    return (level + depth * (torch.arange(96) % 2 - 0.5)).expand(2, 3, 64, 96)


def test_a_frame_with_daylights_contrast_is_only_normalised():
    image = stripes(0.3, 0.2)
    torch.testing.assert_close(equalised(image, Cells.of(image)), normalised(image))


@pytest.mark.parametrize(("depth", "gain"), [(0.021, 5), (0.004, 10)])
def test_faint_detail_is_amplified_up_to_tenfold(depth, gain):
    image = stripes(0.7, depth)
    steps = equalised(image, Cells.of(image)).diff()
    torch.testing.assert_close(steps, gain * normalised(image).diff(), atol=1e-3, rtol=0)


@pytest.mark.parametrize("size", [(36, 48), (150, 333)])
def test_the_working_frame_is_a_bilinear_resize(size):
    torch.manual_seed(0)
    levels = torch.randint(256, (1, *size, 3)).float()
    work = at_work_size(levels, 96, 32, 1024)
    planes = levels.permute(0, 3, 1, 2) / 255
    torch.testing.assert_close(
        work, functional.interpolate(planes, work.shape[2:], mode="bilinear")
    )


@pytest.mark.parametrize("size", [(5, 6), (37, 90)])
def test_maps_are_spread_bilinearly(size):
    torch.manual_seed(0)
    maps = torch.rand(1, 3, 8, 12)
    planes = spread(maps, *size).permute(0, 3, 1, 2)
    torch.testing.assert_close(planes, functional.interpolate(maps, size, mode="bilinear"))
