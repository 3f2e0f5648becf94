"""SteganoGAN's dense model as a command, for the peers' environment.

It was written for torch 1.0. Only its loading and the type of its bits are adapted.
"""

import base64
import pickle
import types
import warnings
from functools import partial

import torch
from steganogan import SteganoGAN, models
from verbs import serve

ALLOWED = {
    "collections": {"OrderedDict", "defaultdict"},
    "__builtin__": {"dict"},
    "steganogan.critics": {"BasicCritic"},
    "steganogan.decoders": {"DenseDecoder"},
    "steganogan.encoders": {"DenseEncoder"},
    "steganogan.models": {"SteganoGAN"},
    "torch": {"device", "FloatStorage", "LongStorage"},
    "torch._utils": {"_rebuild_parameter", "_rebuild_tensor_v2"},
    "torch.nn.modules.activation": {"LeakyReLU"},
    "torch.nn.modules.batchnorm": {"BatchNorm2d"},
    "torch.nn.modules.container": {"Sequential"},
    "torch.nn.modules.conv": {"Conv2d"},
}
UNUSED = {"torch.optim.adam", "torch.nn.backends.thnn"}


class StandIn:
    """For what only training needs, and today's torch cannot restore."""


class Unpickler(pickle.Unpickler):
    """Its model is a pickle, which could otherwise run anything."""

    def find_class(self, module: str, name: str):
        if module in UNUSED:
            return StandIn
        if name not in ALLOWED.get(module, ()):
            raise pickle.UnpicklingError(f"{module}.{name} is not allowed")
        return super().find_class(module, name)


def loaded() -> SteganoGAN:
    guarded = types.ModuleType("guarded")
    guarded.Unpickler = Unpickler
    guarded.load = lambda file, **options: Unpickler(file, **options).load()
    torch.load = partial(torch.load, pickle_module=guarded, weights_only=False)
    peer = SteganoGAN.load("dense", cuda=False)
    for network in (peer.encoder, peer.decoder):
        for layer in network.modules():
            if isinstance(layer, torch.nn.Conv2d):
                vars(layer).setdefault("padding_mode", "zeros")
    return peer


def hide(cover: str, data: bytes, stego: str) -> None:
    # It takes only text. Its zlib wins back what base64 adds.
    peer.encode(cover, stego, base64.b64encode(data).decode())


def reveal(stego: str) -> bytes | None:
    try:
        return base64.b64decode(peer.decode(stego))
    except ValueError:
        return None


warnings.simplefilter("ignore")
# A comparison now gives booleans, where it expects 0 and 1.
packed = models.bits_to_bytearray
models.bits_to_bytearray = lambda bits: packed(bytes(bits))
peer = loaded()
serve(hide, reveal)
