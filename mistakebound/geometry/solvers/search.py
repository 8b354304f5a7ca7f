"""Which method to try when, and for how long. Work is counted, never timed, so results repeat."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from mistakebound.geometry.certificates import Bracket, Witness, certify, surrounds_origin
from mistakebound.geometry.points import Points, Proposal
from mistakebound.geometry.solvers import active_set, descent, wolfe

# Each allowance is in multiplications of machine words.
_ACTIVE_SET_WORK = 2e11
_DESCENT_WORK = 8e9
_GLANCE_WORK = 1e9  # for a witness alone, which a run waits for
_SETTLING_WORK = 1e11  # exact, to learn whether the data is separable at all
_TIGHTENING_WORK = 1e10  # exact, on request
_NARROWING_WORK = 2e9  # exact, for a bracket that floats left wide
_SPARE_WORK = 5e5  # so little that the exact margin of modest data comes free

_SMALL = 40  # the most values that go straight to exact arithmetic
_MODEST = 5_000  # values
_FACTORISABLE = 2.5e9  # rank²·d, up to which the active-set method goes first
_DENSIFIABLE = 1e7  # rank·d, up to which sparse rows may be held densely
_SUSPECTS = 400  # the heaviest rows of huge data, among which to look for a witness


def search(points: Points, *, any_separator: bool = False) -> Bracket | Witness | None:
    """A bracket on the margin, or a witness. With `any_separator`, None once floats find one."""
    if points.size <= _SMALL:
        exact = wolfe.find_nearest_point(points, math.inf)
        assert exact is not None
        return _conclude(points, exact)
    bracket = None
    for proposal in _propose(points, any_separator):
        if isinstance(proposal, Witness):
            return proposal
        if any_separator and _separates(points, proposal.w):
            return None
        proved = certify(points, proposal)
        bracket = proved if bracket is None else proved.meet(bracket)
        if bracket.tight:
            break
    assert bracket is not None
    if not bracket.low:
        work = _SETTLING_WORK
    elif not bracket.tight:
        work = _NARROWING_WORK
    else:
        cheap = points.size <= _MODEST and (points.d <= 4 or points.matrix.denominator)
        work = _SPARE_WORK if cheap else 0
    return _conclude(points, wolfe.find_nearest_point(points, work, bracket) or bracket)


def tighten(points: Points, bracket: Bracket) -> Bracket:
    """The exact margin if it is affordable, else the bracket as it is."""
    return (
        wolfe.guess_exact_margin(points, _TIGHTENING_WORK, bracket)
        or wolfe.find_nearest_point(points, _TIGHTENING_WORK, bracket)
        or bracket
    )


def _propose(points: Points, any_separator: bool) -> Iterator[Proposal | Witness]:
    """The answers of the float methods, the cheapest first."""
    rank, affine, hint = min(points.n, points.d), len(points.sides) > 1, None
    if not affine and (closed_form := _solve_orthogonal(points)):
        yield closed_form
    densifiable = not points.matrix.sparse or rank * points.d <= _DENSIFIABLE
    factorising = rank * rank * points.d
    # Descent is slow to finish, but it meets a first separator long before the active set does.
    if factorising > _FACTORISABLE / (50 if any_separator else 1) or not densifiable:
        work = _GLANCE_WORK if any_separator else _DESCENT_WORK
        work = min(work, 4 * factorising) if densifiable else work
        plain = (
            Points(points.matrix, points.y, Fraction(points.matrix.largest)) if affine else points
        )
        for proposal in descent.descend(plain, work, any_separator=any_separator):
            if affine or _separates(points, proposal.w):
                continue
            if witness := _search_heaviest(points, proposal):
                yield witness
        if affine:
            proposal = _pair_classes(points, proposal)
        yield proposal
        hint = points.scores(proposal.w)
    if densifiable:
        proposal = active_set.propose(points, _ACTIVE_SET_WORK, hint, any_separator=any_separator)
        if not affine and not proposal.w.any():
            rows = np.sort(proposal.corners[:, 0])
            if surrounds_origin(simplex := points.take(rows)):
                yield Witness(rows, simplex)
        yield proposal


def _solve_orthogonal(points: Points) -> Proposal | None:
    """The closed form for mutually orthogonal rows: w = Σ z/‖z‖² scores 1 on each of them."""
    if points.n > points.d or points.squares.min() < 1e-200:
        return None
    weights = 1 / points.squares
    w = points.total(weights)
    if np.abs(points.scores(w) - 1).max() > 1e-10:
        return None
    return Proposal(w, np.arange(points.n)[:, None], weights)


def _separates(points: Points, w: np.ndarray) -> bool:
    return points.least(points.scores(w)) > points.error(points.width) * math.sqrt(w @ w)


def _search_heaviest(points: Points, proposal: Proposal) -> Witness | None:
    rows = proposal.corners[:, 0]
    order = np.argsort(-proposal.weights * np.sqrt(points.squares[rows]), kind="stable")
    count = min(_SUSPECTS, points.n // 2)
    while count and count * min(points.d, points.stored(rows[order[:count]])) > _DENSIFIABLE / 4:
        count //= 2
    if not count:
        return None
    suspects = np.sort(rows[order[:count]])
    found = search(points.take(suspects), any_separator=True)
    return replace(found, rows=suspects[found.rows]) if isinstance(found, Witness) else None


def _pair_classes(points: Points, biased: Proposal) -> Proposal:
    """A proposal for the affine margin, from one for the points with a constant appended.

    Each class's weights are laid along the unit interval, and the rows that overlap are paired.
    """
    q = np.bincount(biased.corners[:, 0], biased.weights, points.n)
    ends = [np.cumsum(q[side] if q[side].any() else np.ones(len(side))) for side in points.sides]
    ends = [end / end[-1] for end in ends]
    cuts = np.unique(np.concatenate([[0.0], *ends]))
    rows = [
        side[np.searchsorted(end, cuts[1:])] for side, end in zip(points.sides, ends, strict=True)
    ]
    return Proposal(biased.w[: points.d], np.column_stack(rows), np.diff(cuts))


def _conclude(points: Points, bracket: Bracket) -> Bracket | Witness:
    if bracket.high or len(points.sides) > 1:
        return bracket
    order = np.argsort(bracket.corners[:, 0])
    rows = bracket.corners[order, 0]
    return Witness(rows, points.take(rows), bracket.weights[order])
