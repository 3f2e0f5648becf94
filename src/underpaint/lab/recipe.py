"""A recipe: everything that decides a training run except the photos."""

import difflib
import math
import tomllib
from dataclasses import Field, asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from underpaint.errors import UsageError
from underpaint.files import StrPath, read_bytes
from underpaint.lab import plugins
from underpaint.models.card import COST_METHOD, MAX_DEPTH, PHASE_METHOD, ROBUST_METHOD

FOLDER = Path(__file__).parent / "recipes"
BUILT_IN = {path.stem: path for path in sorted(FOLDER.glob("*.toml"))}
OWN = "own"
ALL = "all"
NOISES = ("identity", "blur", "crop", "dropout", "cropout", "jpeg-mask", "jpeg-drop")

_MAX_RECIPE_BYTES = 1 << 20
_PLUGGABLE = ("method", "attention", "discriminator")


def _within(default: float, low: float, high: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (low, high)})


def _one_of(*choices: object) -> Any:
    return field(default=choices[0], metadata={"choices": choices})


@dataclass(frozen=True)
class Recipe:
    """The defaults are the CHAT-GAN paper's. docs/training.md explains each key.

    The names of networks are checked when they are built, by `networks.catalogue`.
    """

    method: str = "chat-gan"
    channels: int = _one_of(3, 1)
    depth: int = _within(1, 1, MAX_DEPTH)
    attention: str = OWN
    generator_attention: str | tuple[int, ...] = field(default=ALL, metadata={"blocks": True})
    extractor_attention: str | tuple[int, ...] = field(default=ALL, metadata={"blocks": True})
    residual_scale: float = _within(1.0, 0.01, 255)
    truncation: float = _within(10.0, 1, 255)
    patch: int = _one_of(16, 8, 32, 64)
    patch_bits: int = _within(0, 0)
    levels: int = _within(8, 2, 8)
    payload: float = _within(0.4, 0.01, 1.4)

    seed: int = _within(0, 0, 2**32)
    steps: int = _within(50_000, 1)
    batch: int = _within(12, 1)
    crop: int = _within(256, 16, 2048)
    rescale: bool = True
    clipped_share: float = _within(0.0, 0, 1)

    optimiser: str = _one_of("adam", "muon")
    learning_rate: float = _within(1e-3, 0)
    schedule: str = _one_of("thirds", "linear", "constant")
    frozen_share: float = _within(0.0, 0, 1)
    whiten: bool = False
    bfloat16: bool = False

    message_loss: str = _one_of("cross-entropy", "squared")
    message_weight: float = _within(100.0, 0)
    image_weight: float = _within(1.0, 0)
    low_frequency_weight: float = _within(0.0, 0)
    vgg_weight: float = _within(1.0, 0)
    adversarial_weight: float = _within(1.0, 0)
    message_adversarial_weight: float = _within(0.0, 0)
    inconsistency_weight: float = _within(0.0, 0)
    target_psnr: float = _within(0.0, 0, 80)
    image_power: float = _within(1.0, 1, 8)
    easing_share: float = _within(0.0, 0, 1)
    rounding: bool = False
    gain_jitter: float = _within(0.0, 0, 12)
    noise: tuple[str, ...] = field(default=(), metadata={"among": NOISES})
    teaching_share: float = _within(0.0, 0, 1)
    polish_steps: int = _within(0, 0)

    discriminator: str = OWN
    discriminator_loss: str = _one_of("wasserstein", "logistic")
    discriminator_steps: int = _within(5, 1)
    discriminator_rate: float = _within(1e-4, 0)
    discriminator_clip: float = _within(0.01, 0)

    def __post_init__(self) -> None:
        for key in fields(self):
            value = getattr(self, key.name)
            if wanted := _wanted(key, value):
                raise mistake(key.name, value, wanted)
            if isinstance(value, list):
                object.__setattr__(self, key.name, tuple(value))
        for term in ("vgg_weight", "adversarial_weight") if self.phase else ():
            if getattr(self, term):
                raise mistake(term, getattr(self, term), f"0 for {PHASE_METHOD}")
        if self.teaching_share and self.method == "hidden":
            raise mistake("teaching_share", self.teaching_share, "0 for hidden")
        if self.target_psnr and not self.image_weight:
            raise mistake("image_weight", self.image_weight, "above 0 when 'target_psnr' steers it")
        if self.discriminator not in (OWN, "none") and not self.adversarial_weight:
            raise mistake("adversarial_weight", 0, "above 0 when 'discriminator' names one")
        if self.patch_bits and self.method != "hidden":
            raise mistake("patch_bits", self.patch_bits, "0 except for hidden")
        if self.carried_share > 1:
            raise mistake("patch_bits", self.patch_bits, "at most 'depth' times 'patch' squared")
        if self.method == "hidden" and self.crop % self.patch:
            raise mistake("crop", self.crop, "a multiple of 'patch' for hidden")
        if (self.learns_costs or self.robust) and self.channels != 1:
            raise mistake("channels", self.channels, f"1 for {self.method}")
        if self.robust and self.crop < 64:
            raise mistake("crop", self.crop, f"at least 64 for {ROBUST_METHOD}")
        if self.learns_costs and self.crop % 2**self.levels:
            raise mistake("crop", self.crop, "a multiple of 2 to the power of 'levels'")

    @property
    def learns_costs(self) -> bool:
        return self.method == COST_METHOD

    @property
    def robust(self) -> bool:
        return self.method == ROBUST_METHOD

    @property
    def all_steps(self) -> int:
        return self.steps + self.polish_steps

    @property
    def phase(self) -> bool:
        return self.method == PHASE_METHOD

    @property
    def likely_psnr(self) -> float:
        return self.target_psnr or 46

    @property
    def bits_a_patch(self) -> int:
        return self.patch_bits or self.depth * self.patch**2

    @property
    def carried_share(self) -> float:
        """Of the bits that the generator is given, those that the extractor gives back."""
        return self.bits_a_patch / (self.depth * self.patch**2)

    @property
    def plugged(self) -> list[str]:
        """The keys that name a user's own code."""
        return [key for key in _PLUGGABLE if plugins.names_one(getattr(self, key))]

    def published(self) -> dict[str, Any]:
        """As JSON would hold it, and without the folders of the user's own code."""
        keys = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}
        return keys | {key: Path(getattr(self, key)).name for key in self.plugged}


