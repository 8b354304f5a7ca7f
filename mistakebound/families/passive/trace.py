"""The weights of a passive-aggressive run, found by making its updates again."""

from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from mistakebound import jit
from mistakebound.core.trace import TABLE_VALUES, Trace, weight_columns
from mistakebound.engine.state import TIE
from mistakebound.exact.matrix import freeze
from mistakebound.exact.numbers import fraction, nearest
from mistakebound.exact.rationals import Rationals
from mistakebound.families.linear.predict import score_signs
from mistakebound.families.passive.exact import ExactWeights
from mistakebound.families.passive.state import Given, PassiveState, update


class PassiveTrace(Trace):
    """The run of a passive-aggressive learner. Its arrays have an entry for each update."""

    @property
    def exact_w(self) -> tuple[Fraction, ...] | None:
        """The final weights; None if their denominators have grown too long."""
        return None if self._exact is None else tuple(self._exact[:-1].fractions())

    @property
    def exact_b(self) -> Fraction | None:
        if self._exact is None:
            return None
        offset: Fraction = self._exact[-1:].fractions()[0] * self.learner.constant
        return offset

    @property
    def w(self) -> np.ndarray:
        return freeze(self._final[:-1])

    @property
    def b(self) -> float:
        return float(self._final[-1]) * nearest(self.learner.constant)

    @property
    def progression(self) -> np.ndarray:
        """w after each update, one row each."""
        return self._path[self.made_after, :-1]

    @property
    def b_progression(self) -> np.ndarray:
        return self._path[self.made_after, -1] * nearest(self.learner.constant)

    @property
    def scores(self) -> np.ndarray:
        """w·x + b before each update."""
        before, rows = self._path[self.made_before], self.data.X[self.indices]
        scores = (rows * before[:, :-1]).sum(axis=1) + before[:, -1] * nearest(
            self.learner.constant
        )
        return np.where(self.codes == TIE, 0.0, scores)

    def decision_function(self, X: Any) -> np.ndarray:
        """The final score of each point, in floats."""
        return self._points(X).floats @ self.w + self.b

    def predict(self, X: Any) -> np.ndarray:
        """The sign of each score, under the exact weights or, failing those, under w and b."""
        w, b = self._exact, self.exact_b
        if w is None or b is None:
            w, b = Rationals.printed(self._final), fraction(self.b)
        signs = score_signs(self._points(X), w[:-1], b)
        return np.where(signs == 0, self.learner.tie_winner, signs)

    def columns(self) -> dict[str, Any]:
        if self.data.matrix.sparse:  # each score would need a dense vector of weights
            return super().columns()
        offset = {"b": self.b_progression} if self.learner.constant else {}
        return super().columns() | weight_columns(self.scores, self.progression) | offset

    def exact_columns(self) -> dict[str, Any]:
        if self.data.matrix.sparse or self.order.batched or not self._short:
            return {}
        weights, scores = ExactWeights(self.learner, self.data, self.initial), []
        path = np.empty((self.updates, self.data.d + 1), object)
        for k, row in enumerate(self.indices.tolist()):
            scores.append(weights.signed_score(row) * int(self.data.y[row]))
            weights.learn([row])
            path[k] = weights.w.fractions() if weights.w else None
        offset = {"b": path[:, -1] * self.learner.constant} if self.learner.constant else {}
        return weight_columns(scores, path[:, :-1]) | offset

    def learned(self) -> dict[str, Any]:
        w, b = (self.exact_w, self.exact_b) if self._short else (self.w.tolist(), self.b)
        return {"w": w} | ({"b": b} if self.learner.constant else {})

    def conventions(self, first: int = 0) -> dict[str, str]:
        return super().conventions(first) | ({"w0": "zero"} if self.initial.w is None else {})

    @cached_property
    def _exact(self) -> Rationals | None:
        weights = ExactWeights(self.learner, self.data, self.initial)
        weights.learn(self.indices)
        return weights.w

    @property
    def _short(self) -> bool:
        """Whether the exact weights are quick to find and fit to print."""
        if self.updates * (self.data.d + 20) > TABLE_VALUES or self._exact is None:
            return False
        return self._exact.denominator < 10**30

    @cached_property
    def _final(self) -> np.ndarray:
        return self._exact.floats() if self._short and self._exact else self._replayed(1)[0]

    @cached_property
    def _path(self) -> np.ndarray:
        """The weights after 0, 1, 2, ... updates, that of the bias input last."""
        self._check_history()
        return self._replayed(self.updates + 1)

    def _replayed(self, kept: int) -> np.ndarray:
        state, path = (
            PassiveState(self.learner, self.data, self.initial),
            np.empty((kept, self.data.d + 1)),
        )
        values = self.updates * state.width + path.size
        jit.call(_replay, state.given, state.memory, self.indices, path, values=values)
        return path


@jit.kernel
def _replay(given: Given, memory: np.ndarray, rows: np.ndarray, path: np.ndarray) -> None:
    """Make the updates, and keep as many of the last weight vectors as `path` holds."""
    for made in range(len(rows) + 1):
        if made:
            update(given, memory, rows[made - 1])
        place = made - (len(rows) + 1 - len(path))
        if place >= 0:
            for j in range(given.d + 1):
                path[place, j] = memory[j]
