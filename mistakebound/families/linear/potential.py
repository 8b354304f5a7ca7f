"""The half of every perceptron proof that needs no separator: how fast the weights can grow."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from mistakebound.core.theorem import Declined, Setting
from mistakebound.exact.rationals import Rationals
from mistakebound.families.linear.weights import Weights
from mistakebound.text.words import format_number


@dataclass(frozen=True, eq=False)
class Potential:
    """v = w/step begins at `start`, and each update raises ‖v‖² by at most K.

    K = m·R² + 2a/step, where batches hold at most m rows and updates happen at y·w·x ≤ a (the dead
    zone, plus any threshold that no bias absorbs). A bias input c is one more feature, so R is then
    that of the rows (x, c), and the last entry of v is its weight.
    """

    start: Rationals | None  # None if it is zero
    growth: tuple[Fraction, Fraction]  # bounds on K
    formula: str  # K in symbols

    @classmethod
    def of(cls, setting: Setting) -> Self:
        rule = setting.learner.rule
        batch = setting.order.length(setting.data.n) if setting.order.batched else 1
        slack = 2 * (rule.zone + (0 if rule.bias else abs(rule.threshold))) / rule.step
        low, high = (batch * R2 + slack for R2 in setting.measured(rule.bias).radius_squared)
        formula = "R²" if batch == 1 else f"{batch}R²"
        formula += f" + {format_number(slack)}" if slack else ""
        return cls(_start(setting), (low, high), formula if formula == "R²" else f"({formula})")

    @property
    def adjusted(self) -> str:
        """Words to follow a formula that is written for a zero start."""
        return "" if self.start is None else " adjusted for the initial weights"


def departures(setting: Setting) -> list[str]:
    """How this run differs from the textbook's."""
    rule, initial = setting.learner.rule, setting.initial
    present = {
        "initial weights": initial.w is not None or initial.b,
        "a dead zone": rule.zone,
        "a fixed threshold": rule.threshold,
        "batch updates": setting.order.batched,
    }
    return [name for name, there in present.items() if there]


def require_plain(setting: Setting) -> None:
    if found := departures(setting):
        raise Declined(f"it does not cover {' or '.join(found)}")


def _start(setting: Setting) -> Rationals | None:
    rule, initial = setting.learner.rule, setting.initial
    offset = initial.b - rule.threshold if rule.bias else 0
    if initial.w is None and not offset:
        return None
    v = Weights.at(initial, setting.data.d).w
    if rule.bias:
        last = offset / abs(rule.bias)
        common = v.denominator * last.denominator
        v = Rationals(np.append(v.over(common), Rationals.of([last]).over(common)), common)
    return v * (1 / rule.step)
