"""From a file's bytes to a Pillow image, by the decoders that photos need and no others.

`Image.open` would also run Ghostscript on a mislabelled file, and its limit on pixels, which is
under a 200 MP phone's, can be raised only for the whole process.
"""

import io
import re

from PIL import (
    AvifImagePlugin,
    BmpImagePlugin,
    GifImagePlugin,
    Image,
    JpegImagePlugin,
    PngImagePlugin,
    PpmImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)

from underpaint.limits import MAX_PIXELS
from underpaint.photos.colour import profile_named

_DECODERS = (
    JpegImagePlugin.JpegImageFile,
    PngImagePlugin.PngImageFile,
    WebPImagePlugin.WebPImageFile,
    AvifImagePlugin.AvifImageFile,
    TiffImagePlugin.TiffImageFile,
    BmpImagePlugin.BmpImageFile,
    GifImagePlugin.GifImageFile,
    PpmImagePlugin.PpmImageFile,
)
_HEIC = re.compile(rb".{4}ftyp(?:.{4}){0,8}?(hei[cxms]|hev[cx])", re.DOTALL)
_NAMED_SPACE = re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL)


def opened(file: bytes) -> Image.Image:
    """Not yet decoded, if it can be helped. Raises ValueError, or what Pillow's decoders do."""
    if _HEIC.match(file):
        return _heic(file)
    for decoder in _DECODERS:
        accept = Image.OPEN[str(decoder.format)][1]
        if accept and accept(file[:16]) is True:
            image = decoder(io.BytesIO(file))
            check_size(*image.size)
            if image.format == "AVIF" and (named := _NAMED_SPACE.search(file, 0, 1 << 16)):
                _name_space(image, named[1][0], named[2][0])
            return image
    raise ValueError(
        "it is not a photo in a known format: JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP, GIF or PNM"
        if file
        else "it is empty"
    )


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(f"at {width}x{height}, it is past the limit of {MAX_PIXELS:,} pixels")


def _heic(file: bytes) -> Image.Image:
    try:
        import pillow_heif
    except ModuleNotFoundError:
        raise ValueError('it is HEIC, which needs an extra: pip install ".[heic]"') from None
    heif = pillow_heif.open_heif(io.BytesIO(file))
    check_size(*heif.size)
    image: Image.Image = heif.to_pillow()
    if named := heif.info.get("nclx_profile"):
        _name_space(image, named["color_primaries"], named["transfer_characteristics"])
    return image


def _name_space(image: Image.Image, primaries: int, curve: int) -> None:
    if not image.info.get("icc_profile"):
        image.info["icc_profile"] = profile_named(primaries, curve, image.mode in ("L", "LA"))
