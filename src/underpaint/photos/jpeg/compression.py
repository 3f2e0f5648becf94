"""Compressing a photo as JPEG, at common settings."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace

from underpaint.photos.photo import Photo
from underpaint.photos.reading import read_photo
from underpaint.photos.writing import suited

SETTINGS = ((90, "4:2:0"), (95, "4:2:0"), (95, "4:4:4"), (98, "4:4:4"))
"""Quality and subsampling. At 99 and 100, rounding errors expose any change."""

_MOST_EXIF = 65_533


def compressions(photo: Photo, settings: Iterable[tuple[int, str]] = SETTINGS) -> Iterator[Photo]:
    """As a viewer would read the file of each setting."""
    photo = suited(photo, "jpg")
    image, exif = photo.image(), photo.exif or b""
    metadata = {"icc_profile": photo.profile, "exif": exif * (len(exif) <= _MOST_EXIF)}
    for quality, sampling in dict.fromkeys(
        (q, s if image.mode == "RGB" else -1) for q, s in settings
    ):
        image.save(file := io.BytesIO(), "jpeg", quality=quality, subsampling=sampling, **metadata)
        yield replace(read_photo(file.getvalue()), path=photo.path)
