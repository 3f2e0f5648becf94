"""What a model says about itself."""

import json
import re
from dataclasses import asdict, dataclass
from typing import Any, get_origin

FORMAT = 1
MAX_DEPTH = 16
COST_METHOD = "ut-gan"
"""Its models have no extractor, and their generator only prices changes."""
ROBUST_METHOD = "robust"
"""Its models take a frame's cells, and not pixels."""
PHASE_METHOD = "chat-gan-phase"
"""Its models give and estimate loads, and a lattice code makes the changes."""


@dataclass(frozen=True)
class Card:
    method: str
    channels: int
    depth: int
    """Message bits per pixel that the networks take and give, before error correction."""
    psnr: float
    """Of a filled photo at gain 1, on the held-out photos."""
    extractor_sha256: str
    recipe: dict[str, Any]
    data: dict[str, Any]
    measured: dict[str, Any]

    @property
    def phase(self) -> bool:
        return self.method == PHASE_METHOD

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def from_json(cls, text: bytes) -> "Card":
        """Raises ValueError, naming the field, unless the card is usable."""
        fields = json.loads(text)
        if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
            raise ValueError(f"its card is not of format {FORMAT}; a newer Underpaint may read it")
        for name, annotation in cls.__annotations__.items():
            kind: object = get_origin(annotation) or annotation
            if type(fields.get(name)) is not kind:
                raise ValueError(f"its card's {name!r} is missing or of the wrong type")
        card = cls(**{name: fields[name] for name in cls.__annotations__})
        if card.channels not in (1, 3) or not 1 <= card.depth <= MAX_DEPTH:
            raise ValueError("its card's 'channels' or 'depth' is out of range")
        if card.phase and card.depth != 4 * card.channels:
            raise ValueError("its card's 'depth' is not the lattice's")
        if not re.fullmatch("[0-9a-f]{64}", card.extractor_sha256):
            raise ValueError("its card's 'extractor_sha256' is not a digest")
        if not (card.method.isascii() and card.method.isprintable() and 0 < card.psnr < 200):
            raise ValueError("its card's 'method' or 'psnr' is out of range")
        return card
