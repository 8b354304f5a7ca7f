"""Other classifiers that a perceptron's run holds: its average, its vote and its best weights.

They are read from the finished trace, so the run and its mistake bound are the perceptron's own.
Weights are counted once for each visit after which they stand.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from mistakebound.core.trace import Trace, brief_vector, points_like
from mistakebound.exact.dense import densify
from mistakebound.exact.matrix import Matrix
from mistakebound.exact.numbers import ROUNDOFF, nearest
from mistakebound.exact.rationals import Rationals
from mistakebound.families.linear.predict import score_signs
from mistakebound.families.linear.weights import Weights
from mistakebound.text.words import format_number

_BLOCK = 1 << 18  # scores held at a time
_EXACT_VALUES = 20_000  # in the rows of a hyperplane whose floats still come from exact weights


@dataclass(frozen=True, eq=False, repr=False)
class Hyperplane:
    """The run's start, plus times[i]/parts of an update on each row i."""

    trace: Trace
    times: np.ndarray
    parts: int = 1

    @cached_property
    def weights(self) -> Weights:
        data, rows = self.trace.data, np.flatnonzero(self.times)
        signed, share = self.times[rows] * data.y[rows], Fraction(1, self.parts)
        points = data.matrix.combination(rows, signed) * share * self._rule.step
        return Weights(Weights.at(self.trace.initial, data.d).w + points, self.exact_b)

    @property
    def exact_w(self) -> tuple[Fraction, ...]:
        return tuple(self.weights.w.fractions())

    @property
    def exact_b(self) -> Fraction:
        net = Fraction(int(self.times @ self.trace.data.y), self.parts)
        return Fraction(self.trace.initial.b + self._rule.offset_step * net)

    @cached_property
    def w(self) -> np.ndarray:
        data, w0 = self.trace.data, self.trace.initial.w
        if np.count_nonzero(self.times) * data.matrix.width <= _EXACT_VALUES:
            return self.weights.w.floats()
        shares = (self.times * data.y).astype(float) * nearest(self._rule.step / self.parts)
        return shares @ data.X + (0 if w0 is None else w0.floats())

    @property
    def b(self) -> float:
        return nearest(self.exact_b)

    @cached_property
    def errors(self) -> int:
        """The rows of the run's data that it gets wrong."""
        return int(np.count_nonzero(self.predict(self.trace.data) != self.trace.data.y))

    def predict(self, X: Any) -> np.ndarray:
        """The exact sign of each point's score. A zero score follows the tie rule, or gives 0."""
        points, rule = points_like(self.trace.data, X), self._rule
        signs = score_signs(points, self.weights.w, self.exact_b - rule.threshold)
        return np.where(signs == 0, rule.tie_winner, signs)

    @property
    def _rule(self) -> Any:
        return self.trace.learner.rule

    def __repr__(self) -> str:
        w = brief_vector(self.weights.w[:9].fractions())
        return f"Hyperplane(w={w}, b={format_number(self.exact_b)})"


@dataclass(frozen=True, eq=False, repr=False)
class Vote:
    """The weights after k updates cast `survivals[k]` votes for the sign of their score."""

    trace: Trace
    survivals: np.ndarray

    @cached_property
    def errors(self) -> int:
        """The rows of the run's data that it gets wrong."""
        return int(np.count_nonzero(self.predict(self.trace.data) != self.trace.data.y))

    def tally(self, X: Any) -> np.ndarray:
        """For each point, the votes for +1 less those for −1."""
        points = points_like(self.trace.data, X)
        return np.concatenate([signs @ self.survivals for _, signs in _signs(self.trace, points)])

    def predict(self, X: Any) -> np.ndarray:
        """The winner of each vote. A zero score or a draw follows the tie rule, or gives 0."""
        signs = np.sign(self.tally(X))
        return np.where(signs == 0, self.trace.learner.rule.tie_winner, signs)

    def __repr__(self) -> str:
        voters = np.count_nonzero(self.survivals)
        return f"Vote({voters:,} weight vectors, {self.survivals.sum():,} votes)"


