"""Littlestone's Winnow, for disjunctions and in margin form."""

from __future__ import annotations

from dataclasses import KW_ONLY, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from mistakebound.core.learner import Imported, Initial, Learner
from mistakebound.core.margins import inseparability, separated
from mistakebound.core.theorem import Setting, Theorem
from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError, check_choice
from mistakebound.exact.numbers import Number, fraction, positive
from mistakebound.families.linear.rule import TIES, tie_in_words
from mistakebound.text.words import format_number

if TYPE_CHECKING:
    from mistakebound.families.multiplicative.rule import WinnowRule
    from mistakebound.families.multiplicative.trace import WinnowTrace  # noqa: F401
    from mistakebound.geometry.spaces.simplex import SimplexGeometry


class _Multiplicative(Learner["WinnowTrace"]):
    state_type: ClassVar = Imported("mistakebound.families.multiplicative.state:WinnowState")
    trace_type: ClassVar = Imported("mistakebound.families.multiplicative.trace:WinnowTrace")

    def rule(self, data: Dataset) -> WinnowRule:
        raise NotImplementedError

    def initial(self, data: Dataset, w0: Any, b0: Any) -> Initial:
        initial = super().initial(data, w0, b0)
        if initial.w is None or (initial.w.numerators == initial.w.denominator).all():
            return Initial()
        if not all(1e-300 < weight < 1e300 for weight in initial.w.floats()):
            raise InputError("Winnow multiplies its weights, so each of w0 must be positive")
        return initial

    def as_start(self, vectors: np.ndarray) -> np.ndarray:
        return np.abs(vectors)

    def measure(self, data: Dataset) -> SimplexGeometry:
        """The largest |x|, and the largest margin of weights whose sizes sum to 1."""
        from mistakebound.geometry.spaces.simplex import measure_simplex

        self.initial(data, None, None)
        return measure_simplex(data, signed=self.rule(data).signed)

    def geometry(self, setting: Setting) -> Any:
        return separated(setting)

    def theorems(self, setting: Setting) -> list[Theorem]:
        from mistakebound.families.multiplicative.theorems import entropy, littlestone

        if self.rule(setting.data).threshold:
            return [Theorem("Winnow for disjunctions", littlestone)]
        return [Theorem("Winnow with a margin", entropy)]

    def obstacle(self, data: Dataset) -> str | None:
        from mistakebound.families.multiplicative.theorems import no_positive_weights

        rule = self.rule(data)
        if rule.signed:
            return inseparability(data, False, rule.tie_winner)
        return no_positive_weights(data, rule.threshold, rule.tie_winner)


class Winnow(_Multiplicative):
    """Score w·x − threshold, from weights of 1. On a mistake, each wⱼ *= factor^(y·xⱼ).

    On 0/1 features that doubles the active weights after a missed positive, and halves them after
    a false one. The threshold is the number of features unless given.

    >>> import mistakebound as mb
    >>> trace = mb.run(Winnow(), mb.Dataset([[1, 0, 1, 0], [0, 1, 1, 1]], [1, 0]))
    >>> trace.w.tolist(), mb.bounds(trace)[0].bound
    ([4.0, 0.5, 2.0, 0.5], 7.0)
    """

    factor: Number = 2
    _: KW_ONLY
    threshold: Number | None = None
    tie: str = "positive"

    name: ClassVar = "winnow"
    title: ClassVar = "Winnow learner"
    scalable: ClassVar = False

    def __post_init__(self) -> None:
        check_choice(self.tie, "tie", TIES)
        if not 1 + 1e-9 <= (factor := fraction(self.factor, "factor")) <= 1e9:
            raise InputError(f"factor must be above 1 and at most 1e9, not {format_number(factor)}")
        threshold = abs(fraction(self.threshold or 0, "threshold"))
        if threshold and not 1e-100 <= threshold <= 1e100:
            raise InputError("the size of threshold must be 0, or from 1e-100 to 1e100")

    def rule(self, data: Dataset) -> WinnowRule:
        from mistakebound.families.multiplicative.rule import WinnowRule

        threshold = fraction(data.d if self.threshold is None else self.threshold)
        return WinnowRule(fraction(self.factor), threshold=threshold, tie_winner=TIES[self.tie])

    def conventions(self) -> dict[str, str]:
        named = super().conventions() | {"tie": tie_in_words(self.tie)}
        return named | ({"threshold": "the number of features"} if self.threshold is None else {})

    @classmethod
    def examples(cls) -> list[Self]:
        return [cls(), cls(1.5, threshold=7, tie="negative"), cls(3, tie="mistake")]

    def sample(self, seed: int) -> Dataset:
        from mistakebound.generators.boolean import disjunction

        return disjunction(seed=seed)


class MarginWinnow(_Multiplicative):
    """Score w·x, from equal weights. On a mistake, each wⱼ *= exp(eta·y·xⱼ).

    Weights stay positive. `signed` lifts that by running on the points (x, −x), which is also
    called Balanced Winnow. `MarginWinnow.suited(data)` takes the best eta for the bound, γ/R².
    """

    eta: Number
    _: KW_ONLY
    signed: bool = False
    tie: str = "mistake"

    name: ClassVar = "margin-winnow"
    title: ClassVar = "margin form of Winnow"

    def __post_init__(self) -> None:
        check_choice(self.tie, "tie", TIES)
        self._check_switch("signed")
        if not 1e-200 <= positive(self.eta, "eta") <= 1e200:
            raise InputError("eta must be from 1e-200 to 1e200")

    def rule(self, data: Dataset) -> WinnowRule:
        from mistakebound.families.multiplicative.rule import WinnowRule

        return WinnowRule(None, fraction(self.eta), tie_winner=TIES[self.tie], signed=self.signed)

    def scaled(self, factor: Fraction) -> Self:
        return replace(self, eta=fraction(self.eta) / factor)

    def conventions(self) -> dict[str, str]:
        weights = "signed, as on (x, −x)" if self.signed else "positive"
        return {
            "eta": format_number(fraction(self.eta)),
            "weights": weights,
            "tie": tie_in_words(self.tie),
        }

    @classmethod
    def suited(cls, data: Dataset, **options: Any) -> Self:
        if "eta" not in options:
            geometry = cls(1, **options).measure(data)
            if not geometry.margin:
                raise InputError(f"{geometry.describe()}; give eta, or allow signed weights")
            options["eta"] = f"{geometry.margin / geometry.radius / geometry.radius:.6g}"
        return cls(**options)

    @classmethod
    def examples(cls) -> list[Self]:
        return [cls(0.2), cls("1/7", signed=True), cls(0.1, tie="positive")]

    def sample(self, seed: int) -> Dataset:
        from mistakebound.generators.boolean import majority

        return majority(seed=seed)
