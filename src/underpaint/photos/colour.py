"""Colour spaces: an ICC profile for a file that names its space in another way, and conversion."""

import io
import struct

import numpy as np
from PIL import Image

_D65 = (0.3127, 0.3290)
_PRIMARIES = {
    1: (0.64, 0.33, 0.30, 0.60, 0.15, 0.06),
    9: (0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    12: (0.680, 0.320, 0.265, 0.690, 0.150, 0.060),
}
"""By their numbers in ITU-T H.273: sRGB, Rec. 2020 and Display P3."""
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}
_HDR_CURVES = (16, 18)
_D50 = np.array([0.9642, 1.0, 0.8249])
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)


def in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Raises ValueError if the profile is unusable."""
    if not profile:
        return image.convert("RGB")
    from PIL import ImageCms

    try:
        srgb = ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
    except ImageCms.PyCMSError as error:
        raise ValueError(f"its colour profile is unusable: {error}") from error
    assert converted is not None
    return converted


def profile_for(chunks: dict[bytes, bytes], grey: bool) -> bytes | None:
    """What a PNG's gamma and chromaticities say, unless viewers take that for sRGB."""
    values = {
        name: np.frombuffer(chunks.get(name, b""), ">u4") / 1e5 for name in (b"gAMA", b"cHRM")
    }
    [gamma], usual = values[b"gAMA"].tolist() or [1 / 2.2], (*_D65, *_PRIMARIES[1])
    corners = tuple(values[b"cHRM"].tolist()) if len(values[b"cHRM"]) == len(usual) else usual
    if b"sRGB" in chunks or (abs(2.2 * gamma - 1) < 0.01 and np.allclose(corners, usual, 0, 0.002)):
        return None
    try:
        with np.errstate(all="raise"):
            return _profile(corners, 1 / gamma, grey)
    except (ArithmeticError, ValueError, struct.error):
        return None  # Viewers ignore such nonsense too.


def profile_named(primaries: int, curve: int, grey: bool) -> bytes | None:
    """For the numbers by which AVIF and HEIC name a space; None for sRGB."""
    if curve in _HDR_CURVES:
        raise ValueError(
            "it is HDR, which 8 bits cannot keep; export it as an ordinary photo first"
        )
    primaries = primaries if primaries in _PRIMARIES else 1
    if primaries == 1 and curve not in _GAMMAS:
        return None
    return _profile((*_D65, *_PRIMARIES[primaries]), _GAMMAS.get(curve), grey)


def _profile(corners: tuple[float, ...], gamma: float | None, grey: bool) -> bytes:
    """A display profile of ICC version 4. ``corners`` are x and y of white, red, green and blue."""
    x, y = np.reshape(corners, (4, 2)).T
    white, *colours = np.stack([x / y, np.ones(4), (1 - x - y) / y], axis=1)
    to_xyz = np.transpose(colours) * np.linalg.solve(np.transpose(colours), white)
    adapted = np.linalg.solve(
        _BRADFORD, np.diag(_BRADFORD @ _D50 / (_BRADFORD @ white)) @ _BRADFORD
    )

    def fixed(*numbers: float) -> bytes:
        return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)

    def text(words: str) -> bytes:
        record = struct.pack(">II4sII", 1, 12, b"enUS", 2 * len(words), 28)
        return b"mluc\0\0\0\0" + record + words.encode("utf-16-be")

    shape = b"\0\3\0\0" + fixed(*_SRGB_CURVE) if gamma is None else bytes(4) + fixed(gamma)
    tags = {b"desc": text("Custom"), b"cprt": text("None"), b"wtpt": b"XYZ \0\0\0\0" + fixed(*_D50)}
    for name in [b"k"] if grey else [b"r", b"g", b"b"]:
        tags[name + b"TRC"] = b"para\0\0\0\0" + shape
    if not grey:
        tags[b"chad"] = b"sf32\0\0\0\0" + fixed(*adapted.ravel())
        for name, column in zip((b"r", b"g", b"b"), (adapted @ to_xyz).T, strict=True):
            tags[name + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(*column)

    table, body, start = b"", b"", 132 + 12 * len(tags)
    for name, data in tags.items():
        table += struct.pack(">4sII", name, start + len(body), len(data))
        body += data
    space = b"GRAY" if grey else b"RGB "
    head = struct.pack(
        ">I4xI4s4s4s12x4s28x", start + len(body), 4 << 24, b"mntr", space, b"XYZ ", b"acsp"
    )
    return (head + fixed(*_D50)).ljust(128, b"\0") + len(tags).to_bytes(4) + table + body
