"""Where a GPU or mixed precision must not cut corners."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor


@contextmanager
def single_precision(device: torch.device) -> Iterator[None]:
    """Neither bfloat16 nor the ten-bit products that CUDA convolutions use by default."""
    with torch.autocast(device.type, enabled=False):
        if device.type == "cuda":
            with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
                yield
        else:
            yield


def lowered(tensor: Tensor) -> Tensor:
    """In the autocast type and channels last, so that concatenation promotes nothing."""
    device = tensor.device.type
    if not torch.is_autocast_enabled(device):
        return tensor
    return tensor.to(torch.get_autocast_dtype(device), memory_format=torch.channels_last)


def has_bfloat16(device: torch.device) -> bool:
    """Without hardware for it, bfloat16 is far slower than single precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def best_device(index: int = 0) -> torch.device:
    return torch.device("cuda", index) if torch.cuda.is_available() else torch.device("cpu")
