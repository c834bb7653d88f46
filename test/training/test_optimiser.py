import copy

import pytest
import torch
from torch import nn

from camfrn_training.optimiser import Muon


@pytest.mark.parametrize("shape", [(16, 32, 3), (48, 16, 1)])
def test_a_dense_kernel_moves_as_under_pytorchs_muon_and_the_rest_as_under_adamw(shape):
    torch.manual_seed(0)
    layer = nn.Conv2d(*shape).to(memory_format=torch.channels_last)
    first = copy.deepcopy(layer.weight.detach().flatten(1))
    matrix, bias = nn.Parameter(first.clone()), copy.deepcopy(layer.bias)
    settings = {"lr": 0.01, "weight_decay": 0.5}
    optimisers = [
        Muon(layer.parameters(), **settings),
        torch.optim.Muon([matrix], adjust_lr_fn="match_rms_adamw", **settings),
        torch.optim.AdamW([bias], **settings),
    ]
    for _ in range(3):
        layer.weight.grad, layer.bias.grad = map(torch.randn_like, layer.parameters())
        matrix.grad, bias.grad = layer.weight.grad.flatten(1).clone(), layer.bias.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(layer.bias, bias)
    # PyTorch's works in bf16.
    assert (layer.weight.flatten(1) - matrix).norm() < 0.03 * (matrix - first).norm()
