"""The library's calls. The command is a thin layer over them."""

import math

from underpaint.analysis.detection import Finding, examine
from underpaint.embedding import exposure, extraction, registry
from underpaint.embedding.method import Method
from underpaint.embedding.robust.sender import better_covers
from underpaint.envelope.keys import Key, check_password
from underpaint.envelope.message import Message, overhead, pack, unpack
from underpaint.errors import DoesNotFitError, UsageError
from underpaint.files import StrPath
from underpaint.models.card import ROBUST_METHOD
from underpaint.models.model import Model
from underpaint.photos.comparison import Comparison
from underpaint.photos.photo import Photo
from underpaint.photos.reading import PhotoSource, read_photo
from underpaint.photos.writing import check_profile, format_named
from underpaint.progress import Progress, silent
from underpaint.results import MethodInfo, Room, Stego

MIN_PSNR = 40.0
ANY_NAME = overhead("x" * 64)
"""The bytes of a payload that `capacity` sets aside."""
_LOWER_FLOORS = (MIN_PSNR, 37.0, 34.0)


def hide(
    cover: PhotoSource,
    data: bytes | str,
    *,
    password: str | None,
    name: str | None = None,
    method: str | None = None,
    model: StrPath | None = None,
    min_psnr: float = MIN_PSNR,
    format: str | None = None,
    keep_location: bool = False,
    progress: Progress = silent,
) -> Stego:
    """Hide ``data`` with the gentlest setting that fits, and read it back before returning.

    ``password=None`` lets anyone read the message. A string is hidden as UTF-8. ``name`` is the
    file name that `reveal` gives back, and ``model`` the path of a model of one's own. With no
    ``format``, a JPEG cover gives a JPEG if the method and the message's size allow.
    """
    check_password(password)
    check_floor(min_psnr)
    photo, choices = _prepared(cover, method, model, format, keep_location)
    # Through a memoryview, since bytes(5) would quietly be five zeros.
    data = data.encode() if isinstance(data, str) else bytes(memoryview(data))
    payload = pack(Message(data, name))
    key = Key(password)
    for chosen in choices:
        if done := chosen.embed(photo, payload, key, min_psnr, progress):
            risk = exposure.estimate(chosen.name, photo, done, password is not None)
            return Stego(chosen.name, done.model, done.psnr, risk, done.photo)
    raise _too_large(len(data), len(payload), photo, choices, min_psnr, name, progress)


def reveal(
    stego: PhotoSource | Stego,
    *,
    password: str | None = None,
    model: StrPath | None = None,
    progress: Progress = silent,
) -> Message:
    """The exact message, or an error: NoMessageError for a wrong key, DamagedError for damage."""
    check_password(password)
    return unpack(extraction.extract(_photo(stego), password, _own(model), progress))


def capacity(
    cover: PhotoSource,
    *,
    password: str | None = None,
    name: str | None = None,
    method: str | None = None,
    model: StrPath | None = None,
    min_psnr: float = MIN_PSNR,
    format: str | None = None,
    progress: Progress = silent,
) -> Room:
    """How many incompressible bytes `hide` takes with the same arguments.

    Room is left for a name of 64 bytes, or for ``name`` if that is longer. A password takes no
    room, and is accepted so that the two calls match.
    """
    check_password(password)
    check_floor(min_psnr)
    photo, choices = _prepared(cover, method, model, format, False)
    size, chosen = _room(photo, choices, min_psnr, name, progress)
    return Room(chosen.name, min_psnr, size, 8 * size / photo.pixels[..., 0].size)


def compare(cover: PhotoSource, stego: PhotoSource | Stego) -> Comparison:
    """PSNR, SSIM and a picture of the difference."""
    return Comparison.of(read_photo(cover), _photo(stego))


def detect(photo: PhotoSource | Stego) -> Finding:
    """Look for signs of a message, with no key. Finding none proves nothing."""
    return examine(_photo(photo))


def methods() -> list[MethodInfo]:
    return [
        MethodInfo(
            method.name, method.summary, registry.formats(method), method.name in registry.DEFAULTS
        )
        for method in registry.all_methods().values()
    ]


def _photo(source: PhotoSource | Stego) -> Photo:
    return source.photo if isinstance(source, Stego) else read_photo(source)


def _own(model: StrPath | None) -> Model | None:
    return None if model is None else Model(model)


def _prepared(
    cover: PhotoSource,
    method: str | None,
    model: StrPath | None,
    format: str | None,
    keep_location: bool,
) -> tuple[Photo, list[Method]]:
    """The cover, and the methods to try on it."""
    wanted = None if format is None else format_named(format)
    named = registry.named(method, _own(model), wanted)
    photo = read_photo(cover, keep_location=keep_location)
    check_profile(photo)
    return photo, registry.variants(named, photo, wanted) if named else registry.defaults(
        photo, wanted
    )


def check_floor(min_psnr: float) -> None:
    if not 0 <= min_psnr <= 200:
        raise UsageError(f"the lowest PSNR must be from 0 to 200 dB, not {min_psnr}")


def _room(
    photo: Photo, choices: list[Method], min_psnr: float, name: str | None, progress: Progress
) -> tuple[int, Method]:
    """With the first of the methods that gives the most."""
    rooms = [method.capacity(photo, min_psnr, progress) for method in choices]
    return max(0, max(rooms) - max(overhead(name), ANY_NAME)), choices[rooms.index(max(rooms))]


def _too_large(
    raw: int,
    packed: int,
    photo: Photo,
    choices: list[Method],
    min_psnr: float,
    name: str | None,
    progress: Progress,
) -> DoesNotFitError:
    """Both sizes, and remedies: the other settings named here were measured on this photo."""
    size = packed - overhead(name)
    room, method = _room(photo, choices, min_psnr, name, progress)
    height, width, _ = photo.pixels.shape
    remedies = []
    # No method carries more bits than the photo has.
    if size < photo.in_colour().pixels.size // 2:
        others = [
            (choices, floor, f"--min-psnr {floor:g}") for floor in _LOWER_FLOORS if floor < min_psnr
        ]
        # Whoever asks for a message that survives sharing is not helped by one that does not.
        roomiest = registry.choose(registry.FOR_ROOM, None)
        if roomiest not in choices and method.name != ROBUST_METHOD:
            as_png = " and a PNG output" * (method.format != "png")
            others.insert(0, ([roomiest], min_psnr, f"--method {roomiest.name}{as_png}"))
        for other, floor, remedy in others:
            if _room(photo, other, floor, name, progress)[0] > size:
                remedies.append(remedy)
                break
    if method.name == ROBUST_METHOD:
        remedies += better_covers(photo) + ["a smaller message"] * (room > 0)
    elif room:
        scale = 1.05 * math.sqrt(max(size / room, 1))
        larger = f"{math.ceil(width * scale)}x{math.ceil(height * scale)}"
        remedies += [f"a cover of about {larger} pixels", "a smaller message"]
    else:
        remedies.append(f"a cover with more visible pixels than this one of {width}x{height}")
    compressed = f" ({size:,} compressed)" if size < raw else ""
    return DoesNotFitError(
        f"the message is {raw:,} bytes{compressed}, and the cover holds {room:,} bytes with "
        f"{method.name} at {min_psnr:g} dB; use {', or '.join(remedies) or 'another cover'}",
        size,
        room,
    )
