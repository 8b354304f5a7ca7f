"""The multiclass weights and predictions, derived on demand from the record of a run."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from mistakebound.core.trace import TABLE_VALUES, Trace
from mistakebound.exact.matrix import freeze
from mistakebound.exact.numbers import ROUNDOFF, nearest
from mistakebound.exact.rationals import Rationals
from mistakebound.families.multiclass import weights
from mistakebound.geometry.spaces.multiclass import class_numbers

_EXACT_VALUES = 200_000  # in the rows of a run whose floats still come from its exact weights
_TABLED_WEIGHTS = 40


class MulticlassTrace(Trace):
    """The run of a multiclass perceptron. Weights have a row for each of `data.classes`."""

    @property
    def rivals(self) -> np.ndarray:
        """The highest-scoring wrong class at each mistake; of several, the first."""
        assert self.notes is not None
        return self.notes

    @property
    def exact_w(self) -> list[list[Fraction]]:
        return [w[:-1].fractions() for w in self._weights]

    @property
    def exact_b(self) -> list[Fraction]:
        """The offset of each class: its weight on the bias input, times that input."""
        return [(w[-1:] * self.learner.constant).fractions()[0] for w in self._weights]

    @property
    def w(self) -> np.ndarray:
        return freeze(self._floats[0][:, :-1])

    @property
    def b(self) -> np.ndarray:
        return self._floats[0][:, -1] * nearest(self.learner.constant)

    @property
    def exact_progression(self) -> list[list[list[Fraction]]]:
        """The weights after each mistake, with any bias weight last in each row."""
        return [list(W) for W in zip(*(path.fractions() for path in self._paths), strict=True)]

    @property
    def progression(self) -> np.ndarray:
        return np.stack([path.floats() for path in self._paths], axis=1)

    def decision_function(self, X: Any) -> np.ndarray:
        """The score of each point for each class, in floats."""
        return self._points(X).floats @ self.w.T + self.b

    def predict(self, X: Any) -> np.ndarray:
        """The class of highest exact score, coded like `data.y`; of several, the first."""
        points, (W, drift) = self._points(X), self._floats
        with np.errstate(all="ignore"):
            scores = self.decision_function(points)
            length = points.width * (points.largest + 1e-300) + nearest(self.learner.constant)
            doubt = 4 * length * (drift + (points.width + 8) * ROUNDOFF * np.abs(W).max()) + 1e-300
            best, (second, first) = scores.argmax(axis=1), np.sort(scores, axis=1)[:, -2:].T
            unsure = np.flatnonzero(~(np.isfinite(scores).all(axis=1) & (first - second > doubt)))
        for row in unsure.tolist():
            exact = weights.scores(self.learner, self._weights, points, row)
            best[row] = exact.index(max(exact))
        return best if self.data.labels.multiclass else 2 * best - 1

    def columns(self) -> dict[str, Any]:
        names = np.array(self.data.classes, object)
        columns = super().columns() | {"y": names[class_numbers(self.data)[self.indices]]}
        columns["rival"] = names[self.rivals]
        return columns | self._weight_columns(Rationals.floats)

    def exact_columns(self) -> dict[str, Any]:
        if self.updates * self.data.d > TABLE_VALUES or not self.updates:
            return {}
        return self._weight_columns(lambda path: np.array(path.fractions()))

    def _weight_columns(self, written: Callable[[Rationals], np.ndarray]) -> dict[str, Any]:
        if self.learner.weight_count(self.data) > _TABLED_WEIGHTS:
            return {}
        return {
            f"w{j}[{name}]": column
            for name, path in zip(self.data.classes, self._paths, strict=True)
            for j, column in enumerate(written(path).T)
        }

    def learned(self) -> dict[str, Any]:
        return {"w": self.exact_w} | ({"b": self.exact_b} if self.learner.constant else {})

    def conventions(self, first: int = 0) -> dict[str, str]:
        named = super().conventions(first) | ({"w0": "zero"} if self.initial.w is None else {})
        return named | {"classes": ", ".join(map(str, self.data.classes[:12]))}

    @cached_property
    def _start(self) -> list[Rationals]:
        return weights.start(self.learner, self.data, self.initial)

    @cached_property
    def _weights(self) -> list[Rationals]:
        return weights.after(self.learner, self.data, self._start, self.indices, self.rivals)

    def _moves(self, k: int) -> np.ndarray:
        return weights.moves(self.learner, self.data, self.indices, self.rivals, k)

    @cached_property
    def _floats(self) -> tuple[np.ndarray, float]:
        """The weights in floats, and a bound on their error beyond one rounding."""
        data, step, used = self.data, nearest(self.learner.step), np.count_nonzero(self.counts)
        if used * data.matrix.width <= _EXACT_VALUES or not 1e-100 < data.matrix.largest < 1e100:
            return np.array([w.floats() for w in self._weights]), 1e-300
        W = np.array([w.floats() for w in self._start])
        for k, w in enumerate(W):
            times = np.bincount(self.indices, self._moves(k), data.n)
            w += step * np.append(times @ data.X, times.sum() * nearest(self.learner.constant))
        reach = step * self.updates * max(data.matrix.largest, nearest(self.learner.constant))
        return W, 2 * (used + 8) * ROUNDOFF * reach

    @cached_property
    def _paths(self) -> list[Rationals]:
        """For each class, its weights after each mistake."""
        self._check_history()
        used, places = np.unique(self.indices, return_inverse=True)
        rows = self.data.matrix.rows(used).appended(self.learner.constant)[places]
        kept = self.data.d + bool(self.learner.constant)
        paths = []
        for k, w in enumerate(self._start):
            sums = np.cumsum(rows.numerators * self._moves(k)[:, None], axis=0)
            path = Rationals(sums, rows.denominator) * self.learner.step + w
            paths.append(path[self.made_after - 1, :kept])
        return paths
