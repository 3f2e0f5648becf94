"""What the phase networks add: 1 - SSIM on the COCO crops, beside `lsb` and the lattice alone."""

import os
from unittest.mock import patch

import numpy as np
from skimage.metrics import structural_similarity

from benchmarks.common import SIDE, centre, photos, record, round_trip, shown
from underpaint.embedding.network.phase import planning

RATES = (1.5, 2.9, 3, 5)
"""At 3 bits a pixel `lsb` must use two bits of a sample, and at 2.9 it needs only one."""


def measure(bpp: float, label: str, method: str) -> dict:
    rows = []
    for path in photos("val/coco"):
        cover, data = centre(path).convert("RGB"), os.urandom(round(bpp * SIDE**2 / 8))
        # `lsb` keeps a photo with no colour grey, and so has no room for the message.
        if not np.ptp(np.asarray(cover), axis=2).any():
            continue
        stego, psnr = round_trip(cover, data, method=method, min_psnr=40)
        similarity = structural_similarity(
            *map(np.asarray, (cover, stego)),
            channel_axis=2,
            gaussian_weights=True,
            use_sample_covariance=False,
        )
        rows.append((1000 * (1 - similarity), psnr))
    lost, psnr = np.mean(rows, axis=0).tolist()
    row = {"bpp": bpp, "method": label, "photos": len(rows)}
    return shown(row | {"thousandths_of_ssim_lost": lost, "mean_psnr": psnr})


if __name__ == "__main__":
    rows = []
    for bpp in RATES:
        rows += [measure(bpp, method, method) for method in ("lsb", "chat-gan-phase")]
        with patch.object(planning, "CARES", ()):
            rows.append(measure(bpp, "the lattice alone", "chat-gan-phase"))
    record("placement", rows)
