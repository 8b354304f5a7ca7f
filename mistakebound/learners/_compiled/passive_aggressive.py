"""A passive-aggressive learner at work, in floats that stay provably near the exact weights.

Each exact update is a proximal step, which never moves two weight vectors apart. So DRIFT, which
bounds the distance between the float and the exact weights, only adds up what each visit gets
wrong. With u = 2⁻⁵³, k values in a row and N ≥ ‖w‖, a score is off by (k + 6)u·N·‖x‖, which moves
the step by (k + 6)u·N; its other roundings add (k + 18)u of its length. That is taken twice over.

A score too near 0 or 1 for this bound goes to exact arithmetic while the exact weights are short.
After that the floats decide, it is a close call, and a step no longer than rounding is left out,
so that the run can end. No close call moves the weights by more than DRIFT allows, so only those
near 0 can change the number of mistakes, and each by one.
"""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from mistakebound import jit
from mistakebound.classifiers.hyperplanes import Hyperplane
from mistakebound.data.dataset import Dataset
from mistakebound.engine.rows import Entries, column, ordered_dot
from mistakebound.engine.state import (
    LOSS,
    RIGHT,
    UNSURE,
    Kernels,
    Rounding,
    State,
    kind_of,
    row_by_row,
)
from mistakebound.errors import InputError
from mistakebound.exact.numbers import ROUNDOFF, nearest
from mistakebound.jit import kernel
from mistakebound.model import ExactRun, find_point

_NEGLIGIBLE = 16  # a step of so many times the rounding of an update is left out
_SLIVERS = 32  # exact updates too small for floats to see, after which the rest are not followed

# Memory is the d + 1 weights, whether each has ever been moved, then these.
NORM = -5  # at least ‖w‖
DRIFT = -4
FLOATING = -3  # whether the exact weights have been given up
CLOSE_CALLS = -2
CLOSE_TO_ZERO = -1
SCALARS = 5


class Given(NamedTuple):
    X: Entries
    y: np.ndarray
    lengths: np.ndarray  # ‖x‖, the bias input included
    d: int
    constant: float
    cap: float  # on τ
    softening: float  # added to ‖x‖²
    rounding: float  # twice (k + 24)u
    tie_winner: int


@kernel
def signed_score(given: Given, memory: np.ndarray, row: int) -> float:
    return given.y[row] * (ordered_dot(given.X, row, memory) + given.constant * memory[given.d])


@kernel
def _tau(given: Given, row: int, signed: float) -> float:
    length = given.lengths[row]
    if length == 0:
        return 0.0
    return min(max(1 - signed, 0.0) / (length * length + given.softening), given.cap)


@kernel
def _move(given: Given, memory: np.ndarray, row: int, step: float) -> None:
    X, d, moved = given.X, given.d, memory[given.d + 1 :]
    memory[d] += step * given.constant
    moved[d], heaviest = given.constant, abs(memory[d])
    for k in range(X.starts[row], X.starts[row + 1]):
        if X.values[k] != 0:
            j = column(X, row, k)
            memory[j] += step * X.values[k]
            moved[j], heaviest = 1, max(heaviest, abs(memory[j]))
    memory[NORM] = max(memory[NORM], heaviest * math.sqrt(d + 1))
    memory[DRIFT] += given.rounding * (memory[NORM] + abs(step) * given.lengths[row]) + 1e-300


@kernel
def _misses(given: Given, memory: np.ndarray, row: int) -> bool:
    """Whether the row is zero wherever a weight has been moved."""
    X, moved = given.X, memory[given.d + 1 :]
    for k in range(X.starts[row], X.starts[row + 1]):
        if X.values[k] != 0 and moved[column(X, row, k)]:
            return False
    return moved[given.d] == 0


@kernel
def _kind(signed: float, y: int, tie_winner: int) -> int:
    kind = kind_of(signed, y, tie_winner)
    return LOSS if kind == RIGHT and signed < 1 else kind


@kernel
def judge(given: Given, memory: np.ndarray, row: int) -> int:
    signed, length = signed_score(given, memory, row), given.lengths[row]
    slip = given.rounding * memory[NORM]
    error = (memory[DRIFT] + slip) * length + 1e-300
    if signed > 1 + error:
        return RIGHT
    kind = _kind(signed, given.y[row], given.tie_winner)
    near_zero = not (abs(signed) > error or _misses(given, memory, row))
    step = _tau(given, row, signed) * length
    negligible = kind == RIGHT or (kind == LOSS and 0 < step < _NEGLIGIBLE * slip)
    if not (near_zero or negligible or signed >= 1 - error):
        return kind
    if not memory[FLOATING]:
        return UNSURE
    memory[CLOSE_CALLS] += 1
    memory[CLOSE_TO_ZERO] += near_zero
    if negligible:
        _move(given, memory, row, 0.0)
        memory[DRIFT] += step
    return RIGHT if negligible else kind


