"""Which construction is the hardest known for which learner."""

from mistakebound.adversary.constructions import orthogonal, spiral
from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError, quote
from mistakebound.exact.numbers import Number
from mistakebound.generators.checks import check_margin, shorten
from mistakebound.learner import Learner
from mistakebound.learners.linear import LinearLearner


def worst_case(learner: Learner, margin: Number | None = None, *, radius: Number = 1) -> Dataset:
    """The hardest known data of margin γ and radius R, for a run from zero with the rows in order.

    Through the origin it forces ⌊R²/γ²⌋ mistakes, which is the most possible. With a bias input c
    it forces nearly all of (R² + c²)/γ², and γ is the margin with or without c appended. Margin
    Perceptron makes nearly 2.513·R²/γ² updates.

    Parameters
    ----------
    learner
        One of the three perceptrons.
    margin, radius
        γ and R. The margin is the learner's own γ, or else 0.05, unless given.

    Examples
    --------
    >>> import mistakebound as mb
    >>> learners = mb.OriginPerceptron(), mb.Perceptron(), mb.MarginPerceptron(0.05)
    >>> [mb.run(learner, worst_case(learner, margin=0.05)).mistakes for learner in learners]
    [400, 798, 1003]
    """
    if not isinstance(learner, LinearLearner):
        raise InputError(
            f"worst_case needs a linear perceptron such as Perceptron(), not {quote(learner)}; "
            "orthogonal(against=) opposes any online learner"
        )
    rule, tie = learner.rule, learner.tie
    gamma, R = check_margin(getattr(learner, "gamma", 0.05) if margin is None else margin, radius)
    if rule.threshold:
        raise InputError("no worst case is known for a perceptron with a fixed threshold")
    if rule.slope >= gamma:
        raise InputError(
            f"margin {shorten(gamma)} is not above the {shorten(rule.slope)} that the learner "
            "demands, so its updates have no bound"
        )
    if not (rule.bias or rule.slope or rule.zone):
        return orthogonal(gamma, R, tie=tie)
    theta, zone = rule.slope / gamma, rule.zone / rule.step
    return spiral(gamma, radius=R, threshold=theta, tie=tie, bias=rule.bias, dead_zone=zone)
