"""From a file's bytes to a Pillow image, by the decoders that photos need and no others."""

import io
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, UnidentifiedImageError

from underpaint.limits import MAX_PIXELS
from underpaint.photos.colour import profile_named

# Others would run Ghostscript on a mislabelled file, for one.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")
_PILLOWS_LIMIT = 89_478_485
_RAISING = threading.Lock()
_TOO_LARGE = f"it is past the limit of {MAX_PIXELS:,} pixels"
_HEIC = re.compile(rb".{4}ftyp(?:.{4}){0,8}?(hei[cxms]|hev[cx])", re.DOTALL)
_NAMED_SPACE = re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL)


def opened(file: bytes) -> Image.Image:
    """Not yet decoded, if it can be helped. Raises ValueError, or what Pillow's decoders do."""
    if file[4:8] == b"ftyp" and _is_cut_short(file):
        raise ValueError("it is cut short")
    if _HEIC.match(file):
        return _heic(file)
    try:
        with _pillows_limit_raised():
            image = Image.open(io.BytesIO(file), formats=_FORMATS)
        check_size(*image.size)
    except Image.DecompressionBombError as error:
        raise ValueError(
            _TOO_LARGE if Image.MAX_IMAGE_PIXELS == _PILLOWS_LIMIT else error
        ) from error
    except UnidentifiedImageError as error:
        known = "JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP, GIF or PNM"
        cause = f"it is not a photo in a known format ({known}), or is unusual or cut short"
        raise ValueError(cause if file else "it is empty") from error
    # Arithmetic decoding cannot pause for more data.
    image.decodermaxblock = len(file) if image.format == "JPEG" else image.decodermaxblock
    if image.format == "AVIF" and (named := _NAMED_SPACE.search(file, 0, 1 << 16)):
        _name_space(image, named[1][0], named[2][0])
    return image


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(_TOO_LARGE)


@contextmanager
def _pillows_limit_raised() -> Iterator[None]:
    """It is under a 200 MP phone's, and one for the whole process. So it is raised only while a
    header is read, and not if the host program has set its own."""
    with _RAISING:
        if raised := Image.MAX_IMAGE_PIXELS == _PILLOWS_LIMIT:
            Image.MAX_IMAGE_PIXELS = MAX_PIXELS
        try:
            yield
        finally:
            if raised:
                Image.MAX_IMAGE_PIXELS = _PILLOWS_LIMIT


def _is_cut_short(file: bytes) -> bool:
    """Whether its picture's box ends past the file. libheif would paint the lost tiles green."""
    start = 0
    while start + 8 <= len(file):
        size, name = int.from_bytes(file[start : start + 4]), file[start + 4 : start + 8]
        size = int.from_bytes(file[start + 8 : start + 16]) if size == 1 else size
        if size < 8:
            return False
        if (start := start + size) > len(file):
            return name in (b"meta", b"mdat")
    return False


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
