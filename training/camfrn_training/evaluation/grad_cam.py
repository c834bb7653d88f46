"""Grad-CAM of the segmenter for one class, as in CAM-FRN's Figures 15 and 16."""

import cv2
import numpy as np
import torch
from torch import Tensor

from camfrn_ros.arrays import Bytes, Floats
from camfrn_training.networks.camfrn.network import DeployedCamfrn
from camfrn_training.networks.deployed import to_levels
from camfrn_training.networks.layers import average, enlarge
from camfrn_training.validation import infer


def grad_cam(model: DeployedCamfrn, rgb: Bytes, label: int) -> Floats:
    """HxW in 0 to 1: what, after the ASPP, speaks for the pixels that are given `label`."""
    segmenter, frame = model.network.segmenter.eval(), to_levels(torch.tensor(rgb)[None])
    seen = model.resized(frame, model.network.options.segment_height, segmenter.stride)
    features: list[Tensor] = []
    with segmenter.decoder.aspp.register_forward_hook(lambda *call: features.append(call[-1])):
        logits = segmenter(seen.requires_grad_())
    (gradient,) = torch.autograd.grad(logits[:, label][logits.argmax(1) == label].sum(), features)
    weighted = (features[0] * average(gradient)).sum(1, keepdim=True).relu().detach()
    # The segmenter pads its input, and so its features.
    padded = [side + -side % segmenter.stride for side in seen.shape[2:]]
    heat = enlarge(weighted, torch.empty(1, 1, *padded))[..., : seen.shape[2], : seen.shape[3]]
    return enlarge(heat / heat.max().clamp(min=1e-12), frame)[0, 0].numpy()


def grad_cam_sheet(model: DeployedCamfrn, rgb: Bytes, label: int) -> Bytes:
    """The camera's frame and the restored one, each under its heat map."""
    panels = []
    for frame in (rgb, infer(model, rgb)["restored"]):
        heat = cv2.convertScaleAbs(grad_cam(model, frame, label), alpha=255)
        colours = cv2.cvtColor(cv2.applyColorMap(heat, cv2.COLORMAP_TURBO), cv2.COLOR_BGR2RGB)
        panels.append(cv2.addWeighted(frame, 0.5, colours, 0.5, 0))
    return np.hstack(panels)
