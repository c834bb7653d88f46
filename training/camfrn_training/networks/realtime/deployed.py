"""`camfrn-rt` as a bundle runs it."""

from torch import Tensor
from torch.nn import functional

from camfrn_training.networks import deployed
from camfrn_training.networks.realtime.correction import Correction, restore
from camfrn_training.networks.realtime.network import STRIDE, RealtimeNetwork

# Keeps the flare's share of a black pixel's light finite.
DARK = 0.01


class DeployedRealtime(deployed.Deployed):
    outputs = ("restored", "labels", "flare_score", "confidence", "flare_map")

    def __init__(self, network: RealtimeNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        options = self.network.options
        frame = deployed.to_levels(image)
        work = deployed.at_work_size(frame, options.work_height, STRIDE, options.max_work_width)
        logits, _, degraded, (flare, gain, airlight) = self.network(work)
        probability = degraded.sigmoid()
        opening = deployed.opening(probability.sum(1, keepdim=True), options.gate)
        flare, gain = flare * opening, 1 + (gain - 1) * opening

        light = functional.avg_pool2d(work, 4)
        share = flare.mean(1, True) / ((light * light).mean(1, True) + DARK)
        return (
            deployed.to_frame(restore(frame, Correction(flare, gain, airlight), deployed.WHITE)),
            deployed.to_labels(logits, work, frame),
            probability[:, 0, 0, 0],
            deployed.to_confidence(logits, light, frame),
            deployed.to_map(share, frame),
        )
