"""A JPEG's metadata, less what tells where it was taken or shows the untouched picture.

Segments keep their order. In EXIF, whose parts point at each other, what goes leaves zeros.
"""

import io
import re
import struct
from contextlib import suppress
from dataclasses import dataclass

from PIL import Image
from PIL.ExifTags import IFD, Base

from underpaint.photos.jpeg import segments as markers
from underpaint.photos.jpeg.segments import Segment
from underpaint.photos.jpeg.tiff import Tiff

EXIF = b"Exif\0\0"
XMP = b"http://ns.adobe.com/xap/1.0/\0"
MPF = b"MPF\0"
GAIN_MAP = b"urn:iso:std:iso:ts:21496"
_PHOTOSHOP = b"Photoshop 3.0\0"
_HARMLESS = {
    markers.APP2: (b"ICC_PROFILE\0", MPF, GAIN_MAP),
    markers.APP12: (b"Ducky",),
    markers.APP14: (b"Adobe",),
}
"""Other application segments are opaque, and makers put places and previews in them."""

# Standard tags with numbers stay, and of those with text or bytes only these: any other could name
# a place or the camera's owner, or hold a picture.
_TEXT_TAGS = {
    *(Base.Make, Base.Model, Base.Software, Base.Artist, Base.Copyright),
    *(Base.LensMake, Base.LensModel, Base.ExifVersion, Base.FlashPixVersion),
    *(Base.DateTime, Base.DateTimeOriginal, Base.DateTimeDigitized),
    *(Base.OffsetTime, Base.OffsetTimeOriginal, Base.OffsetTimeDigitized),
    *(Base.SubsecTime, Base.SubsecTimeOriginal, Base.SubsecTimeDigitized),
    *(Base.ComponentsConfiguration, Base.FileSource, Base.SceneType, Base.CFAPattern),
}
_NUMBER_TAGS = set(Base) - {
    *(Base.IPTCNAA, Base.SubIFDs, Base.StripOffsets, Base.JpegIFOffset, Base.JpegIFByteCount),
    *(Base.ExifOffset, Base.GPSInfo, Base.ExifInteroperabilityOffset),
}
_FOREIGN = (
    rb"^(?!(?:x|xml|rdf|dc|xmp|xap|xmpMM|xapMM|xmpRights|stEvt|stRef|tiff|exif|exifEX|aux|photoshop"
    rb"|crs|GPano|hdrgm|HDRGainMap|apdi|Container|Item):"
    rb"|(?:begin|id|end|about|version|encoding)$)"
)
"""XMP properties outside the standard vocabularies."""
_PLACES = (
    rb"(?i:gps|location|latitude|longitude|altitude|\bcity|\bgeo|coverage)"
    rb"|City|State|Country|Address|CiAdr|(?:Lat|Lon|Lng|Alt)$(?<!rdf:Alt)"
)
_COPIES = (
    rb"Thumbnails|HasExtendedXMP|[Mm]aker[Nn]ote|Data$|SerialNumber|OwnerName|^G(?:Image|Depth):"
)
_APPENDED = rb"Container:Directory|^hdrgm:|MotionPhoto|MicroVideo"
_XMP_ATTRIBUTE = re.compile(rb"""(?<=\s)(?!xmlns\b)([\w.:-]+)\s*=\s*("[^"]*"|'[^']*')""")
_XMP_ELEMENT = re.compile(rb"<([\w.:-]++)[^<>]*?(/?)>")
# Thumbnails, and second copies of EXIF and XMP.
_OPAQUE_RESOURCES = {0x0409, 0x040C, 0x0422, 0x0423, 0x0424}
_IPTC, _IPTC_PREVIEW, _IPTC_PLACES = 0x0404, {200, 201, 202}, {26, 27, 90, 92, 95, 100, 101}


