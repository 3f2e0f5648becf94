"""The plots, as SVG. Each takes its series by label."""

import base64
import io
import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle, product
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from underpaint.lab.records import Estimate
from underpaint.lab.reports.measures import MEASURES
from underpaint.lab.reports.page import Picture

Grid = Sequence[Sequence[float]]

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "underpaint",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "grid.alpha": 0.3,
}
# Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def trade_off(series: Mapping[str, Mapping[str, Estimate]]) -> Picture:
    """Two capacities against PSNR, with their confidence intervals."""
    with _figure(10, 4) as (figure, file):
        panels = figure.subplots(1, 2, sharex=True, sharey=True)
        for axes, name in zip(panels, ("effective_bpp", "delivered_bpp"), strict=True):
            for measures, style in zip(series.values(), _styles(), strict=False):
                if name in measures:
                    x, y = measures["psnr"], measures[name]
                    axes.errorbar(x["mean"], y["mean"], _reach(y), _reach(x), **style)
            _label(axes, MEASURES["psnr"].title, MEASURES[name].title)
        panels[0].set_ylim(bottom=0)
        _legend(figure, list(series))
    return _picture("Capacity against quality: the papers' formula, and what came back.", file)


def spread(series: Mapping[str, Sequence[float]], name: str) -> Picture:
    with _figure(10, 1 + 0.4 * len(series)) as (figure, file):
        axes, rng = figure.subplots(), np.random.default_rng(0)
        for row, (values, style) in enumerate(zip(series.values(), _styles(), strict=False)):
            axes.scatter(
                values, row + rng.uniform(-0.25, 0.25, len(values)), 12, alpha=0.6, **style
            )
        axes.set_yticks(range(len(series)), map(_drawable, series))
        axes.set(xlim=(0, None), ylim=(len(series) - 0.5, -0.5))
        _label(axes, MEASURES[name].title, "")
    return _picture("Each point is one photo.", file)


def curves(series: Mapping[str, Mapping[str, Sequence[float]]]) -> Picture:
    with _figure(10, 4) as (figure, file):
        for axes, name in zip(figure.subplots(1, 2), ("psnr", "accuracy"), strict=True):
            for curve, style in zip(series.values(), _styles(), strict=False):
                values = np.divide(curve[name], MEASURES[name].unit)
                axes.plot(curve["step"], values, markevery=10, markersize=4, **style)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            _label(axes, "Step", MEASURES[name].title)
        _legend(figure, list(series))
    return _picture("Convergence, on the training batches.", file)


def by_depth(
    series: Mapping[str, Mapping[int, Mapping[str, float]]], names: Sequence[str]
) -> Picture:
    down = math.ceil(len(names) / 3)
    with _figure(10, 3 * down) as (figure, file):
        for index, name in enumerate(names, 1):
            axes = figure.add_subplot(down, 3, index)
            for points, style in zip(series.values(), _styles(), strict=False):
                values = [
                    point.get(name, math.nan) / MEASURES[name].unit for point in points.values()
                ]
                axes.plot(list(points), values, markersize=4, **style)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            _label(axes, "Depth, bits per pixel", MEASURES[name].title)
        _legend(figure, list(series))
    return _picture("By depth.", file)


def roc(panels: Mapping[str, Mapping[str, Sequence[float]]]) -> Picture:
    """By detector and label, the share found at equal steps of false alarms."""
    labels = list(dict.fromkeys(label for series in panels.values() for label in series))
    across = min(len(panels), 2)
    down = math.ceil(len(panels) / across)
    with _figure(3.6 * across + 2.8, 3.6 * down) as (figure, file):
        for index, (title, series) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(down, across, index, title=title)
            axes.plot([0, 1], [0, 1], ":", color="grey")
            for label, style in zip(labels, _styles(), strict=False):
                if found := series.get(label):
                    axes.plot(
                        np.linspace(0, 1, len(found)), found, markevery=5, markersize=4, **style
                    )
            _label(axes, "False alarms", "Stego photos found")
        _legend(figure, labels)
    return _picture("ROC curves, as means over the splits. The dotted line is a guess.", file)


def spectra(series: Mapping[str, Grid]) -> Picture:
    percent = {label: 100 * np.clip(grid, 1e-4, 1) for label, grid in series.items()}
    caption = "Where the residual lies in the DCT's 7x7 bands. The lowest is at the top left."
    return _maps(percent, LogNorm(0.1, 30), "magma", "Share of the energy, %", caption)


def frequency_weights(series: Mapping[str, Grid], whose: str) -> Picture:
    grids = {label: np.array(grid) for label, grid in series.items()}
    # The mean's weight starts at 1 and the others at 0, so it would take the whole scale.
    reach = max(np.abs(grid.ravel()[1:]).max() for grid in grids.values()) or 1
    caption = f"{whose}: each AFcaNet's 49 weights. That of the mean, top left, is off the scale."
    return _maps(grids, Normalize(-reach, reach), "RdBu_r", "Weight", caption)


def _maps(
    grids: Mapping[str, Any], scale: Normalize, colours: str, unit: str, caption: str
) -> Picture:
    across = 3 if len(grids) % 3 == 0 else min(len(grids), 4)
    down = math.ceil(len(grids) / across)
    with _figure(2.3 * across + 1, 2.4 * down) as (figure, file):
        for index, (label, grid) in enumerate(grids.items(), 1):
            axes = figure.add_subplot(down, across, index)
            mesh = axes.pcolormesh(grid, norm=scale, cmap=colours)
            axes.set(title=_drawable(label), aspect=1, xticks=[], yticks=[], frame_on=False)
            axes.invert_yaxis()
        figure.colorbar(mesh, ax=figure.axes, label=unit, format="%g", shrink=0.9 / math.sqrt(down))
    return _picture(caption, file)


@contextmanager
def _figure(width: float, height: float) -> Iterator[tuple[Figure, io.BytesIO]]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the text, so it is no matter that matplotlib's font lacks a script.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, file = Figure((width, height), layout="constrained"), io.BytesIO()
        yield figure, file
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})


def _picture(caption: str, file: io.BytesIO) -> Picture:
    return Picture(caption, "svg+xml", base64.b64encode(file.getvalue()).decode())


def _styles() -> Iterator[dict[str, Any]]:
    return cycle(
        {"marker": marker, "color": colour} for marker, colour in product("os^D", _COLOURS)
    )


def _legend(figure: Figure, labels: list[str]) -> None:
    lines = [Line2D([], [], **style) for _, style in zip(labels, _styles(), strict=False)]
    figure.legend(lines, map(_drawable, labels), loc="outside right upper", frameon=False)


def _label(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.grid()


def _reach(estimate: Estimate) -> float:
    return 0 if estimate["high"] is None else estimate["high"] - estimate["mean"]


def _drawable(label: str) -> str:
    text = _NOT_XML.sub("?", label)
    return text if len(text) <= 32 else f"{text[:15]}…{text[-16:]}"
