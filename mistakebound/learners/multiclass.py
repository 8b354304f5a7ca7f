"""The multiclass perceptron."""

from __future__ import annotations

from dataclasses import KW_ONLY
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from mistakebound.core.learner import Imported, Initial, Learner, bias_input
from mistakebound.core.margins import margin_bound, separated
from mistakebound.core.theorem import Bound, Declined, Setting, Theorem
from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError, check_choice
from mistakebound.exact.numbers import Number, positive, root_bounds
from mistakebound.geometry import find_witness
from mistakebound.text.words import format_number

if TYPE_CHECKING:
    from mistakebound.families.multiclass.trace import MulticlassTrace  # noqa: F401
    from mistakebound.geometry.spaces.multiclass import MulticlassGeometry

DEMOTIONS = {"argmax": "the highest-scoring rival", "all others": "every other class"}
TIES = {"mistake": "a tie for the top is a mistake", "first": "the first of the top classes wins"}


class MulticlassPerceptron(Learner["MulticlassTrace"]):
    """Predict the class k with the highest W_k·x. On a mistake, W_y += rate·x and W_r −= rate·x.

    The rival r is the first wrong class of highest score, or with `demote="all others"` every
    wrong class. A `bias` is a constant input appended to x; its weight comes last in `w0`.

    >>> import mistakebound as mb
    >>> data = mb.Dataset([[1, 0], [0, 1], [-1, -1]], ["a", "b", "c"], multiclass=True)
    >>> mb.run(MulticlassPerceptron(), data).w.tolist()
    [[2.0, 0.0], [-1.0, 1.0], [-1.0, -1.0]]
    """

    rate: Number = 1
    tie: str = "mistake"
    _: KW_ONLY
    bias: Number = 0
    demote: str = "argmax"

    name: ClassVar = "multiclass"
    title: ClassVar = "multiclass perceptron"
    multiclass: ClassVar = True
    state_type: ClassVar = Imported("mistakebound.families.multiclass.state:MulticlassState")
    trace_type: ClassVar = Imported("mistakebound.families.multiclass.trace:MulticlassTrace")

    def __post_init__(self) -> None:
        _ = self.step, self.constant, self.demotes_all, check_choice(self.tie, "tie", TIES)

    @property
    def step(self) -> Fraction:
        return positive(self.rate, "rate")

    @property
    def constant(self) -> Fraction:
        """The bias input, or 0 for none."""
        return bias_input(self.bias)

    @property
    def demotes_all(self) -> bool:
        return check_choice(self.demote, "demote", DEMOTIONS) == "all others"

    def weight_count(self, data: Dataset) -> int:
        return len(data.classes) * (data.d + bool(self.constant))

    def initial(self, data: Dataset, w0: Any, b0: Any) -> Initial:
        """`w0` has a row for each class, or those rows end to end."""
        k, size = len(data.classes), data.d + bool(self.constant)
        if k < 2:
            raise InputError("the multiclass perceptron needs at least two classes")
        if isinstance(w0, list | tuple | np.ndarray):
            w0 = np.asarray(w0, object)
            if w0.shape not in ((k, size), (k * size,)):
                last = ", the bias weight last" if self.constant else ""
                raise InputError(f"w0 must have {k} rows, one a class, of {size} weights{last}")
            w0 = w0.reshape(-1)
        initial = super().initial(data, w0, b0)
        return initial if initial.w is not None and initial.w.numerators.any() else Initial()

    def measure(self, data: Dataset) -> MulticlassGeometry:
        """The radius, and the largest margin of weights with a Frobenius norm of 1."""
        from mistakebound.geometry.spaces.multiclass import measure_classes

        self.initial(data, None, None)
        return measure_classes(data, self.constant)

    def geometry(self, setting: Setting) -> Any:
        return separated(setting)

    def theorems(self, setting: Setting) -> list[Theorem]:
        return [Theorem("Multiclass Novikoff", novikoff)]

    def obstacle(self, data: Dataset) -> str | None:
        from mistakebound.geometry.spaces.multiclass import class_numbers, reduction, rivals_of

        reduced = reduction(data, self.constant)
        if reduced is None or (witness := find_witness(reduced, bias=False)) is None:
            return None
        wins_ties = (class_numbers(data)[:, None] < rivals_of(data)).reshape(-1)[witness.rows]
        if self.tie == "first" and wins_ties.all():
            return None
        return "the data is not separable by a weight vector for each class"

    def conventions(self) -> dict[str, str]:
        bias = f"learned, input {format_number(self.constant)}" if self.constant else "none"
        rule = {
            "tie": TIES[self.tie],
            "rate": format_number(self.step),
            "demote": DEMOTIONS[self.demote],
        }
        return {"bias": bias} | rule

    @classmethod
    def examples(cls) -> list[Self]:
        return [cls(), cls(0.1, "first", bias="1/3"), cls(bias=True, demote="all others")]

    def sample(self, seed: int) -> Dataset:
        from mistakebound.generators.multiclass import separable_classes

        return separable_classes(classes=2 if self.demotes_all else 3, seed=seed)


def novikoff(setting: Setting) -> Bound:
    """M ≤ 2R²/γ², plus 2‖W₀‖/(rate·γ) from other weights than zero.

    This is the perceptron on the rows (e_y − e_r) ⊗ x, whose squared length is at most 2R².
    Demoting every other class is no such step, and can raise ‖W‖² by more.
    """
    learner, w0 = setting.learner, setting.initial.w
    if learner.demotes_all and len(setting.data.classes) > 2:
        raise Declined("it does not cover demoting every other class")
    bound = margin_bound(setting)
    if w0 is None:
        return bound
    least, most = separated(setting).margin_squared
    square = 4 * w0.dot(w0) / learner.step**2
    low, high = root_bounds(square / most)[0], root_bounds(square / least)[1]
    return Bound(bound.low + low, bound.high + high, f"2‖W₀‖/(rate·γ) + {bound.basis}")
