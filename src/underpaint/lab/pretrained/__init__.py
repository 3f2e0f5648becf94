"""ImageNet networks in layers of our own, frozen, with weights from Hugging Face."""

import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from torch import Tensor, nn

from underpaint.errors import FileError


def read_weights(repository: str, remedy: str, names: list[str] | None = None) -> dict[str, Tensor]:
    """Downloads them once. ``remedy`` says how to do without."""
    try:
        path = hf_hub_download(repository, "model.safetensors")
    except OSError as error:
        raise FileError(
            f"cannot download {repository} from Hugging Face ({error}); {remedy}"
        ) from error
    with safe_open(path, "pt") as weights:
        return {name: weights.get_tensor(name) for name in names or weights.keys()}


class Standardised(nn.Module):
    """Grey levels, colour or grey, to ImageNet's three standardised colours."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        for name, values in (("mean", (0.485, 0.456, 0.406)), ("deviation", (0.229, 0.224, 0.225))):
            self.register_buffer(name, 255 * torch.tensor(values).view(3, 1, 1), persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels - self.mean) / self.deviation


class FrozenConv(nn.Module):
    """A convolution and its batch norm, sized by their weights. It never learns or adapts."""

    def __init__(
        self,
        weights: dict[str, Tensor],
        conv: str,
        norm: str,
        *,
        stride: int = 1,
        padded: bool = True,
        epsilon: float = 1e-5,
    ) -> None:
        super().__init__()
        kernel = weights[f"{conv}.weight"]
        self.stride = stride
        self.padding = [size // 2 * padded for size in kernel.shape[2:]]
        scale = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + epsilon).sqrt()
        shift = weights[f"{norm}.bias"] - scale * weights[f"{norm}.running_mean"]
        self.weight = nn.Parameter(kernel * scale.view(-1, 1, 1, 1), requires_grad=False)
        self.bias = nn.Parameter(shift, requires_grad=False)

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.conv2d(features, self.weight, self.bias, self.stride, self.padding)
