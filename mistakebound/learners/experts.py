"""Halving and Weighted Majority. Each column of the data is one expert's predictions."""

from __future__ import annotations

from dataclasses import KW_ONLY
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from mistakebound.core.learner import Imported, Initial, Learner
from mistakebound.core.margins import require_online
from mistakebound.core.theorem import Bound, Declined, Setting, Theorem
from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError, check_choice
from mistakebound.exact.numbers import Number, fraction
from mistakebound.families.linear.rule import TIES, tie_in_words
from mistakebound.text.words import format_number

if TYPE_CHECKING:
    from mistakebound.families.multiplicative.experts import ExpertsTrace  # noqa: F401


class _Vote(Learner["ExpertsTrace"]):
    _: KW_ONLY
    tie: str = "positive"
    always: bool = False

    scalable: ClassVar = False
    state_type: ClassVar = Imported("mistakebound.families.multiplicative.experts:ExpertsState")
    trace_type: ClassVar = Imported("mistakebound.families.multiplicative.experts:ExpertsTrace")

    def __post_init__(self) -> None:
        self._check_switch("always")
        _ = self.penalty, self.tie_winner

    @property
    def penalty(self) -> Fraction:
        """What a wrong expert's weight is multiplied by."""
        return Fraction(0)

    @property
    def tie_winner(self) -> int:
        return TIES[check_choice(self.tie, "tie", TIES)]

    def initial(self, data: Dataset, w0: Any, b0: Any) -> Initial:
        initial = super().initial(data, w0, b0)
        _fewest_errors(data)  # refuses data that is not predictions
        return initial

    def weight_count(self, data: Dataset) -> int:
        return 0

    def conventions(self) -> dict[str, str]:
        beta = {"beta": format_number(self.penalty)} if self.penalty else {}
        when = "in every round" if self.always else "after a mistake"
        return beta | {"tie": tie_in_words(self.tie), "weights change": when}

    def sample(self, seed: int) -> Dataset:
        from mistakebound.generators.boolean import advice

        return advice(seed=seed)


class Halving(_Vote):
    """Follow the majority of the experts that are left. After a mistake, drop the wrong ones.

    With `always`, wrong experts are dropped in every round. The run stops if none is left.

    >>> import mistakebound as mb
    >>> trace = mb.run(Halving(), mb.Dataset([[1, 1, 0, 0], [1, 0, 1, 0]], [0, 0]))
    >>> trace.mistakes, trace.w.tolist(), mb.bounds(trace)[0].bound
    (2, [0.0, 0.0, 0.0, 1.0], 2.0)
    """

    name: ClassVar = "halving"
    title: ClassVar = "Halving algorithm"

    def theorems(self, setting: Setting) -> list[Theorem]:
        return [Theorem("Halving", halving)]

    @classmethod
    def examples(cls) -> list[Self]:
        return [cls(), cls(tie="mistake", always=True)]


class WeightedMajority(_Vote):
    """Follow the weighted vote. After a mistake, multiply each wrong expert's weight by `beta`.

    With `always`, that is done in every round. Weights start at 1.
    """

    beta: Number = 0.5

    name: ClassVar = "weighted-majority"
    title: ClassVar = "Weighted Majority algorithm"

    @property
    def penalty(self) -> Fraction:
        beta = fraction(self.beta, "beta")
        if not 1e-9 <= beta <= 1 - 1e-9:
            raise InputError(f"beta must be between 0 and 1, not {format_number(beta)}")
        return beta

    def theorems(self, setting: Setting) -> list[Theorem]:
        imperfect = _fewest_errors(setting.data) > 0
        return [Theorem("Weighted Majority", weighted_majority, per_pass=imperfect)]

    def obstacle(self, data: Dataset) -> str | None:
        from mistakebound.families.multiplicative.experts import votes_of
        from mistakebound.families.multiplicative.theorems import no_positive_weights

        votes = votes_of(data)
        if self.always and (votes != data.y[:, None]).any():
            return "an expert errs, so the weights change in every pass"
        return no_positive_weights(Dataset(votes, data.labels), Fraction(0), self.tie_winner)

    @classmethod
    def examples(cls) -> list[Self]:
        return [cls(), cls("2/3", tie="mistake"), cls(0.9, always=True)]


def halving(setting: Setting) -> Bound:
    """M ≤ ⌊log₂N⌋ if one of N experts is perfect: a mistake drops at least half of those left."""
    require_online(setting)
    if _fewest_errors(setting.data):
        raise Declined("no expert is right on every row")
    value = Fraction(setting.data.d.bit_length() - 1)
    return Bound(value, value, f"⌊log₂N⌋, with N = {setting.data.d:,} experts")


def weighted_majority(setting: Setting) -> Bound:
    """M ≤ (ln N + m·ln(1/β))/ln(2/(1 + β)), where the best expert errs m times in all the passes.

    At a mistake, half the weight or more is wrong, so the total shrinks to (1 + β)/2 of itself or
    less. It starts at N, and stays above the best expert's β^m.
    """
    from mistakebound.exact.powers import log_bounds

    require_online(setting)
    data, beta = setting.data, setting.learner.penalty
    errors = _fewest_errors(data, setting.visits_per_pass()) * (setting.passes or 0)
    experts, loss, gain = map(log_bounds, (Fraction(data.d), 1 / beta, 2 / (1 + beta)))
    low, high = ((experts[side] + errors * loss[side]) / gain[1 - side] for side in (0, 1))
    basis = f"(ln N + m·ln(1/β))/ln(2/(1 + β)), with N = {data.d:,} and m = {errors:,}"
    return Bound(low, high, basis, vacuous=bool(errors) and high >= setting.rounds)


def _fewest_errors(data: Dataset, visits: np.ndarray | None = None) -> int:
    from mistakebound.families.multiplicative.experts import errors_of

    return int(errors_of(data, np.ones(data.n) if visits is None else visits).min())