@kernel
def update(given: Given, memory: np.ndarray, row: int) -> None:
    _move(given, memory, row, given.y[row] * _tau(given, row, signed_score(given, memory, row)))


@kernel
def _replay(
    given: Given, memory: np.ndarray, rows: np.ndarray, at: np.ndarray, path: np.ndarray
) -> None:
    made = 0
    for place in range(len(at)):
        while made < at[place]:
            update(given, memory, rows[made])
            made += 1
        for j in range(given.d + 1):
            path[place, j] = memory[j]


class PassiveState(State):
    kernels, batchable = Kernels(row_by_row(judge), update), False

    def __init__(self, run: ExactRun[Any], cap: Fraction | None, softening: Fraction) -> None:
        self.run, data = run, run.data
        start: Hyperplane = run.w
        d, constant, width = data.d, nearest(start.bias), data.matrix.width
        self.width = 3 * width
        X, lengths = data.remember(("lengths", constant), lambda: _measure_rows(data, constant))
        self.given = Given(
            *(X, data.y, lengths, d, constant, math.inf if cap is None else nearest(cap)),
            *(nearest(softening), 2 * (width + 25) * ROUNDOFF, start.tie_winner),
        )
        self.memory = memory = np.zeros(2 * (d + 1) + SCALARS)
        if not start.weights.zero:
            memory[:d], memory[d + 1 : 2 * d + 1] = start.w, start.weights.used
        memory[d], memory[2 * d + 1] = nearest(start.offset / (start.bias or 1)), bool(start.offset)
        if np.abs(memory).max() > 1e100:
            raise InputError("a passive-aggressive learner needs initial weights below 1e100")
        memory[NORM] = np.abs(memory[: d + 1]).max() * math.sqrt(d + 1)
        memory[DRIFT] = ROUNDOFF * memory[NORM] + 1e-300
        self._replayed = self._slivers = 0

    def decision_cost(self) -> int:
        return (self._replayed + 1) * (500_000 + 20_000 * self.given.d)

    def decide(self, row: int, learned: np.ndarray) -> int:
        run, before, y = self.run, self.run.made, self.given.y[row]
        while run.made < len(learned) and not run.w.rounded:
            run.learn(int(learned[run.made]))
        self._replayed = run.made - before
        if run.w.rounded or self._slivers == _SLIVERS:
            self.memory[FLOATING] = 1
            return judge(self.given, self.memory, row)
        signed = int(y) * run.w.score(find_point(run.data, row))
        self._slivers += 1 > 2 * (1 - signed) > 0
        return _kind(signed, y, self.given.tie_winner)

    def follow_weights(self, rows: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Make the updates on these rows in floats, and give w and b after k of them, for `at`."""
        path = np.empty((len(at), self.given.d + 1))
        values = len(rows) * self.width + path.size
        jit.call(_replay, self.given, self.memory, rows, at.copy(), path, values=values)
        return path[:, :-1], path[:, -1] * self.given.constant

    def rounding(self, codes: np.ndarray) -> Rounding | None:
        if not self.memory[CLOSE_CALLS]:
            return None
        mistakes, doubts = int(np.count_nonzero(codes != LOSS)), int(self.memory[CLOSE_TO_ZERO])
        return Rounding(int(self.memory[CLOSE_CALLS]), max(mistakes - doubts, 0), mistakes + doubts)


def _measure_rows(data: Dataset, constant: float) -> tuple[Entries, np.ndarray]:
    matrix, X = data.matrix, data.X
    with np.errstate(over="ignore"):
        squares = X.power(2).sum(axis=1) if matrix.sparse else np.einsum("ij,ij->i", X, X)
    lengths = np.sqrt(squares + constant**2)
    short = np.flatnonzero(lengths < 1e-100)
    if lengths.max() > 1e100 or matrix.values[matrix.entries(short)[0]].any():
        raise InputError("a passive-aggressive learner needs rows of length 1e-100 to 1e100, or 0")
    return Entries.of(matrix), lengths
