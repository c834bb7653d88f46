"""The number format that this machine trains fastest in."""

import torch

from camfrn_training.recipe import Schedule


def has_bf16() -> bool:
    """In hardware: emulated bf16 is far slower than FP32."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def choose_precision(schedule: Schedule) -> str:
    if schedule.precision != "auto":
        return schedule.precision
    if has_bf16():
        return "bf16"
    return "fp16" if torch.cuda.is_available() else "no"
