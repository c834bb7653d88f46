"""Each loss against a value worked out by hand."""

from math import e, log, sqrt

import pytest
import torch
from torch import nn

from camfrn_ros.imaging.palette import VOID
from camfrn_training.data.labels import CAMVID, PERSON
from camfrn_training.data.samples import TrainingSamples
from camfrn_training.losses import pixels
from camfrn_training.losses.adversarial import adversarial_losses
from camfrn_training.losses.perceptual import Perceptual, content_loss, style_loss
from camfrn_training.losses.segmentation import SegmentationLoss
from camfrn_training.networks.camfrn import classifier
from camfrn_training.recipe import load_recipe
from camfrn_training.tasks import build_task
from camfrn_training.tasks.base import Batch
from camfrn_training.tasks.camfrn import CamfrnLosses


def image(*channels):
    return torch.tensor([channels], dtype=torch.float32)


def near(value):
    return pytest.approx(value, rel=1e-4)


def test_equation_15s_likelihood():
    # With the margin, 0.5 stays, 1 becomes 0.95, and 0 and anything below it become 0.05.
    found = pixels.reconstruction_loss(image([[0.5, -0.2]]), image([[0, 1]]))
    assert found == near((log(2) - 0.95 * log(0.05) - 0.05 * log(0.95)) / 2)


def test_equation_15s_divergence():
    assert pixels.divergence_loss(image([[2, 0]]), image([[0, 1]])) == near((2 + (e - 2) / 2) / 2)


def test_equation_17():
    found = {"a": image([[1, 5]]), "b": image([[2]], [[2]]), "unused": image([[9]])}
    wanted = {"a": image([[2, 2]]), "b": image([[0]], [[3]]), "unused": image([[0]])}
    assert content_loss(found, wanted, ["a", "b"]) == near(2 + 1.5)


def test_equation_19():
    # The Gram matrices are [[5, 11], [11, 25]] / 4 and [[1, 0], [0, 1]] / 4.
    found, wanted = {"a": image([[1, 2]], [[3, 4]])}, {"a": image([[1, 0]], [[0, 1]])}
    assert style_loss(found, wanted, ["a"]) == near((4 + 11 + 11 + 24) / 16)


def test_equation_21():
    assert pixels.variation_loss(image([[0, 1], [3, 5]])) == near(1 + 4 + 9 + 16)


def test_equation_22():
    # The Laplacians at the two inner pixels are 1 + 3 - 4 * 2 and 2.
    restored = image([[0, 1, 0, 0], [3, 2, 0, 0], [0, 0, 0, 0]]) + 7
    found = pixels.edge_loss(restored, torch.full_like(restored, 5))
    assert found == near((sqrt(16 + 1e-6) + sqrt(4 + 1e-6)) / 2)


def test_equations_23_and_25_each_train_one_network():
    judge = nn.Conv2d(1, 1, 1, bias=False)
    nn.init.ones_(judge.weight)
    fake = image([[0.2]]).requires_grad_()
    fooled, judged = adversarial_losses(judge, fake, image([[0.7]]))
    assert (fooled.item(), judged.item()) == (near(0.64), near((0.04 + 0.09) / 2))
    (fooled + judged).backward()
    assert (fake.grad.item(), judge.weight.grad.item()) == (near(-1.6), near(0.04 - 0.21))


def test_the_masked_losses_see_the_flare_region_alone_and_27_weighs_them(tiny, data, monkeypatch):
    recipe = load_recipe(tiny("camfrn"))
    task = build_task(recipe, pretrained=False)
    task.enter("generator", 1e-4)
    # The features and the verdicts are the pixels themselves, and the generator is the identity.
    task.discriminator = nn.Identity()
    task.perceptual.forward = lambda *images: [{"act1": each} for each in images]
    monkeypatch.setattr(
        classifier, "flare_mask", lambda *_: (torch.arange(72) < 18).float().expand(1, 1, 72, 72)
    )
    sample = TrainingSamples(recipe.by_stage()["generator"].data, data, 0)[0]
    sample.image[:], sample.target[:] = 153, 51
    losses = task(Batch(*torch.utils.data.default_collate([sample])))
    # Images of 0.6 and 0.2, and a quarter of each in the mask.
    expected = {
        "content": 0.4,
        "masked_content": 0.1,
        "style": 30 * (0.36 - 0.04) / 3,
        "masked_style": 30 * (0.36 - 0.04) / 12,
        "adversarial": 0.01 * 0.16,
        "masked_adversarial": 0.01 * (0.16 / 4 + 3 / 4),
        "discriminator": (0.36 + 0.64) / 2,
        "masked_discriminator": (0.36 / 4 + 0.64 / 4 + 3 / 4) / 2,
        "edge": 1e-3,
        "reconstruction": -0.23 * log(0.59) - 0.77 * log(0.41),
    }
    assert {name: losses[name].item() for name in expected} == near(expected)


def test_the_papers_vgg_layers_are_the_named_relus():
    weights = CamfrnLosses()
    layers = weights.content_layers + weights.style_layers
    with torch.device("meta"):
        perceptual = Perceptual(weights.perceptual, layers, pretrained=False)
    names, block, number = {}, 1, 0
    for index, layer in perceptual.extractor.features.named_children():
        block, number = (block + 1, 0) if isinstance(layer, nn.MaxPool2d) else (block, number)
        if isinstance(layer, nn.ReLU):
            number += 1
            names[f"features.{index}"] = f"{block}_{number}"
    assert " ".join(names[layer] for layer in layers) == "1_1 2_1 3_1 4_1 5_1 2_2 3_4 4_4 5_2"


def test_a_coarse_label_rewards_any_of_its_classes_and_void_nothing():
    labels = torch.tensor([[[0, PERSON, VOID]]])
    entropy, dice = SegmentationLoss(CAMVID, {})(torch.zeros(1, 11, 1, 3), labels)
    assert entropy == near((log(11) + log(11 / 2)) / 2)
    assert dice == near(1 - (2 / 11) / (1 / 11 + 2))


def test_a_clipped_target_does_not_punish_a_brighter_result():
    assert pixels.restoration_loss(image([[1.4, 0.5]]), image([[1, 0.3]])) == near(0.1 + sqrt(0.02))


def test_harm_counts_only_pixels_that_end_further_from_the_target():
    image, target = torch.full((1, 3, 4, 4), 0.5), torch.full((1, 3, 4, 4), 0.4)
    found = [pixels.harm_loss(image - cut, image, target).item() for cut in (0, 0.1, 0.2, 0.3)]
    assert found == pytest.approx([0, 0, 0, 0.1], abs=2e-3)


def test_the_lights_loss_minds_a_lamp_and_not_a_white_sky():
    sky, lamp = torch.ones(1, 3, 32, 32), torch.zeros(1, 3, 32, 32)
    lamp[..., 10:14, 10:14] = 1
    assert pixels.lights_loss(sky / 2, sky) == 0
    assert pixels.lights_loss(lamp / 2, lamp).item() == pytest.approx(0.5, abs=0.05)
