"""GF(256), with the polynomial 0x11D."""

from itertools import accumulate

EXP = list(accumulate(range(254), lambda x, _: x << 1 ^ (0x11D if x & 0x80 else 0), initial=1))
"""The powers of 2."""
_LOG = {value: power for power, value in enumerate(EXP)}


def times(a: int, b: int) -> int:
    return EXP[(_LOG[a] + _LOG[b]) % 255] if a and b else 0


def over(a: int, b: int) -> int:
    return times(a, EXP[-_LOG[b]])
