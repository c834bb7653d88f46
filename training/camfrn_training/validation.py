"""Scores a model as it will be deployed, on frames that training never sees."""

from pathlib import Path

import numpy as np
import torch

from camfrn_ros.arrays import Bytes
from camfrn_ros.evaluation.metrics import Confusion, psnr
from camfrn_ros.imaging.palette import overlay
from camfrn_ros.synthesis.degrade import Kind
from camfrn_training.data.folds import entries_of
from camfrn_training.data.preview import contact_sheet
from camfrn_training.data.samples import fixed_samples, flare_photographs
from camfrn_training.networks.deployed import Deployed
from camfrn_training.recipe import Data

PICTURES_PER_KIND = 2


@torch.no_grad()
def infer(model: Deployed, rgb: Bytes) -> dict[str, Bytes]:
    """Run one frame through PyTorch, as `Pipeline` would through a bundle."""
    frame = torch.tensor(rgb)[None].to(next(model.parameters()).device)
    outputs = zip(model.outputs, model.eval()(frame), strict=True)
    return {name: value[0].cpu().numpy() for name, value in outputs}


class Validation:
    def __init__(self, data: Data, root: Path) -> None:
        entries = entries_of(data.validation, root, data, "validation")
        chosen = entries[:: -(-len(entries) // data.validation_frames)]
        self.label_set = data.label_set
        kinds: list[Kind] = ["clean", *data.mix]
        photographs = flare_photographs(data, root)
        self.samples = {
            kind: list(fixed_samples(chosen, kind, self.label_set, photographs, data.final_crop))
            for kind in dict.fromkeys(kinds)
        }

    def __call__(self, model: Deployed) -> tuple[dict[str, float], Bytes]:
        """Return the scores, and a sheet of input, result, target and labels."""
        scores, pictures = {}, []
        for kind, samples in self.samples.items():
            confusion, decibels = Confusion(self.label_set.void), []
            for number, sample in enumerate(samples):
                result = infer(model, sample.image)
                restored, labels = result["restored"], result.get("labels")
                decibels.append(psnr(restored, sample.target))
                row = [sample.image, restored, sample.target]
                if labels is not None:
                    confusion.add(sample.labels, labels)
                    row.append(overlay(restored, labels, self.label_set.palette))
                if number < PICTURES_PER_KIND:
                    pictures.append(row)
            scores[f"{kind}_psnr"] = round(float(np.mean(decibels)), 2)
            if figures := confusion.figures():
                scores[f"{kind}_miou"] = round(figures["miou"], 2)
        return scores, contact_sheet(pictures)
