"""A photo as a JPEG that can be rewritten: its own file, or one made from its pixels."""

import io
from contextlib import suppress
from dataclasses import dataclass, replace

from underpaint.errors import UsageError
from underpaint.photos.jpeg import appended, segments
from underpaint.photos.jpeg.coefficients import Coefficients
from underpaint.photos.jpeg.privacy import Scrubber
from underpaint.photos.photo import Photo
from underpaint.photos.quality import mse_between, mse_of
from underpaint.photos.reading import read_photo

MAX_SIDE = 65_500

_SETTINGS = ((90, "4:2:0"), (95, "4:2:0"), (95, "4:4:4"), (98, "4:4:4"))
"""Common ones. At 99 and 100, rounding errors expose any change."""
_COMPRESSIONS_SHARE = 0.7


@dataclass(frozen=True)
class JpegCover:
    source: Photo
    coefficients: Coefficients
    """With the metadata that may be passed on."""
    pictures: list[bytes]
    mse: float
    """What compressing the source cost, if it had to be."""

    @classmethod
    def of(cls, photo: Photo, min_psnr: float) -> "JpegCover":
        """Another kind of cover gets the commonest setting that leaves room above ``min_psnr``."""
        if photo.jpeg is not None:
            with suppress(ValueError):
                return cls._opened(photo, photo.jpeg, 0)
        if photo.alpha is not None and photo.alpha.min() < 255:
            raise UsageError("the cover has transparency, which a JPEG cannot keep; use .png")
        if max(photo.pixels.shape) > MAX_SIDE:
            raise UsageError(f"a JPEG has at most {MAX_SIDE:,} pixels a side; use .png")
        image = replace(photo, alpha=None).image()
        for quality, subsampling in _SETTINGS:
            sampling = subsampling if image.mode == "RGB" else -1
            metadata = {"icc_profile": photo.profile, "exif": photo.exif or b""}
            image.save(
                file := io.BytesIO(), "jpeg", quality=quality, subsampling=sampling, **metadata
            )
            mse = mse_between(photo, read_photo(file.getvalue()))
            if mse <= _COMPRESSIONS_SHARE * mse_of(min_psnr):
                break
        return cls._opened(photo, file.getvalue(), mse)

    @classmethod
    def _opened(cls, photo: Photo, file: bytes, mse: float) -> "JpegCover":
        parts, trailer = segments.split(file)
        scrubber = Scrubber(max(photo.pixels.shape[:2]), photo.keep_location)
        pictures = appended.harmless(parts, trailer, scrubber)
        return cls(
            photo, Coefficients.read(scrubber.scrubbed(parts, bool(pictures))), pictures, mse
        )

    def photo(self, coefficients: Coefficients) -> Photo:
        """As a viewer would read the file that holds these coefficients."""
        file = appended.joined(coefficients.written(), self.pictures)
        return replace(read_photo(file), path=self.source.path)


def read_coefficients(photo: Photo) -> Coefficients | None:
    """None unless it is a JPEG of the kind that Underpaint writes."""
    try:
        return Coefficients.read(segments.split(photo.jpeg or b"")[0])
    except ValueError:
        return None
