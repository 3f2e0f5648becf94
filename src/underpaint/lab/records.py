"""What an evaluation gives. Each record is plain JSON; docs/evaluation.md explains the fields."""

from typing import Any, Literal, TypedDict


class Estimate(TypedDict):
    """With its 95% confidence interval, which is None where there is a single photo."""

    mean: float
    low: float | None
    high: float | None
    photos: int


class Row(TypedDict, total=False):
    """One subject on one photo. A cover with no room at the floor has few measures."""

    photo: str
    model: str
    measures: dict[str, float]
    spectrum: list[list[float]]
    classes: list[float]
    detection: dict[str, "Detection"]
    """Only in the journal, for a subject on all the photos."""


class Example(TypedDict):
    """The middle of one photo, as PNG files in Base64."""

    photo: str
    cover: str
    stego: str


class Detection(TypedDict):
    """One detector against one subject. The error is (false alarms + misses) / 2."""

    verdict: Literal["caught", "measured", "not converged"]
    """The error of a detector that has not converged is no evidence of security."""
    error: float
    errors: list[float]
    """Of each split."""
    untuned_error: float
    """At the threshold from training, where the others take the best one."""
    control_error: float | None
    found_by_false_alarms: list[float]
    """The ROC, at false alarms from 0 to 1 in equal steps."""
    training_pairs: int
    test_pairs: int


class Result(TypedDict):
    label: str
    method: str
    min_psnr: float | None
    measures: dict[str, Estimate]
    detection: dict[str, Detection]
    spectrum: list[list[float]] | None
    card: dict[str, Any] | None
    """Of a user's own model."""
    photos: list[Row]
    example: Example | None


class Evaluation(TypedDict):
    folders: list[str]
    photos: int
    crop: int
    skipped: list[str]
    cover_inception: Estimate | None
    results: list[Result]
