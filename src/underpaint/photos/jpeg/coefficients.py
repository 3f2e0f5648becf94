"""A JPEG file opened down to its coefficients. Unchanged, it is written back byte for byte."""

import math
import struct
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from underpaint import parallel
from underpaint.photos.jpeg import huffman
from underpaint.photos.jpeg.frame import ZIGZAG, Frame
from underpaint.photos.jpeg.scan import Scan, read_scan
from underpaint.photos.jpeg.segments import DHT, DQT, DRI, SOS, Segment

MAX_SCANS = 100
_ROWS = 8

_FRAMES = {0xC0: False, 0xC1: False, 0xC2: True}
"""The markers of Huffman-coded frames, and whether each is progressive."""
_NO_TABLE = huffman.Table(bytes(huffman.LONGEST), b"")

Blocks = NDArray[np.int16]


@dataclass(eq=False)
class _Defined:
    """A Huffman table where the file defines it, and the symbols that it gave."""

    slot: int
    table: huffman.Table
    uses: huffman.Counts = field(default_factory=lambda: np.zeros(256, np.int64))


class _Coded(NamedTuple):
    scan: Scan
    tables: list[_Defined]


@dataclass(frozen=True, eq=False)
class Coefficients:
    frame: Frame
    blocks: Blocks
    """Shape (blocks, 64), in the frame's order. Each block is row by row."""
    steps: list[NDArray[np.int64]]
    """Each component's 8x8 quantisation table."""
    segments: list[Segment]
    _definitions: dict[int, list[_Defined]]
    _scans: dict[int, _Coded]
    """These two are by the segment's place."""

    @classmethod
    def read(cls, segments: list[Segment]) -> "Coefficients":
        """Raises ValueError unless they are a whole, 8-bit, Huffman-coded JPEG."""
        try:
            return _read(segments)
        except (struct.error, KeyError) as error:
            raise ValueError("its headers are malformed") from error

    @property
    def real(self) -> Blocks:
        """A view of the blocks that hold the picture."""
        return self.blocks[: self.frame.real_blocks]

    def planes(self) -> list[Blocks]:
        """A view for each component, of shape (rows, columns, 8, 8)."""
        parts = np.split(self.real, np.cumsum([math.prod(s) for s in self.frame.shapes])[:-1])
        return [p.reshape(*s, 8, 8) for p, s in zip(parts, self.frame.shapes, strict=True)]

    def samples(self, component: int, rows: slice = slice(None)) -> NDArray[np.float32]:
        """The component decoded, about 0, in whole blocks, and neither rounded nor clipped.

        ``rows`` are rows of blocks.
        """
        blocks = self.planes()[component][rows]
        waves, steps = DCT.astype(np.float32), self.steps[component].astype(np.float32)
        found = np.empty((len(blocks), 8, blocks.shape[1], 8), np.float32)

        def one(index: int) -> None:
            part = np.s_[index * _ROWS : (index + 1) * _ROWS]
            # Block by block: for one large product, BLAS would start threads beside ours.
            np.matmul(waves.T.copy(), blocks[part] * steps @ waves, out=found[part].swapaxes(1, 2))

        list(parallel.each(one, -(-len(blocks) // _ROWS)))
        return found.reshape(8 * len(blocks), -1)

    def moved(self, steps: NDArray[np.integer]) -> "Coefficients":
        """With steps added to the real blocks. Others echo a neighbour's DC still, if they did."""
        blocks = self.blocks.copy()
        blocks[: len(steps)] += steps
        fillers, neighbours = self.frame.fillers()
        if np.array_equal(self.blocks[fillers, 0], self.blocks[neighbours, 0]):
            blocks[fillers, 0] = blocks[neighbours, 0]
        return replace(self, blocks=blocks)

    def cropped(self, top: int, left: int, side: int) -> "Coefficients":
        """The corner moves back onto the grid of units, so that nothing is compressed again."""
        old = self.frame
        frame = replace(old, height=min(side, old.height - top), width=min(side, old.width - left))
        top, left = top // old.unit[0], left // old.unit[1]
        blocks = np.zeros((frame.all_blocks, 64), np.int16)
        crop = replace(self, frame=frame, blocks=blocks, segments=list(self.segments), _scans={})
        for part, whole, cut in zip(old.components, self.planes(), crop.planes(), strict=True):
            cut[:] = whole[top * part.down :, left * part.across :][: len(cut), : cut.shape[1]]
        progressive = any(_FRAMES.get(segment.marker) for segment in self.segments)
        for place, (marker, body, _) in enumerate(self.segments):
            if marker in _FRAMES:
                size = struct.pack(">HH", frame.height, frame.width)
                crop.segments[place] = Segment(marker, body[:1] + size + body[5:])
            elif marker == SOS:
                scan, tables = self._scans[place]
                crop._scans[place] = _Coded(
                    read_scan(body, frame, scan.interval, progressive)[0], tables
                )
        return crop

    def written(self) -> list[Segment]:
        """The same segments. Only the scans change, and tables that were fitted to them."""
        from underpaint.photos.jpeg.encoding import encode, tokens_of

        uses = {d: np.zeros(256, np.int64) for ds in self._definitions.values() for d in ds}
        tokens = {}
        for place, (scan, defined) in self._scans.items():
            tokens[place], counts = tokens_of(scan, self.blocks)
            for each, count in zip(defined, counts, strict=False):
                uses[each] = uses.get(each, 0) + count
        tables = {each: each.table.refitted(each.uses, count) for each, count in uses.items()}
        segments = list(self.segments)
        for place, defined in self._definitions.items():
            body = huffman.written_tables([(each.slot, tables[each]) for each in defined])
            segments[place] = Segment(DHT, body)
        for place, (_, defined) in self._scans.items():
            codes = np.stack([tables[each].codes() for each in defined])
            segments[place] = segments[place]._replace(scan=encode(tokens[place], codes))
        return segments


DCT = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2
"""Orthonormal, with a frequency in each row."""
DCT[0] /= math.sqrt(2)


def _read(segments: list[Segment]) -> Coefficients:
    from underpaint.photos.jpeg.decoding import decode

    frames = [segment for segment in segments if segment.marker in _FRAMES]
    if len(frames) != 1 or sum(segment.marker == SOS for segment in segments) > MAX_SCANS:
        raise ValueError("it is arithmetic-coded, lossless or otherwise unusual")
    frame, progressive = Frame.read(frames[0].body), _FRAMES[frames[0].marker]
    blocks = np.zeros((frame.all_blocks, 64), np.int16)
    definitions, scans, interval = {}, {}, 0
    slots: dict[int, _Defined] = {}
    quantisers: dict[int, NDArray[np.int64]] = {}
    steps: dict[int, NDArray[np.int64]] = {}
    lowest_bits = np.full((len(frame.components), 64), -1)
    for place, (marker, body, data) in enumerate(segments):
        if marker == DHT:
            definitions[place] = [_Defined(*each) for each in huffman.read_tables(body)]
            slots |= {each.slot: each for each in definitions[place]}
        elif marker == DQT:
            quantisers |= _quantisers(body)
        elif marker == DRI:
            interval = int.from_bytes(body[:2])
        elif marker == SOS:
            scan, members, wanted = read_scan(body, frame, interval, progressive)
            defined = [slots.get(slot) or _Defined(slot, _NO_TABLE) for slot in wanted]
            band = np.s_[members, scan.first : scan.last + 1]
            if (lowest_bits[band] != (scan.shift + 1 if scan.refining else -1)).any():
                raise ValueError("its scans are out of order")
            lowest_bits[band] = scan.shift
            uses = decode(scan, data, np.stack([each.table.lookup() for each in defined]), blocks)
            for each, count in zip(defined, uses, strict=True):
                each.uses += count
            scans[place] = _Coded(scan, defined)
            steps = {
                member: quantisers[frame.components[member].table] for member in members
            } | steps
    if lowest_bits.any():
        raise ValueError("its scans leave out part of the picture")
    headers = [segment._replace(scan=b"") for segment in segments]
    return Coefficients(
        frame, blocks, [steps[n] for n in sorted(steps)], headers, definitions, scans
    )


def _quantisers(body: bytes) -> dict[int, NDArray[np.int64]]:
    tables, at = {}, 0
    while at < len(body):
        width = 2 if body[at] > 15 else 1
        steps = np.frombuffer(body, f">u{width}", 64, at + 1).astype(np.int64).clip(1)
        tables[body[at] & 15] = steps[np.argsort(ZIGZAG)].reshape(8, 8)
        at += 1 + 64 * width
    return tables
