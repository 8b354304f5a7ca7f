"""Margin Perceptron, which also updates on points that it gets right by too little."""

from dataclasses import KW_ONLY, replace
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, ClassVar, Self

from mistakebound.core.theorem import UNDECIDED, Bound, Declined, Setting, Theorem
from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError
from mistakebound.exact.numbers import Number, fraction, nearest, positive, root_bounds
from mistakebound.families.linear.learner import LinearLearner
from mistakebound.families.linear.novikoff import epoch_theorem
from mistakebound.families.linear.rule import LinearRule
from mistakebound.geometry import Geometry, measure
from mistakebound.text.words import format_number


class MarginPerceptron(LinearLearner):
    """Through the origin: w += rate·y·x while y(w·x) < (1 − epsilon)·gamma·‖w‖, or w·x = 0.

    It counts its first update and does not rescale the data, so its bound reads 8R²/γ².
    """

    gamma: Number
    _: KW_ONLY
    epsilon: Number = 0.5
    rate: Number = 1

    name: ClassVar = "margin"
    title: ClassVar = "Margin Perceptron"

    @cached_property
    def rule(self) -> LinearRule:
        epsilon = fraction(self.epsilon, "epsilon")
        if not Fraction(1, 10**9) <= epsilon <= 1:
            raise InputError(f"epsilon must be from 1e-9 to 1, not {format_number(epsilon)}")
        slope = (1 - epsilon) * positive(self.gamma, "gamma")
        return LinearRule(step=positive(self.rate, "rate"), slope=slope)

    def theorems(self, setting: Setting) -> list[Theorem]:
        theorems = [Theorem("Margin Perceptron", textbook), Theorem("Sharp margin bound", sharp)]
        if setting.initial.w is None:
            return [*theorems, epoch_theorem(sharp)]
        started = Theorem("Margin Perceptron with initial weights", from_start)
        return [*theorems, started, epoch_theorem(from_start)]

    def geometry(self, setting: Setting) -> Geometry:
        return _geometry(setting)

    def obstacle(self, data: Dataset) -> str | None:
        geometry = measure(data, bias=False)
        if geometry.separable and geometry.margin_squared[1] < self.rule.slope**2:
            needed = nearest(self.rule.slope)
            return f"it needs a margin of {needed:.7g}, and the data's is {geometry.margin:.7g}"
        return super().obstacle(data)

    def scaled(self, factor: Fraction) -> Self:
        return replace(self, gamma=fraction(self.gamma) * factor)

    def conventions(self) -> dict[str, str]:
        return {"bias": "none", "tie": "score 0 is a mistake"} | super().conventions()

    @classmethod
    def suited(cls, data: Dataset, **options: Any) -> Self:
        if "gamma" not in options:
            options["gamma"] = measure(data, bias=False).margin
            if not options["gamma"]:
                raise InputError("the data is not separable through the origin; give --gamma")
        return cls(**options)

    @classmethod
    def examples(cls) -> list[Self]:
        return [cls(0.1), cls(0.05, epsilon=0.25, rate=0.1)]


def textbook(setting: Setting) -> Bound:
    """M ≤ 2R²/(εγ)², which is the textbook's 8R²/γ² at ε = ½. It follows from `sharp`."""
    constant = 2 / fraction(setting.learner.epsilon) ** 2
    return _multiple(setting, constant, constant)


def sharp(setting: Setting) -> Bound:
    """M ≤ s·R²/γ², with s = 2.513 at ε = ½ (see `sharp_constant`), first update counted.

    At R = 1 an update raises q = ‖w‖² by at most 1 + 2θγ√q, so it raises the concave
    G(q) = ∫dq/(1 + 2θγ√q) by at most 1. As q ≥ (Mγ)², G(M²γ²) ≤ M, which says Mγ² ≤ s.
    """
    return _multiple(setting, *sharp_constant(fraction(setting.learner.epsilon)))


def from_start(setting: Setting) -> Bound:
    """M ≤ 2(‖v‖ + max(‖v‖, L + R))/(εγ) from v = w₀/rate, where L = R²/(εγ).

    Once the norm is past L, an update raises it by at most (1 − ε)γ + R²/(2L) = γ − εγ/2, while
    its part along the separator, at least −‖v‖ to begin with, rises by γ.
    """
    geometry, learner, w0 = _geometry(setting), setting.learner, setting.initial.w
    gap = fraction(learner.epsilon) * fraction(learner.gamma)
    norms = root_bounds(w0.dot(w0) / learner.rule.step**2 if w0 else Fraction(0))
    low, high = (
        2 * (norm + max(norm, square / gap + root_bounds(square)[side])) / gap
        for side, (norm, square) in enumerate(zip(norms, geometry.radius_squared, strict=True))
    )
    return Bound(low, high, "2(‖v‖ + max(‖v‖, R²/(εγ) + R))/(εγ), with v = w₀/rate")


@cache
def sharp_constant(epsilon: Fraction) -> tuple[Fraction, Fraction]:
    """A bracket of the positive root s of 2θ(1 − θ)s = ln(1 + 2θs), where θ = 1 − ε.

    >>> round(float(sharp_constant(Fraction(1, 2))[1]), 4)
    2.5129
    """
    theta = 1 - epsilon
    low, high = Fraction(1), (1 + epsilon) / (2 * epsilon**2)
    with localcontext(prec=60):
        while high - low > low / 10**15:
            middle = (low + high) / 2
            grown = 1 + 2 * theta * middle
            logarithm = Fraction((Decimal(grown.numerator) / grown.denominator).ln())
            excess = logarithm - 2 * theta * epsilon * middle
            if abs(excess) < Fraction(1, 10**55):
                break  # too close for the logarithm's digits to tell
            low, high = (middle, high) if excess > 0 else (low, middle)
    return low, high


def _multiple(setting: Setting, low: Fraction, high: Fraction) -> Bound:
    geometry, gamma = _geometry(setting), fraction(setting.learner.gamma)
    if setting.initial.w is not None:
        raise Declined("it does not cover initial weights")
    least, most = (square / gamma**2 for square in geometry.radius_squared)
    numbers = f"R = {geometry.radius:.7g} and the learner's γ = {nearest(gamma):.7g}"
    return Bound(low * least, high * most, f"{nearest(high):.4g}R²/γ², with {numbers}")


def _geometry(setting: Setting) -> Geometry:
    """The data's geometry, provided that its margin is at least the learner's γ."""
    geometry, gamma = setting.geometry(), fraction(setting.learner.gamma)
    if setting.order.batched:
        raise Declined("it does not cover batch updates")
    least, most = geometry.margin_squared
    if gamma**2 > most:
        margin = f"the data's margin, {geometry.margin!r}"
        raise Declined(f"the learner's γ = {nearest(gamma)!r} is above {margin}")
    if gamma**2 > least:
        raise Declined("the learner's γ lies inside the bracket of the data's margin", UNDECIDED)
    return geometry
