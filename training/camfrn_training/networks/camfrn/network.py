"""The paper's three networks (Figure 3), and how a bundle runs them."""

from torch import Tensor, nn

from camfrn_training.networks import deployed
from camfrn_training.networks.camfrn import classifier
from camfrn_training.networks.camfrn.generator import Generated, Generator
from camfrn_training.networks.camfrn.options import CamfrnOptions
from camfrn_training.networks.camfrn.segmenter import Segmenter
from camfrn_training.networks.layers import enlarge, ramp


class CamfrnNetwork(nn.Module):
    def __init__(self, options: CamfrnOptions, classes: int) -> None:
        super().__init__()
        self.options = options
        self.classifier = classifier.FlareClassifier(
            options.classifier, pretrained=options.pretrained
        )
        self.generator = Generator(options)
        self.segmenter = Segmenter(options, classes)

    def generate(self, image: Tensor, evidence: Tensor) -> tuple[Generated, Tensor]:
        """From the classifier's evidence, return what the generator makes, and the mask."""
        attention = classifier.attention_map(evidence, image)
        mask = classifier.flare_mask(attention, self.options.threshold)
        inputs = classifier.generator_input(image, attention, mask, self.options.used_extras)
        return self.generator(inputs), mask

    def restore(self, frame: Tensor, work: Tensor, evidence: Tensor, white: float = 1) -> Tensor:
        """Apply what the generator makes of `work` to `frame`, unless that looks clean."""
        opening = ramp(classifier.flare_probability(evidence), *self.options.gate)
        residual = self.generate(work, evidence)[0].residual * (opening * white)
        return (frame + enlarge(residual, frame)).clamp(0, white)


class DeployedCamfrn(deployed.Deployed):
    """With `restore` false, the segmenter sees the camera's frame: Table 26's baseline."""

    outputs = ("restored", "labels", "flare_score", "confidence", "flare_map")

    def __init__(self, network: CamfrnNetwork, *, restore: bool = True) -> None:
        super().__init__()
        self.network, self.restore = network, restore

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        options = self.network.options
        restored = frame = deployed.to_levels(image)
        work = self.resized(frame, options.restore_height, 16)
        evidence = self.network.classifier(work)
        if self.restore:
            restored = self.network.restore(frame, work, evidence, deployed.WHITE)
        seen = self.resized(restored, options.segment_height, self.network.segmenter.stride)
        logits = self.network.segmenter(seen)
        return (
            deployed.to_frame(restored),
            deployed.to_labels(logits, seen, frame),
            classifier.flare_probability(evidence)[:, 0, 0, 0],
            deployed.to_confidence(logits, enlarge(work, logits), frame),
            deployed.to_map(classifier.attention_map(evidence, work), frame),
        )

    def resized(self, frame: Tensor, height: int, step: int) -> Tensor:
        widest = self.network.options.max_work_width
        return deployed.at_work_size(frame.permute(0, 2, 3, 1), height, step, widest)
