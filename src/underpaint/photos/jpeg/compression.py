"""Compressing a photo as JPEG, at common settings."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace

from underpaint.errors import UsageError
from underpaint.photos.photo import Photo
from underpaint.photos.reading import read_photo

MAX_SIDE = 65_500
SETTINGS = ((90, "4:2:0"), (95, "4:2:0"), (95, "4:4:4"), (98, "4:4:4"))
"""Quality and subsampling. At 99 and 100, rounding errors expose any change."""

_MOST_EXIF = 65_533


def check_compressible(photo: Photo) -> None:
    if photo.alpha is not None and photo.alpha.min() < 255:
        raise UsageError("the cover has transparency, which a JPEG cannot keep; use .png")
    if max(photo.pixels.shape) > MAX_SIDE:
        raise UsageError(f"a JPEG has at most {MAX_SIDE:,} pixels a side; use .png")


def compressions(photo: Photo, settings: Iterable[tuple[int, str]] = SETTINGS) -> Iterator[Photo]:
    """As a viewer would read the file of each setting."""
    check_compressible(photo)
    image, exif = replace(photo, alpha=None).image(), photo.exif or b""
    metadata = {"icc_profile": photo.profile, "exif": exif * (len(exif) <= _MOST_EXIF)}
    for quality, sampling in dict.fromkeys(
        (q, s if image.mode == "RGB" else -1) for q, s in settings
    ):
        image.save(file := io.BytesIO(), "jpeg", quality=quality, subsampling=sampling, **metadata)
        yield replace(read_photo(file.getvalue()), path=photo.path)
