import copy

import pytest
import torch
from torch import nn

from camfrn_training.depthwise import Depthwise, speed_up_depthwise


@pytest.mark.parametrize(("size", "stride"), [(5, 1), (7, 1), (3, 2), (5, 2)])
@pytest.mark.parametrize("sides", [(8, 10), (7, 9), (2, 2)])
def test_the_gradients_are_pytorchs(size, stride, sides):
    torch.manual_seed(0)
    usual = nn.Conv2d(6, 6, size, stride, size // 2, groups=6, bias=False).double()
    speed_up_depthwise(fast := copy.deepcopy(usual))
    assert isinstance(fast, Depthwise)
    features = torch.randn(3, 6, *sides, dtype=torch.double, requires_grad=True)
    found, wanted = (
        torch.autograd.grad(layer(features).sin().sum(), [features, layer.weight])
        for layer in (fast, usual)
    )
    torch.testing.assert_close(found, wanted)


def test_a_dilated_layer_is_left_alone():
    speed_up_depthwise(layer := nn.Conv2d(6, 6, 5, 1, 4, 2, groups=6, bias=False))
    assert type(layer) is nn.Conv2d
