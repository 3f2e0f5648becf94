"""What decides a measurement of detection error."""

from dataclasses import dataclass

from underpaint.errors import UsageError

FEATURE_SETS = ("scrmq1", "dctr")
DETECTORS = (*FEATURE_SETS, "wisernet", "xunet", "yenet", "srnet")


@dataclass(frozen=True)
class Steganalysis:
    detectors: tuple[str, ...] = ("scrmq1",)
    splits: int = 10
    network_splits: int = 3
    """A network takes far longer to train than an ensemble, so it gets at most this many."""
    steps: int = 2000
    """Of a network's training."""
    crops_a_side: int = 2

    def __post_init__(self) -> None:
        for name in self.detectors:
            if name not in DETECTORS:
                raise UsageError(
                    f"there is no detector {name!r}; choose from {', '.join(DETECTORS)}"
                )
        if min(self.splits, self.network_splits, self.steps, self.crops_a_side) < 1:
            raise UsageError("the splits, steps and crops must each be at least 1")
