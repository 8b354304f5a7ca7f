"""Adaptive adversaries. They only ask a learner whether an example would be a mistake."""

import copy
import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import filterfalse
from typing import Any

import numpy as np

from mistakebound.adversary.constructions import make_dataset
from mistakebound.data.dataset import Dataset
from mistakebound.engine.orders import Order
from mistakebound.engine.state import LOSS, RIGHT
from mistakebound.exact.rationals import Rationals
from mistakebound.exact.vectors import TypedPoint
from mistakebound.learner import Learner
from mistakebound.uncompiled import MICROSECOND

_GRID = 10**12  # coordinates are multiples of R/_GRID
_SLACK = 1e-10  # covers snapping to that grid, in the height and in the length
_PRECISION = 1 / 4000  # of an angle, over γ/R; it forgoes about 0.05% of the mistakes
_SCAN = 16  # places around a circle at which to look for a mistake
_QUESTION_MICROSECONDS = 30  # besides the learner's own


@dataclass
class Allowance:
    """The work that a search has left."""

    work: int

    def __bool__(self) -> bool:
        return self.work > 0


class Game:
    """A learner in play, and the examples that it has been shown, in units of the radius."""

    def __init__(
        self, learner: Learner, d: int, radius: Fraction, w0: Any, allowance: Allowance
    ) -> None:
        blank = Dataset(np.ones((1, d)), [1])
        run = learner.start_run(blank, learner.check_start(blank, w0), Order())
        self.model, self.w, self.d, self.radius = run.model, run.w, d, radius
        self.allowance, self.X, self.y = allowance, list[np.ndarray](), list[int]()
        self._cost = MICROSECOND * (_QUESTION_MICROSECONDS + run.model.count_microseconds(d))
        self._cost *= 4 if learner.built_in else 1  # their exact models go through more layers
        self._copy_state()

    @property
    def goes_on(self) -> bool:
        return bool(self.allowance) and not self.model.explain_halt(self.w)

    def errs(self, x: np.ndarray, y: int) -> bool:
        self.allowance.work -= self._cost
        model, w = self._asked
        return model.judge_visit(w, model.read_point(self._snap(x)), y) not in (RIGHT, LOSS)

    def show(self, x: np.ndarray, y: int) -> None:
        model, point = self.model, self._snap(x)
        if model.judge_visit(self.w, model.read_point(point), y) != RIGHT:
            self.w = model.update(self.w, model.read_point(point), y)
        self.X.append(np.rint(x * _GRID) / _GRID + 0.0)
        self.y.append(y)
        self.allowance.work -= 4 * self._cost
        self._copy_state()

    def make_dataset(self, origin: str, separator: np.ndarray | None = None) -> Dataset | None:
        """The examples shown, on which one pass repeats the game; None if there were none."""
        if not self.X:
            return None
        origin += "" if self.allowance else "; the budget ended the game"
        return make_dataset(np.array(self.X), np.array(self.y), separator, origin, self.radius)

    def _copy_state(self) -> None:
        """Questions go to a copy, so that they leave no mark on a learner that keeps count."""
        state = self.model, self.w
        self._asked = state if self.model.pure else copy.deepcopy(state)

    def _snap(self, x: np.ndarray) -> TypedPoint:
        digits = np.rint(x * _GRID).astype(np.int64).astype(object) * self.radius.numerator
        return TypedPoint(Rationals(digits, _GRID * self.radius.denominator))


