"""One message as parts for several photos, some of which may be spare."""

import hashlib
import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from underpaint.codes.erasure import interpolated
from underpaint.errors import (
    DamagedError,
    DoesNotFitError,
    FileError,
    IncompleteError,
    NoMessageError,
    UnderpaintError,
    UsageError,
)
from underpaint.limits import MAX_ALBUM_PHOTOS
from underpaint.progress import Notify, quiet

_KIND = b"\x03"
_FIELDS = struct.Struct("<16sBBBI")
OVERHEAD = len(_KIND) + _FIELDS.size


@dataclass(frozen=True)
class Part:
    album: bytes
    """A digest of all the parts that are not spare."""
    index: int
    needed: int
    count: int
    size: int
    shard: bytes = field(repr=False)

    @classmethod
    def of(cls, payload: bytes) -> "Part | None":
        """None if the payload is a whole message."""
        if not payload.startswith(_KIND):
            return None
        if len(payload) >= OVERHEAD:
            album, index, needed, count, size = _FIELDS.unpack_from(payload, len(_KIND))
            if index < count and 0 < needed <= count:
                return cls(album, index, needed, count, size, payload[OVERHEAD:])
        raise FileError("cannot unpack the message: it is a malformed part of an album")

    def payload(self) -> bytes:
        fields = self.album, self.index, self.needed, self.count, self.size
        return _KIND + _FIELDS.pack(*fields) + self.shard


def check_shape(photos: int, spares: int) -> None:
    if photos > MAX_ALBUM_PHOTOS:
        raise UsageError(f"an album has at most {MAX_ALBUM_PHOTOS} photos, not {photos:,}")
    if not 0 <= spares < max(photos, 1):
        raise UsageError(f"{photos} photos can have from 0 to {max(photos - 1, 0)} spares")


def split(packed: bytes, rooms: Sequence[int], spares: int) -> dict[int, Part]:
    """By their place in ``rooms``, which are the photos' largest payloads.

    Every photo is used, so that each changes as little as it can. With no spares, each takes a
    share by its room. With spares the shares are equal, and a photo too small for one is left out.
    """
    check_shape(len(rooms), spares)
    free = {place: room - OVERHEAD for place, room in enumerate(rooms) if room > OVERHEAD}
    size, by_room = len(packed), sorted(free, key=lambda place: -free[place])
    totals = {
        count: (count - spares) * free[by_room[count - 1]] if spares else sum(free.values())
        for count in range(spares + 1, len(free) + 1)
    }
    if not (fitting := [count for count, total in totals.items() if total >= size]):
        most = max(totals.values(), default=0)
        raise DoesNotFitError(
            f"the message is {size:,} bytes with its name, and the {len(rooms)} photos hold "
            f"{most:,}; use more or larger photos{', or fewer spares' if spares else ''}",
            size,
            most,
        )
    places = sorted(by_room[: max(fitting)])
    needed = len(places) - spares
    if spares:
        length = -(-size // needed)
        shards = [packed[n * length : (n + 1) * length].ljust(length, b"\0") for n in range(needed)]
    else:
        ends = [size * end // totals[needed] for end in accumulate(free.values(), initial=0)]
        shards = [packed[start:end] for start, end in pairwise(ends)]
    album = _digest(shards, len(places), size)
    shards = interpolated(dict(enumerate(shards)), range(len(places)))
    return {
        place: Part(album, index, needed, len(places), size, shards[index])
        for index, place in enumerate(places)
    }


def gathered(found: Mapping[str, bytes | UnderpaintError], notify: Notify = quiet) -> bytes:
    """The one message in some photos, given each one's payload or why it has none."""
    errors = {photo: each for photo, each in found.items() if isinstance(each, UnderpaintError)}
    for photo, error in errors.items():
        cause = "no message for this key" if isinstance(error, NoMessageError) else error
        notify(f"Skipped {photo}: {cause}")
    if payloads := [each for each in found.values() if isinstance(each, bytes)]:
        return whole(payloads, notify)
    if errors and not any(isinstance(error, NoMessageError) for error in errors.values()):
        raise min(errors.values(), key=lambda error: error.exit_status)
    raise NoMessageError("none of the photos holds a message for this key")


def whole(payloads: Sequence[bytes], notify: Notify = quiet) -> bytes:
    """The one message among these payloads: their album's, if any of them are parts."""
    albums = grouped(filter(None, map(Part.of, payloads)))
    complete = [parts for parts in albums if len(parts) >= parts[0].needed]
    nearest = sorted(albums, key=lambda parts: parts[0].needed - len(parts))[:1]
    if albums and (others := len(set(payloads)) - sum(map(len, complete or nearest))):
        notify(f"Note: {others} of the photos hold another message, or parts of another album.")
    [message, *rest] = set(map(joined, complete or nearest)) or set(payloads)
    if rest:
        raise UsageError(f"the photos hold {1 + len(rest)} different messages, and not one album")
    return message


def grouped(parts: Iterable[Part]) -> list[list[Part]]:
    """By album, each part once."""
    albums: dict[object, dict[int, Part]] = defaultdict(dict)
    for part in parts:
        albums[part.album, part.needed, part.count, part.size][part.index] = part
    return [list(album.values()) for album in albums.values()]


def joined(parts: Sequence[Part]) -> bytes:
    """The message's payload, from different parts of one album."""
    first = parts[0]
    if (missing := first.needed - len(parts)) > 0:
        raise IncompleteError(
            f"the message is spread over an album of {first.count} photos, and opens with "
            f"{'all' if first.needed == first.count else f'any {first.needed}'} of them; "
            f"{len(parts)} found, so it needs {missing} more",
            missing,
        )
    known = dict(sorted((part.index, part.shard) for part in parts)[: first.needed])
    if first.needed == first.count or len(set(map(len, known.values()))) == 1:
        shards = interpolated(known, range(first.needed))
        if _digest(shards, first.count, first.size) == first.album:
            return b"".join(shards)[: first.size]
    raise DamagedError("the parts of the album do not fit together; one of them is false")


def _digest(shards: list[bytes], count: int, size: int) -> bytes:
    digest = hashlib.blake2b(struct.pack("<BI", count, size), digest_size=16)
    for shard in shards:
        digest.update(struct.pack("<I", len(shard)) + shard)
    return digest.digest()
