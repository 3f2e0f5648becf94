"""Draw docs/capacity.svg, bits per pixel against PSNR on COCO, from the kept results alone."""

import json
from collections import defaultdict
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from benchmarks.common import RESULTS, ROOT
from benchmarks.limits import at_best, physical_limit

INK, GREY, FAINT, PEER = "#1f2328", "#656d76", "#e6e9ed", "#a23b72"
STYLE = {
    "svg.hashsalt": "underpaint",
    "font.size": 10.5,
    "text.color": INK,
    "axes.labelcolor": GREY,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    "xtick.color": GREY,
    "ytick.color": GREY,
    "ytick.left": False,
    "grid.color": FAINT,
}
SUBTITLE = "Random bytes recovered exactly from a saved file: means over crops of COCO photos"
WIDTH, HEIGHT = 9, 6.2
PSNRS, MOST_BPP = (31, 60), 12

# A colour of Okabe and Ito's; and the label's place: beside which PSNR, and how many points away.
OURS = {
    "chat-gan-phase": ("#0072b2", 43, (-8, -6)),
    "chat-gan": ("#d55e00", 46.5, (8, 4)),
    "afhs-gan": ("#009e73", 35, (4, 4)),
    "hill": ("#b07800", 51, (16, 10)),
}
PEERS = {
    ("SteganoGAN", "png"): ("SteganoGAN", (0, 8)),
    ("Stegano", "png"): ("Stegano", (0, -9)),
    ("steghide", "jpg"): ("steghide, JPEG", (0, 8)),
    ("steghide", "bmp"): ("steghide, BMP", (0, -9)),
}


def kept(name: str, results: Path) -> dict:
    return json.loads((results / f"{name}.json").read_text())


def label(axes: Axes, text: str, point, away: tuple[int, int], colour: str, **style) -> None:
    sides = [np.sign(distance) for distance in away]
    style |= {"ha": ("center", "left", "right")[sides[0]]}
    style |= {"va": ("center", "bottom", "top")[sides[1]]}
    axes.annotate(text, point, away, textcoords="offset points", color=colour, **style)


def draw_limit(axes: Axes) -> None:
    psnrs = np.linspace(*PSNRS, 59)
    limits = [*map(physical_limit, psnrs)]
    axes.fill_between(psnrs, limits, MOST_BPP, color="#f1f3f5", lw=0, zorder=1.6)
    axes.plot(psnrs, limits, color=INK, lw=1.2)
    point = (43, physical_limit(43))
    label(axes, "The physical limit", point, (8, 16), INK, weight="bold")
    label(axes, "no method can carry more", point, (8, 2), GREY, size=9.5)


def draw_ours(axes: Axes, results: Path) -> None:
    curves = defaultdict(list)
    for row in kept("capacity", results)["results"]:
        if row["data"] == "coco":
            curves[row["method"]].append((row["mean_psnr"], row["mean_bpp"]))
    for method, points in curves.items():
        colour, psnr, away = OURS.get(method, (INK, PSNRS[1], (8, 0)))
        psnrs, rates = np.transpose(sorted(points))
        axes.plot(psnrs, rates, "o-", color=colour, lw=2.4, ms=7, mec="white", zorder=4)
        psnr = np.clip(psnr, psnrs[0], psnrs[-1])
        label(axes, method, (psnr, np.interp(psnr, psnrs, rates)), away, colour, weight="bold")


def draw_paper(axes: Axes, results: Path) -> None:
    """Its Table VII, which our rerun keeps beside its own. AFHS-GAN's paper has no COCO point."""
    studies = kept("studies-chat-gan", results)["studies"]
    [rows] = (study["rows"] for study in studies if study["name"] == "payloads")
    psnrs = [row["paper"]["psnr"] for row in rows]
    claims = [row["paper"]["effective_bpp"] for row in rows]
    bests = [at_best(row["depth"], row["paper"]["accuracy"]) for row in rows]
    hollow = {"color": GREY, "marker": "s", "ms": 6, "mfc": "white", "lw": 1.1}
    axes.plot(psnrs, claims, ls=":", **hollow)
    axes.plot(psnrs, bests, **hollow)
    label(
        axes, "What the CHAT-GAN\npaper claims,", (psnrs[-1], claims[-1]), (-16, -1), GREY, size=9.5
    )
    label(
        axes, "and what can come\nback, at best", (psnrs[-1], bests[-1]), (-16, -1), GREY, size=9.5
    )


def draw_peers(axes: Axes, results: Path) -> None:
    for row in kept("peers-capacity", results)["results"]:
        text, away = PEERS[row["peer"], row["format"]]
        point = (row["mean_psnr"], row["mean_bpp"])
        axes.plot(*point, "D", color=PEER, ms=7, mec="white", clip_on=False, zorder=5)
        label(axes, text, point, away, PEER, size=9.5)


def draw_key(axes: Axes) -> None:
    axes.plot(
        [],
        [],
        "o-",
        color=OURS["chat-gan-phase"][0],
        lw=2.4,
        ms=7,
        mec="white",
        label="Underpaint, measured",
    )
    axes.plot([], [], "D", color=PEER, ms=7, mec="white", label="Other tools, measured")
    axes.plot([], [], "s", color=GREY, ms=6, mfc="white", label="The paper, on its own test set")
    axes.legend(loc="upper right", frameon=False, fontsize=9.5, borderaxespad=1)


def draw(output: Path, results: Path = RESULTS) -> None:
    with matplotlib.style.context(["default", STYLE]):
        figure = Figure((WIDTH, HEIGHT))
        # A card of its own keeps it legible on a dark page.
        card = FancyBboxPatch((0.15, 0.15), WIDTH - 0.3, HEIGHT - 0.3, "round,pad=.14")
        card.set(fc="white", ec=FAINT, transform=figure.dpi_scale_trans, zorder=-1)
        figure.add_artist(card)
        figure.text(0.04, 0.935, "How much a photo carries", size=15, weight="bold")
        figure.text(0.04, 0.895, SUBTITLE, color=GREY)
        axes = figure.add_axes((0.085, 0.105, 0.885, 0.755), xlim=PSNRS, ylim=(0, MOST_BPP))
        axes.set(xlabel="PSNR, dB: the higher, the less the photo changes", ylabel="Bits per pixel")
        axes.grid(axis="y")
        draw_limit(axes)
        draw_paper(axes, results)
        draw_peers(axes, results)
        draw_ours(axes, results)
        draw_key(axes)
        figure.savefig(output, transparent=True, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    draw(ROOT / "docs/capacity.svg")
