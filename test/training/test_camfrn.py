"""CAM-FRN against its paper's tables and equations."""

import numpy as np
import pytest
import torch

from camfrn_training.data.samples import TrainingSamples
from camfrn_training.evaluation.tables import TABLES
from camfrn_training.networks.camfrn import classifier
from camfrn_training.networks.camfrn.blocks import Adcarb, InstanceNorm, LocalSelfAttention
from camfrn_training.networks.camfrn.generator import Generator
from camfrn_training.networks.camfrn.options import CamfrnOptions
from camfrn_training.networks.discriminator import patch_discriminator
from camfrn_training.recipe import load_recipe
from camfrn_training.tasks import build_task
from camfrn_training.tasks.base import Batch


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def shapes(build, inputs, names):
    """Each named layer's output as the tables give it. The meta device computes nothing."""
    found = {}
    with torch.device("meta"):
        model = build()
        for name in names:
            model.get_submodule(name).register_forward_hook(
                lambda _, __, out, name=name: found.update({name: (*out.shape[2:], out.shape[1])})
            )
        model(torch.empty(1, *inputs))
    return found


def test_table_2():
    expected = {
        "encoder.0": (300, 300, 128),
        "encoder.1": (150, 150, 128),
        "encoder.2": (75, 75, 128),
        "encoder_blocks.4": (75, 75, 128),
        "mean": (75, 75, 512),
        "log_variance": (75, 75, 512),
        "fusion.attention": (75, 75, 512),
        "fusion.fuse": (75, 75, 512),
        "decoder_blocks.4": (75, 75, 512),
        "decoder.0": (150, 150, 128),
        "decoder.1": (300, 300, 128),
        "output": (300, 300, 3),
    }
    assert shapes(lambda: Generator(CamfrnOptions()), (10, 300, 300), expected) == expected


def test_table_3():
    expected = {f"dilated.{n}": (75, 75, 8) for n in range(3)}
    expected |= dict.fromkeys(["fuse.0", "fuse.3", "damage", "attention"], (75, 75, 128))
    assert shapes(lambda: Adcarb(128), (128, 75, 75), expected) == expected
    assert [branch.dilation[0] for branch in Adcarb(128).dilated] == [1, 4, 16]


def test_table_4():
    sides = [(150, 150, 64), (75, 75, 128), (37, 37, 256), (36, 36, 512), (35, 35, 1), (35, 35, 1)]
    expected = dict(zip(map(str, range(0, 11, 2)), sides, strict=True))
    assert shapes(lambda: patch_discriminator(3, 64), (3, 300, 300), expected) == expected


