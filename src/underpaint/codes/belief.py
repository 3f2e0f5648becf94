"""Layered belief propagation over a quasi-cyclic graph, compiled by numba.

Checks use the approximate-min* rule of Jones et al. (MILCOM 2003): the least reliable input gets
the exact sum-product message, and the rest share the one that combines all inputs. Plain min-sum
would lose a tenth of the capacity at low rates. The inner loops run over a circulant's lanes, which
the compiler turns into vector instructions.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from underpaint.compiled import kernel

_f = np.float32
_CERTAIN = _f(30.0)
_PATIENCE = 25
"""Iterations without a new low in failed checks, after which a block is given up."""


@numba.njit(inline="always", fastmath=True)
def _softplus(x: np.float32) -> np.float32:
    """About log(1 + exp(-x)) for x >= 0, as a sixth power with the true value and slope at 0."""
    t = max(_f(1.0) - x * _f(0.1202), _f(0.0))
    square = t * t
    return _f(0.6931) * square * square * square


@numba.njit(inline="always", fastmath=True)
def _combine(low: np.float32, high: np.float32) -> np.float32:
    """The reliability of the sum of two bits, for reliabilities low <= high."""
    return max(low + _softplus(low + high) - _softplus(high - low), _f(0.0))


@kernel
def propagate(
    belief: NDArray[np.float32],
    starts: NDArray[np.int64],
    columns: NDArray[np.int64],
    shifts: NDArray[np.int64],
    iterations: int,
) -> bool:
    """Refine ``belief``, LLRs of shape (columns, lanes), in place. True if every check holds.

    Row r has the edges starts[r]:starts[r + 1]. In lane z an edge reads lane (z + shift) % lanes of
    its column. The first row's last edge closes the accumulator, and is absent in lane 0.
    """
    lanes = belief.shape[1]
    messages = np.zeros((len(columns), lanes), np.float32)
    least = np.empty(lanes, np.float32)
    others = np.empty(lanes, np.float32)
    every = np.empty(lanes, np.float32)
    sign = np.empty(lanes, np.float32)
    parity = np.empty(lanes, np.float32)
    rolled = np.empty(lanes, np.float32)
    fewest, stalled = belief.size, 0
    for _ in range(iterations):
        failed = 0
        for row in range(len(starts) - 1):
            least[:], others[:], sign[:], parity[:] = _CERTAIN, _CERTAIN, -1.0, 1.0
            for edge in range(starts[row], starts[row + 1]):
                message, shift = messages[edge], shifts[edge]
                _copy(belief[columns[edge], shift:], rolled)
                _copy(belief[columns[edge], :shift], rolled[lanes - shift :])
                if edge == starts[1] - 1:
                    rolled[0], message[0] = -_CERTAIN, 0.0
                for z in range(lanes):
                    value = rolled[z] - message[z]
                    message[z] = value
                    parity[z] = -parity[z] if rolled[z] > 0 else parity[z]
                    sign[z] = -sign[z] if value > 0 else sign[z]
                    loser = max(abs(value), least[z])
                    least[z] = min(abs(value), least[z])
                    others[z] = _combine(min(loser, others[z]), max(loser, others[z]))
            for z in range(lanes):
                every[z] = _combine(min(least[z], others[z]), max(least[z], others[z]))
                failed += (parity[z] < 0) | (others[z] == 0)
            for edge in range(starts[row], starts[row + 1]):
                message, shift = messages[edge], shifts[edge]
                for z in range(lanes):
                    value = message[z]
                    size = sign[z] * (others[z] if abs(value) == least[z] else every[z])
                    message[z] = -size if value > 0 else size
                    rolled[z] = value + message[z]
                if edge == starts[1] - 1:
                    rolled[0] = belief[columns[edge], shift]
                _copy(rolled[: lanes - shift], belief[columns[edge], shift:])
                _copy(rolled[lanes - shift :], belief[columns[edge], :shift])
        # A later row may have turned a bit that an earlier one had counted as right.
        if failed == 0 and _is_codeword(belief, starts, columns, shifts):
            return True
        fewest, stalled = (failed, 0) if failed < fewest else (fewest, stalled + 1)
        if stalled == _PATIENCE:
            break
    return False


@numba.njit(nogil=True)
def _is_codeword(
    belief: NDArray[np.float32],
    starts: NDArray[np.int64],
    columns: NDArray[np.int64],
    shifts: NDArray[np.int64],
) -> bool:
    lanes = belief.shape[1]
    rolled = np.empty(lanes, np.float32)
    odd = np.zeros(lanes, np.bool_)
    for row in range(len(starts) - 1):
        for edge in range(starts[row], starts[row + 1]):
            _copy(belief[columns[edge], shifts[edge] :], rolled)
            _copy(belief[columns[edge], : shifts[edge]], rolled[lanes - shifts[edge] :])
            for z in range(int(edge == starts[1] - 1), lanes):
                odd[z] ^= rolled[z] > 0
        if odd.any():
            return False
    return True


@numba.njit(inline="always")
def _copy(source: NDArray[np.float32], target: NDArray[np.float32]) -> None:
    # numba's slice assignment is several times slower than this loop.
    for i in range(len(source)):
        target[i] = source[i]
