"""A perceptron fed one example at a time."""

from fractions import Fraction
from typing import Any

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.data.labels import Labels
from mistakebound.engine.state import RIGHT
from mistakebound.errors import InputError, quote
from mistakebound.exact.convert import as_vector
from mistakebound.exact.numbers import Number, nearest
from mistakebound.exact.rationals import Rationals
from mistakebound.families.linear.learner import LinearLearner
from mistakebound.families.linear.trace import LinearTrace
from mistakebound.families.linear.weights import Weights
from mistakebound.runs.run import run


class Online:
    """A linear learner that predicts and learns as examples arrive, in exact arithmetic.

    It keeps the examples, so that `trace()` can give the whole run and its bounds.

    >>> import mistakebound as mb
    >>> online = Online(mb.OriginPerceptron())
    >>> online.learn_one([1, 2], -1), online.predict_one([1, 0]), online.mistakes
    (True, -1, 1)
    """

    def __init__(self, learner: LinearLearner, *, w0: Any = None, b0: Number | None = None) -> None:
        if not isinstance(learner, LinearLearner):
            raise InputError(f"Online needs one of the linear perceptrons, not {quote(learner)}")
        self.learner, self.mistakes = learner, 0
        self._w = None if w0 is None else as_vector(w0, "w0")
        self._initial = learner.initial_weights(len(self._w or ()), self._w, b0)
        self.exact_b = self._initial.b
        self._points: list[Rationals] = []
        self._labels: list[int] = []

    @property
    def exact_w(self) -> tuple[Fraction, ...]:
        """The weights; empty until their number is known."""
        return () if self._w is None else tuple(self._w.fractions())

    @property
    def w(self) -> np.ndarray:
        return np.zeros(0) if self._w is None else self._w.floats()

    @property
    def b(self) -> float:
        return nearest(self.exact_b)

    def predict_one(self, x: Any) -> int:
        """-1 or +1. A score of zero follows the tie rule, and gives 0 if ties are mistakes."""
        point, weights = self._meet(x)
        score = weights.score(self.learner.rule, weights.w.dot(point))
        return (score > 0) - (score < 0) or self.learner.rule.tie_winner

    def learn_one(self, x: Any, y: int) -> bool:
        """Show one example, labelled -1/+1 or 0/1. Returns whether it was a mistake."""
        if y not in (-1, 0, 1):
            raise InputError(f"an online label must be -1/+1 or 0/1, not {quote(y)}")
        rule, sign = self.learner.rule, 1 if y > 0 else -1
        point, weights = self._meet(x)
        erred = weights.kind(rule, sign, weights.w.dot(point)) != RIGHT
        if erred:
            weights = weights.plus(rule, point * sign, sign)
            self.mistakes += 1
        self._w, self.exact_b = weights.w, weights.b
        self._points.append(point)
        self._labels.append(sign)
        return erred

    def trace(self) -> LinearTrace:
        """The examples so far, as one pass of a run."""
        points = [point.fractions() for point in self._points]
        data = Dataset(points, Labels(np.array(self._labels), (-1, 1)))
        return run(self.learner, data, order="once", w0=self._initial.w, b0=self._initial.b)

    def _meet(self, x: Any) -> tuple[Rationals, Weights]:
        point = as_vector(x, "x", None if self._w is None else len(self._w))
        if not len(point):
            raise InputError("x is empty")
        return point, Weights(self._w or Rationals.zeros(len(point)), self.exact_b)

    def __repr__(self) -> str:
        tally = f"{self.mistakes:,} mistakes on {len(self._labels):,} examples"
        return f"Online({self.learner!r}: {tally})"
