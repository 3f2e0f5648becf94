"""A PNG writer that is several times as fast as Pillow's, for files a few percent larger.

Each band of rows has one filter and is compressed by itself, so that bands run side by side.
"""

import struct
import zlib
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from underpaint import parallel
from underpaint.photos.photo import Photo, Pixels

if TYPE_CHECKING:
    deflate = zlib
else:
    try:
        from isal import isal_zlib as deflate
    except ImportError:  # It has wheels only for the common processors.
        deflate = zlib

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
"""By the samples in a pixel."""
_SUB, _UP, _AVERAGE = 1, 2, 3
_LEVEL = 2
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x5e", b"\x03\x00"
_ADLER_MODULUS = 65521
_BAND_BYTES = 1 << 20
_TRIAL_ROWS = 4


def write_png(photo: Photo, file: BinaryIO) -> None:
    """With the chunks that Pillow would write."""
    height, width, _ = photo.pixels.shape
    depth = _samples(photo, np.s_[:1]).shape[2]
    chunks = {b"IHDR": struct.pack(">IIBB3x", width, height, 8, _COLOUR_TYPES[depth])}
    if photo.profile:
        chunks[b"iCCP"] = b"ICC Profile\0\0" + zlib.compress(photo.profile)
    chunks |= photo.colour_chunks
    if photo.profile:
        chunks.pop(b"sRGB", None)
    if photo.exif:
        chunks[b"eXIf"] = photo.exif.removeprefix(b"Exif\0\0")
    file.write(_SIGNATURE + b"".join(_chunk(*each) for each in chunks.items()))

    rows = max(1, _BAND_BYTES // (width * depth))

    def one(index: int) -> tuple[bytes, int, int]:
        above = min(index, 1)
        band = _samples(photo, np.s_[index * rows - above : (index + 1) * rows])
        lines = _best_filtered(np.pad(band, ((1 - above, 0), (1, 0), (0, 0))))
        data = _ZLIB_HEADER * (index == 0) + _compressed(lines)
        return _chunk(b"IDAT", data), deflate.adler32(lines.data), lines.size

    checksum = 1
    for chunk, *part in parallel.each(one, -(-height // rows)):
        file.write(chunk)
        checksum = _joined_adler32(checksum, *part)
    file.write(_chunk(b"IDAT", _LAST_BLOCK + checksum.to_bytes(4)) + _chunk(b"IEND", b""))


def _samples(photo: Photo, rows: slice) -> Pixels:
    """Grey or RGB as it was stored, so that its profile still applies."""
    pixels = photo.pixels[rows]
    if photo.channels == 1 and photo.stored_as_rgb:
        pixels = pixels.repeat(3, axis=2)
    return pixels if photo.alpha is None else np.dstack([pixels, photo.alpha[rows]])


def _best_filtered(band: Pixels) -> Pixels:
    """By trial on a few rows. Paeth's filter would take longer than all the rest of the work."""
    trial = band[: _TRIAL_ROWS + 1]
    best = min((_SUB, _UP, _AVERAGE), key=lambda kind: len(_compressed(_filtered(trial, kind))))
    return _filtered(band, best)


def _filtered(band: Pixels, kind: int) -> Pixels:
    """All but the first row and column, which are there as neighbours."""
    rows, depth = band.reshape(len(band), -1), band.shape[2]
    left, up = rows[1:, :-depth], rows[:-1, depth:]
    predicted = left if kind == _SUB else up
    if kind == _AVERAGE:
        predicted = (left & up) + (left ^ up) // 2  # Their sum would not fit a byte.
    lines = np.empty((len(up), 1 + up.shape[1]), np.uint8)
    lines[:, 0] = kind
    np.subtract(rows[1:, depth:], predicted, out=lines[:, 1:])
    return lines


def _compressed(lines: Pixels) -> bytes:
    """Deflate blocks that end on a byte, so that others can follow."""
    stream = deflate.compressobj(_LEVEL, wbits=-15)
    return stream.compress(lines.data) + stream.flush(deflate.Z_SYNC_FLUSH)


def _joined_adler32(first: int, second: int, second_size: int) -> int:
    """zlib's adler32_combine."""
    low = (first & 0xFFFF) - 1
    high = ((first >> 16) + (second >> 16) + second_size * low) % _ADLER_MODULUS
    return high << 16 | (low + (second & 0xFFFF)) % _ADLER_MODULUS


def _chunk(name: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + name + data + deflate.crc32(data, zlib.crc32(name)).to_bytes(4)
