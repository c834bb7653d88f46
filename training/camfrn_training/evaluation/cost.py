"""Parameters and multiply-accumulates, as in CAM-FRN's Table 28."""

import numpy as np
from torch.utils.flop_counter import FlopCounterMode

from camfrn_training.tasks.base import Task
from camfrn_training.validation import infer


def cost(task: Task, height: int, width: int) -> dict[str, tuple[int, int]]:
    """The parameters and MACs of each part of the network, and of the whole, for one frame."""
    model = task.requires_grad_(False).deploy()
    with FlopCounterMode(display=False) as counter:
        infer(model, np.zeros((height, width, 3), np.uint8))
    macs = {name: sum(counts.values()) // 2 for name, counts in counter.get_flop_counts().items()}
    rows = {}
    for name, part in task.network.named_children():
        # The counter names a module by its path from the first one that was called.
        path = next((key for key in macs if key.endswith(f".network.{name}")), "")
        rows[name] = sum(each.numel() for each in part.parameters()), macs.get(path, 0)
    return rows | {"all": (sum(p.numel() for p in task.network.parameters()), macs["Global"])}