class Rim:
    """The points z = y·x of one length in a norm, and of one height along a separator."""

    def __init__(self, direction: np.ndarray, height: float, length: float, norm: float) -> None:
        self.axis, self.length, self.norm = direction / _measure(direction), length - _SLACK, norm
        dual = 1 / (1 - 1 / norm)
        u = direction / np.linalg.norm(direction, dual)
        self.height = height + _SLACK
        self.centre = self.height * np.sign(u) * np.abs(u) ** (dual - 1)  # the shortest such z

    def reach(self, side: np.ndarray) -> np.ndarray:
        """The point in the direction of a unit vector at right angles to the separator."""
        if self.norm == 2:
            return self.centre + math.sqrt(self.length**2 - self.height**2) * side
        from scipy.optimize import brentq

        def overshoot(step: float) -> float:
            return float(np.linalg.norm(self.centre + step * side, self.norm)) - self.length

        return self.centre + brentq(overshoot, 0, 2 * math.sqrt(len(side)), xtol=1e-13) * side

    def list_planes(self, total: np.ndarray, turn: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Pairs of sideways unit vectors: that of the points so far, and each fresh one in turn."""
        d, known = len(total), [self.axis]
        for vector in total, *np.roll(np.eye(d), -turn, axis=0):
            for other in known * 2:  # twice, to take out what rounding left
                vector = vector - math.fsum(vector * other) * other
            if (length := _measure(vector)) > 1e-3:
                known.append(vector / length)
                if len(known) > 2:
                    yield known[1], known[-1]


def list_rims(direction: np.ndarray, margin: float, norm: float) -> list[Rim]:
    """The longest and lowest points first; then shorter ones, then higher ones."""
    sizes = (margin, 1), (margin, 0.5), (2 * margin, 1), ((1 + margin) / 2, 1)
    return [
        Rim(direction, height, length, norm) for height, length in sizes if height < length - 1e-7
    ]


def play_rims(game: Game, rims: list[Rim], *, alternate: bool) -> None:
    """Show mistakes, each from the first rim that has one, until none is left.

    The mistakes on a circle of the rim form an arc. At its edge the learner is barely wrong, and so
    learns least.
    """
    total, y = np.zeros(game.d), 1
    while game.goes_on:
        turn = len(game.y) * (game.d > 3)
        moves = (
            (label, _find_mistake(game, rim, plane, label))
            for rim in rims
            for plane in rim.list_planes(total, turn)
            for label in (y, -y)
        )
        y, z = next((move for move in moves if move[1] is not None), (y, None))
        if z is None:
            return
        game.show(y * z, y)
        total, y = total + z, -y if alternate else y


def _find_mistake(
    game: Game, rim: Rim, plane: tuple[np.ndarray, np.ndarray], y: int
) -> np.ndarray | None:
    def locate(angle: float) -> np.ndarray:
        return rim.reach(math.cos(angle) * plane[0] + math.sin(angle) * plane[1])

    def errs(angle: float) -> bool:
        return game.errs(y * locate(angle), y)

    step = 2 * math.pi / _SCAN  # most learners err a little past a right angle to the total
    angles = (math.pi / 2 + k * step for k in range(1, _SCAN + 1))
    if (wrong := next(filter(errs, angles), None)) is None:
        return None
    right = next(filterfalse(errs, (wrong - k * step for k in range(1, _SCAN))), None)
    if right is None:  # the whole circle errs, so go outward
        return locate(0)
    wrong = right + step
    while wrong - right > rim.height * _PRECISION:
        middle = (wrong + right) / 2
        wrong, right = (middle, right) if errs(middle) else (wrong, middle)
    return locate(wrong)


def play_votes(game: Game) -> None:
    """Show Boolean mistakes, while keeping as many features as can be that equal every label.

    Such a feature is a perfect expert, and a disjunction of one variable.
    """
    perfect = game.d

    def vote(right: int, y: int) -> np.ndarray:
        return ((np.arange(game.d) < right) == (y > 0)).astype(float)

    def count_kept(y: int) -> int:
        sizes = range(1, perfect + 1)
        return bisect_left(sizes, True, key=lambda right: not game.errs(vote(right, y), y))

    while game.goes_on:
        perfect, y = max((count_kept(y), y) for y in (-1, 1))
        if not perfect:
            return
        game.show(vote(perfect, y), y)


def _measure(vector: np.ndarray) -> float:
    return math.hypot(*vector)  # not by BLAS, so that every processor plays the same game
