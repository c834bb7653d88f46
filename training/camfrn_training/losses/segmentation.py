"""The segmentation loss."""

from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from camfrn_ros.imaging.palette import VOID
from camfrn_training.data.labels import CANDIDATES

ClassWeights = Annotated[list[NonNegativeFloat], Field(min_length=VOID, max_length=VOID)]


class SegmentationLoss(nn.Module):
    """Cross-entropy and Dice, for labels that may name one class or several candidates."""

    allowed: Tensor
    weights: Tensor

    def __init__(self, class_weights: list[float]) -> None:
        super().__init__()
        allowed = torch.zeros(len(CANDIDATES), VOID)
        for label, classes in CANDIDATES.items():
            allowed[label, list(classes)] = 1
        weights = allowed @ torch.tensor(class_weights) / allowed.sum(1)
        weights[VOID] = 0
        self.register_buffer("allowed", allowed, persistent=False)
        self.register_buffer("weights", weights, persistent=False)

    def forward(self, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Take [N, C, H, W] and [N, H, W]. Void pixels count for nothing."""
        probability = logits.float().softmax(1).permute(0, 2, 3, 1).flatten(0, 2)
        labels = labels.flatten().long()
        hits = probability * functional.embedding(labels, self.allowed)
        weights = self.weights[labels]
        entropy = -(hits.sum(1) + 1e-8).log() @ weights / weights.sum().clamp(min=1)

        exact = (labels < VOID).float()
        area = torch.bincount(labels, minlength=VOID)[:VOID]
        dice = 2 * (exact @ hits) / (exact @ probability + area + 1)
        present = area > 0
        return entropy, ((1 - dice) * present).sum() / present.sum().clamp(min=1)
