"""Detection errors in a report. One that says nothing is never shown as a number."""

from collections.abc import Mapping

from underpaint.lab.records import Detection
from underpaint.lab.reports import plots
from underpaint.lab.reports.measures import MEASURES
from underpaint.lab.reports.page import Cell, Picture, Table

ByLabel = Mapping[str, Mapping[str, Detection]]

NOTE = (
    "The error is at the best threshold; that at the threshold from training is given as untuned "
    "where it is much higher. "
    "Training and test crops come from different photos. Where a method is not caught, the control "
    "is the same detector's error against covers filled by lsb, or by f5 for a JPEG method. A "
    "detector has not converged if it misses that control, or if it is a network that could not "
    "fit its own training crops. A better detector, or more photos, may always err less."
)


def cell(detection: Detection | None) -> Cell:
    if detection is None:
        return Cell("-")
    errors, control = detection["errors"], detection["control_error"]
    asides = [] if control is None else [f"control {control:.3f}"]
    if detection["verdict"] == "not converged":
        return Cell("not converged", *asides)
    if len(errors) > 1:
        asides.insert(0, f"range {max(errors) - min(errors):.3f}")
    if detection["untuned_error"] > detection["error"] + 0.05:
        asides.append(f"untuned {detection['untuned_error']:.3f}")
    return Cell(f"{detection['error']:.3f}", ", ".join(asides))


def table(found: ByLabel) -> Table:
    names = detectors(found)
    rows = [
        [Cell(label), *(cell(each.get(name)) for name in names)] for label, each in found.items()
    ]
    return Table(["", *(MEASURES[f"{name}_error"].title for name in names)], rows)


def curves(found: ByLabel) -> list[Picture]:
    panels: dict[str, dict[str, list[float]]] = {}
    for label, each in found.items():
        for name, detection in each.items():
            if detection["verdict"] != "not converged":
                title = MEASURES[f"{name}_error"].title.removesuffix(" error")
                panels.setdefault(title, {})[label] = detection["found_by_false_alarms"]
    return [plots.roc(panels)] if panels else []


def detectors(found: ByLabel) -> list[str]:
    return list(dict.fromkeys(name for each in found.values() for name in each))