def test_the_parameter_count_is_the_tables_and_near_the_papers():
    def conv(inputs, outputs, size=3):
        return inputs * outputs * size**2 + outputs

    def adcarb(c):
        attention = conv(c, c // 8, 1) + conv(c // 8, c, 1)
        return 3 * conv(c, c // 16) + conv(3 * c // 16, c) + 2 * conv(c, c) + attention

    encoder = conv(10, 128) + 2 * conv(128, 128, 4) + 5 * adcarb(128) + 2 * conv(128, 512)
    attention = 3 * 512 * 512 + 3 * 512
    decoder = 5 * adcarb(512) + conv(512, 128, 4) + conv(128, 128, 4) + conv(128, 3)
    with torch.device("meta"):
        count = sum(each.numel() for each in Generator(CamfrnOptions()).parameters())
    assert count == encoder + attention + conv(1024, 512) + decoder
    # Table 28's 39.46 M is this and one more attention module, to its last digit.
    assert (round(count / 1e6, 2), round((count + attention) / 1e6, 2)) == (38.67, 39.46)


def test_equations_1_to_5():
    evidence = torch.tensor([[[[-50.0] * 4], [[8, 2, 1, -3]]]])
    image = torch.full((1, 3, 1, 4), 0.5)
    attention = classifier.attention_map(evidence, image)
    mask = classifier.flare_mask(attention, CamfrnOptions().threshold)
    inputs = classifier.generator_input(image, attention, mask, CamfrnOptions().used_extras)
    rows = [[0.5] * 4] * 3 + [[0.5, 0.125, 0.0625, 0]] * 3 + [[1, 1, 0, 0]] + [[1, 1, 0.5, 0.5]] * 3
    torch.testing.assert_close(inputs[0, :, 0], torch.tensor(rows))


def test_a_clean_frame_has_no_flare_region():
    evidence = torch.tensor([[[[50.0] * 4], [[8, 2, 1, -3]]]])
    assert classifier.attention_map(evidence, evidence).max() < 1e-6


def test_equation_9():
    block, features = Adcarb(16), torch.randn(1, 16, 20, 20)
    # Every channel's attention is a half, and the mask is sigmoid(2 log 3 / 2), three quarters.
    for parameter in (*block.attention.parameters(), block.damage.weight):
        torch.nn.init.zeros_(parameter)
    torch.nn.init.constant_(block.damage.bias, 2 * np.log(3))
    fused = []
    block.fuse.register_forward_hook(lambda *call: fused.append(call[-1]))
    found = block(features)
    torch.testing.assert_close(found, features + (features / 4 + 3 * fused[0] / 4) / 2)


def test_instance_norm_is_the_same_in_training():
    features = torch.randn(2, 3, 5, 5) * 4 + 1
    torch.testing.assert_close(InstanceNorm()(features), torch.nn.InstanceNorm2d(3)(features))


@torch.no_grad()
def test_self_attention_matches_one_pixel_worked_out_by_loops():
    layer, features = LocalSelfAttention(16), torch.randn(1, 16, 3, 3)
    query, keys, values = (part(features)[0] for part in (layer.query, layer.key, layer.value))
    for group in (slice(0, 2), slice(14, 16)):
        scores = torch.zeros(3, 3)
        for row, column in np.ndindex(3, 3):
            position = torch.cat([layer.rows[row], layer.columns[column]]).flatten()
            scores[row, column] = query[group, 1, 1] @ (keys[:, row, column] + position)[group]
        expected = values[group].flatten(1) @ scores.flatten().softmax(0)
        torch.testing.assert_close(layer(features)[0, group, 1, 1], expected)


def test_the_generator_starts_as_the_identity_and_samples_only_in_training():
    generator = Generator(CamfrnOptions(width=16, latent=16, blocks=1))
    inputs = torch.rand(1, 10, 68, 68)
    assert not generator(inputs).residual.any()
    generator.output.reset_parameters()
    assert not torch.equal(generator(inputs).residual, generator(inputs).residual)
    assert torch.equal(generator.eval()(inputs).residual, generator(inputs).residual)


ABLATIONS = {row: changes for table in TABLES.values() for row, changes in table.rows.items()}
TWICE = {"content", "style", "adversarial", "discriminator"}


@pytest.mark.parametrize("row", ABLATIONS)
def test_each_ablation_has_its_losses_and_trains_all_that_it_has(tiny, data, row):
    changes = ABLATIONS[row]
    recipe = load_recipe(tiny("camfrn"), changes)
    task = build_task(recipe, pretrained=False)
    groups = task.enter("generator", 1e-4)
    sample = TrainingSamples(recipe.by_stage()["generator"].data, data, 0)[0]
    losses = task(Batch(*torch.utils.data.default_collate([sample])))
    expected = {"reconstruction", "edge", "variation"} | TWICE
    if "network.variational=false" not in changes:
        expected.add("divergence")
    if not {"network.cam=false", "losses.masked=false"} & set(changes):
        expected |= {f"masked_{name}" for name in TWICE}
    assert set(losses) == expected
    sum(losses.values()).backward()
    assert all(each.grad is not None for group in groups for each in group["params"])
    proposed = build_task(load_recipe(tiny("camfrn")), pretrained=False)
    same = str(task.network.generator) == str(proposed.network.generator)
    assert same == (not any(change.startswith("network") for change in changes))
