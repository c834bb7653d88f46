"""Scores a model as it will be deployed, on frames that training never sees."""

from pathlib import Path

import numpy as np
import torch

from camfrn_ros.arrays import Bytes
from camfrn_ros.evaluation.metrics import Confusion, psnr
from camfrn_ros.imaging.palette import VOID, overlay
from camfrn_ros.synthesis.degrade import Kind
from camfrn_training.data.preview import contact_sheet
from camfrn_training.data.samples import validation_samples
from camfrn_training.networks.deployed import Deployed
from camfrn_training.recipe import Data

KINDS: tuple[Kind, ...] = ("clean", "sun", "haze")
PICTURES_PER_KIND = 2


@torch.no_grad()
def infer(model: Deployed, rgb: Bytes) -> dict[str, Bytes]:
    """Run one frame through PyTorch, as `Pipeline` would through a bundle."""
    frame = torch.from_numpy(rgb)[None].to(next(model.parameters()).device)
    outputs = zip(model.outputs, model.eval()(frame), strict=True)
    return {name: value[0].cpu().numpy() for name, value in outputs}


class Validation:
    def __init__(self, data: Data, root: Path) -> None:
        self.samples = {kind: validation_samples(data, root, kind) for kind in KINDS}

    def __call__(self, model: Deployed) -> tuple[dict[str, float], Bytes]:
        """Return the scores, and a sheet of input, result, target and labels."""
        scores, pictures = {}, []
        for kind, samples in self.samples.items():
            confusion, decibels = Confusion(VOID), []
            for number, sample in enumerate(samples):
                result = infer(model, sample.image)
                restored, labels = result["restored"], result["labels"]
                decibels.append(psnr(restored, sample.target))
                confusion.add(sample.labels, labels)
                if number < PICTURES_PER_KIND:
                    pictures.append(
                        (sample.image, restored, sample.target, overlay(restored, labels))
                    )
            scores[f"{kind}_psnr"] = round(float(np.mean(decibels)), 2)
            if confusion.counts.any():
                scores[f"{kind}_miou"] = round(confusion.mean_iou(), 2)
        return scores, contact_sheet(pictures)
