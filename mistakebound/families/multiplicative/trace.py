"""Winnow's weights, scores and predictions, derived on demand from the record of its run."""

from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from mistakebound.core.trace import TABLE_VALUES, Trace, weight_columns
from mistakebound.engine.state import TIE
from mistakebound.exact.dense import densify
from mistakebound.exact.numbers import ROUNDOFF, nearest
from mistakebound.exact.rationals import Rationals
from mistakebound.families.multiplicative.rule import WinnowRule
from mistakebound.families.multiplicative.state import signed_sum

_WRITTEN_BITS = 4_000  # in the longest weight that is still written out exactly
_TABLED_POWER = 40


class WinnowTrace(Trace):
    """The run of Winnow. Weights are not normalised; out of float range, they read inf or 0."""

    @cached_property
    def exponents(self) -> Rationals:
        """Σy·x over the mistakes, exactly. Each weight is its start times a power of this."""
        return signed_sum(self.data, self.indices)

    @cached_property
    def exact_w(self) -> tuple[Fraction, ...] | None:
        """The final weights; None if they are powers that no fraction of modest size writes."""
        base, powers = self._rule.base, (self.exponents * self._rule.rate).fractions()
        if base is None or any(power.denominator > 1 for power in powers):
            return None
        if max(map(abs, powers)) * base.numerator.bit_length() > _WRITTEN_BITS:
            return None
        return tuple(w0 * base**k for w0, k in zip(self._w0.fractions(), powers, strict=True))

    @property
    def w(self) -> np.ndarray:
        """The final weights."""
        return self._weights(self.exponents.floats())

    @property
    def progression(self) -> np.ndarray:
        """w after each mistake, one row each."""
        return self._weights(self._path[self.made_after])

    @property
    def scores(self) -> np.ndarray:
        """w·x − threshold at each mistake, before its update."""
        rows, weights = self._rows, self._weights(self._path[self.made_before])
        with np.errstate(all="ignore"):
            scores = np.where(rows != 0, weights * rows, 0).sum(axis=1)
        return np.where(self.codes == TIE, 0.0, scores - nearest(self._rule.threshold))

    def decision_function(self, X: Any) -> np.ndarray:
        """Each point's score in floats, divided by the heaviest weight if that is above e³⁰⁰."""
        return self._scored(self._points(X).floats)[0]

    def predict(self, X: Any) -> np.ndarray:
        """The exact sign of each point's score. A zero score follows the tie rule, or gives 0."""
        points = self._points(X)
        scores, errors = self._scored(points.floats)
        signs = (scores > 0).astype(np.int64) - (scores < 0)
        for row in np.flatnonzero(~(np.isfinite(scores) & (np.abs(scores) > errors))):
            positions, _, columns = points.entries(np.array([row]))
            x = points.exact(positions)
            signs[row] = self._rule.sign(x, self._w0[columns], self.exponents[columns])
        return np.where(signs == 0, self._rule.tie_winner, signs)

    def columns(self) -> dict[str, Any]:
        if self.data.matrix.sparse:  # each score would need a dense vector of weights
            return super().columns()
        return super().columns() | weight_columns(self.scores, self.progression)

    def exact_columns(self) -> dict[str, Any]:
        rule, data = self._rule, self.data
        if rule.base is None or data.matrix.sparse or self.updates * data.d > TABLE_VALUES:
            return {}
        rows = self.data.matrix.rows(self.indices)
        if rows.denominator > 1 or np.abs(self._path).max() > _TABLED_POWER:
            return {}
        powers = np.array(rule.base) ** self._path.astype(int).astype(object)
        path = powers * self._w0.fractions()
        scores = (path[self.made_before] * rows.numerators).sum(axis=1) - rule.threshold
        return weight_columns(scores, path[self.made_after])

    def learned(self) -> dict[str, Any]:
        return {"w": list(self.exact_w or self.w.tolist())}

    def conventions(self, first: int = 0) -> dict[str, str]:
        return super().conventions(first) | ({"w0": "ones"} if self.initial.w is None else {})

    @cached_property
    def _rule(self) -> WinnowRule:
        rule: WinnowRule = self.learner.rule(self.data)
        return rule

    @cached_property
    def _w0(self) -> Rationals:
        return self.initial.w or Rationals(np.ones(self.data.d, object))

    @property
    def _rows(self) -> np.ndarray:
        self._check_history()
        return densify(self.data.X[self.indices])

    @property
    def _path(self) -> np.ndarray:
        """The exponents after 0, 1, 2, ... updates."""
        steps = self._rows * self.data.y[self.indices, None]
        with np.errstate(over="ignore"):
            return np.cumsum(np.vstack([np.zeros(self.data.d), steps]), axis=0)

    def _weights(self, s: np.ndarray) -> np.ndarray:
        rule = self._rule
        with np.errstate(over="ignore"):
            if rule.base is not None:
                return self._w0.floats() * nearest(rule.base) ** (nearest(rule.rate) * s)
            growth = 2 * np.sinh(rule.eta * s) if rule.signed else np.exp(rule.eta * s)
            return self._w0.floats() * growth

    def _scored(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Scores and their errors, bounded as in `state` but with no drift."""
        rule, start = self._rule, np.log(self._w0.floats())
        with np.errstate(all="ignore"):
            powers = rule.eta * self.exponents.floats()
            top = (start + (np.abs(powers) if rule.signed else powers)).max()
            shift = top if abs(top) > 300 else 0.0
            up = np.exp(start + powers - shift)
            down = np.exp(start - powers - shift) if rule.signed else 0.0
            threshold = nearest(rule.threshold) and nearest(rule.threshold) * np.exp(-shift)
            sizes = np.abs(powers).max() + np.abs(start).max() + abs(shift)
            relative = 2 * ROUNDOFF * (10 * sizes + self.data.d + 12)
            reach = abs(X) @ (relative * (up + down) + 1e-300) + relative * abs(threshold) + 1e-170
            return X @ (up - down) - threshold, reach if relative < 0.1 else reach + np.inf
