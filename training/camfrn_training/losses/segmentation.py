"""The segmentation loss."""

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from camfrn_training.data.labels import LabelSet

# By name. A class that is not named weighs 1.
ClassWeights = dict[str, NonNegativeFloat]
SMALL_THINGS_FIRST: ClassWeights = {
    "sky": 0.7,
    "building": 0.8,
    "pole": 2,
    "road": 0.6,
    "sign": 2.2,
    "fence": 1.8,
    "pedestrian": 2.2,
    "bicyclist": 2.2,
}


class SegmentationLoss(nn.Module):
    """Cross-entropy and Dice, for labels that may name one class or several candidates."""

    allowed: Tensor
    weights: Tensor

    def __init__(self, label_set: LabelSet, class_weights: ClassWeights) -> None:
        super().__init__()
        self.void = label_set.void
        allowed = torch.zeros(len(label_set.candidates), self.void)
        for label, classes in enumerate(label_set.candidates):
            allowed[label, list(classes)] = 1
        weights = torch.tensor([float(class_weights.get(name, 1)) for name in label_set.names])
        weights = allowed @ weights / allowed.sum(1)
        weights[self.void] = 0
        self.register_buffer("allowed", allowed, persistent=False)
        self.register_buffer("weights", weights, persistent=False)

    def forward(self, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Take [N, C, H, W] and [N, H, W]. Void pixels count for nothing."""
        probability = logits.float().softmax(1).permute(0, 2, 3, 1).flatten(0, 2)
        labels = labels.flatten().long()
        hits = (probability * functional.embedding(labels, self.allowed)).sum(1)
        weights = self.weights[labels]
        entropy = -((hits + 1e-8).log() * weights).sum() / weights.sum().clamp(min=1)

        area = labels.bincount(minlength=self.void)[: self.void]
        overlap = hits.new_zeros(len(self.allowed)).index_add(0, labels, hits)[: self.void]
        dice = 2 * overlap / ((labels < self.void).float() @ probability + area + 1)
        present = area > 0
        return entropy, ((1 - dice) * present).sum() / present.sum().clamp(min=1)
