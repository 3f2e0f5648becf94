"""Which EXIF tags pass from the cover to the stego photo."""

from PIL import Image
from PIL.ExifTags import IFD, Base

_KEPT = (Base.Make, Base.Model, Base.DateTime, Base.Artist, Base.Copyright)
# Maker notes and comments can hold a place; the others describe the cover's file.
_DROPPED = (
    Base.MakerNote,
    Base.UserComment,
    Base.ExifImageWidth,
    Base.ExifImageHeight,
    IFD.Interop,
)


def kept_exif(image: Image.Image, *, keep_location: bool) -> bytes | None:
    """The camera, date, credit and exposure tags. No thumbnail and no orientation."""
    source, kept = image.getexif(), Image.Exif()
    kept.update({tag: source[tag] for tag in _KEPT if tag in source})
    exposure = {
        tag: value for tag, value in source.get_ifd(IFD.Exif).items() if tag not in _DROPPED
    }
    if exposure:
        kept[IFD.Exif] = exposure
    if keep_location and (location := source.get_ifd(IFD.GPSInfo)):
        kept[IFD.GPSInfo] = location
    return kept.tobytes() if kept else None
