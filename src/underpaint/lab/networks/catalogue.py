"""From the names in a recipe to networks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from underpaint.lab import plugins
from underpaint.lab.networks import abdh, attention, hidden, steganogan
from underpaint.lab.networks.afhs_gan import DoubleDenseDecoder
from underpaint.lab.networks.blocks import Attend, DenseNet
from underpaint.lab.networks.srnet import SRNet
from underpaint.lab.networks.steganogan import BasicEncoder, PlainNet
from underpaint.lab.networks.xunet import XuNet
from underpaint.lab.networks.yenet import YeNet
from underpaint.lab.recipe import ALL, OWN, Recipe, mistake
from underpaint.models.card import COST_METHOD, PHASE_METHOD, ROBUST_METHOD

Builder = Callable[[Recipe, Attend], nn.Module]

ATTENTION: dict[str, Attend] = {
    "none": nn.Identity,
    "chat": attention.ChannelAttention,
    "se": attention.SqueezeExcitation,
    "eca": attention.Eca,
    "gsop": attention.GSoP,
    "fca": attention.FcaNet,
    "afca": attention.AFcaNet,
}
DISCRIMINATORS: dict[str, Callable[[int], nn.Module] | None] = {
    "none": None,
    "xunet": XuNet,
    "yenet": YeNet,
    "srnet": SRNet,
    "critic": steganogan.Critic,
    "hidden": hidden.Discriminator,
    "patchgan": abdh.PatchGan,
}


@dataclass(frozen=True)
class Design:
    """A method's networks, and the attention and discriminator that it was published with."""

    generator: Builder
    extractor: Builder
    attention: str = "none"
    discriminator: str = "critic"
    redraws: bool = False
    """Whether the generator draws the whole photo, instead of a residual."""


def _generator(net: Callable[[int, int, int, Attend], nn.Module]) -> Builder:
    return lambda recipe, attend: net(recipe.channels, recipe.depth, recipe.channels, attend)


def _extractor(net: Callable[[int, int, int, Attend], nn.Module]) -> Builder:
    return lambda recipe, attend: net(recipe.channels, 0, recipe.depth, attend)


def _sized(net: Callable[[int, int, Attend], nn.Module]) -> Builder:
    return lambda recipe, attend: net(recipe.channels, recipe.depth, attend)


METHODS = {
    "chat-gan": Design(_generator(DenseNet), _extractor(DenseNet), "chat", "xunet"),
    "afhs-gan": Design(_generator(DenseNet), _sized(DoubleDenseDecoder), "afca"),
    "steganogan-basic": Design(_generator(BasicEncoder), _extractor(PlainNet), redraws=True),
    "steganogan-residual": Design(_generator(PlainNet), _extractor(PlainNet)),
    "steganogan-dense": Design(_generator(DenseNet), _extractor(DenseNet)),
    "hidden": Design(
        lambda r, attend: hidden.Encoder(r.channels, r.patch, r.bits_a_patch, attend),
        lambda r, attend: hidden.Decoder(r.channels, r.depth, r.patch, r.bits_a_patch, attend),
        discriminator="hidden",
        redraws=True,
    ),
    "abdh": Design(_sized(abdh.Generator), _sized(abdh.extractor), discriminator="patchgan"),
}


class Generator(nn.Module):
    """Any method's generator, with its residual scaled to grey levels and truncated."""

    def __init__(self, net: nn.Module, recipe: Recipe, redraws: bool) -> None:
        super().__init__()
        self.net, self.truncation, self.redraws = net, recipe.truncation, redraws
        self.scale = 1 if redraws else recipe.residual_scale

    def forward(self, cover: Tensor, bits: Tensor) -> Tensor:
        residual: Tensor = self.net(cover, bits).float()
        if self.scale != 1:
            residual = self.scale * residual
        truncated = residual.clamp(-self.truncation, self.truncation)
        if self.redraws and residual.requires_grad and not torch.compiler.is_exporting():
            # Such a generator starts far outside the limits, where clamping has no gradient.
            return residual + (truncated - residual).detach()
        return truncated


class Extractor(nn.Module):
    """Any method's extractor."""

    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net = net

    def forward(self, stego: Tensor) -> Tensor:
        logits: Tensor = self.net(stego)
        return logits.float()


class Coders(nn.Module):
    """The recipe's generator and extractor, untrained."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        design = _design(recipe)
        attend = attention_of(recipe, design.attention)
        generator = _placed(design.generator, recipe, attend, "generator_attention")
        self.generator = Generator(generator, recipe, design.redraws)
        self.extractor = Extractor(_placed(design.extractor, recipe, attend, "extractor_attention"))


def attention_of(recipe: Recipe, own: str) -> Attend:
    name = own if recipe.attention == OWN else recipe.attention
    attend: Attend = _chosen("attention", name, ATTENTION, OWN)
    return attend


def discriminator(recipe: Recipe) -> nn.Module | None:
    name = _design(recipe).discriminator if recipe.discriminator == OWN else recipe.discriminator
    build = _chosen("discriminator", name, DISCRIMINATORS, OWN)
    return build(recipe.channels) if build and recipe.adversarial_weight else None


def _design(recipe: Recipe) -> Design:
    chosen = _chosen("method", recipe.method, METHODS, PHASE_METHOD, COST_METHOD, ROBUST_METHOD)
    if isinstance(chosen, Design):
        return chosen
    if not (hasattr(chosen, "Generator") and hasattr(chosen, "Extractor")):
        raise mistake("method", recipe.method, "a file that defines a Generator and an Extractor")
    return Design(_sized(chosen.Generator), _sized(chosen.Extractor), discriminator="xunet")


def _chosen(key: str, name: str, table: Mapping[str, object], *others: str) -> Any:
    if name in table:
        return table[name]
    if plugins.names_one(name):
        return plugins.load(key, name)
    listed = ", ".join(map(repr, [*others, *table]))
    form = "FILE.py" if key == "method" else "FILE.py:NAME"
    raise mistake(key, name, f"one of {listed}, or {form}")


def _placed(build: Builder, recipe: Recipe, attend: Attend, key: str) -> nn.Module:
    """The network, with attention after the blocks that ``key`` lists."""
    wanted = getattr(recipe, key)
    widths: list[int] = []

    def after_block(width: int) -> nn.Module:
        widths.append(width)
        return attend(width) if wanted == ALL or len(widths) in wanted else nn.Identity()

    if wanted not in (ALL, ()) and attend is nn.Identity:
        raise mistake("attention", recipe.attention, f"a module when {key!r} lists blocks")
    network = build(recipe, after_block)
    if wanted != ALL and max(wanted, default=0) > len(widths):
        raise mistake(key, list(wanted), f"blocks from 1 to {len(widths)}")
    return network
