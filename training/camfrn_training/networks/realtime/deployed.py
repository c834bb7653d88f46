"""`camfrn-rt` as a bundle runs it."""

from torch import Tensor

from camfrn_training.networks import deployed
from camfrn_training.networks.layers import ramp
from camfrn_training.networks.realtime.network import RealtimeNetwork
from camfrn_training.networks.realtime.options import STRIDE
from camfrn_training.networks.realtime.physics import flare_share


class DeployedRealtime(deployed.Deployed):
    outputs = ("restored", "labels", "flare_score", "confidence", "flare_map")

    def __init__(self, network: RealtimeNetwork) -> None:
        super().__init__()
        self.network = network
        # In the earlier stages, 8 bits would lose the contrast under a veil unless it is amplified.
        stages = "123" if network.options.equalise else "3"
        decoders = r"local|merge|restorer\.(from|mix|narrow|levels)"
        # The default encoder's output at stride 16 has outliers, which leave the rest few levels.
        wide = r"encoder\.blocks\.(2\.5\.pw_proj|3\.0\.dw_start)|merge16\.fine"
        self.int8_layers = rf"network\.(?!{wide})(encoder\.blocks\.[{stages}]|{decoders})"

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        options = self.network.options
        levels = image.float()
        frame = levels.permute(0, 3, 1, 2)
        work = deployed.at_work_size(levels, options.work_height, STRIDE, options.max_work_width)
        estimate = self.network(work)
        probability = estimate.verdict.sigmoid()
        opening = ramp(probability.sum(1, keepdim=True), *options.gate)
        if options.haze_gate:
            opening = opening.maximum(ramp(probability[:, 1:], *options.haze_gate))
        return (
            estimate.correction.faded(opening).restore_frame(levels),
            deployed.to_labels(estimate.logits, work, frame),
            probability[:, 0, 0, 0],
            deployed.to_confidence(estimate.logits, estimate.mean, frame),
            deployed.to_map(flare_share(estimate.flare, estimate.mean) * opening, frame),
        )
