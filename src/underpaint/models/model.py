"""A model file: a ZIP archive of a card and two ONNX graphs, with no pickle."""

import hashlib
import io
import zipfile
import zlib
from functools import cache, cached_property
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from underpaint.errors import FileError
from underpaint.files import StrPath, explained, read_bytes
from underpaint.models.card import COST_METHOD, ROBUST_METHOD, Card
from underpaint.models.runtime import Graph

MAX_MODEL_BYTES = 1 << 30
MAX_CARD_BYTES = 4 << 20
COST_MULTIPLE = 256
"""A cost model takes sides that are multiples of this."""
CELL = 4
"""A phase model gives one figure for each square of this side."""

_MALFORMED = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError)

Planes = NDArray[np.float32]
"""Shape (tiles, planes, height, width)."""


class Model:
    """Opening reads only the card. Each graph is loaded when it is first run."""

    def __init__(self, path: StrPath, content: bytes | None = None) -> None:
        self.path, self._content = Path(path), content
        try:
            self.card = Card.from_json(self._member("card.json", MAX_CARD_BYTES))
        except (ValueError, RecursionError) as error:
            raise self._unusable(error) from error

    def __reduce__(self) -> tuple[type["Model"], tuple[str, bytes]]:
        """A worker gets the file itself, since it may not see ours."""
        return Model, (self.path.name, self.content())

    def content(self) -> bytes:
        return self._content or read_bytes(self.path, MAX_MODEL_BYTES)

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def fingerprint(self) -> bytes:
        """Names the extractor. A better generator for the same extractor keeps it."""
        return hashlib.sha256(self.card.extractor_sha256.encode()).digest()

    def generate(self, cover: Planes, bits: Planes) -> Planes:
        """Grey levels and bits of -1 or +1 to the residual, in grey levels."""
        return self._generator.run(self.card.channels, cover=cover, bits=bits)

    def move(self, cells: Planes, bits: Planes) -> Planes:
        """Of a robust model: cells and bits of -1 or +1 to each carrier's change."""
        return self._generator.run(self.card.depth, cover=cells, bits=bits)

    def chances(self, cover: Planes) -> Planes:
        """Of a cost model: grey levels to each one's chance of a change."""
        return self._generator.run(1, cover=cover)

    def extract(self, stego: Planes) -> Planes:
        """Grey levels to LLRs."""
        return self._extractor.run(self.card.depth, stego=stego)

    def loads(self, cover: Planes, setting: Planes) -> Planes:
        """Of a phase model: the bits per pixel that each cell is to carry."""
        return self._generator.run(1, CELL, cover=cover, setting=setting)

    def estimates(self, stego: Planes, setting: Planes) -> Planes:
        """Of a phase model: each cell's load as a reader should take it, and how sharply."""
        return self._extractor.run(2, CELL, stego=stego, setting=setting)

    @cached_property
    def _generator(self) -> Graph:
        return Graph(self._member("generator.onnx"), self.path)

    @cached_property
    def _extractor(self) -> Graph:
        graph = self._member("extractor.onnx")
        if hashlib.sha256(graph).hexdigest() != self.card.extractor_sha256:
            raise self._unusable("its extractor is not the one that its card names")
        return Graph(graph, self.path)

    def _member(self, name: str, limit: int = MAX_MODEL_BYTES) -> bytes:
        file = self.path if self._content is None else io.BytesIO(self._content)
        try:
            with explained("read", self.path), zipfile.ZipFile(file) as archive:
                entry = archive.getinfo(name)
                if entry.file_size > limit:
                    raise self._unusable(f"{name} is larger than {limit:,} bytes")
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise self._unusable(f"{name} is compressed in an unusual way")
                with archive.open(entry) as member:
                    return member.read(entry.file_size + 1)
        except _MALFORMED as error:
            raise self._unusable(error) from error

    def _unusable(self, cause: object) -> FileError:
        return FileError(f"{self.path} is not a usable model: {cause}")


ModelSource = StrPath | Model


def own_model(source: ModelSource | None) -> Model | None:
    return source if source is None or isinstance(source, Model) else Model(source)


def write_model(file: BinaryIO, card: Card, generator: bytes, extractor: bytes) -> None:
    """Equal contents give equal bytes: the members carry no date."""
    members = {
        "card.json": card.to_json().encode(),
        "generator.onnx": generator,
        "extractor.onnx": extractor,
    }
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


@cache
def shipped_models() -> tuple[Model, ...]:
    """The networks that carry messages, gentlest first."""
    models = map(Model, Path(__file__).parent.glob("*.model"))
    return tuple(sorted(models, key=lambda model: -model.card.psnr))


@cache
def shipped_cost_model() -> Model:
    return Model(Path(__file__).parent / "costs" / f"{COST_METHOD}.model")


@cache
def shipped_robust_model() -> Model:
    return Model(Path(__file__).parent / ROBUST_METHOD / f"{ROBUST_METHOD}.model")
