"""The hardest data that can be found for a learner."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, TypeGuard

import numpy as np

from mistakebound import limits
from mistakebound.adversary.constructions import orthogonal, spiral
from mistakebound.adversary.games import Allowance, Game, list_rims, play_rims, play_votes
from mistakebound.data.dataset import Dataset
from mistakebound.engine.driver import BUDGET
from mistakebound.errors import InputError, check_whole, quote
from mistakebound.exact.convert import as_vector
from mistakebound.exact.numbers import Number, float_above, positive
from mistakebound.generators.checks import check_margin, shorten
from mistakebound.learner import Learner
from mistakebound.learners.linear import LinearLearner
from mistakebound.learners.margin import MarginPerceptron
from mistakebound.runs import check_learner, run

SEARCH_BUDGET = BUDGET // 6  # about ten seconds
_AXES = {True: 500, False: 64}  # the most fresh dimensions to spend on a built-in learner, or not
# For each game: the dimension, the axes that the separator leans on, and whether labels alternate.
# The most promising come first, since the budget may not reach the rest.
_GAMES = (3, 1, True), (3, 2, True), (3, 3, True), (3, 1, False), (8, 8, True), (16, 1, True)


def worst_case(
    learner: Learner,
    margin: Number | None = None,
    radius: Number = 1,
    *,
    d: int | None = None,
    norm: float | None = None,
    w0: Any = None,
    budget: Number = SEARCH_BUDGET,
) -> Dataset:
    """The hardest data found for a learner, of margin at least γ and radius at most R.

    It is for one pass over the rows in order. The three perceptrons get constructions that meet
    their bounds. Any other learner is played against, so its true worst case may be worse still.

    Parameters
    ----------
    learner
        Any learner, your own included.
    margin, radius
        γ and R. The margin is Margin Perceptron's own γ, or else 0.05, unless given.
    d
        In place of a margin: so many Boolean features or experts, one of which is always right.
        It is 64 for a learner that takes only such data.
    norm
        The p of the norm that R is in, γ being in its dual. By default, the learner's own.
    w0
        Initial weights, at least three, which fix the number of features.
    budget
        A cap on the work of the games. The default takes about ten seconds.

    Examples
    --------
    >>> import mistakebound as mb
    >>> learners = mb.OriginPerceptron(), mb.Perceptron(), mb.MarginPerceptron(0.05)
    >>> [mb.run(learner, worst_case(learner, margin=0.05)).mistakes for learner in learners]
    [400, 798, 1003]
    >>> mb.run(mb.Halving(), worst_case(mb.Halving(), d=32)).mistakes
    5
    """
    check_learner(learner)
    allowance = Allowance(math.ceil(positive(budget, "budget")))
    if d is not None or not learner.scalable:
        if margin is not None:
            raise InputError("Boolean data is sized by d, and other data by its margin; give one")
        d = check_whole(64 if d is None else d, "d", least=1, most=limits.FEATURES)
        found = list(list_hard_votes(learner, d, allowance, w0))
    else:
        own = learner.gamma if isinstance(learner, MarginPerceptron) else 0.05
        gamma, R = check_margin(own if margin is None else margin, radius)
        if w0 is None and norm in (None, 2) and _has_construction(learner):
            if learner.rule.bias or learner.rule.slope or learner.rule.zone:
                return _fit_spiral(learner, gamma, R)
            return orthogonal(gamma, R, tie=learner.tie)
        found = list(list_hard_data(learner, gamma, R, allowance, norm, w0))
    if not found:
        raise InputError(f"no example was found on which the {learner.title} errs")
    if len(found) == 1:
        return found[0]
    return max(found, key=lambda data: run(learner, data, order="once", w0=w0).mistakes)


def list_hard_data(
    learner: Learner,
    gamma: Fraction,
    R: Fraction,
    allowance: Allowance,
    norm: float | None = None,
    w0: Any = None,
) -> Iterator[Dataset]:
    """Each candidate for the worst case."""
    norm = learner.norm if norm is None else norm
    if norm != math.inf and positive(norm, "norm") <= 1:
        raise InputError(f"norm must be above 1, not {quote(norm)}")
    textbook = norm == 2 and w0 is None
    if textbook and _has_construction(learner):
        yield _fit_spiral(learner, gamma, R)
    elif learner.streams:
        yield from _play_games(learner, gamma, R, allowance, float(norm), w0)
    elif textbook:  # it cannot be asked before it has all its data
        yield spiral(gamma, radius=R, bias=learner.bias)
    if textbook and (R / gamma) ** 2 <= _AXES[learner.built_in]:
        yield orthogonal(gamma, R, against=learner if learner.streams else None)


def list_hard_votes(
    learner: Learner, d: int, allowance: Allowance, w0: Any = None
) -> Iterator[Dataset]:
    """The same among rows of d Boolean features."""
    if not learner.streams:
        raise InputError(f"the {learner.title} needs all its data first, so give a margin, not d")
    game = Game(learner, d, Fraction(1), w0, allowance)
    play_votes(game)
    if (data := game.make_dataset(f"adaptive adversary: d = {d}")) is not None:
        yield data


def _has_construction(learner: Learner) -> TypeGuard[LinearLearner]:
    return isinstance(learner, LinearLearner) and not learner.rule.threshold


def _fit_spiral(learner: LinearLearner, gamma: Fraction, R: Fraction) -> Dataset:
    rule = learner.rule
    if rule.slope >= gamma:
        raise InputError(
            f"margin {shorten(gamma)} is not above the {shorten(rule.slope)} that the learner "
            "demands, so its updates have no bound"
        )
    theta, zone = rule.slope / gamma, rule.zone / rule.step
    return spiral(gamma, radius=R, threshold=theta, tie=learner.tie, bias=rule.bias, dead_zone=zone)


def _play_games(
    learner: Learner, gamma: Fraction, R: Fraction, allowance: Allowance, norm: float, w0: Any
) -> Iterator[Dataset]:
    if gamma / R > 1 - 1e-6:  # the rim is a single point
        return
    origin = f"adaptive adversary: margin {shorten(gamma)}, radius {shorten(R)}"
    origin += "" if norm == 2 else f" in the {norm:g}-norm"
    games = [(1.0 * (np.arange(d) >= d - axes), turns) for d, axes, turns in _GAMES]
    if w0 is not None:
        start = as_vector(w0, "w0").floats()
        if len(start) < 3:
            raise InputError(f"the adversary needs at least 3 features, and w0 has {len(start)}")
        against = -start if start.any() and norm != math.inf else np.eye(len(start))[-1]
        games = [(against, True), (np.ones(len(start)), True)]
    for direction, alternate in games:
        rims = list_rims(direction, float_above(gamma / R), norm)
        game = Game(learner, len(direction), R, w0, allowance)
        play_rims(game, rims, alternate=alternate)
        if (data := game.make_dataset(origin, rims[0].axis)) is not None:
            yield data
