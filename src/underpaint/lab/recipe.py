"""A recipe: everything that decides a training run except the photos."""

import difflib
import math
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from underpaint.errors import UsageError
from underpaint.files import StrPath, explained
from underpaint.models.card import MAX_DEPTH

BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "recipes").glob("*.toml"))}


def _within(default: float, low: float, high: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (low, high)})


def _one_of(*choices: object) -> Any:
    return field(default=choices[0], metadata={"choices": choices})


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's. docs/training.md explains each key."""

    method: str = _one_of("chat-gan", "chat-gan-phase")
    channels: int = _one_of(3, 1)
    depth: int = _within(1, 1, MAX_DEPTH)
    truncation: float = _within(10.0, 1)

    seed: int = _within(0, 0, 2**32)
    steps: int = _within(50_000, 1)
    batch: int = _within(12, 1)
    crop: int = _within(256, 16, 2048)
    rescale: bool = True
    clipped_share: float = _within(0.0, 0, 1)

    optimiser: str = _one_of("adam", "muon")
    learning_rate: float = _within(1e-3, 0)
    schedule: str = _one_of("thirds", "linear")
    frozen_share: float = _within(0.0, 0, 1)
    whiten: bool = False
    bfloat16: bool = False

    message_weight: float = _within(100.0, 0)
    image_weight: float = _within(1.0, 0)
    vgg_weight: float = _within(1.0, 0)
    adversarial_weight: float = _within(1.0, 0)
    target_psnr: float = _within(0.0, 0, 80)
    image_power: float = _within(1.0, 1, 8)
    rounding: bool = False
    gain_jitter: float = _within(0.0, 0, 12)
    teaching_share: float = _within(0.0, 0, 1)
    polish_steps: int = _within(0, 0)

    discriminator_steps: int = _within(5, 1)
    discriminator_rate: float = _within(1e-4, 0)
    discriminator_clip: float = _within(0.01, 0)

    def __post_init__(self) -> None:
        for key in fields(self):
            value, kind = getattr(self, key.name), type(key.default)
            low, high = key.metadata.get("range", (None, None))
            choices = key.metadata.get("choices")
            if type(value) is not kind and (type(value), kind) != (int, float):
                wanted = {int: "a whole number", float: "a number", bool: "true or false"}
                raise _mistake(key.name, value, wanted.get(kind, "text"))
            if choices and value not in choices:
                raise _mistake(key.name, value, " or ".join(map(repr, choices)))
            if low is not None and not low <= value <= high:
                wanted_range = f"at least {low}" if high == math.inf else f"from {low} to {high}"
                raise _mistake(key.name, value, wanted_range)
        if self.phase and not self.channels <= self.depth <= 4 * self.channels:
            raise _mistake("depth", self.depth, "one to four times 'channels' for chat-gan-phase")
        if self.teaching_share and not self.phase:
            raise _mistake("teaching_share", self.teaching_share, "0 except for chat-gan-phase")
        if self.target_psnr and not self.image_weight:
            raise _mistake(
                "image_weight", self.image_weight, "above 0 when 'target_psnr' steers it"
            )

    @property
    def all_steps(self) -> int:
        return self.steps + self.polish_steps

    @property
    def phase(self) -> bool:
        return self.method == "chat-gan-phase"


def read_recipe(source: StrPath) -> Recipe:
    """From a built-in recipe's name, or a TOML file's path."""
    return Recipe(**_keys(source))


def _keys(source: StrPath) -> dict[str, Any]:
    path = BUILT_IN.get(str(source), Path(source))
    if not path.exists() and not path.suffix:
        raise UsageError(f"there is no recipe {source}; built in are {', '.join(BUILT_IN)}")
    try:
        with explained("read", path):
            keys = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise UsageError(f"{path} is not TOML in UTF-8: {error}") from error
    known = ["base", *(key.name for key in fields(Recipe))]
    for key in keys:
        if key not in known:
            hint = "".join(
                f"; did you mean {near!r}?" for near in difflib.get_close_matches(key, known, 1)
            )
            raise UsageError(f"{path} has an unknown key {key!r}{hint}")
    if (base := keys.pop("base", None)) is None:
        return keys
    if not isinstance(base, str) or base not in BUILT_IN:
        raise _mistake("base", base, f"one of {', '.join(BUILT_IN)}")
    return _keys(base) | keys


def _mistake(key: str, value: object, wanted: str) -> UsageError:
    return UsageError(f"the recipe's {key!r} must be {wanted}, not {value!r}")
