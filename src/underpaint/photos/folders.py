"""Finding photos."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from underpaint.errors import FileError
from underpaint.files import explained
from underpaint.photos.formats import SUFFIXES

_SUFFIXES = {
    *(suffix for suffixes in SUFFIXES.values() for suffix in suffixes),
    *(".avif", ".heic", ".heif", ".gif", ".pbm", ".pgm", ".ppm", ".pnm", ".mpo"),
    # These cannot be read. They are listed all the same, to be named when they fail.
    *(".jxl", ".jp2", ".dng", ".cr2", ".cr3", ".nef", ".arw"),
}


def photos_in(folders: Iterable[Path]) -> list[Path]:
    """Each once, by name, from subfolders too. Hidden files and folders are passed over."""
    found = []
    for folder in folders:
        if not folder.is_dir():
            raise FileError(f"there is no folder {folder}")
        with explained("read", folder):
            found += [
                path
                for path in sorted(folder.rglob("*"))
                if path.suffix.lower() in _SUFFIXES
                and not path.is_dir()
                and not any(part[0] == "." for part in path.relative_to(folder).parts)
            ]
    return list(dict.fromkeys(found))


def some_photos_in(folders: Iterable[Path]) -> list[Path]:
    """As `photos_in`, where there must be at least one."""
    folders = list(folders)
    if not (photos := photos_in(folders)):
        raise FileError(f"there are no photos in {' or '.join(map(str, folders))}")
    return photos


def digest_of(photos: Iterable[Path]) -> str:
    """Of their bytes, wherever they lie."""
    listing = []
    for photo in photos:
        # One that cannot be read is named when it is skipped.
        with suppress(OSError), photo.open("rb") as file:
            listing.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:10]
