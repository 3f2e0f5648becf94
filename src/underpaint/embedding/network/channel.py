"""Bits into tiles and LLRs out of them: the channel that a model makes of a photo."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream, parallel
from underpaint.codes import ldpc
from underpaint.embedding.network.tiles import Changes, Tiles
from underpaint.models import runtime
from underpaint.models.model import Model
from underpaint.photos.photo import Pixels
from underpaint.progress import Progress, silent

Logits = NDArray[np.float32]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Channel(ABC):
    """The key orders the tiles, and a message uses the first of them.

    Bits and logits have the shape (tiles, `slots`).
    """

    tiles: Tiles
    model: Model
    key: bytes
    extent: int
    """How much of each tile is in use."""
    tuning: int
    """In sixteenths. Each kind of channel gives this and ``extent`` its own meaning."""

    BATCH: ClassVar[int]
    """The tiles that a core takes at once."""

    @property
    @abstractmethod
    def slots(self) -> int:
        """Of one tile. Raises ValueError if the extent is past the tile."""

    @property
    def exact(self) -> bool:
        """Whether no network reads it, so that every processor gets the same logits."""
        return False

    @abstractmethod
    def changes(self, tiles: list[int], bits: ldpc.Bits) -> Changes: ...

    @abstractmethod
    def logits(self, tiles: list[int], stego: Pixels) -> Logits:
        """Zero where a slot carries nothing."""

    @cached_property
    def order(self) -> list[int]:
        order: list[int] = keystream.permutation(self.key, "tiles", self.tiles.count).tolist()
        return order

    def written(self, bits: ldpc.Bits, progress: Progress = silent) -> Pixels:
        """A copy of the cover that carries the bits."""
        stego = self.tiles.photo.pixels.copy()

        def write(tiles: list[int], part: slice) -> None:
            for tile, change in zip(tiles, self.changes(tiles, bits[part]), strict=True):
                stego[self.tiles.window(tile)] = self.tiles.changed(tile, change)

        list(self.in_batches(write, len(bits), "Hiding", progress))
        return stego

    def read(
        self, stego: Pixels, count: int, stage: str = "", progress: Progress = silent
    ) -> ldpc.Llrs:
        llrs = np.empty((count, self.slots), np.int8)

        def read(tiles: list[int], part: slice) -> None:
            llrs[part] = ldpc.quantise(self.logits(tiles, stego))

        list(self.in_batches(read, count, stage, progress))
        return llrs

    def in_batches(
        self,
        work: Callable[[list[int], slice], Result],
        count: int,
        stage: str = "",
        progress: Progress = silent,
    ) -> Iterator[Result]:
        """Over the first ``count`` tiles. The work gets some, and their place in the order."""
        size = self.BATCH if self.exact else runtime.batch_for(count, self.BATCH)
        order = self.order
        parts = [slice(start, min(start + size, count)) for start in range(0, count, size)]
        return parallel.each(lambda i: work(order[parts[i]], parts[i]), len(parts), stage, progress)
