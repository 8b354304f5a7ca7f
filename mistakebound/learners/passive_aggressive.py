"""The passive-aggressive learners PA, PA-I and PA-II."""

from __future__ import annotations

from dataclasses import KW_ONLY, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Self

from mistakebound.core.learner import Imported, Initial, Learner, bias_input
from mistakebound.core.margins import inseparability
from mistakebound.core.theorem import Setting, Theorem
from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError, check_choice
from mistakebound.exact.numbers import Number, fraction, positive
from mistakebound.families.linear.rule import TIES, tie_in_words
from mistakebound.geometry import Geometry, measure
from mistakebound.text.words import format_number

if TYPE_CHECKING:
    from mistakebound.families.passive.trace import PassiveTrace  # noqa: F401

VARIANTS = ("PA", "PA-I", "PA-II")


class PassiveAggressive(Learner["PassiveTrace"]):
    """Whenever the hinge loss h = 1 − y·w·x is positive, w += τ·y·x.

    τ is h/‖x‖² for "PA", min(C, h/‖x‖²) for "PA-I", and h/(‖x‖² + 1/(2C)) for "PA-II". Only a wrong
    prediction is a mistake, so `trace.updates` can exceed `trace.mistakes`.

    >>> import mistakebound as mb
    >>> trace = mb.run(PassiveAggressive(), mb.Dataset([[2, 0], [1, 1]], [1, 1]))
    >>> trace.mistakes, trace.updates, trace.w.tolist()
    (1, 2, [0.75, 0.25])
    """

    variant: str = "PA"
    C: Number = 1
    _: KW_ONLY
    bias: Number = 0
    tie: str = "mistake"

    name: ClassVar = "pa"
    title: ClassVar = "passive-aggressive learner"
    state_type: ClassVar = Imported("mistakebound.families.passive.state:PassiveState")
    trace_type: ClassVar = Imported("mistakebound.families.passive.trace:PassiveTrace")

    def __post_init__(self) -> None:
        _ = check_choice(self.variant, "variant", VARIANTS), self.constant, self.tie_winner
        if not 1e-100 <= positive(self.C, "C") <= 1e100:
            raise InputError("C must be from 1e-100 to 1e100")
        if self.variant == "PA" and fraction(self.C) != 1:
            raise InputError("C is an option of the variants PA-I and PA-II; choose one")

    def step(self, loss: Fraction, square: Fraction) -> Fraction:
        """τ for a point with this loss and ‖x‖²."""
        tau = loss / (square + self.softening) if square else Fraction(0)
        return tau if self.cap is None else min(tau, self.cap)

    @property
    def cap(self) -> Fraction | None:
        return fraction(self.C) if self.variant == "PA-I" else None

    @property
    def softening(self) -> Fraction:
        return 1 / (2 * fraction(self.C)) if self.variant == "PA-II" else Fraction(0)

    @property
    def constant(self) -> Fraction:
        """The bias input, which counts in ‖x‖², or 0 for none."""
        return bias_input(self.bias)

    @property
    def tie_winner(self) -> int:
        return TIES[check_choice(self.tie, "tie", TIES)]

    def initial(self, data: Dataset, w0: Any, b0: Any) -> Initial:
        w = super().initial(data, w0, None if self.constant else b0).w
        b = fraction(0 if b0 is None else b0, "b0")
        return Initial(w if w is not None and w.numerators.any() else None, b)

    def bias_weight(self, initial: Initial) -> Fraction:
        """The initial weight of the bias input."""
        return initial.b / (self.constant or 1)

    def measure(self, data: Dataset) -> Geometry:
        return measure(data, bias=self.constant or False)

    def geometry(self, setting: Setting) -> Any:
        return setting.geometry(self.constant)

    def theorems(self, setting: Setting) -> list[Theorem]:
        from mistakebound.families.passive.theorems import any_data, separable

        theorems = [Theorem(f"{self.variant} on separable data", separable)]
        needless = setting.comparator is None and setting.measured(self.constant).separable
        if self.variant == "PA" or needless:
            return theorems
        return [*theorems, Theorem(f"{self.variant} with hinge loss", any_data, per_pass=True)]

    def obstacle(self, data: Dataset) -> str | None:
        return inseparability(data, bool(self.constant), tie_winner=0)

    def scaled(self, factor: Fraction) -> Self:
        return self if self.variant == "PA" else replace(self, C=fraction(self.C) / factor**2)

    def conventions(self) -> dict[str, str]:
        C = {} if self.variant == "PA" else {"C": format_number(fraction(self.C))}
        bias = f"learned, input {format_number(self.constant)}" if self.constant else "none"
        return {"variant": self.variant, **C, "bias": bias, "tie": tie_in_words(self.tie)}

    @classmethod
    def examples(cls) -> list[Self]:
        return [cls(), cls("PA-I", 0.5, bias=True), cls("PA-II", 2, tie="positive")]
