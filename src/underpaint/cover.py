"""A cover with the choices made for it: its room, hiding in it, and why a message won't fit."""

from dataclasses import dataclass, replace

from underpaint.album import Part
from underpaint.embedding import exposure, registry
from underpaint.embedding.method import Method
from underpaint.embedding.network.sender import NetworkMethod
from underpaint.envelope.keys import Key, Lock
from underpaint.envelope.message import ANY_NAME, Message, overhead, pack
from underpaint.errors import DoesNotFitError, UsageError
from underpaint.limits import MIN_PSNR
from underpaint.models.model import ModelSource, own_model
from underpaint.photos.formats import Format, format_named
from underpaint.photos.photo import Photo
from underpaint.photos.reading import PhotoSource, read_photo
from underpaint.photos.writing import suited
from underpaint.progress import Progress
from underpaint.results import Room, Stego

_LOWER_FLOORS = (MIN_PSNR, 37.0, 34.0)


def check_floor(min_psnr: float) -> None:
    if not 0 <= min_psnr <= 200:
        raise UsageError(f"the lowest PSNR must be from 0 to 200 dB, not {min_psnr}")


@dataclass(frozen=True)
class Choices:
    """What the user asked for, whatever the cover."""

    method: str | None = None
    model: ModelSource | None = None
    min_psnr: float = MIN_PSNR
    format: str | None = None
    keep_location: bool = False

    def checked(self) -> tuple[Method | None, Format | None]:
        check_floor(self.min_psnr)
        format = None if self.format is None else format_named(self.format)
        return registry.named(self.method, own_model(self.model), format), format

    def cover(self, source: PhotoSource | Photo) -> "Cover":
        named, format = self.checked()
        if not isinstance(source, Photo):
            # A network may get by without it.
            needed = not isinstance(named, NetworkMethod)
            source = read_photo(source, keep_location=self.keep_location, start_numba=needed)
        photo = suited(source, format or (named.format if named else "png"))
        methods = named.variants(photo, format) if named else registry.defaults(photo, format)
        return Cover(photo, methods, self.min_psnr, format)


@dataclass(frozen=True)
class Cover:
    photo: Photo
    methods: list[Method]
    """The first that fits is used."""
    min_psnr: float
    format: Format | None

    def holding(self, message: Message, lock: Lock, progress: Progress) -> Stego:
        payload = pack(message)
        if stego := self.hidden(payload, lock, progress):
            return stego
        raise self.refusal(len(message.data), len(payload), message.name, progress)

    def holding_part(self, part: Part, lock: Lock, progress: Progress, called: str = "it") -> Stego:
        """``called`` stands for this cover in a refusal."""
        if stego := self.hidden(part.payload(), lock, progress):
            return stego
        raise DoesNotFitError(f"{called} did not take its part of the album; leave it out")

    def hidden(self, payload: bytes, lock: Lock, progress: Progress) -> Stego | None:
        key = Key(lock)
        for method in self.methods:
            if done := method.embed(self.photo, payload, key, self.min_psnr, progress):
                risk = exposure.estimate(method.name, self.photo, done, lock is not None)
                format = self.format or method.format
                return Stego(method.name, done.model, done.psnr, risk, format, done.photo)
        return None

    def largest_payload(self, progress: Progress) -> tuple[int, Method]:
        """With the first of the methods that gives it."""
        rooms = [method.capacity(self.photo, self.min_psnr, progress) for method in self.methods]
        return max(rooms), self.methods[rooms.index(max(rooms))]

    def room(self, name: str | None, progress: Progress) -> Room:
        largest, method = self.largest_payload(progress)
        size = max(0, largest - max(overhead(name), ANY_NAME))
        return Room(method.name, self.min_psnr, size, 8 * size / self.photo.pixels[..., 0].size)

    def refusal(
        self, raw: int, packed: int, name: str | None, progress: Progress
    ) -> DoesNotFitError:
        """Both sizes, and remedies: the other settings named here were measured on this photo."""
        size, room = packed - overhead(name), self.room(name, progress)
        tried = next(method for method in self.methods if method.name == room.method)
        height, width, _ = self.photo.pixels.shape
        remedies = []
        # No method carries more bits than the photo has.
        if size < 3 * height * width // 2:
            fitting = (
                remedy
                for remedy, other in self._alternatives(tried).items()
                if other.room(name, progress).bytes > size
            )
            remedies = [remedy] if (remedy := next(fitting, None)) else []
        remedies += tried.better_covers(self.photo, size, room.bytes)
        if room.bytes:
            remedies += ["a smaller message", "several photos, with --album"]
        compressed = f" ({size:,} compressed)" if size < raw else ""
        return DoesNotFitError(
            f"the message is {raw:,} bytes{compressed}, and the cover holds {room.bytes:,} bytes "
            f"with {room.method} at {self.min_psnr:g} dB; "
            f"use {', or '.join(remedies) or 'another cover'}",
            size,
            room.bytes,
        )

    def _alternatives(self, tried: Method) -> dict[str, "Cover"]:
        """By the words that ask for them, the gentlest first."""
        others, roomiest = {}, registry.choose(registry.FOR_ROOM, None)
        only_jpeg = all(method.format == "jpg" for method in self.methods)
        # Whoever asks for a message that survives sharing is not helped by one that does not.
        if roomiest not in self.methods and not tried.survives_sharing:
            as_png = " and a PNG output" * only_jpeg
            others[f"--method {roomiest.name}{as_png}"] = replace(self, methods=[roomiest])
        if only_jpeg and "png" in tried.formats:
            others["a PNG output"] = replace(self, methods=tried.variants(self.photo, "png"))
        for floor in (floor for floor in _LOWER_FLOORS if floor < self.min_psnr):
            others[f"--min-psnr {floor:g}"] = replace(self, min_psnr=floor)
        return others
