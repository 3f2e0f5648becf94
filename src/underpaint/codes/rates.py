"""Choosing the LDPC code's rate from a sample of the channel.

A sample is an array of *agreements*: LLRs signed so that positive means right.
"""

import math
from dataclasses import dataclass

import numpy as np

from underpaint.codes import ldpc
from underpaint.codes.graph import COLUMNS, MAX_DATA

CHECK_ITERATIONS = ldpc.ITERATIONS // 2
"""The sender must decode in this many, which leaves the receiver a margin."""

_LEVELS = np.arange(256, dtype=np.uint8).view(np.int8) / ldpc.STEPS_PER_NAT
_BITS = 1 - np.logaddexp(0, -_LEVELS) / math.log(2)
"""The information in a slot, indexed by its agreement's byte."""


@dataclass(frozen=True)
class Information:
    """Bits per slot that an ideal code would get from these LLRs, and the spread between slots."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, agreements: ldpc.Llrs) -> "Information":
        """From about a million of them, if there are more."""
        sample = agreements.ravel()[:: agreements.size >> 20 | 1]
        shares = np.bincount(sample.view(np.uint8), minlength=256) / len(sample)
        mean = float(shares @ _BITS)
        return cls(mean, math.sqrt(shares @ (_BITS - mean) ** 2))

    @property
    def rate(self) -> float:
        """An estimate of the highest rate that decodes, fitted to long blocks of this code."""
        gap = min(0.2 * self.mean, 0.036 * math.sqrt(max(0, 1 - self.mean)))
        return min(max(0, self.mean - gap), MAX_DATA / COLUMNS)


def best_scale(llrs: ldpc.Llrs) -> float:
    """The factor, in sixteenths, that makes a sample of agreements most informative."""
    counts = np.bincount(llrs.view(np.uint8).ravel(), minlength=256)
    scales = np.arange(1, 41) / 16
    losses = np.logaddexp(0, -scales[:, None] * _LEVELS) @ counts
    return float(scales[losses.argmin()])


def sure_bytes(agreements: ldpc.Llrs, slots: int, doubt: float) -> int:
    """A size that nearly every message decodes at, in ``slots`` slots like the sample's.

    Runs the real code at falling rates until it decodes, then takes a margin for chance. ``doubt``
    is how far, as a share, the whole channel's information may lie below the sample's.
    """
    information = Information.of(agreements)
    trial_slots = min(slots, ldpc.BLOCK_SLOTS)
    rng = np.random.default_rng(0)
    trial = rng.choice(agreements.ravel(), trial_slots, replace=agreements.size < trial_slots)
    rate, step = information.rate, 0.01 * information.rate
    while not _decodes(trial, rate):
        rate, step = rate - step, 1.5 * step
        if rate * trial_slots < 8:
            return 0
    # The worst of many blocks lies further from the mean than one does.
    deviations = 4 + math.sqrt(2 * math.log(math.ceil(slots / ldpc.BLOCK_SLOTS)))
    chance = deviations * (information.deviation + 0.05) / math.sqrt(trial_slots)
    rate -= chance + doubt * information.mean
    return min(max(0, int(rate * slots / 8)), ldpc.most_bytes(slots))


def _decodes(agreements: ldpc.Llrs, rate: float) -> bool:
    size = min(int(rate * len(agreements) / 8), ldpc.most_bytes(len(agreements)))
    if size == 0:
        return False
    # Random data, since the decoder's ties fall to zero and would flatter a block of zeros.
    code, data = ldpc.Code(b"", size, len(agreements)), np.random.default_rng(0).bytes(size)
    llrs = agreements * ldpc.signs(code.encode(data))
    return code.decode(llrs, CHECK_ITERATIONS) == data
