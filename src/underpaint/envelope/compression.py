"""Compression, where it helps."""

import io
import lzma
import zlib
from enum import IntEnum

_LZMA = ({"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 1 << 22},)
_LZMA_UP_TO = 4 << 20
"""Beyond this LZMA would take longer than hiding does."""
_PROBES, _PROBE_BYTES = 128, 8192
_PIECE_BYTES = 32 << 20


class Compression(IntEnum):
    NONE = 0
    DEFLATE = 1
    LZMA = 2


def compress(data: bytes) -> tuple[Compression, bytes]:
    """The smallest form, which is never larger than ``data``."""
    forms = {Compression.NONE: data}
    stride = max(_PROBE_BYTES, len(data) // _PROBES)
    probe = b"".join(data[at : at + _PROBE_BYTES] for at in range(0, len(data), stride))
    if len(zlib.compress(probe, wbits=-15)) < len(probe):
        forms[Compression.DEFLATE] = zlib.compress(data, wbits=-15)
        if len(data) <= _LZMA_UP_TO:
            forms[Compression.LZMA] = lzma.compress(data, lzma.FORMAT_RAW, filters=_LZMA)
    return min(forms.items(), key=lambda form: len(form[1]))


def expand(compression: Compression, packed: bytes, limit: int) -> bytes:
    """Raises ValueError if the stream is malformed, or would expand past ``limit`` bytes."""
    if compression == Compression.NONE:
        return packed
    stream = (
        zlib.decompressobj(wbits=-15)
        if compression == Compression.DEFLATE
        else lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=_LZMA)
    )
    data = io.BytesIO()
    try:
        # In pieces, since one call would hold its output twice over.
        while not stream.eof and (piece := stream.decompress(packed, _PIECE_BYTES)):
            packed = getattr(stream, "unconsumed_tail", b"")
            if data.tell() + len(piece) > limit:
                raise ValueError(f"it expands past the limit of {limit:,} bytes")
            data.write(piece)
    except (zlib.error, lzma.LZMAError) as error:
        raise ValueError("its compressed data is malformed") from error
    if not stream.eof:
        raise ValueError("its compressed data is cut short")
    return data.getvalue()
