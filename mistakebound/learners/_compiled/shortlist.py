"""Late in a long run w hardly turns, so only a shortlist of rows near its boundary can be mistakes.

Take an anchor (a, β) and leave out rows with y(a·x + β) > gap. For any α ≥ 0 and ρ ≥ ‖x‖, such a
row has

    y(w·x + offset) > α·gap − ρ‖w − αa‖ − |offset − αβ|.

While the right side is above CLEAR, with a millionth of each term's size to spare for rounding,
only the shortlist is sifted. Otherwise all rows are. A poor anchor or gap costs time, nothing more.
"""

import math
from typing import NamedTuple

import numpy as np

from mistakebound import jit
from mistakebound.engine.state import Kernels
from mistakebound.exact.vectors import FLOOR
from mistakebound.learners._compiled.linear import CLEAR, NORM, OFFSET, SCALARS, STRAY, STRETCH
from mistakebound.learners._compiled.sieve import (
    CROWDED,
    Sieve,
    find_limit,
    pack_rows,
    seek_among,
    update,
)
from mistakebound.learners._compiled.simd import LANES, low_scorers

_LONGEST = 0.5  # the share of the rows past which a shortlist does not pay
_SPARE = 1.5  # the gap, against the one that was needed on average


class Shortlist(NamedTuple):
    everything: Sieve
    near: Sieve
    ranks: np.ndarray  # the shortlisted rows before each block of `everything`
    anchor: np.ndarray  # a, then β; empty until there is one
    inverse_square: float  # about 1/‖a‖², to choose α
    gap: float  # 0 while there is no shortlist


def lift_anchor(everything: Sieve) -> Shortlist:
    return Shortlist(everything, everything, np.zeros(0, np.int64), np.zeros(0), 0.0, 0.0)


def drop_anchor(shortlist: Shortlist, memory: np.ndarray, sequence: np.ndarray) -> Shortlist:
    """Anchor at the present weights, with a gap a little wider than w strayed from the last."""
    sieve, anchor = shortlist.everything, memory[: 1 - SCALARS].copy()
    if not 1e-20 < memory[NORM] < 1e20:
        return lift_anchor(sieve)
    watching = lift_anchor(sieve)._replace(anchor=anchor, inverse_square=memory[NORM] ** -2)
    gap, masks = _SPARE * float(memory[STRAY]), np.empty(len(sieve.blocks), "<i8")
    if not gap > 0:
        return watching
    jit.compiled(_mark)(sieve, memory, gap, masks)
    ranks = np.concatenate([[0], np.bitwise_count(masks.view("<u8")).cumsum(dtype=np.int64)])
    if ranks[-1] > _LONGEST * len(sequence):
        return watching
    near = np.unpackbits(masks.view(np.uint8), count=len(sequence), bitorder="little").view(bool)
    positions = np.flatnonzero(near)
    packed = pack_rows(sieve.plain, sieve.scale, sequence[positions], positions)
    return watching._replace(near=packed, ranks=np.minimum(ranks, len(positions)), gap=gap)


@jit.kernel
def _mark(sieve: Sieve, memory: np.ndarray, gap: float, masks: np.ndarray) -> None:
    """Set a bit for each row whose y·score is not surely above the gap."""
    limit, offset = find_limit(sieve, memory, gap), sieve.scale * memory[OFFSET]
    for block in range(len(masks)):
        masks[block] = low_scorers(sieve.blocks, block, memory, offset, limit)


@jit.summing_kernel
def _gap_needed(shortlist: Shortlist, memory: np.ndarray) -> float:
    """The least gap at which the rows left out are surely right; infinite if there is none."""
    anchor, d, longest = shortlist.anchor, len(shortlist.anchor) - 1, shortlist.everything.longest
    overlap = square = 0.0
    for j in range(d):
        overlap += memory[j] * anchor[j]
    alpha = overlap * shortlist.inverse_square
    if not alpha > 1e-10:
        return math.inf
    for j in range(d):
        square += (memory[j] - alpha * anchor[j]) ** 2
    stray = longest * (math.sqrt(square) + FLOOR) + abs(memory[OFFSET] - alpha * anchor[d])
    sizes = stray + memory[CLEAR] + longest * memory[NORM] + abs(memory[OFFSET])
    return (stray + memory[CLEAR] + 1e-6 * sizes) / alpha


@jit.kernel
def _seek(
    shortlist: Shortlist, memory: np.ndarray, sequence: np.ndarray, start: int, stop: int
) -> tuple[int, int]:
    sieve, first, last = shortlist.everything, start, stop
    needed = math.inf if memory[STRETCH] < CROWDED else _gap_needed(shortlist, memory)
    if needed < math.inf:
        memory[STRAY] += (needed - memory[STRAY]) / 32
    if needed < shortlist.gap:
        sieve = shortlist.near
        first, last = shortlist.ranks[start // LANES], shortlist.ranks[-(-stop // LANES)]
    return seek_among(sieve, memory, sequence, start, stop, first, last)


@jit.kernel
def _update(shortlist: Shortlist, memory: np.ndarray, row: int) -> None:
    update(shortlist.everything, memory, row)


KERNELS = Kernels(_seek, _update)
