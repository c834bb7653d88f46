"""`camfrn-rt` as a bundle runs it."""

from torch import Tensor

from camfrn_training.networks import deployed
from camfrn_training.networks.layers import average, ramp
from camfrn_training.networks.realtime.network import RealtimeNetwork
from camfrn_training.networks.realtime.options import STRIDE

# Keeps the flare's share of a black pixel's light finite.
DARK = 0.01


class DeployedRealtime(deployed.Deployed):
    outputs = ("restored", "labels", "flare_score", "confidence", "flare_map")
    # The encoder's earlier stages hold the faint contrast under a veil, and 8 bits would lose it.
    int8_layers = r"network\.(encoder\.blocks\.3|local|merge|restorer\.(from|mix|narrow|levels))"

    def __init__(self, network: RealtimeNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        options = self.network.options
        levels = image.float()
        frame = levels.permute(0, 3, 1, 2)
        work = deployed.at_work_size(levels, options.work_height, STRIDE, options.max_work_width)
        estimate = self.network(work)
        probability = average(estimate.attention).sigmoid()
        opening = ramp(probability.sum(1, keepdim=True), *options.gate)
        share = (
            estimate.flare.mean(1, True) * opening / (estimate.mean.square().mean(1, True) + DARK)
        )
        return (
            estimate.correction.faded(opening).restore_frame(levels),
            deployed.to_labels(estimate.logits, work, frame),
            probability[:, 0, 0, 0],
            deployed.to_confidence(estimate.logits, estimate.mean, frame),
            deployed.to_map(share, frame),
        )
