"""What passes from the cover's file to the stego photo's, besides the pixels."""

import struct

from PIL import Image
from PIL.ExifTags import IFD, Base

# Only these are kept: any other tag, known or not, could name a place or a camera's owner.
_MAIN = (Base.Make, Base.Model, Base.DateTime, Base.Artist, Base.Copyright)
_EXPOSURE = (
    Base.DateTimeOriginal,
    Base.ExposureTime,
    Base.FNumber,
    Base.ISOSpeedRatings,
    Base.FocalLength,
    Base.LensModel,
    Base.ColorSpace,
)
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# Pillow's ways of failing on malformed EXIF, which must not cost the user a good photo.
_MALFORMED = (
    AttributeError,
    LookupError,
    OSError,
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
)


def orientation(image: Image.Image) -> int:
    """EXIF's number for it, from 1 to 8."""
    try:
        found = image.getexif().get(Base.Orientation)
        return int(found) if found and found in _TO_UPRIGHT else 1
    except _MALFORMED:
        return 1


def upright(image: Image.Image) -> Image.Image:
    # Not ImageOps.exif_transpose, which also rewrites the EXIF and fails if any tag is malformed.
    turn = _TO_UPRIGHT.get(orientation(image))
    return image if turn is None else image.transpose(turn)


def kept_exif(image: Image.Image, *, keep_location: bool) -> bytes | None:
    """The camera, date, credit and exposure tags; nothing if they are malformed."""
    kept = Image.Exif()
    try:
        source = image.getexif()
        kept.update({tag: source[tag] for tag in _MAIN if tag in source})
        details = source.get_ifd(IFD.Exif)
        if exposure := {tag: details[tag] for tag in _EXPOSURE if tag in details}:
            kept[IFD.Exif] = exposure
        if keep_location and (location := source.get_ifd(IFD.GPSInfo)):
            kept[IFD.GPSInfo] = location
        return kept.tobytes() if kept else None
    except _MALFORMED:
        return None


def colour_chunks(image: Image.Image) -> dict[bytes, bytes]:
    """The chunks by which a PNG describes its colours when it has no profile."""
    chunks = {}
    if image.format == "PNG":
        for chunk, values in (
            (b"gAMA", [image.info["gamma"]] if "gamma" in image.info else []),
            (b"cHRM", image.info.get("chromaticity", [])),
        ):
            if values:
                chunks[chunk] = b"".join(round(value * 100_000).to_bytes(4) for value in values)
        if "srgb" in image.info:
            chunks[b"sRGB"] = bytes([image.info["srgb"]])
    return chunks
