"""Rosenblatt's perceptron, through the origin and with a bias."""

from dataclasses import KW_ONLY, replace
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Self

from mistakebound.core.theorem import Setting, Theorem
from mistakebound.errors import InputError, check_choice
from mistakebound.exact.numbers import Number, fraction, positive
from mistakebound.families.linear.hinge import hinge_theorems
from mistakebound.families.linear.learner import LinearLearner
from mistakebound.families.linear.novikoff import novikoff_theorems
from mistakebound.families.linear.rule import TIES, LinearRule
from mistakebound.geometry import Geometry
from mistakebound.text.words import format_number


class _Rosenblatt(LinearLearner):
    rate: Number = 1
    tie: str = "mistake"
    _: KW_ONLY
    dead_zone: Number = 0
    threshold: Number = 0
    doubled: bool = False

    def __post_init__(self) -> None:
        self._check_switch("doubled")
        super().__post_init__()

    def _rule(self) -> LinearRule:
        zone = fraction(self.dead_zone, "the dead zone")
        if zone < 0:
            raise InputError(f"the dead zone must not be negative, not {format_number(zone)}")
        return LinearRule(
            step=positive(self.rate, "rate") * (2 if self.doubled else 1),
            tie_winner=TIES[check_choice(self.tie, "tie", TIES)],
            threshold=fraction(self.threshold, "threshold"),
            zone=zone,
        )

    def theorems(self, setting: Setting) -> list[Theorem]:
        return [*novikoff_theorems(setting), *hinge_theorems(setting)]

    def geometry(self, setting: Setting) -> Geometry:
        return setting.geometry(self.rule.bias)

    def conventions(self) -> dict[str, str]:
        rule = self.rule
        named = {
            "bias": f"learned, input {format_number(rule.bias)}" if rule.bias else "none",
            "tie": f"score 0 is {'a mistake' if not rule.spared else self.tie}",
            "rate": format_number(fraction(self.rate)) + (", step doubled" if self.doubled else ""),
        }
        extras = {"dead zone": rule.zone, "threshold": rule.threshold}
        return named | {name: format_number(value) for name, value in extras.items() if value}

    @classmethod
    def examples(cls) -> list[Self]:
        return [cls(), cls(0.1, "positive"), cls("1/3", "negative"), cls(dead_zone=0.5)]


class OriginPerceptron(_Rosenblatt):
    """On a mistake, w += rate·y·x. The score is w·x − threshold.

    `tie` says what a score of zero is: a "mistake", "positive" or "negative". With a `dead_zone`,
    it updates while y·score ≤ dead_zone. `doubled` makes the step rate·(target − output)·x.
    """

    name: ClassVar = "origin"
    title: ClassVar = "perceptron through the origin"

    @cached_property
    def rule(self) -> LinearRule:
        return self._rule()


class Perceptron(_Rosenblatt):
    """The classic perceptron: as `OriginPerceptron`, but the score is w·x + b − threshold.

    The offset is a weight on the constant input `bias`, so a mistake adds rate·y·bias² to b.
    """

    _: KW_ONLY
    bias: Number = 1

    name: ClassVar = "classic"
    title: ClassVar = "classic perceptron"

    @cached_property
    def rule(self) -> LinearRule:
        bias = Fraction(1) if self.bias is True else fraction(self.bias, "bias")
        if not bias:
            raise InputError("the bias input must not be 0; use the perceptron through the origin")
        return replace(self._rule(), bias=bias)
