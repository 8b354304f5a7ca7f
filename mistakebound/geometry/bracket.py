"""Certificates for the margin: min z·w/‖w‖ ≤ γ ≤ ‖Σp·z‖, for any w and any probabilities p."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mistakebound.exact.numbers import ROUNDOFF
from mistakebound.exact.rationals import Rationals
from mistakebound.geometry.points import Points, Proposal, integers, leading

TIGHT = Fraction(1, 10**9)  # the relative width that a bracket aims for
_NEGLIGIBLE = 1e-10  # a rounding bound above this share of the margin calls for exact arithmetic
_EXACT_VALUES = 1_000_000  # the most values worth taking exactly to narrow a bracket


@dataclass(frozen=True, eq=False)
class Bracket:
    """low ≤ γ² ≤ high. The integer vector `direction` attains `low` if that is positive.

    `high` is attained by the integer `weights` on `corners`, once they are scaled to sum to 1.
    """

    low: Fraction
    high: Fraction
    direction: np.ndarray
    corners: np.ndarray
    weights: np.ndarray

    @property
    def tight(self) -> bool:
        return self.high - self.low <= TIGHT * self.low

    def meet(self, other: "Bracket") -> "Bracket":
        """The better end of each."""
        below = self if self.low > other.low else other
        above = self if self.high < other.high else other
        return Bracket(below.low, above.high, below.direction, above.corners, above.weights)


def certify(points: Points, proposal: Proposal) -> Bracket:
    """What a proposal proves."""
    w = proposal.w / (np.abs(proposal.w).max() or 1)
    p = proposal.weights / proposal.weights.max()
    corners, p = proposal.corners[p > 0], p[p > 0]
    direction, weights = integers(w), integers(p)
    sides, rows = len(points.sides), corners.reshape(-1)

    length = math.sqrt(w @ w)
    least, error = points.least(points.scores(w)), points.error(points.width + 1) * length
    low = Fraction(0)
    if least > error:
        low = (Fraction(least - error) * points.unit) ** 2 / _square_above(w)

    total = points.total(np.bincount(rows, p.repeat(sides), points.n)) / (p.sum() * sides)
    # Rows without weight add exact zeros. Gathering p, the sum of products and the sum of p
    # each take at most len(rows) roundings, and the last only scales the result.
    spread = points.error(len(rows) * sides + 2)
    distance = math.sqrt(_square_above(total)) * (1 + 2 * (len(rows) + 2) * ROUNDOFF)
    high = (Fraction(distance + spread) * points.unit) ** 2

    if length and distance - least / length < 4 * (spread + error / length):  # rounding matters
        if error > _NEGLIGIBLE * least:
            low = exact_low(points, direction) or low
        if spread > _NEGLIGIBLE * distance and points.stored(rows) <= _EXACT_VALUES:
            point = mean(points, corners, weights)
            high = point.dot(point)
    return Bracket(low, high, direction, corners, weights)


def exact_low(points: Points, direction: np.ndarray) -> Fraction | None:
    """The squared margin of an integer vector, or 0; None if too many rows may set it."""
    contenders = points.contenders(leading(direction))
    if sum(map(points.stored, contenders)) > _EXACT_VALUES:
        return None
    w = Rationals(direction)
    least = lowest_corner(points, w, contenders)[1]
    return least**2 / w.dot(w) if least > 0 else Fraction(0)


def mean(points: Points, corners: np.ndarray, weights: np.ndarray) -> Rationals:
    """The weighted mean of corners exactly, for integer weights."""
    spread = weights.repeat(corners.shape[1])
    return points.combination(corners.reshape(-1), spread) * Fraction(1, spread.sum())


def lowest_corner(
    points: Points, w: Rationals, contenders: list[np.ndarray]
) -> tuple[list[int], Fraction]:
    """The corner with the lowest exact score among the contenders of each side, and that score."""
    corner, total = [], Fraction(0)
    for rows in contenders:
        scores = points.products(rows, w)
        lowest = scores.numerators.argmin()
        corner.append(rows[lowest])
        total += Fraction(scores.numerators[lowest], scores.denominator)
    return corner, total / len(corner)


def _square_above(v: np.ndarray) -> Fraction:
    """At least ‖v‖²: a float sum of m squares loses under 2m·ROUNDOFF of itself, or underflows."""
    return Fraction(float(v @ v) * (1 + 2 * (len(v) + 1) * ROUNDOFF) + len(v) * 2.0**-1070)
