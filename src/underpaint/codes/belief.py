"""Layered belief propagation over a quasi-cyclic graph, compiled by numba.

Checks use the approximate-min* rule of Jones et al. (MILCOM 2003): the least reliable input gets
the exact sum-product message, and the rest share the one that combines all inputs. Plain min-sum
would lose a tenth of the capacity at low rates.

All of it is in 16-bit integers, so every processor decodes alike. The inner loops run over a
circulant's lanes, and become vector instructions as long as each step is cast back to 16 bits.
"""

import numpy as np
from numpy.typing import NDArray

from underpaint.codes.graph import Graph
from underpaint.compiled import inner, loop

STEPS_PER_NAT = 40

Beliefs = NDArray[np.int16]

_i = np.int16
_CERTAIN = _i(24 * STEPS_PER_NAT)
_REACH = _i(236)
"""Fitted: on the networks' LLRs, the code then decodes at the highest rates."""
_PATIENCE = 25
"""Iterations without a new low in failed checks, after which a block is given up."""


def propagated(graph: Graph, beliefs: Beliefs, iterations: int) -> NDArray[np.uint8] | None:
    """A block's data bits, if every check comes to hold. It overwrites ``beliefs``, the LLRs."""
    beliefs = beliefs.reshape(-1, graph.lanes)
    messages = np.zeros((len(graph.columns), graph.lanes), np.int16)
    scratch = np.empty((5, graph.lanes), np.int16)
    fewest, stalled = beliefs.size, 0
    for _ in range(iterations):
        failed = _sweep(beliefs, messages, scratch, graph.starts, graph.columns, graph.shifts)
        # A later row may have turned a bit that an earlier one had counted as right.
        if (
            not failed
            and (data := graph.data_of((beliefs > 0).view(np.uint8).reshape(-1, 1))) is not None
        ):
            return data[:, 0]
        fewest, stalled = (failed, 0) if failed < fewest else (fewest, stalled + 1)
        if stalled == _PATIENCE:
            break
    return None


@loop
def _sweep(
    beliefs: Beliefs,
    messages: Beliefs,
    scratch: Beliefs,
    starts: NDArray[np.int64],
    columns: NDArray[np.int64],
    shifts: NDArray[np.int64],
) -> int:
    """One iteration. Returns the number of checks that it found unmet.

    In lane z an edge reads lane (z + shift) % lanes of its column, which makes two runs of lanes.
    The first row's last edge closes the accumulator, and is absent in lane 0.
    """
    lanes, failed = beliefs.shape[1], 0
    least, others, every, sign, parity = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for row in range(len(starts) - 1):
        for z in range(lanes):
            least[z] = others[z] = _CERTAIN
            sign[z] = parity[z] = 0
        for replying in (False, True):
            for run in range(2 * starts[row], 2 * starts[row + 1]):
                edge, shift = run >> 1, shifts[run >> 1]
                a, b, offset = 1 if edge == starts[1] - 1 else 0, lanes - shift, shift
                if run & 1:
                    a, b, offset = b, lanes, -b
                bits, message = beliefs[columns[edge]][a + offset : b + offset], messages[edge][a:b]
                if replying:
                    _reply(bits, message, least[a:b], others[a:b], sign[a:b], every[a:b])
                else:
                    _listen(bits, message, least[a:b], others[a:b], sign[a:b], parity[a:b])
            for z in range(0 if replying else lanes):
                every[z] = _combined(least[z], others[z])
                failed += (parity[z] < 0) | (others[z] == 0)
    return failed


@inner
def _listen(
    bits: Beliefs, message: Beliefs, least: Beliefs, others: Beliefs, sign: Beliefs, parity: Beliefs
) -> None:
    """Leaves in ``message`` what the bits believe without this check. Signs are in the top bit."""
    for z in range(len(bits)):
        value = message[z] = _i(bits[z] - message[z])
        parity[z] ^= _i(-bits[z])
        sign[z] ^= _i(-value)
        size, old = value if value > 0 else _i(-value), least[z]
        least[z] = size if size < old else old
        others[z] = _combined(old if size < old else size, others[z])


@inner
def _reply(
    bits: Beliefs, message: Beliefs, least: Beliefs, others: Beliefs, sign: Beliefs, every: Beliefs
) -> None:
    for z in range(len(bits)):
        value, without_least, with_all = message[z], others[z], every[z]
        size = without_least if (value if value > 0 else _i(-value)) == least[z] else with_all
        reply = message[z] = size if _i(sign[z] ^ _i(-value)) < 0 else _i(-size)
        bits[z] = _i(value + reply)


@inner
def _combined(a: np.int16, b: np.int16) -> np.int16:
    """The reliability of the sum of two bits."""
    low, high = (a, b) if a < b else (b, a)
    loss = np.uint16(_softplus(_i(high - low)) - _softplus(_i(high + low)) + 1024) >> 11
    size = _i(low - _i(loss))
    return size if size > 0 else _i(0)


@inner
def _softplus(x: np.int16) -> np.uint16:
    """About 2,048 times log(1 + exp(-x)) for x >= 0, as a fourth power."""
    left = _i(_REACH - x)
    root = np.uint16(left if left > 0 else _i(0))
    square = np.uint32(np.uint16(root * root))
    return np.uint16(np.uint32(square * square) >> 16)
