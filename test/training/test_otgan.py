from math import comb, sqrt

import cv2
import numpy as np
import pytest
import torch

from camfrn_training.networks.otgan import krawtchouk
from camfrn_training.networks.otgan.network import DeployedOtgan, OtganNetwork, OtganOptions
from camfrn_training.recipe import load_recipe
from camfrn_training.tasks import build_task
from camfrn_training.tasks.base import Batch
from camfrn_training.validation import infer


@pytest.mark.parametrize("p", [0.5, 0.3])
def test_the_polynomials_are_orthonormal(p):
    rows = krawtchouk.polynomials(p)
    torch.testing.assert_close(rows @ rows.T, torch.eye(8))


def test_order_0_is_the_binomials_root_and_order_n_changes_sign_n_times():
    rows = krawtchouk.polynomials()
    assert rows[0].tolist() == pytest.approx([sqrt(comb(7, x) / 128) for x in range(8)])
    assert (rows.sign().diff() != 0).sum(1).tolist() == list(range(8))


def test_the_basis_is_orthonormal_and_in_jpegs_order():
    flat = krawtchouk.basis().flatten(1)
    torch.testing.assert_close(flat @ flat.T, torch.eye(64))
    order = [8 * row + column for row, column in krawtchouk.zigzag()]
    assert order[:10] + order[-4:] == [0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 47, 55, 62, 63]


def test_ikcl_inverts_kcl_to_the_edge_and_only_it_learns():
    luma = torch.rand(2, 1, 17, 24, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(krawtchouk.Ikcl()(krawtchouk.Kcl()(luma)), luma)
    assert not list(krawtchouk.Kcl().parameters())
    assert [each.shape for each in krawtchouk.Ikcl().parameters()] == [(1, 64, 8, 8)]


def test_the_bands_split_at_60_and_the_deep_branch_takes_the_low_ones():
    network, seen = OtganNetwork(OtganOptions()), {}
    for name in ("kcl", "low", "high"):
        getattr(network, name).register_forward_hook(
            lambda _, inputs, out, name=name: seen.update(
                {name: out if name == "kcl" else inputs[0]}
            )
        )
    luma = torch.rand(1, 1, 16, 16)
    torch.testing.assert_close(network(luma), luma)
    assert torch.equal(seen["low"], seen["kcl"][:, :60])
    assert torch.equal(seen["high"], seen["kcl"][:, 60:])


def test_only_y_changes(glare):
    network = OtganNetwork(OtganOptions(grid_widths=[4, 4], columns=2, work_height=48))
    network.ikcl.filters.data *= 1.3
    frame = glare.target // 2 + 60
    before, after = (
        cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb).astype(int)
        for rgb in (frame, infer(DeployedOtgan(network), frame)["restored"])
    )
    assert np.abs(after - before)[..., 0].mean() > 4
    assert np.abs(after - before)[..., 1:].max() <= 1


def test_the_four_terms_have_the_papers_weights(tiny):
    task = build_task(load_recipe(tiny("otgan")), pretrained=False)
    task.discriminator = torch.nn.Identity()
    task.perceptual.forward = lambda *images: [{"act1": each} for each in images]
    frames = (torch.full((1, 32, 32, 3), level, dtype=torch.uint8) for level in (153, 51))
    losses = {name: loss.item() for name, loss in task(Batch(*frames, None, None, None)).items()}
    terms = {
        "content": 0.5 * 0.4,
        "smooth_l1": 0.08,
        "mse": 0.04 * 0.16,
        "adversarial": 0.05 * 0.16,
    }
    assert losses == pytest.approx(terms | {"discriminator": 0.5}, rel=1e-4)
