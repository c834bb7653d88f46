"""What a large self-supervised model sees in the clean training frames.

Its features become a target for the student's. A linear probe on them also says which class a
coarse label means, so those finer labels are model-labelled.
"""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from camfrn_ros.arrays import Bytes
from camfrn_ros.atomic import replacing
from camfrn_ros.errors import TrainingError
from camfrn_training.data.labels import LabelSet
from camfrn_training.data.layouts import Entry, Scene
from camfrn_training.losses.segmentation import SMALL_THINGS_FIRST, SegmentationLoss
from camfrn_training.networks.deployed import to_floats
from camfrn_training.networks.layers import normalised
from camfrn_training.precision import has_bf16

FEATURES = 64
TOKENS_PER_FRAME = 128
PROBE_STEPS, PROBE_BATCH = 400, 4096
# A coarse label stays coarse unless the probe gives one of its candidates this share.
SURE = 0.75


class Teacher:
    """`rows` gives each frame's height in patches. Features are kept as files in `folder`."""

    def __init__(
        self, name: str, rows: Mapping[Entry, int], label_set: LabelSet, folder: Path
    ) -> None:
        self.name, self.rows, self.label_set, self.folder = name, rows, label_set, folder
        torch.manual_seed(0)
        drawn = [self.draw(entry) for entry in tqdm(rows, "teacher")]
        load_model.cache_clear()
        tokens, labels = (torch.cat(part) for part in zip(*drawn, strict=True))
        self.centre = tokens.mean(0)
        self.axes = torch.linalg.eigh(tokens.T.cov()).eigenvectors[:, -FEATURES:]
        self.probe = fit_probe(tokens - self.centre, labels, label_set)

    def file(self, entry: Entry) -> Path:
        key = f"{self.name} {self.rows[entry]} ".encode() + entry.image.read_bytes()
        return self.folder / f"{hashlib.sha256(key).hexdigest()}.npy"

    def tokens(self, entry: Entry, scene: Scene) -> Tensor:
        """[rows, columns, channels]"""
        if not (path := self.file(entry)).exists():
            with replacing(path) as scratch, scratch.open("wb") as file:
                np.save(file, describe(self.name, scene.rgb, self.rows[entry]).numpy())
        return torch.from_numpy(np.load(path)).float()

    def draw(self, entry: Entry) -> tuple[Tensor, Tensor]:
        """Some of a frame's patches, and their labels."""
        scene = entry.load()
        tokens = self.tokens(entry, scene)
        size = tokens.shape[1], tokens.shape[0]
        labels = cv2.resize(scene.labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
        some = torch.randperm(labels.size)[:TOKENS_PER_FRAME]
        return tokens.flatten(0, 1)[some], torch.from_numpy(labels).flatten()[some]

    @torch.no_grad()
    def teach(self, entry: Entry, scene: Scene) -> Scene:
        tokens, labels = self.tokens(entry, scene) - self.centre, scene.labels.copy()
        logits = self.probe(tokens).numpy()
        for label, classes in enumerate(self.label_set.coarse, self.label_set.void + 1):
            if (coarse := scene.labels == label).any():
                own = cv2.resize(logits[..., classes], labels.shape[::-1])[coarse]
                share, best = torch.from_numpy(own).softmax(1).max(1)
                labels[coarse] = np.where(share > SURE, np.take(classes, best), label)
        features = functional.normalize(tokens @ self.axes, dim=2)
        return scene._replace(labels=labels, features=features.half().numpy())


@cache
def load_model(name: str) -> nn.Module:
    try:
        model = timm.create_model(name, pretrained=True, dynamic_img_size=True)
    except (OSError, RuntimeError, TypeError) as error:
        raise TrainingError(f"cannot load {name} as a vision transformer: {error}") from error
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return model.eval().to(device, torch.bfloat16 if has_bf16() else torch.float32)


@torch.no_grad()
def describe(name: str, rgb: Bytes, rows: int) -> Tensor:
    model: timm.models.VisionTransformer = load_model(name)  # type: ignore[assignment]
    patch, columns = model.patch_embed.patch_size[0], round(rows * rgb.shape[1] / rgb.shape[0])
    rgb = cv2.resize(rgb, (columns * patch, rows * patch), interpolation=cv2.INTER_CUBIC)
    image = normalised(to_floats(torch.tensor(rgb)[None])).to(next(model.parameters()))
    features: Any = model.forward_intermediates(image, 1, norm=True, intermediates_only=True)
    return features[0][0].permute(1, 2, 0).half().cpu()


def fit_probe(tokens: Tensor, labels: Tensor, label_set: LabelSet) -> nn.Module:
    probe = nn.Linear(tokens.shape[1], label_set.void)
    loss = SegmentationLoss(label_set, SMALL_THINGS_FIRST)
    optimiser = torch.optim.AdamW(probe.parameters(), 1e-2, weight_decay=0.1)
    for _ in range(PROBE_STEPS):
        some = torch.randint(len(tokens), (PROBE_BATCH,))
        entropy, _ = loss(probe(tokens[some])[..., None, None], labels[some])
        optimiser.zero_grad()
        entropy.backward()
        optimiser.step()
    return probe
