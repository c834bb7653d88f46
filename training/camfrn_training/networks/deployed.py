"""Networks as a bundle runs them: camera bytes in, `Result`'s fields out."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from camfrn_training.networks.correction import Correction, enlarge, restore
from camfrn_training.networks.realtime import STRIDE, RealtimeNetwork


def to_bytes(values: Tensor) -> Tensor:
    """Round 0 to 1 to uint8. The cast truncates, hence the half."""
    return (values * 255 + 0.5).clamp(0, 255).to(torch.uint8)


class Deployed(nn.Module):
    """A bundle's graph: uint8 [1, H, W, 3] in, and the fields of `Result` named in `outputs` out."""

    outputs: tuple[str, ...]


class DeployedRealtime(Deployed):
    """`camfrn-rt`. Every uint8 cast is last or first, as TensorRT requires."""

    outputs = ("restored", "labels", "flare_score", "confidence", "flare_map")

    def __init__(self, network: RealtimeNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        frame = image.float().permute(0, 3, 1, 2) * (1 / 255)
        work = functional.interpolate(frame, size=self.work_size(frame), mode="bilinear")
        estimate = self.network(work)
        probability = estimate.degraded.sigmoid()
        correction = self.gated(estimate.correction, probability)

        light = functional.avg_pool2d(work, 4)
        share = correction.flare.mean(1, True) / ((light * light).mean(1, True) + 0.01)
        certainty = estimate.logits.softmax(1).amax(1, keepdim=True)
        # A sensor that is saturated in all three channels saw nothing there.
        seen = ((1 - light.amin(1, keepdim=True)) * 32 + 0.25).clamp(max=1)
        return (
            to_bytes(restore(frame, correction).permute(0, 2, 3, 1)),
            self.label(estimate.logits, work, frame).to(torch.uint8),
            probability[:, 0, 0, 0],
            to_bytes(enlarge(certainty * seen, frame)[:, 0]),
            to_bytes(enlarge(share, frame)[:, 0]),
        )

    def work_size(self, frame: Tensor) -> tuple[int, int]:
        """A fixed height, and the nearest width that keeps the frame's aspect."""
        options = self.network.options
        height, width = frame.shape[2:]
        cells = (width * (2 * options.work_height // STRIDE) + height) // (2 * height)
        cells = torch.sym_min(torch.sym_max(cells, 2), options.max_work_width // STRIDE)
        return options.work_height, cells * STRIDE

    def label(self, logits: Tensor, work: Tensor, frame: Tensor) -> Tensor:
        """Choose classes at about the working size: at 4K, every class's map would be too dear."""
        size = [torch.sym_min(frame.shape[axis], work.shape[axis] + STRIDE) for axis in (2, 3)]
        labels = functional.interpolate(logits, size=size, mode="bilinear").argmax(1, keepdim=True)
        return functional.interpolate(labels.float(), frame.shape[2:], mode="nearest-exact")[:, 0]

    def gated(self, correction: Correction, probability: Tensor) -> Correction:
        """Switch the correction off for a frame that looks clean, so that it keeps its bytes."""
        low, high = self.network.options.gate
        opening = ((probability.sum(1, keepdim=True) - low) / (high - low)).clamp(0, 1)
        gain = 1 + (correction.gain - 1) * opening
        return Correction(correction.flare * opening, gain, correction.airlight)
