"""The Viterbi search of a syndrome trellis, 32 states to a vector instruction.

A state is a window of the syndrome. Row i lives in its digit i mod height, so that finishing a row
moves no state: it only strikes out those with the wrong digit. The lowest digits pick a state's
*lane* in a vector, and the others its *line*. Adding a column therefore shuffles each line's lanes,
which numba cannot vectorise by itself, so that one loop is written in LLVM's own terms.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from underpaint.compiled import inner, loop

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


@contextmanager
def _rolled(code: Any, count: Any) -> Iterator[Any]:
    """A loop that runs ``count`` times, at least once. Unrolled, it would be slow to compile."""
    before, body, after = code.block, code.append_basic_block(), code.append_basic_block()
    code.branch(body)
    code.position_at_end(body)
    index = code.phi(count.type)
    index.add_incoming(count.type(0), before)
    yield index
    index.add_incoming(following := code.add(index, count.type(1)), code.block)
    again = code.cbranch(code.icmp_unsigned("<", following, count), body, after)
    # LLVM wants a loop's hints to start with themselves.
    hints = ir.MDValue(code.module, [], str(len(code.module.metadata)))
    hints.operands = (hints, code.module.add_metadata(["llvm.loop.unroll.disable"]))
    again.set_metadata("llvm.loop", hints)
    code.position_at_end(after)


def _emitted_step(
    _: Any, base: Any, old: Any, new: Any, kept: Any, lines: Any, lane: Any, prices: Any
) -> Any:
    """new[s] = min over e of old[s - e·column] + prices[e - 1], saturating, with no price at e = 0.

    The column is its ``lane`` and the table of ``lines`` less its own. ``kept[line, e - 1]`` gets
    a bit for each lane in which e did not beat the smaller changes.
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
            with _rolled(code, code.extract_value(choices.shape, 0)) as index:
                line, order = index, np.arange(LANES)
                best = code.load(line_of(source, line), align=2)
                first = code.mul(line, line.type(len(spread)))
                for change, price in enumerate(spread):
                    line = code.load(code.gep(earlier.data, [line]))
                    order[:used] = less[order[:used]]
                    moved = shuffled(code.load(line_of(source, line), align=2), order)
                    rival = code.call(add, [moved, price])
                    loses = code.icmp_unsigned("<=", best, rival)
                    best = code.select(loses, best, rival)
                    slot = code.gep(choices.data, [code.add(first, first.type(change))])
                    code.store(code.bitcast(loses, word), slot)
                code.store(best, line_of(target, index), align=2)
            code.branch(done)
        code.position_at_end(done)

    return types.void(base, old, new, kept, lines, lane, prices), emit


_step: Any = intrinsic(prefer_literal=True)(_emitted_step)


def search(
    prices: NDArray[np.uint16],
    owns: NDArray[np.intp],
    wanted: NDArray[np.uint8],
    ends: NDArray[np.int64],
    columns: NDArray[np.int32],
    less: NDArray[np.int32],
    digits: NDArray[np.uint16],
) -> NDArray[np.uint8] | None:
    """The cheapest changes of syndrome ``wanted``, if there are any.

    Sample j has column owns[j], and the run of row i stops at ends[i].
    """
    (samples, others), (height, states) = prices.shape, digits.shape
    rows = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
    steps = columns[rows % height, owns]
    # A digit is never cleared, so it must end each of its rows at the sum of all so far.
    sums = np.pad(wanted, (0, -len(wanted) % height)).reshape(-1, height).cumsum(0)
    targets = (sums.ravel()[: len(wanted)] % (others + 1)).astype(np.uint16)
    totals = _aligned(2 * states).reshape(2, states)
    totals[0, 1:] = _UNREACHED
    kept = np.empty((samples, states // LANES, others), np.uint32)
    changes = np.zeros(samples, np.uint8)
    found = _search(prices, steps, targets, ends, less, digits, totals, kept, changes)
    return changes if found else None


def _aligned(count: int) -> NDArray[np.uint16]:
    """Zeros that start a cache line."""
    room = np.zeros(count + LANES, np.uint16)
    return room[-(room.ctypes.data // 2) % LANES :][:count]


@loop
def _search(
    prices: NDArray[np.uint16],
    steps: NDArray[np.int32],
    targets: NDArray[np.uint16],
    ends: NDArray[np.int64],
    less: NDArray[np.int32],
    digits: NDArray[np.uint16],
    totals: NDArray[np.uint16],
    kept: NDArray[np.uint32],
    changes: NDArray[np.uint8],
) -> bool:
    base = prices.shape[1] + 1
    old, new = totals[0], totals[1]
    sample, floor = 0, np.uint16(0)
    for row in range(len(targets)):
        while sample < ends[row]:
            lines, lane = less[steps[sample] // LANES], steps[sample] % LANES
            if base == 2:
                _step(2, old, new, kept[sample], lines, lane, prices[sample])
            else:
                _step(3, old, new, kept[sample], lines, lane, prices[sample])
            old, new = new, old
            sample += 1
        floor = _strike(old, digits[row % len(digits)], targets[row], floor)
        if floor == _UNREACHED:
            return False

    state = 0
    while old[state] != floor:
        state += 1
    line, lane = state // LANES, state % LANES
    for sample in range(len(steps) - 1, -1, -1):
        for change in range(1, base):
            if not kept[sample, line, change - 1] >> lane & 1:
                changes[sample] = change
        for _ in range(changes[sample]):
            line, lane = less[steps[sample] // LANES, line], less[steps[sample] % LANES, lane]
    return True


@inner
def _strike(
    totals: NDArray[np.uint16], digits: NDArray[np.uint16], digit: np.uint16, floor: np.uint16
) -> np.uint16:
    """Keep the states with this digit, less ``floor``, which none is under. Returns their least."""
    least = _UNREACHED
    for state in range(len(totals)):
        kept = (digits[state] == digit) & (totals[state] != _UNREACHED)
        total = np.uint16(totals[state] - floor) if kept else _UNREACHED
        totals[state] = total
        least = total if total < least else least
    return least