@dataclass(frozen=True)
class Scrubber:
    side: int
    """The picture's longer one."""
    keep_location: bool

    def scrubbed(self, segments: list[Segment], appended: bool) -> list[Segment]:
        """Without ``appended``, all mention of pictures or films after this one goes too."""
        kept = []
        for segment in segments:
            if not markers.APP0 <= segment.marker < markers.COM:
                kept.append(segment)
            elif body := self._application(segment.marker, segment.body, appended):
                kept.append(Segment(segment.marker, body))
        return kept

    def is_small(self, picture: bytes) -> bool:
        """Whether it is too small to compare with: at most a quarter as long as the picture."""
        try:
            with Image.open(io.BytesIO(picture), formats=["JPEG"]) as image:
                return max(image.size) <= -(-self.side // 4)
        except (OSError, Image.DecompressionBombError):
            return False

    def _application(self, marker: int, body: bytes, appended: bool) -> bytes | None:
        if marker == markers.APP0 and body.startswith(b"JFIF\0"):
            return body[:12] + bytes(2) if any(body[12:14]) else body
        if marker == markers.APP1 and body.startswith(EXIF):
            return self._exif(body[len(EXIF) :])
        if marker == markers.APP1 and body.startswith(XMP):
            return self._xmp(body, appended)
        if marker == markers.APP13 and body.startswith(_PHOTOSHOP):
            return self._photoshop(body)
        wanted = appended or not body.startswith((MPF, GAIN_MAP))
        return body if wanted and body.startswith(_HARMLESS.get(marker, ())) else None

    def _exif(self, data: bytes) -> bytes | None:
        """Only what a kept tag leads to is copied, so that nothing stays behind unlinked."""
        kept = bytearray(data[:8].ljust(len(data), b"\0"))
        try:
            tiff = Tiff(data)
            main, second = tiff.directory(tiff.first)
        except (KeyError, struct.error):
            return None

        def copy(at: int, links: set[IFD], following: int = 0, whole: bool = False) -> None:
            entries = []
            for entry in tiff.directory(at)[0]:
                if entry.tag in links:
                    with suppress(struct.error):
                        inner = entry.tag == IFD.Exif
                        copy(entry.number, {IFD.Interop} if inner else set(), whole=not inner)
                        entries.append(entry)
                elif whole or entry.tag in (_TEXT_TAGS if entry.opaque else _NUMBER_TAGS):
                    entries.append(entry)
            tiff.copy(kept, at, entries, following)

        links = {IFD.Exif, IFD.GPSInfo} if self.keep_location else {IFD.Exif}
        thumbnail = self._thumbnail(tiff, second, kept)
        copy(tiff.first, links, second if thumbnail else 0)
        return EXIF + kept if main else None

    def _thumbnail(self, tiff: Tiff, at: int, target: bytearray) -> bool:
        try:
            entries = {entry.tag: entry for entry in tiff.directory(at)[0]} if at else {}
            start, size = (entries[t].number for t in (Base.JpegIFOffset, Base.JpegIFByteCount))
            picture = tiff.data[start : start + size]
            inner = markers.split(picture)[0]
        except (KeyError, ValueError, struct.error):
            return False
        plain = all(tag < Base.XMLPacket for tag in entries)
        if not (
            plain and self.is_small(picture) and not any(s.marker == markers.APP1 for s in inner)
        ):
            return False
        target[start : start + size] = picture
        tiff.copy(target, at, list(entries.values()), 0)
        return True

    def _xmp(self, body: bytes, appended: bool) -> bytes:
        unwanted = [
            _COPIES,
            *[_APPENDED] * (not appended),
            *[_PLACES, _FOREIGN] * (not self.keep_location),
        ]
        named, text = re.compile(b"|".join(unwanted)).search, bytearray(body)
        spans = [found.span() for found in _XMP_ATTRIBUTE.finditer(body) if named(found[1])]
        for found in _XMP_ELEMENT.finditer(body):
            if named(found[1]):
                closing = re.compile(rb"</%s\s*>|\Z" % re.escape(found[1])).search(
                    body, found.end()
                )
                spans.append(
                    (found.start(), found.end() if found[2] or not closing else closing.end())
                )
        for start, end in spans:
            text[start:end] = bytes(end - start)
        return XMP + text[len(XMP) :].replace(b"\0", b"")

    def _photoshop(self, body: bytes) -> bytes | None:
        kept, at = [_PHOTOSHOP], len(_PHOTOSHOP)
        while body[at : at + 4] == b"8BIM" and len(body) >= at + 12:
            kind, sized = int.from_bytes(body[at + 4 : at + 6]), at + 8 + body[at + 6] // 2 * 2
            size = int.from_bytes(body[sized : sized + 4])
            data = body[sized + 4 : sized + 4 + size]
            if kind not in _OPAQUE_RESOURCES:
                data = self._iptc(data) if kind == _IPTC else data
                kept += [body[at:sized], len(data).to_bytes(4), data, bytes(len(data) % 2)]
            at = sized + 4 + size + size % 2
        return b"".join(kept)[: len(body)]

    def _iptc(self, data: bytes) -> bytes:
        dropped = _IPTC_PREVIEW if self.keep_location else _IPTC_PREVIEW | _IPTC_PLACES
        kept, at = b"", 0
        while len(data) >= at + 5 and data[at] == 0x1C:
            end = at + 5 + int.from_bytes(data[at + 3 : at + 5])
            kept += b"" if data[at + 1] == 2 and data[at + 2] in dropped else data[at:end]
            at = end
        return kept
