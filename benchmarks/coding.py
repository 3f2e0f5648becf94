"""The trellis codes against the bound, and what real messages cost in PSNR on COCO crops."""

import time
from itertools import product

import numpy as np

from benchmarks.common import centre, photos, record, round_trip, shown
from underpaint import capacity
from underpaint.codes import simulator, trellis
from underpaint.embedding.costs import hill
from underpaint.embedding.syndrome.adaptive import trellis_for
from underpaint.embedding.syndrome.layout import PARITY_CODE

_BLOCK = 1 << 15


def loss(base: int, profile: str, rate: float) -> dict:
    """1 - bits carried / the most that the same distortion could carry, over 20 blocks."""
    rng, losses, seconds = np.random.default_rng(0), [], []
    samples = max(_BLOCK, round(256 * np.log2(base) / rate))
    rows = round(samples * rate / np.log2(base))
    code = trellis.standard(*PARITY_CODE) if base == 2 else trellis_for(samples, rows)
    for path in photos("val/coco")[:20]:
        costs = rng.choice(hill.costs(np.asarray(centre(path).convert("L"))).ravel(), samples)
        costs = np.ones(samples) if profile == "equal" else costs.astype(float)
        if profile == "hill, 30% wet":
            costs[rng.random(samples) < 0.3] = np.inf
        costs = costs[:, None].repeat(base - 1, 1)
        chances = simulator.optimal_chances(costs, rate * samples)
        typical = np.average(costs.clip(0, 1e9), weights=chances)
        prices = trellis.priced(costs, typical)
        cover, message = (rng.integers(base, size=n, dtype=np.uint8) for n in (samples, rows))
        start = time.perf_counter()
        changes = code.changes(cover, prices, message)
        seconds.append(time.perf_counter() - start)
        if changes is not None:
            most = simulator.most_bits(costs, costs[changes > 0, 0].sum())
            losses.append(1 - rows * np.log2(base) / most)
    return {
        **{"base": base, "costs": profile, "bits_a_sample": rate, "solved": len(losses)},
        **{
            "loss": float(np.median(losses)),
            "samples_a_second": round(samples / np.median(seconds)),
        },
    }


def quality(method: str, bpp: float | None) -> dict:
    """With no ``bpp``, filled to 49 dB."""
    rng, rows = np.random.default_rng(0), []
    for cover in map(centre, photos("val/coco")):
        options, pixels = {"method": method, "min_psnr": 49}, cover.width * cover.height
        size = round(bpp * pixels / 8) if bpp else capacity(cover, **options).bytes
        stego, psnr = round_trip(cover, rng.bytes(size), **options)
        steps = np.abs(np.asarray(stego) - np.asarray(cover).astype(int))
        rows.append((8 * size / pixels, psnr, np.mean(steps > 1)))
    means = dict(zip(("bpp", "psnr", "share_changed_by_2"), np.mean(rows, 0).tolist(), strict=True))
    return {"method": method, **means, "worst_psnr": min(row[1] for row in rows)}


if __name__ == "__main__":
    profiles, rates = ("hill", "hill, 30% wet", "equal"), (0.005, 0.05, 0.2, 0.4)
    found = [shown(loss(*case)) for case in product((2, 3), profiles, rates)]
    cases = [("hill", 1), ("mipod", 1), ("ut-gan", 1), ("hill", None)]
    record("coding", found + [shown(quality(*case)) for case in cases])
