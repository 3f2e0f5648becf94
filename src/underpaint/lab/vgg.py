"""The perceptual loss (Eq. 8): the distance between VGG-16 feature maps."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.errors import FileError

WEIGHTS = "timm/vgg16.tv_in1k"
_STAGES = ((64, 64), (128, 128), (256, 256, 256), (512, 512, 512))
_SCALE = 100.0
"""Brings the loss to about ten times the pixel MSE, the proportion that the paper reports."""


class VggLoss(nn.Module):
    """The summed MSE at relu1_2, relu2_2, relu3_3 and relu4_3, for photos in grey levels."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        inputs = 3
        for stage in _STAGES:
            for width in stage:
                layers += [nn.Conv2d(inputs, width, 3, padding=1), nn.ReLU()]
                inputs = width
            layers.append(nn.MaxPool2d(2))
        self.features = nn.Sequential(*layers)
        for name, values in (("mean", (0.485, 0.456, 0.406)), ("deviation", (0.229, 0.224, 0.225))):
            self.register_buffer(name, 255 * torch.tensor(values).view(3, 1, 1), persistent=False)
        self.load_state_dict(_pretrained(list(self.state_dict())))
        self.requires_grad_(False)

    def forward(self, cover: Tensor, stego: Tensor) -> Tensor:
        x, s = ((pixels - self.mean) / self.deviation for pixels in (cover, stego))
        distances = []
        for layer in self.features:
            if isinstance(layer, nn.MaxPool2d):
                distances.append(functional.mse_loss(s, x))
            x, s = layer(x), layer(s)
        return _SCALE * torch.stack(distances).sum()


def _pretrained(names: list[str]) -> dict[str, Tensor]:
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    try:
        path = hf_hub_download(WEIGHTS, "model.safetensors")
    except OSError as error:
        raise FileError(
            f"cannot download {WEIGHTS} from Hugging Face ({error}); "
            "set vgg_weight = 0 in the recipe to train without it"
        ) from error
    with safe_open(path, "pt") as weights:
        return {name: weights.get_tensor(name) for name in names}
