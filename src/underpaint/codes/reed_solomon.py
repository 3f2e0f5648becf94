"""Reed-Solomon over GF(256), with the roots 2^0, 2^1, and so on.

A block is its data followed by its parity, at most 255 bytes in all. It is read as a polynomial
whose first byte has the highest power; the decoder's own polynomials are lists, lowest power first.
"""

from collections.abc import Collection, Iterable
from functools import reduce
from itertools import zip_longest
from operator import xor

from underpaint.codes.field import EXP, over, times

BLOCK_BYTES = 255


def encode(data: bytes, parity: int) -> bytes:
    """``data`` and then ``parity`` bytes."""
    _check(len(data) + parity, parity)
    generator = _product([1, EXP[power]] for power in range(parity))
    remainder = [0] * parity
    for byte in data:
        factor = byte ^ remainder[0]
        remainder = _add(remainder[1:], [times(factor, term) for term in generator[1:]])
    return data + bytes(remainder)


def decode(block: bytes, parity: int, erasures: Collection[int] = ()) -> bytes | None:
    """The data, given 2 * errors + erasures <= parity. ``erasures`` are indices known to be bad.

    Past that limit the result is None, or now and then the data of another valid block.
    """
    _check(len(block), parity)
    erased = {range(len(block))[index] for index in erasures}
    if len(erased) > parity:
        return None
    powers = range(len(block) - 1, -1, -1)
    syndromes = [_at(block[::-1], EXP[power]) for power in range(parity)]
    known = _product([1, EXP[powers[index]]] for index in erased)
    locator, faults = _berlekamp_massey(syndromes, known)
    roots = {i: x for i, p in enumerate(powers) if _at(locator, x := EXP[-p]) == 0}
    if len(roots) != faults or 2 * faults - len(erased) > parity:
        return None

    # Forney's formula gives each error's size.
    evaluator = _product([syndromes, locator])[:parity]
    odd_terms = [term if power % 2 else 0 for power, term in enumerate(locator)]
    repaired = bytearray(block)
    for index, x in roots.items():
        repaired[index] ^= over(_at(evaluator, x), _at(odd_terms, x))
    return bytes(repaired[: len(block) - parity])


def _berlekamp_massey(syndromes: list[int], known: list[int]) -> tuple[list[int], int]:
    """The shortest locator that has the erasures' as a factor, and how many faults it claims."""
    locator, previous = known, known
    erased = faults = len(known) - 1
    for step in range(erased, len(syndromes)):
        discrepancy = reduce(xor, map(times, locator, syndromes[step::-1]))
        previous = [0, *previous]
        if discrepancy:
            updated = _add(locator, [times(discrepancy, term) for term in previous])
            if 2 * faults <= step + erased:
                previous = [over(term, discrepancy) for term in locator]
                faults = step + 1 + erased - faults
            locator = updated
    return locator, faults


def _check(length: int, parity: int) -> None:
    if not 0 < parity <= length <= BLOCK_BYTES:
        raise ValueError(f"a block of {length} bytes cannot have {parity} of parity")


def _add(p: list[int], q: list[int]) -> list[int]:
    return [a ^ b for a, b in zip_longest(p, q, fillvalue=0)]


def _at(polynomial: bytes | list[int], x: int) -> int:
    return reduce(lambda total, term: times(total, x) ^ term, reversed(polynomial), 0)


def _product(polynomials: Iterable[list[int]]) -> list[int]:
    result = [1]
    for polynomial in polynomials:
        rows = ([0] * power + [times(a, b) for b in result] for power, a in enumerate(polynomial))
        result = reduce(_add, rows)
    return result
