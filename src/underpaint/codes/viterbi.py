"""The Viterbi search of a syndrome trellis, 32 states to a vector instruction.

A state is a window of the syndrome. Row i lives in its digit i mod height, so that finishing a row
moves no state: it only strikes out those with the wrong digit. The lowest digits pick a state's
*lane* in a vector, and the others its *line*. Adding a column therefore shuffles each line's lanes,
which numba cannot vectorise by itself, so that one loop is written in LLVM's own terms.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from underpaint.compiled import kernel

LANES = 32
_LANE_DIGITS = {2: 5, 3: 3}
_UNREACHED = np.uint16(0xFFFF)


def tables(
    base: int, columns: NDArray[np.uint8]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint16]]:
    """Each column as a state, for each digit it may start at; differences; each state's digits."""
    height, used = columns.shape[1], base ** _LANE_DIGITS[base]
    weights = base ** np.arange(height)
    turned = np.stack([np.roll(columns, start, axis=1) @ weights for start in range(height)])
    lines = max(1, base**height // used)
    states = np.arange(lines)[:, None] * used + np.arange(LANES)
    digits = states.ravel() // weights[:, None] % base
    return (
        (turned // used * LANES + turned % used).astype(np.int32),
        _differences(base, max(lines, used)),
        digits.astype(np.uint16),
    )


def _differences(base: int, count: int) -> NDArray[np.int32]:
    """At [a, b], b - a digit by digit."""
    weights = base ** np.arange(count.bit_length())
    digits = np.arange(count)[:, None] // weights % base
    return np.asarray((digits[None] - digits[:, None]) % base @ weights, np.int32)


def _emitted_step(
    _: Any, base: Any, old: Any, new: Any, won: Any, lines: Any, lane: Any, prices: Any
) -> Any:
    """new[s] = min over e of old[s - e·column] + prices[e - 1], saturating, with no price at e = 0.

    The column is its ``lane`` and the table of ``lines`` less its own. ``won[line, e - 1]`` gets a
    bit for each lane in which e beat the smaller changes.
    """
    if not isinstance(base, types.IntegerLiteral):
        return None
    used = base.literal_value ** _LANE_DIGITS[base.literal_value]
    word, vector = ir.IntType(32), ir.VectorType(ir.IntType(16), LANES)

    def emit(context: Any, code: Any, signature: Any, values: Any) -> None:
        source, target, choices, earlier, paid = (
            context.make_array(signature.args[n])(context, code, values[n]) for n in (1, 2, 3, 4, 6)
        )
        add = cgutils.get_or_insert_function(  # type: ignore[no-untyped-call]
            code.module, ir.FunctionType(vector, [vector] * 2), f"llvm.uadd.sat.v{LANES}i16"
        )

        def line_of(array: Any, line: Any) -> Any:
            return code.gep(code.bitcast(array.data, vector.as_pointer()), [line])

        def shuffled(lanes: Any, order: Any) -> Any:
            order = ir.Constant(ir.VectorType(word, LANES), [int(n) for n in order])
            return code.shuffle_vector(lanes, lanes, order)

        spread = []
        for change in range(base.literal_value - 1):
            price = code.load(code.gep(paid.data, [word(change)]))
            spread.append(shuffled(code.insert_element(vector(None), price, word(0)), [0] * LANES))

        # A loop for each lane, since a shuffle is fast on every processor only if it is constant.
        done = code.append_basic_block()
        switch = code.switch(values[5], done)
        for case, less in enumerate(_differences(base.literal_value, used)):
            switch.add_case(case, block := code.append_basic_block())
            code.position_at_end(block)
            with cgutils.for_range(code, code.extract_value(choices.shape, 0)) as loop:
                line, order = loop.index, np.arange(LANES)
                best = code.load(line_of(source, line), align=2)
                first = code.mul(line, line.type(len(spread)))
                for change, price in enumerate(spread):
                    line = code.load(code.gep(earlier.data, [line]))
                    order[:used] = less[order[:used]]
                    moved = shuffled(code.load(line_of(source, line), align=2), order)
                    rival = code.call(add, [moved, price])
                    wins = code.icmp_unsigned("<", rival, best)
                    best = code.select(wins, rival, best)
                    slot = code.gep(choices.data, [code.add(first, first.type(change))])
                    code.store(code.bitcast(wins, word), slot)
                code.store(best, line_of(target, loop.index), align=2)
            code.branch(done)
        code.position_at_end(done)

    return types.void(base, old, new, won, lines, lane, prices), emit


_step: Any = intrinsic(prefer_literal=True)(_emitted_step)


@kernel
def search(
    prices: NDArray[np.uint16],
    owns: NDArray[np.intp],
    wanted: NDArray[np.uint8],
    ends: NDArray[np.int64],
    columns: NDArray[np.int32],
    less: NDArray[np.int32],
    digits: NDArray[np.uint16],
    won: NDArray[np.uint32],
    changes: NDArray[np.uint8],
) -> bool:
    """Fill ``changes`` with the cheapest of syndrome ``wanted``.

    Sample j has column owns[j], and the run of row i stops at ends[i]. ``won`` is scratch, of
    shape (samples, lines, base - 1): NumPy asks for huge pages, where numba would not.
    """
    samples, base = len(prices), prices.shape[1] + 1
    height, states = digits.shape
    old, new = _aligned(states), _aligned(states)
    for state in range(1, states):
        old[state] = _UNREACHED
    steps = np.empty(samples, np.int32)
    targets = np.zeros(height, np.uint16)
    sample, floor = 0, np.uint16(0)
    for row in range(len(wanted)):
        place = row % height
        while sample < ends[row]:
            column = steps[sample] = columns[place, owns[sample]]
            lines, lane = less[column // LANES], column % LANES
            if base == 2:
                _step(2, old, new, won[sample], lines, lane, prices[sample])
            else:
                _step(3, old, new, won[sample], lines, lane, prices[sample])
            old, new = new, old
            sample += 1
        targets[place] = (targets[place] + wanted[row]) % base
        floor = _strike(old, digits[place], targets[place], floor)
        if floor == _UNREACHED:
            return False

    state = 0
    while old[state] != floor:
        state += 1
    line, lane = state // LANES, state % LANES
    for sample in range(samples - 1, -1, -1):
        for change in range(1, base):
            if won[sample, line, change - 1] >> lane & 1:
                changes[sample] = change
        for _ in range(changes[sample]):
            line, lane = less[steps[sample] // LANES, line], less[steps[sample] % LANES, lane]
    return True


@kernel
def _aligned(count: int) -> NDArray[np.uint16]:
    """Zeros that start a cache line."""
    room = np.zeros(count + LANES, np.uint16)
    start = -np.int64(room.ctypes.data // 2) % LANES
    return room[start : start + count]


@kernel
def _strike(
    totals: NDArray[np.uint16], digits: NDArray[np.uint16], digit: np.uint16, floor: np.uint16
) -> np.uint16:
    """Keep the states with this digit, less ``floor``, which none is under. Returns their least."""
    least = _UNREACHED
    for state in range(len(totals)):
        kept = (digits[state] == digit) & (totals[state] != _UNREACHED)
        total = np.uint16(totals[state] - floor) if kept else _UNREACHED
        totals[state] = total
        least = min(least, total)
    return least