def averaged(trace: Trace) -> Hyperplane:
    """The mean of the weights after each visit."""
    times = np.zeros(trace.data.n, np.int64 if trace.updates * trace.visits < 2**62 else object)
    np.add.at(times, trace.indices, (trace.visits - _made_at(trace)).astype(times.dtype))
    return Hyperplane(trace, times, trace.visits)


def voted(trace: Trace) -> Vote:
    """Freund and Schapire's vote of all the weights that the run went through."""
    return Vote(trace, np.diff(_made_at(trace), prepend=0, append=trace.visits))


def pocket(trace: Trace) -> Hyperplane:
    """The first of the run's weights that get the fewest rows wrong (Gallant's, with a ratchet)."""
    data, errors = trace.data, np.zeros(trace.updates + 1, np.int64)
    for rows, signs in _signs(trace, data.matrix):
        errors += np.count_nonzero(signs != data.y[rows, None], axis=0)
    held = np.append(0, trace.made_after)
    best = held[errors[held].argmin()]
    return Hyperplane(trace, np.bincount(trace.indices[:best], minlength=data.n))


def _made_at(trace: Trace) -> np.ndarray:
    """The visit at which each update was made."""
    if trace.order.batched:
        return (trace.passes + 1) * trace.order.length(trace.data.n) - 1
    return trace.steps


def _signs(trace: Trace, points: Matrix) -> Iterator[tuple[slice, np.ndarray]]:
    """For blocks of points, the exact prediction of the weights after 0, 1, 2, ... updates.

    A score over the step is a running sum of terms y·(x·z + bias²). Each term is off by at most
    (d + 10)u of its bound, and each sum by u of the largest; both are taken twice over.
    """
    data, rule, initial = trace.data, trace.learner.rule, trace.initial
    used, places = np.unique(trace.indices, return_inverse=True)
    X, y, square = data.X[used], data.y[trace.indices], rule.bias**2
    w0 = Weights.at(initial, data.d).w * (1 / rule.step)
    b0, start = (initial.b - rule.threshold) / rule.step, w0.floats()
    width, made = max(data.matrix.width, points.width), np.arange(trace.updates + 1)
    share, length = 2 * (width + 10) * ROUNDOFF, width * points.largest
    term = share * (length * data.matrix.largest + nearest(square)) + 1e-300
    first = share * (length * float(np.abs(start).max()) + abs(nearest(b0)))
    first += 1e-300 * (1 + length) * bool(initial.w or b0)
    grid = data.matrix.denominator and math.lcm(data.matrix.denominator, w0.denominator)
    steps = grid and points.denominator and grid * points.denominator
    quantum = (
        nearest(Fraction(1, 3 * steps * (square.denominator * b0.denominator))) if steps else 0
    )
    size = max(_BLOCK // len(made), 1)
    for top in range(0, points.shape[0], size):
        Z = points.floats[top : top + size]
        with np.errstate(all="ignore"):
            products = Z @ X.T
            products = densify(products)
            terms = (products[:, places] + nearest(square)) * y
            scores = np.cumsum(np.column_stack([Z @ start + nearest(b0), terms]), axis=1)
            sizes = np.abs(scores)
            errors = first + made * (term + 2 * ROUNDOFF * sizes.max())
            clear = sizes > errors
            signs = ((scores > 0) & clear).view(np.int8) - ((scores < 0) & clear).view(np.int8)
        for j in np.flatnonzero((~clear & ~(errors <= quantum)).any(axis=1)).tolist():
            z = points.rows([top + j])[0]
            exact = data.matrix.products(used, z) + Rationals.of([square])
            sums = np.append(0, np.cumsum(exact.numerators[places] * y))
            total = Rationals(sums.astype(object), exact.denominator) + Rationals.of(
                [w0.dot(z) + b0]
            )
            signs[j] = np.sign(total.numerators)
        if rule.tie_winner:
            signs[signs == 0] = rule.tie_winner
        yield np.s_[top : top + size], signs
