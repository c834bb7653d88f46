"""Scores a model as it will be deployed, on frames that training never sees."""

from pathlib import Path

import numpy as np
import torch

from camfrn_ros.arrays import Bytes
from camfrn_ros.evaluation.metrics import Confusion, psnr
from camfrn_ros.imaging.palette import VOID, overlay
from camfrn_training.data.folds import entries_of
from camfrn_training.data.preview import contact_sheet
from camfrn_training.data.samples import fixed_samples, flare_photographs
from camfrn_training.networks.deployed import Deployed
from camfrn_training.recipe import Data

PICTURES_PER_KIND = 2


@torch.no_grad()
def infer(model: Deployed, rgb: Bytes) -> dict[str, Bytes]:
    """Run one frame through PyTorch, as `Pipeline` would through a bundle."""
    frame = torch.from_numpy(rgb)[None].to(next(model.parameters()).device)
    outputs = zip(model.outputs, model.eval()(frame), strict=True)
    return {name: value[0].cpu().numpy() for name, value in outputs}


class Validation:
    def __init__(self, data: Data, root: Path) -> None:
        entries = entries_of(data.validation, root, data.fold, "validation")
        chosen = entries[:: -(-len(entries) // data.validation_frames)]
        photographs = flare_photographs(data, root)
        self.samples = {
            kind: list(fixed_samples(chosen, kind, photographs, data.final_crop))
            for kind in {"clean": 1.0} | data.mix
        }

    def __call__(self, model: Deployed) -> tuple[dict[str, float], Bytes]:
        """Return the scores, and a sheet of input, result, target and labels."""
        scores, pictures = {}, []
        for kind, samples in self.samples.items():
            confusion, decibels = Confusion(VOID), []
            for number, sample in enumerate(samples):
                result = infer(model, sample.image)
                restored, labels = result["restored"], result.get("labels")
                decibels.append(psnr(restored, sample.target))
                row = [sample.image, restored, sample.target]
                if labels is not None:
                    confusion.add(sample.labels, labels)
                    row.append(overlay(restored, labels))
                if number < PICTURES_PER_KIND:
                    pictures.append(row)
            scores[f"{kind}_psnr"] = round(float(np.mean(decibels)), 2)
            if confusion.counts.any():
                scores[f"{kind}_miou"] = round(confusion.mean_iou(), 2)
        return scores, contact_sheet(pictures)
