"""The kernel perceptron at work. Every row's score is kept current, so a visit is one comparison.

An update adds a row of kernel values to the scores, and that row's error, with the rounding of
the sum, to each score's bound. The compiled update can only add rows that are cached. Any other
leaves the scores stale, which makes the next visit UNSURE, and `decide` then catches up in NumPy.
So the loop knows no kernel function, and each row of values is charged when it is worked out.
"""

from collections import deque
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mistakebound import jit
from mistakebound.classifiers.expansion import Expansion
from mistakebound.engine.driver import SLICE
from mistakebound.engine.state import (
    ANY_NUMBER,
    UNSURE,
    Kernels,
    Rounding,
    State,
    kind_of,
    row_by_row,
)
from mistakebound.exact.decimals import decimal_places
from mistakebound.exact.numbers import ROUNDOFF, nearest
from mistakebound.geometry.gram import TINY, Gram
from mistakebound.jit import kernel

_CACHE_VALUES = 1 << 25  # 256 MB at most, touched only as it fills
_WHOLE_ROWS, _WHOLE_WORK = 600, 100_000_000  # so small that runs share the whole Gram matrix
_PYTHON_WORK = 100_000  # one return to the interpreter
_COSTLY = 70  # the work of a value beside which storing it costs little
_CLOSE = 1e-12  # a score this small beside its terms may be a function's rounding error

# Memory is the n scores, then Σy over the updates, the n error bounds, and whether it is stale.
STALE = -1


class Given(NamedTuple):
    y: np.ndarray
    cache: np.ndarray  # rows of kernel values
    slots: np.ndarray  # the place of each row in the cache, or -1
    spread: np.ndarray  # as in Gram
    relative: float
    offset_step: float
    tie_winner: int
    quantum: float  # every exact score is a multiple of this; 0 if none is known


@kernel
def judge(given: Given, memory: np.ndarray, row: int) -> int:
    n, y = len(given.y), given.y[row]
    offset = given.offset_step * memory[n]
    signed = y * (memory[row] + offset)
    error = 2 * memory[n + 1 + row] + 8 * ROUNDOFF * abs(offset)
    if memory[STALE]:
        return UNSURE
    if abs(signed) > error:
        return kind_of(signed, y, given.tie_winner)
    return kind_of(0.0, y, given.tie_winner) if 2 * error <= given.quantum else UNSURE


@kernel
def add(given: Given, memory: np.ndarray, row: int, values: np.ndarray) -> None:
    """Add the row's kernel values to the scores, with its sign."""
    n, y = len(given.y), float(given.y[row])
    scores, errors = memory[:n], memory[n + 1 : STALE]
    spread, own, relative = given.spread, given.spread[row], given.relative
    for j in range(n):
        score = scores[j] + y * values[j]
        scores[j] = score
        errors[j] += relative * abs(values[j]) + own * spread[j] + ROUNDOFF * abs(score) + TINY


@kernel
def update(given: Given, memory: np.ndarray, row: int) -> None:
    memory[len(given.y)] += given.y[row]
    if given.slots[row] < 0:
        memory[STALE] = 1
    else:
        add(given, memory, row, given.cache[given.slots[row]])


class KernelState(State):
    kernels, width = Kernels(row_by_row(judge), update), 1

    def __init__(self, start: Expansion) -> None:
        data = start.data
        self.gram: Gram = start.kernel(data.matrix)
        gram, n = self.gram, data.n
        self.y, self.offset_step = data.y, start.bias**2
        if n <= _WHOLE_ROWS and n * n * gram.cost <= _WHOLE_WORK:
            self.cached, slots = n, np.arange(n)
            cache = data.remember(("gram matrix", gram), lambda: gram.values(slots))
        else:
            self.cached, slots = 0, np.full(n, -1)
            cache = np.empty((min(n, _CACHE_VALUES // n), n))
        self.batchable = self.cached == n
        steps = gram.denominator and gram.denominator * self.offset_step.denominator
        self.given = Given(
            *(data.y, cache, slots, gram.spreads[0], _CLOSE if gram.rounded else gram.relative),
            *(nearest(self.offset_step), start.tie_winner),
            0.99 / steps if steps and steps < 1e250 else 0.0,
        )
        self.memory = np.zeros(2 * n + 2)
        self.watched, self.tolerance = n + 1, 1e-9 * abs(gram.values(np.arange(1), [0]).item())
        self._weights, self._seen, self._work = np.zeros(n, np.int64), 0, 0
        self._close_calls, self._trusted, self._owed = 0, 0, deque[int]()

    @property
    def update_cost(self) -> int:
        return 4 * len(self.y) + 200

    def decision_cost(self) -> int:
        return self._work

    def decide(self, row: int, learned: np.ndarray) -> int:
        new, self._seen, self._work = learned[self._seen :], len(learned), _PYTHON_WORK
        np.add.at(self._weights, new, self.y[new])
        if self.memory[STALE]:
            self._owed.extend(new[self.given.slots[new] < 0].tolist())
            self._catch_up()
            if (kind := judge(self.given, self.memory, row)) != UNSURE or self._owed:
                return kind
        rows = np.flatnonzero(self._weights)
        offset = self.offset_step * int(self._weights.sum())
        sign, work = self.gram.sign(rows, self._weights[rows], offset, row)
        self._work += work + 4 * _PYTHON_WORK + len(self.y)
        if self.gram.rounded and decimal_places(self.gram.values(rows, [row])[:, 0]) is None:
            self._trusted = self._trusted if self._close_calls else len(learned)
            self._close_calls += 1
        return kind_of(sign * self.y[row], self.y[row], self.given.tie_winner)

    def returns(self, rows: np.ndarray, first: int, last: int) -> bool:
        used, counts = np.unique(rows[first:last], return_counts=True)
        weights = counts * self.y[used]
        if self.offset_step and weights.sum():
            return False
        # Under a definite kernel, a change that scores zero on its own rows has no length.
        columns = used.tolist() if self.gram.definite else range(len(self.y))
        return not any(self.gram.sign(used, weights, Fraction(0), j)[0] for j in columns)

    def rounding(self, codes: np.ndarray) -> Rounding | None:
        if not self.gram.rounded:
            return None
        if self._close_calls:  # from the first of them, the exact run may go another way
            return Rounding(self._close_calls, min(self._trusted, len(codes)), ANY_NUMBER)
        return Rounding(0, len(codes), len(codes))

    def _catch_up(self) -> None:
        """Make a slice of the updates whose rows were not cached; a batch may owe many slices.

        Most rows are wrong only once, so one is cached when it is wrong again, unless it is costly.
        """
        given, n = self.given, len(self.y)
        while self._owed and self._work < SLICE:
            row = self._owed.popleft()
            values = self.gram.values(np.array([row]))[0]
            wanted = abs(self._weights[row]) > 1 or self.gram.cost > _COSTLY
            if wanted and given.slots[row] < 0 and self.cached < len(given.cache):
                given.slots[row], given.cache[self.cached] = self.cached, values
                self.cached += 1
            jit.call(add, given, self.memory, row, values, values=4 * n)
            self._work += n * self.gram.cost + _PYTHON_WORK
        self.memory[STALE] = bool(self._owed)
