"""What the studies give. Each record is plain JSON; docs/evaluation.md explains the fields."""

from typing import Any, TypedDict

from underpaint.lab.records import Detection, Estimate, Example


class Outcome(TypedDict):
    """One row of a study. The last four fields are None unless the study draws them."""

    label: str
    method: str
    depth: int
    recipe: dict[str, Any]
    """The keys in which it differs from the defaults, apart from the seed."""
    measures: dict[str, float]
    seeds: list[dict[str, Estimate]]
    ranges: dict[str, float]
    paper: dict[str, float]
    detection: dict[str, Detection]
    curve: dict[str, list[float]] | None
    spectrum: list[list[float]] | None
    frequency_weights: dict[str, list[list[float]]] | None
    example: Example | None


class Verdict(TypedDict):
    text: str
    verdict: str
    signs: list[int]
    """For each comparison: 1 for the claim, -1 against it, 0 within the spread between seeds."""


class Finding(TypedDict):
    name: str
    title: str
    source: str
    folders: list[str]
    photos: int
    measures: list[str]
    figures: list[str]
    rows: list[Outcome]
    claims: list[Verdict]


class Findings(TypedDict):
    budget: dict[str, int]
    training: list[str]
    steganalysis: dict[str, Any]
    studies: list[Finding]
