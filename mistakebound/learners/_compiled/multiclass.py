"""The multiclass perceptron at work, in floats with a proved bound on the error of every score.

Weights are divided by the rate. With u = 2⁻⁵³, X the largest |x| and HEAVIEST at least every |w|,
an update moves a weight's error by at most 4u·X + u·HEAVIEST, which DRIFT adds up. A score of k
terms is then within Σ|x|·(DRIFT + (k + 4)u·HEAVIEST) of the exact one. That is taken twice over.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mistakebound.classifiers.hyperplanes import Hyperplanes, find_rival
from mistakebound.engine import rows
from mistakebound.engine.rows import Entries, column
from mistakebound.engine.state import RIGHT, TIE, UNSURE, WRONG, Kernels, State, row_by_row
from mistakebound.exact.numbers import ROUNDOFF, nearest
from mistakebound.geometry.spaces.multiclass import class_numbers
from mistakebound.jit import kernel
from mistakebound.model import ExactRun, Updates, find_point

_TINY = 1e-300  # covers underflow

# Memory is the d + 1 weights of each class, whether each class has any, their scores, then these.
DRIFT = -5
HEAVIEST = -4
DOUBT = -3  # at least the error of the difference of two scores
JUDGED = -2  # mistakes found
LEARNED = -1
SCALARS = 5


class Given(NamedTuple):
    X: Any
    entries: Entries
    y: np.ndarray
    rivals: np.ndarray  # of each mistake, written as it is found
    classes: int
    d: int
    constant: float
    largest: float
    width: int
    demotes_all: bool
    first_wins: bool
    quantum: float  # every exact score is a multiple of this; 0 if none is known


@kernel
def bound_errors(given: Given, memory: np.ndarray) -> None:
    length = given.width * (given.largest + _TINY) + given.constant
    error = length * (memory[DRIFT] + (given.width + 6) * ROUNDOFF * memory[HEAVIEST])
    memory[DOUBT] = 4 * error + _TINY if length * memory[HEAVIEST] < 1e300 else math.inf


@kernel
def _move(given: Given, memory: np.ndarray, row: int, k: int, step: float) -> None:
    X, w = given.entries, memory[k * (given.d + 1) :]
    w[given.d] += step * given.constant
    heaviest = max(memory[HEAVIEST], abs(w[given.d]))
    for place in range(X.starts[row], X.starts[row + 1]):
        j = column(X, row, place)
        w[j] += step * X.values[place]
        heaviest = max(heaviest, abs(w[j]))
    memory[HEAVIEST], memory[given.classes * (given.d + 1) + k] = heaviest, 1


@kernel
def update(given: Given, memory: np.ndarray, row: int) -> None:
    y, rival = given.y[row], given.rivals[int(memory[LEARNED])]
    for k in range(given.classes):
        if k == y:
            _move(given, memory, row, k, 1.0)
        elif k == rival or given.demotes_all:
            _move(given, memory, row, k, -1.0)
    memory[LEARNED] += 1
    memory[DRIFT] += 5 * ROUNDOFF * (given.largest + memory[HEAVIEST]) + _TINY
    bound_errors(given, memory)


@kernel
def _note_rival(given: Given, memory: np.ndarray, y: int, rival: int, lead: float) -> int:
    """The kind of a visit at which class y leads its best rival by so much. Notes the rival."""
    if lead > 0 or (lead == 0 and given.first_wins and y < rival):
        return RIGHT
    given.rivals[int(memory[JUDGED])] = rival
    memory[JUDGED] += 1
    return WRONG if lead < 0 else TIE


@cache
def make_kernels(dot: Callable[..., float]) -> Kernels:
    @kernel
    def judge(given: Given, memory: np.ndarray, row: int) -> int:
        classes, d, y, doubt = given.classes, given.d, given.y[row], memory[DOUBT]
        used, scores = memory[classes * (d + 1) :], memory[classes * (d + 2) :]
        rival = -1
        for k in range(classes):
            w = memory[k * (d + 1) :]
            scores[k] = dot(given.X, row, w) + given.constant * w[d]
            if k != y and (rival < 0 or scores[k] > scores[rival] + doubt):
                rival = k
        if scores[y] > scores[rival] + 2 * doubt:
            return RIGHT
        if doubt == math.inf or memory[JUDGED] == len(given.rivals):
            return UNSURE
        for k in range(classes):  # floats this close must be known to be equal
            close = k != rival and not abs(scores[k] - scores[rival]) > doubt
            if close and 2 * doubt >= given.quantum and (used[k] or used[rival]):
                return UNSURE
        lead = scores[y] - scores[rival]
        return _note_rival(given, memory, y, rival, lead if abs(lead) > doubt else 0.0)

    return Kernels(row_by_row(judge), update)


class MulticlassState(State):
    def __init__(self, run: ExactRun[Hyperplanes], step: Fraction, demotes_all: bool) -> None:
        self.run, data, start = run, run.data, run.w
        matrix, k, constant = data.matrix, len(data.classes), start.bias
        given = not start.planes[0].weights.zero
        W0 = [p.weights.exact.appended(p.offset / (constant or 1)) for p in start.planes if given]
        row_kernels, X = rows.storage(matrix)
        self.kernels, self.width = make_kernels(row_kernels.dot), k * (matrix.width + 10)
        grid = matrix.denominator and math.lcm(matrix.denominator, constant.denominator)
        begun = math.lcm(*(w.denominator * step.numerator for w in W0))
        steps = grid and grid * math.lcm(grid, begun)
        self.given = Given(
            *(X, Entries.of(matrix), class_numbers(data), np.empty(1 << 14, np.int32), k, data.d),
            *(nearest(constant), matrix.largest, matrix.width),
            *(demotes_all, start.first_wins),
            0.99 / steps if steps and steps < 1e250 else 0.0,
        )
        self.watched, self.tolerance = k * (data.d + 1), 1e-9 * matrix.largest
        self.memory = np.zeros(self.watched + 2 * k + SCALARS)
        if given:
            W = self.memory[: self.watched] = np.concatenate(
                [(w * (1 / step)).floats() for w in W0]
            )
            self.memory[self.watched : self.watched + k] = 1
            self.memory[HEAVIEST] = np.abs(W).max()
            self.memory[DRIFT] = ROUNDOFF * self.memory[HEAVIEST] + _TINY
        with np.errstate(all="ignore"):
            bound_errors(self.given, self.memory)

    def decide(self, row: int, learned: np.ndarray) -> int:
        given = self.given
        if self.memory[JUDGED] == len(given.rivals):
            self.given = given = given._replace(rivals=np.tile(given.rivals, 2))
            with np.errstate(all="ignore"):
                _, kind = self.kernels.seek(given, self.memory, np.array([row]), 0, 1)
            if kind != UNSURE:
                return kind
        scores = self.run.catch_up(learned, given.rivals).w.score(find_point(self.run.data, row))
        y = given.y[row]
        rival = find_rival(scores, y)
        lead = scores[y] - scores[rival]
        return _note_rival(given, self.memory, y, rival, (lead > 0) - (lead < 0))

    def returns(self, rows: np.ndarray, first: int, last: int) -> bool:
        run, span = self.run, np.s_[first:last]
        after = run.model.apply_updates(run.w, Updates(run.data, rows[span], self.notes()[span]))
        return after.list_numbers() == run.w.list_numbers()

    def notes(self) -> np.ndarray:
        return self.given.rivals[: int(self.memory[LEARNED])].copy()