def _wanted(key: Field[Any], value: Any) -> str | None:
    """What the value must be, if it is not."""
    rules, kind = key.metadata, type(key.default)
    listed = isinstance(value, list | tuple)
    if "blocks" in rules:
        right = value == ALL or (listed and all(type(n) is int and n > 0 for n in value))
        return None if right else f"{ALL!r} or a list of blocks, counted from 1"
    if "among" in rules:
        right = listed and all(item in rules["among"] for item in value)
        return None if right else f"a list drawn from {', '.join(map(repr, rules['among']))}"
    if type(value) is not kind and (type(value), kind) != (int, float):
        return {int: "a whole number", float: "a number", bool: "true or false"}.get(kind, "text")
    if "choices" in rules and value not in rules["choices"]:
        return " or ".join(map(repr, rules["choices"]))
    if "range" in rules:
        low, high = rules["range"]
        if not low <= value <= high or value == math.inf:
            return f"at least {low}, and finite" if high == math.inf else f"from {low} to {high}"
    return None


def read_recipe(source: StrPath) -> Recipe:
    """From a built-in recipe's name, or a TOML file's path."""
    return Recipe(**_keys(source))


def _keys(source: StrPath, heirs: tuple[Path, ...] = ()) -> dict[str, Any]:
    path = BUILT_IN.get(str(source), Path(source))
    if not path.exists() and not path.suffix:
        raise UsageError(f"there is no recipe {source}; built in are {', '.join(BUILT_IN)}")
    try:
        keys = tomllib.loads(read_bytes(path, _MAX_RECIPE_BYTES).decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not TOML in UTF-8: {error}") from error
    known = ["base", *(key.name for key in fields(Recipe))]
    for key in keys:
        if key not in known:
            hint = "".join(
                f"; did you mean {near!r}?" for near in difflib.get_close_matches(key, known, 1)
            )
            raise UsageError(f"{path} has an unknown key {key!r}{hint}")
    for key in _PLUGGABLE:
        if plugins.names_one(keys.get(key)):
            keys[key] = str(path.absolute().parent / keys[key])
    if (base := keys.pop("base", None)) is None:
        return keys
    if not isinstance(base, str) or not (base in BUILT_IN or base.endswith(".toml")):
        raise mistake("base", base, f"one of {', '.join(BUILT_IN)}, or FILE.toml")
    if path.resolve() in heirs:
        raise mistake("base", base, "a recipe that does not lead back to this one")
    return _keys(BUILT_IN.get(base, path.parent / base), (*heirs, path.resolve())) | keys


def mistake(key: str, value: object, wanted: str) -> UsageError:
    return UsageError(f"the recipe's {key!r} must be {wanted}, not {value!r}")
