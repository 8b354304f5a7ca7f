"""A learner fed one example at a time."""

from fractions import Fraction
from typing import Any

import numpy as np

from mistakebound.classifiers.classifier import Classifier
from mistakebound.data.dataset import Dataset
from mistakebound.data.labels import Labels
from mistakebound.engine.orders import Order
from mistakebound.engine.state import LOSS, RIGHT
from mistakebound.errors import InputError, quote
from mistakebound.exact.convert import as_vector
from mistakebound.exact.numbers import Number, nearest
from mistakebound.exact.rationals import Rationals
from mistakebound.exact.vectors import Point, TypedPoint
from mistakebound.learner import Learner
from mistakebound.model import ExactRun
from mistakebound.runs import check_learner, run
from mistakebound.text.words import format_count
from mistakebound.trace import Trace


class Online:
    """A learner that predicts and learns as examples arrive, in exact arithmetic.

    It keeps the examples, so that `trace()` can give the whole run and its bounds.

    Parameters
    ----------
    learner
        Any learner of two classes, your own included, but the kernel perceptron.
    w0, b0
        The initial weights and offset.
    seed
        Fixes a randomised learner's coins.

    Examples
    --------
    >>> import mistakebound as mb
    >>> online = Online(mb.OriginPerceptron())
    >>> online.learn_one([1, 2], -1), online.predict_one([1, 0]), online.mistakes
    (True, -1, 1)
    """

    def __init__(
        self, learner: Learner, *, w0: Any = None, b0: Number | None = None, seed: int = 0
    ) -> None:
        check_learner(learner)
        if not learner.streams:
            raise InputError(f"the {learner.title} needs all its data first; use run")
        self.learner, self.mistakes = learner, 0
        self._w0, self._b0 = None if w0 is None else as_vector(w0, "w0"), learner.check_offset(b0)
        self._order = Order("once", seed=seed)
        self._run: ExactRun | None = None  # until an example tells the number of features
        self._points: list[Rationals] = []
        self._labels: list[int] = []

    @property
    def w(self) -> np.ndarray:
        """The weights; empty until their number is known."""
        return self._classifier.w if self._run else np.array(self.exact_w, float)

    @property
    def b(self) -> float:
        return self._classifier.b if self._run else nearest(self._b0)

    @property
    def exact_w(self) -> tuple[Fraction, ...] | None:
        if self._run:
            return self._classifier.exact_w
        return () if self._w0 is None else tuple(self._w0.fractions())

    @property
    def exact_b(self) -> Fraction | None:
        return self._classifier.exact_b if self._run else self._b0

    def predict_one(self, x: Any) -> int:
        """-1 or +1. A score of zero follows the tie rule, and gives 0 if ties are mistakes."""
        point, exact = self._meet(x)
        return exact.classifier.predict_one(point)

    def learn_one(self, x: Any, y: int) -> bool:
        """Show one example, labelled -1/+1 or 0/1. Returns whether it was a mistake."""
        if y not in (-1, 0, 1):
            raise InputError(f"an online label must be -1/+1 or 0/1, not {quote(y)}")
        (point, exact), sign = self._meet(x), 1 if y > 0 else -1
        model = exact.model
        if reason := model.explain_halt(exact.w):
            raise InputError(f"the {self.learner.title} cannot go on: {reason}")
        kind = model.judge_visit(exact.w, model.read_point(point), sign)
        if kind != RIGHT:
            exact.w = model.update(exact.w, model.read_point(point), sign)
        self._run, erred = exact, kind not in (RIGHT, LOSS)
        self._points.append(point.values)
        self._labels.append(sign)
        self.mistakes += erred
        return erred

    def trace(self) -> Trace:
        """The examples so far, as one pass of a run."""
        points = [point.fractions() for point in self._points]
        data = Dataset(points, Labels(np.array(self._labels), (-1, 1)))
        return run(self.learner, data, order=self._order, w0=self._w0, b0=self._b0)

    @property
    def _classifier(self) -> Classifier:
        assert self._run
        return self._run.classifier

    def _meet(self, x: Any) -> tuple[Point, ExactRun]:
        """The point, and the run so far or else one that starts with so many features."""
        point = TypedPoint(as_vector(x, "x", self._run.data.d if self._run else None))
        if self._run:
            return point, self._run
        if not len(point.values):
            raise InputError("x is empty")
        data = Dataset(point.matrix, [1])
        initial = self.learner.check_start(data, self._w0, self._b0)
        return point, self.learner.start_run(data, initial, self._order)

    def __repr__(self) -> str:
        counts = format_count(self.mistakes, "mistake"), format_count(len(self._labels), "example")
        return f"Online({self.learner!r}: {' on '.join(counts)})"
