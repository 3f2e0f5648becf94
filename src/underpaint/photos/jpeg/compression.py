"""Compressing a photo as JPEG, at common settings."""

import io
from collections.abc import Iterable

from underpaint.photos.photo import Photo
from underpaint.photos.writing import suited

Setting = tuple[int, str | int]

SETTINGS = ((90, "4:2:0"), (95, "4:2:0"), (95, "4:4:4"), (98, "4:4:4"))
"""Quality and subsampling. At 99 and 100, rounding errors expose any change."""

_MOST_EXIF = 65_533


def settings_for(photo: Photo, settings: Iterable[Setting] = SETTINGS) -> list[Setting]:
    """A grey file has no subsampling, so some settings are the same for it."""
    coloured = photo.channels == 3 or photo.stored_as_rgb
    return [
        *dict.fromkeys((quality, sampling if coloured else -1) for quality, sampling in settings)
    ]


def compressed(photo: Photo, setting: Setting) -> bytes:
    photo, (quality, sampling) = suited(photo, "jpg"), setting
    exif = photo.exif or b""
    metadata = {"icc_profile": photo.profile, "exif": exif * (len(exif) <= _MOST_EXIF)}
    photo.image().save(
        file := io.BytesIO(), "jpeg", quality=quality, subsampling=sampling, **metadata
    )
    return file.getvalue()
