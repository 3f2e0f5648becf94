"""From whatever the caller holds to a Photo."""

import os
import struct
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base
from PIL.JpegImagePlugin import JpegImageFile

from underpaint import parallel
from underpaint.errors import FileError, UsageError
from underpaint.files import StrPath, explained, read_bytes
from underpaint.limits import MAX_PHOTO_BYTES
from underpaint.photos.colour import in_srgb
from underpaint.photos.metadata import colour_chunks, kept_exif, upright
from underpaint.photos.opening import check_size, opened
from underpaint.photos.photo import Photo, Pixels, is_grey

PhotoSource = StrPath | BinaryIO | bytes | Image.Image | Pixels
"""A path, a binary file or its bytes, a Pillow image, or a uint8 array (height, width[, 1-4])."""

_FILE = "underpaint_jpeg"
"""The key in an image's info for the JPEG file that it came from."""
_MALFORMED = (
    *(ValueError, SyntaxError, EOFError, LookupError, TypeError, RuntimeError, OverflowError),
    *(struct.error, Image.DecompressionBombError),
)
"""How the decoders fail on a broken file."""
_BAND_PIXELS = 1 << 18


def read_photo(
    source: PhotoSource, *, keep_location: bool = False, start_numba: bool = False
) -> Photo:
    """``start_numba`` does so while Pillow decodes a JPEG, for a caller who will then need it."""
    if isinstance(source, np.ndarray):
        source = _from_array(source)
    if isinstance(source, str | os.PathLike):
        name: object = source
    else:
        name = getattr(source, "filename", None) or getattr(source, "name", None)
    path = Path(name) if isinstance(name, str | os.PathLike) else None
    label = path or "the photo"
    with explained("read", label):
        try:
            if isinstance(source, Image.Image):
                photo = _from_image(source, keep_location)
            else:
                photo = _from_file(_bytes_of(source, label), keep_location, start_numba)
        except (OSError, *_MALFORMED) as error:
            if getattr(error, "errno", None):
                raise
            # Our own causes are sentences about "it". A decoder's tell a user little.
            cause = " ".join(str(error).split())
            ours = cause.startswith(("it ", "its "))
            cause = cause if ours else f"it is damaged or cut short ({cause})"
            raise FileError(f"cannot read {label}: {cause}") from error
    return replace(photo, path=path and path.absolute(), keep_location=keep_location)


def as_image(photo: Photo) -> Image.Image:
    """One that `read_photo` turns into this photo again."""
    if photo.jpeg is None:
        return photo.image()
    image = opened(photo.jpeg)
    image.info[_FILE] = photo.jpeg
    return image


def _from_file(file: bytes, keep_location: bool, start_numba: bool = False) -> Photo:
    with opened(file) as image:
        jpeg = file if isinstance(image, JpegImageFile) else None
        if jpeg and start_numba:
            loaded = parallel.beside(image.load)
            import_module("underpaint.photos.jpeg.decoding")
            loaded()
        return replace(_decode(image, keep_location), jpeg=jpeg)


def _bytes_of(source: StrPath | BinaryIO | bytes, label: object) -> bytes:
    if isinstance(source, bytes):
        return source
    if not isinstance(source, str | os.PathLike) and source.seekable():
        source.seek(0)
    return read_bytes(source, MAX_PHOTO_BYTES, label)


def _from_image(image: Image.Image, keep_location: bool) -> Photo:
    """One that was opened from a JPEG stands for that file, unless it has been drawn on."""
    if jpeg := image.info.get(_FILE) or _jpeg_bytes(image):
        image.info[_FILE] = jpeg  # Pillow lets go of the file once it has the pixels.
    photo = _decode(image, keep_location)
    with suppress(OSError, *_MALFORMED):
        if jpeg and np.array_equal(_from_file(jpeg, False).pixels, photo.pixels):
            return replace(photo, jpeg=jpeg)
    return photo


def _jpeg_bytes(image: Image.Image) -> bytes | None:
    if not isinstance(image, JpegImageFile):
        return None
    if image.fp is not None and not image.fp.closed:
        image.fp.seek(0)
        return image.fp.read()
    with suppress(OSError):
        return Path(os.fsdecode(image.filename)).read_bytes()
    return None


def _from_array(array: Pixels) -> Image.Image:
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if array.dtype != np.uint8 or not shaped or array.size == 0:
        raise UsageError(
            "an array must be uint8, of shape (height, width) or (height, width, 1 to 4); "
            f"this one is {array.dtype}, of shape {array.shape}"
        )
    return Image.fromarray(array[:, :, 0] if array.shape[2:] == (1,) else array)


def _decode(image: Image.Image, keep_location: bool) -> Photo:
    # A phone JPEG's further frames (MPO) are gain and depth maps, not animation.
    if getattr(image, "is_animated", False) and image.format != "MPO":
        raise ValueError("it is animated or has several pages, and a photo must be one picture")
    check_size(*image.size)
    image.load()
    exif = kept_exif(image, keep_location=keep_location)
    profile = image.info.get("icc_profile")
    chunks = colour_chunks(image)
    sixteen_bits = image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM")
    tags = getattr(image, "tag_v2", {})
    image = upright(image)

    if sixteen_bits:
        image = _narrowed(image, tags)
    elif image.mode in ("I", "F"):
        raise ValueError("its samples have 32 bits, whose range is unknown; save it with 8 or 16")
    elif image.mode in ("CMYK", "LAB"):
        image, profile = in_srgb(image, profile), None

    stored_as_rgb = image.mode not in ("1", "L", "LA")
    mode = ("RGB" if stored_as_rgb else "L") + ("A" if image.has_transparency_data else "")
    samples = _samples(image, mode)
    pixels, alpha = (samples[..., :-1], samples[..., -1]) if "A" in mode else (samples, None)
    if stored_as_rgb and is_grey(pixels, alpha):
        pixels = pixels[..., :1]
        # Pillow opens 16-bit grey with alpha as RGBA, and a grey profile needs a grey file.
        stored_as_rgb = not profile or profile[16:20] != b"GRAY"
    return Photo(np.ascontiguousarray(pixels), alpha, profile, exif, stored_as_rgb, chunks)


def _narrowed(image: Image.Image, tags: Mapping[int, Any]) -> Image.Image:
    """16-bit grey as 8-bit. Pillow's own conversion clips instead of scaling.

    It also leaves a TIFF's 12 bits unscaled, and its white at zero.
    """
    wide = np.asarray(image)
    levels = (wide >> (tags.get(Base.BitsPerSample, [16])[0] - 8)).astype(np.uint8)
    narrow = Image.fromarray(~levels if tags.get(Base.PhotometricInterpretation) == 0 else levels)
    if (clear := image.info.get("transparency")) is not None:
        narrow.putalpha(Image.fromarray(wide != clear))
    return narrow


def _samples(image: Image.Image, mode: str) -> Pixels:
    """Band by band: Pillow's own way to an array holds two more copies of the photo."""
    samples = np.empty((image.height, image.width, len(mode)), np.uint8)
    rows = max(1, _BAND_PIXELS // image.width)
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        band = band if band.mode == mode else band.convert(mode)
        samples[top : top + rows] = np.atleast_3d(np.asarray(band))
    return samples
