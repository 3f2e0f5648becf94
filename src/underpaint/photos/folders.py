"""Finding photos."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from underpaint.errors import FileError, UsageError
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
                and (path.is_file() or not path.exists())
                and not any(part[0] == "." for part in path.relative_to(folder).parts)
            ]
    return list(dict.fromkeys(found))


def some_photos_in(folders: Iterable[Path]) -> list[Path]:
    """As `photos_in`, where there must be at least one."""
    folders = list(folders)
    if not (photos := photos_in(folders)):
        raise FileError(f"there are no photos in {' or '.join(map(str, folders))}")
    return photos


def listed(sources: Sequence[Path], output: Path | None = None) -> dict[Path, Path]:
    """Each photo, with a name of its own for what is made of it: its place, less its suffix."""
    places: dict[Path, Path] = {}
    for source in sources:
        if not source.is_dir():
            places[source] = Path(source.name)
            continue
        if output and source.resolve().is_relative_to(output.resolve()):
            if source.resolve() == output.resolve():
                raise UsageError(f"{output} holds the photos; name another folder for the results")
            output = None
        for photo in some_photos_in([source]):
            if not (output and photo.absolute().parent.resolve().is_relative_to(output.resolve())):
                places[photo] = photo.relative_to(source)
    stems = {photo: place.parent / place.stem for photo, place in places.items()}
    shared, taken = Counter(str(stem).casefold() for stem in stems.values()), set()
    for photo, stem in stems.items():
        name = str(places[photo] if shared[str(stem).casefold()] > 1 else stem)
        numbered = chain([name], (f"{name}-{number}" for number in count(2)))
        stems[photo] = Path(next(each for each in numbered if each.casefold() not in taken))
        taken.add(str(stems[photo]).casefold())
    return stems


def digest_of(photos: Iterable[Path]) -> str:
    """Of their bytes, wherever they lie."""
    listing = []
    for photo in photos:
        # One that cannot be read is named when it is skipped.
        with suppress(OSError), photo.open("rb") as file:
            listing.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:10]
