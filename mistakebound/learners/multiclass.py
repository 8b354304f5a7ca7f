"""The multiclass perceptron."""

from dataclasses import KW_ONLY, replace
from fractions import Fraction
from typing import Any, ClassVar, Self

import numpy as np

from mistakebound.classifiers.hyperplanes import Hyperplane, Hyperplanes, find_rival
from mistakebound.data.dataset import Dataset
from mistakebound.engine.state import State
from mistakebound.errors import InputError
from mistakebound.exact.numbers import fraction, root_bounds
from mistakebound.exact.vectors import Point, Weights
from mistakebound.geometry import find_witness
from mistakebound.geometry.spaces import multiclass as space
from mistakebound.learner import Learner
from mistakebound.learners.linear import rate_option
from mistakebound.model import ExactRun, Initial, Updates
from mistakebound.options import Option, bias_option, option
from mistakebound.theorem import Bound, Declined, Setting, Theorem, bound_by_margin

DEMOTIONS = {"argmax": "the highest-scoring rival", "all others": "every other class"}
TIES = {"mistake": "a tie for the top is a mistake", "first": "the first of the top classes wins"}


class MulticlassPerceptron(Learner[Hyperplanes, Point]):
    """Predict the class k with the highest W_k·x. On a mistake, W_y += rate·x and W_r −= rate·x.

    The rival r is the first wrong class of highest score. It makes at most 2R²/γ² mistakes.
    `w0` has a row for each class, with the weight of any bias input last.

    References
    ----------
    Crammer and Singer 2003.

    Examples
    --------
    >>> import mistakebound as mb
    >>> data = mb.Dataset([[1, 0], [0, 1], [-1, -1]], ["a", "b", "c"], multiclass=True)
    >>> mb.run(MulticlassPerceptron(), data).w.tolist()
    [[2.0, 0.0], [-1.0, 1.0], [-1.0, -1.0]]
    """

    rate: Option[Fraction] = rate_option()
    tie: Option[str] = option(
        "mistake",
        choices=TIES,
        words=TIES.get,
        help='Whether a tie for the top is a "mistake", or the "first" of those classes wins.',
    )
    _: KW_ONLY
    bias: Option[Fraction] = bias_option()
    demote: Option[str] = option(
        "argmax", choices=DEMOTIONS, words=DEMOTIONS.get, help="Which rivals a mistake lowers."
    )

    name: ClassVar = "multiclass"
    title: ClassVar = "multiclass perceptron"
    multiclass: ClassVar = True
    additive: ClassVar = True
    streams: ClassVar = False

    def start_on(self, data: Dataset, initial: Initial) -> Hyperplanes:
        k, zero = len(data.classes), Hyperplane(Weights(data.d), bias=self.bias)
        planes = [zero] * k
        if initial.w is not None:
            W = replace(initial.w, numerators=initial.w.numerators.reshape(k, -1))
            offsets = (W[:, -1] * self.bias).fractions()
            planes = [zero.with_weights(W[r, : data.d], offsets[r]) for r in range(k)]
        codes = np.arange(k) if data.labels.multiclass else np.array([-1, 1])
        return Hyperplanes(planes, codes, self.bias, self.tie == "first")

    def mistake(self, w: Hyperplanes, x: Point, y: int) -> bool:
        scores, own = self.score(w, x), max(y, 0)
        rival = find_rival(scores, own)
        if scores[own] == scores[rival]:
            return not (w.first_wins and own < rival)
        return scores[own] < scores[rival]

    def update(self, w: Hyperplanes, x: Point, y: int) -> Hyperplanes:
        own = max(y, 0)
        signs = self._list_signs(w, np.array([own]), np.array([find_rival(self.score(w, x), own)]))
        moves = zip(w.planes, np.ravel(signs).tolist(), strict=True)
        return replace(w, planes=[plane.plus_point(x, sign * self.rate) for plane, sign in moves])

    def count_weights(self, data: Dataset) -> int:
        return len(data.classes) * (data.d + bool(self.bias))

    def check_start(self, data: Dataset, w0: Any = None, b0: Any = None) -> Initial:
        """`w0` has a row for each class, or those rows end to end."""
        k, size = len(data.classes), data.d + bool(self.bias)
        if k < 2:
            raise InputError("the multiclass perceptron needs at least two classes")
        if b0 is not None and fraction(b0, "b0"):
            raise InputError(f"the {self.title} takes no b0")
        if isinstance(w0, list | tuple | np.ndarray):
            w0 = np.asarray(w0, object)
            if w0.shape not in ((k, size), (k * size,)):
                last = ", the bias weight last" if self.bias else ""
                raise InputError(f"w0 must have {k} rows, one a class, of {size} weights{last}")
            w0 = w0.reshape(-1)
        return super().check_start(data, w0)

    def theorems(self, setting: Setting) -> list[Theorem]:
        return [Theorem("Multiclass Novikoff", novikoff)]

    def measure(self, data: Dataset) -> space.MulticlassGeometry:
        """The radius, and the largest margin of weights with a Frobenius norm of 1."""
        self.check_start(data)
        return space.measure_classes(data, self.bias)

    def prove_endless(self, data: Dataset) -> str | None:
        reduced = space.reduction(data, self.bias)
        if reduced is None or (witness := find_witness(reduced, bias=False)) is None:
            return None
        wins_ties = space.class_numbers(data)[:, None] < space.rivals_of(data)
        if self.tie == "first" and wins_ties.reshape(-1)[witness.rows].all():
            return None
        return "the data is not separable by a weight vector for each class"

    @classmethod
    def examples(cls) -> list[Self]:
        return [cls(), cls(0.1, "first", bias="1/3"), cls(bias=True, demote="all others")]

    def sample(self, seed: int) -> Dataset:
        from mistakebound.generators.multiclass import separable_classes

        return separable_classes(classes=3 if self.demote == "argmax" else 2, seed=seed)

    def load_kernels(self, run: ExactRun[Hyperplanes]) -> State:
        from mistakebound.learners._compiled.multiclass import MulticlassState

        return MulticlassState(run, self.rate, self.demote == "all others")

    def apply_updates(self, w: Hyperplanes, updates: Updates) -> Hyperplanes:
        moves = zip(w.planes, self._sign_updates(w, updates), strict=True)
        planes = [plane.plus_rows(updates.sum_steps(self.rate, signs)) for plane, signs in moves]
        return replace(w, planes=planes)

    def follow_weights(
        self, w: Hyperplanes, updates: Updates, at: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        moves = zip(w.planes, self._sign_updates(w, updates), strict=True)
        paths = [plane.follow_steps(updates.list_steps(self.rate, s), at) for plane, s in moves]
        weights, offsets = zip(*paths, strict=True)
        return np.stack(weights, axis=1), np.stack(offsets, axis=1)

    def _measure_lead(self, w: Hyperplanes, x: Point, y: int) -> Fraction:
        scores, own = self.score(w, x), max(y, 0)
        return scores[own] - scores[find_rival(scores, own)]

    def _sign_updates(self, w: Hyperplanes, updates: Updates) -> list[np.ndarray]:
        assert updates.notes is not None  # the rivals, which a batch chose by earlier weights
        return self._list_signs(w, np.maximum(updates.data.y[updates.rows], 0), updates.notes)

    def _list_signs(self, w: Hyperplanes, own: np.ndarray, rivals: np.ndarray) -> list[np.ndarray]:
        """For each class, whether each mistake adds its point (1), takes it off (−1) or neither."""
        return [
            (own == k).astype(np.int8) - (rivals == k if self.demote == "argmax" else own != k)
            for k in range(len(w.planes))
        ]


def novikoff(setting: Setting[MulticlassPerceptron]) -> Bound:
    """M ≤ 2R²/γ², plus 2‖W₀‖/(rate·γ) from other weights than zero.

    This is the perceptron on the rows (e_y − e_r) ⊗ x, whose squared length is at most 2R².
    Demoting every other class is no such step, and can raise ‖W‖² by more.
    """
    learner, w0 = setting.learner, setting.initial.w
    if learner.demote == "all others" and len(setting.data.classes) > 2:
        raise Declined("it does not cover demoting every other class")
    bound = bound_by_margin(setting)
    if w0 is None:
        return bound
    least, most = setting.require_margin().margin_squared
    square = 4 * w0.dot(w0) / learner.rate**2
    low, high = root_bounds(square / most)[0], root_bounds(square / least)[1]
    return Bound(bound.low + low, bound.high + high, f"2‖W₀‖/(rate·γ) + {bound.basis}")
