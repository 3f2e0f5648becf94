"""From whatever the caller holds to a Photo."""

import io
import os
import struct
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from underpaint.errors import FileError, UsageError
from underpaint.files import StrPath, explained
from underpaint.photos.metadata import colour_chunks, kept_exif, upright
from underpaint.photos.photo import Photo, Pixels

PhotoSource = StrPath | BinaryIO | bytes | Image.Image | Pixels
"""A path, a binary file or its bytes, a Pillow image, or a uint8 array (height, width[, 1-4])."""

_FILE = "underpaint_jpeg"
"""The key in an image's info for the JPEG file that it came from."""
_MALFORMED = (ValueError, SyntaxError, EOFError, struct.error, Image.DecompressionBombError)


def read_photo(source: PhotoSource, *, keep_location: bool = False) -> Photo:
    if isinstance(source, np.ndarray):
        source = _from_array(source)
    elif isinstance(source, bytes):
        source = io.BytesIO(source)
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
                photo = _from_file(source, keep_location)
        except UnidentifiedImageError as error:
            raise FileError(
                f"cannot read {label}: it is not a photo in a known format, "
                "such as PNG, JPEG, WebP, AVIF, TIFF or BMP"
            ) from error
        except _MALFORMED as error:
            raise FileError(f"cannot read {label}: {error}") from error
    return replace(photo, path=path and path.absolute(), keep_location=keep_location)


def as_image(photo: Photo) -> Image.Image:
    """One that `read_photo` turns into this photo again."""
    if photo.jpeg is None:
        return photo.image()
    image = Image.open(io.BytesIO(photo.jpeg))
    image.info[_FILE] = photo.jpeg
    return image


def as_saved(photo: Photo) -> Photo:
    """As it will be read again: one whose changes left it with no colour is then grey."""
    grey = photo.jpeg is None and photo.channels == 3 and _is_grey(photo.pixels, photo.alpha)
    return photo.with_pixels(photo.pixels[..., :1]) if grey else photo


def _from_file(source: StrPath | BinaryIO, keep_location: bool) -> Photo:
    with Image.open(source) as image:
        jpeg = _jpeg_bytes(image)
        return replace(_decode(image, keep_location), jpeg=jpeg)


def _from_image(image: Image.Image, keep_location: bool) -> Photo:
    """One that was opened from a JPEG stands for that file, unless it has been drawn on."""
    if jpeg := image.info.get(_FILE) or _jpeg_bytes(image):
        image.info[_FILE] = jpeg  # Pillow lets go of the file once it has the pixels.
    photo = _decode(image, keep_location)
    with suppress(OSError, *_MALFORMED):
        if jpeg and np.array_equal(_from_file(io.BytesIO(jpeg), False).pixels, photo.pixels):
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
    image.load()
    exif = kept_exif(image, keep_location=keep_location)
    profile = image.info.get("icc_profile")
    chunks = colour_chunks(image)
    sixteen_bits = image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM")
    image = upright(image)

    if sixteen_bits:
        image = _narrowed(image)
    elif image.mode in ("I", "F"):
        raise ValueError("its samples have 32 bits, whose range is unknown; save it with 8 or 16")
    elif image.mode in ("CMYK", "LAB"):
        image, profile = _in_srgb(image, profile), None

    stored_as_rgb = image.mode not in ("1", "L", "LA")
    mode = ("RGB" if stored_as_rgb else "L") + ("A" if image.has_transparency_data else "")
    samples = np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))
    pixels, alpha = (samples[..., :-1], samples[..., -1]) if "A" in mode else (samples, None)
    if stored_as_rgb and _is_grey(pixels, alpha):
        pixels = pixels[..., :1]
        # Pillow opens 16-bit grey with alpha as RGBA, and a grey profile needs a grey file.
        stored_as_rgb = not profile or profile[16:20] != b"GRAY"
    return Photo(np.ascontiguousarray(pixels), alpha, profile, exif, stored_as_rgb, chunks)


def _narrowed(image: Image.Image) -> Image.Image:
    """16-bit grey as 8-bit. Pillow's own conversion clips instead of scaling."""
    wide = np.asarray(image)
    narrow = Image.fromarray((wide >> 8).astype(np.uint8))
    if (clear := image.info.get("transparency")) is not None:
        narrow.putalpha(Image.fromarray(wide != clear))
    return narrow


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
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


def _is_grey(pixels: Pixels, alpha: Pixels | None) -> bool:
    """Whether every visible pixel has equal colours. A colour photo fails in its first band."""
    for top in range(0, len(pixels), 64):
        red, green, blue = np.moveaxis(pixels[top : top + 64], 2, 0)
        coloured = (red != green) | (red != blue)
        if (coloured if alpha is None else coloured & (alpha[top : top + 64] > 0)).any():
            return False
    return True
