"""A photo as a JPEG that can be rewritten: its own file, or one made from its pixels."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base

from underpaint.photos.jpeg import appended, segments
from underpaint.photos.jpeg.coefficients import Coefficients
from underpaint.photos.jpeg.compression import compressed, settings_for
from underpaint.photos.jpeg.privacy import MPF, Scrubber
from underpaint.photos.jpeg.segments import Segment
from underpaint.photos.metadata import orientation
from underpaint.photos.opening import opened
from underpaint.photos.photo import Photo
from underpaint.photos.quality import mse_between, mse_of
from underpaint.photos.reading import read_photo

_COMPRESSIONS_SHARE = 0.9


@dataclass(frozen=True)
class JpegCover:
    source: Photo
    parts: list[Segment]
    """With the metadata that may be passed on."""
    pictures: list[bytes]
    mse: float | None
    """What compressing the source cost. None if these are its own coefficients."""

    @classmethod
    def choices(cls, photo: Photo, min_psnr: float) -> Iterator["JpegCover"]:
        """A JPEG as it is. Another cover at each setting that is good enough, or else the best."""
        own = None
        with suppress(ValueError):
            own = cls._opened(photo, photo.jpeg or b"", None)
        if own:
            yield own
            return
        for setting in settings_for(photo):
            mse = mse_between(photo, read_photo(file := compressed(photo, setting)))
            if good := mse <= _COMPRESSIONS_SHARE * mse_of(min_psnr):
                yield cls._opened(photo, file, mse)
        if not good:
            yield cls._opened(photo, file, mse)

    @classmethod
    def _opened(cls, photo: Photo, file: bytes, mse: float | None) -> "JpegCover":
        parts, trailer = segments.split(file)
        scrubber = Scrubber(max(photo.pixels.shape[:2]), photo.keep_location)
        pictures = appended.harmless(parts, trailer, scrubber)
        kept = _turned_alike(parts, scrubber.scrubbed(parts, bool(pictures)))
        cover = cls(photo, kept, pictures, mse)
        _ = cover.coefficients  # Now, since it raises if they cannot be read.
        return cover

    @cached_property
    def coefficients(self) -> Coefficients:
        return Coefficients.read(self.parts)

    def photo(self, steps: NDArray[np.int8]) -> Photo:
        """As a viewer would read the file whose real blocks have these steps added."""
        changed = self.coefficients.moved(steps)
        # Each is as large as the photo. Ours are read again if they are needed.
        del self.__dict__["coefficients"]
        file = appended.joined(changed.written(), self.pictures)
        del changed
        return replace(read_photo(file), path=self.source.path)


def _turned_alike(before: list[Segment], after: list[Segment]) -> list[Segment]:
    """Scrubbing malformed metadata can lose the orientation, or uncover one. Then only it stays."""

    def turn(parts: list[Segment]) -> int:
        headers = [part._replace(scan=b"") for part in parts if not part.body.startswith(MPF)]
        try:
            return orientation(opened(segments.joined(headers)))
        except OSError as error:
            raise ValueError("its headers are malformed") from error

    if (wanted := turn(before)) == turn(after):
        return after
    exif = Image.Exif()
    exif[Base.Orientation] = wanted
    others = [part for part in after if part.marker != segments.APP1]
    first = others[0].marker == segments.APP0
    return [*others[:first], Segment(segments.APP1, exif.tobytes()), *others[first:]]


def read_coefficients(photo: Photo) -> Coefficients | None:
    """None unless it is a JPEG of the kind that Underpaint writes."""
    try:
        return Coefficients.read(segments.split(photo.jpeg or b"")[0])
    except ValueError:
        return None
