"""Scores under the final weights of linear runs: floats, made exact wherever a choice hangs on it.

The exact weights of a long run on measured floats take longer to find than the run did, so they
are asked for only when a score falls within the proved error of a decision.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.engine.orders import Order
from mistakebound.estimators.base import Each
from mistakebound.estimators.resuming import one_pass
from mistakebound.exact.matrix import Matrix, freeze
from mistakebound.exact.numbers import ROUNDOFF, nearest
from mistakebound.exact.rationals import Rationals
from mistakebound.families.linear.trace import LinearTrace
from mistakebound.families.linear.weights import Weights

_FLOOR = 1e-140  # added to each magnitude in an error bound, to cover underflow


@dataclass(frozen=True, eq=False)
class _Estimate:
    w: np.ndarray
    largest: float
    error: float  # of each weight
    used: np.ndarray  # False where a weight is exactly zero because nothing ever moved it


class Hyperplanes:
    """One hyperplane for two classes, or one for each class against the rest."""

    def __init__(self, traces: list[LinearTrace]) -> None:
        self.traces = traces
        self.mistakes = np.array([trace.mistakes for trace in traces])

    def resumed(self, learner: Any, problems: list[Dataset], order: Order, each: Each) -> Self:
        """Only the exact weights carry over, so a call costs the same however many came before."""
        pairs = list(zip(problems, self.weights, strict=True))
        passes = each(lambda pair: one_pass(learner, pair[0], order, pair[1]), pairs)
        model = type(self)([trace for trace, _ in passes])
        model.weights = [weights for _, weights in passes]
        model.mistakes += self.mistakes
        return model

    @cached_property
    def weights(self) -> list[Weights]:
        return [trace.weights for trace in self.traces]

    @cached_property
    def coef(self) -> np.ndarray:
        return freeze(np.array([trace.w for trace in self.traces]))

    @cached_property
    def intercept(self) -> np.ndarray:
        return freeze(np.array([trace.b for trace in self.traces]))

    def release(self) -> None:
        """Free the dense floats, which are worked out again on demand."""
        for name in ("coef", "_estimates", "_columns"):
            vars(self).pop(name, None)

    def decide(self, points: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """A column of scores for each hyperplane, and each point's class number."""
        with np.errstate(all="ignore"):  # overflow gives an infinite error, so all is made exact
            scores = points.floats @ self._columns + self.intercept
            error = self._error(points)
            if len(self.traces) == 1:
                chosen, lead = (scores[:, 0] > 0).astype(int), np.abs(scores[:, 0])
                unsure = np.flatnonzero(~(lead > error))
            else:
                chosen = scores.argmax(axis=1)
                best = np.take_along_axis(scores, chosen[:, None], axis=1)
                beaten = np.count_nonzero(scores < best - 2 * error, axis=1)
                unsure = np.flatnonzero(beaten < len(self.traces) - 1)
        if len(unsure):
            exact = self._exact(points, unsure)
            scores[unsure] = exact.floats()
            if len(self.traces) > 1:
                chosen[unsure] = exact.numerators.argmax(axis=1)
            else:
                least = 0 if self.traces[0].learner.rule.tie_winner > 0 else 1
                chosen[unsure] = exact.numerators[:, 0] >= least
        return scores, chosen

    @cached_property
    def _estimates(self) -> list[_Estimate]:
        return [_estimate(trace) for trace in self.traces]

    @cached_property
    def _columns(self) -> np.ndarray:
        return np.column_stack([estimate.w for estimate in self._estimates])

    def _error(self, points: Matrix) -> float:
        """The weights' error, then twice that of k products and an offset: (k + 6)u of them."""
        length = points.width * points.largest + _FLOOR  # at least Σ|x|
        largest, drift = np.max([(e.largest, e.error) for e in self._estimates], axis=0)
        reach = (largest + _FLOOR) * length + np.abs(self.intercept).max()
        error = drift * length + 2 * (points.width + 6) * ROUNDOFF * reach
        return error if reach < 1e300 else math.inf

    def _exact(self, points: Matrix, rows: np.ndarray) -> Rationals:
        positions, _, columns = points.entries(rows)
        columns = columns[points.values[positions] != 0]
        scores = []
        for k, (trace, estimate) in enumerate(zip(self.traces, self._estimates, strict=True)):
            meets = estimate.used[columns].any()  # often not, for sparse rows
            products = points.products(rows, self.weights[k].w) if meets else None
            scores.append((products or Rationals.zeros(len(rows))) + Rationals.of([trace.exact_b]))
        common = math.lcm(*(score.denominator for score in scores))
        return Rationals(np.column_stack([score.over(common) for score in scores]), common)


def _estimate(trace: LinearTrace) -> _Estimate:
    """w₀ + step·Σ count·y·x over k rows, with an error that does not grow with k.

    With S = mistakes·max|x|, each value is split into a multiple of a power of two near 2⁻⁵¹·S,
    and a rest below that. The multiples sum without rounding, and the sum of the rests is off by
    at most (k + 1)u·mistakes·2⁻⁵⁰·S. The values themselves are off by 4u·S in all, and four more
    roundings finish the job. The bound takes each term twice.
    """
    data, rows = trace.data, np.flatnonzero(trace.counts)
    signed = (trace.counts[rows] * data.y[rows]).astype(float)
    updates = data.matrix.take(rows)
    size = trace.mistakes * data.matrix.largest + _FLOOR
    unit = math.ldexp(1, math.frexp(size)[1] - 51)
    coarse = np.rint(updates.values / unit) * unit
    total = signed @ updates.with_values(coarse).floats
    total += signed @ updates.with_values(updates.values - coarse).floats
    used = np.abs(signed) @ abs(updates.floats) > 0

    step, start = nearest(trace.learner.rule.step), trace.initial.w
    w0 = np.zeros(1) if start is None else start.floats()
    roundings = 8 + (len(rows) + 1) * trace.mistakes * 2.0**-50
    error = 2 * roundings * ROUNDOFF * ((step + _FLOOR) * size + np.abs(w0).max())
    w = w0 + step * total
    used |= start is not None and start.numerators != 0
    return _Estimate(w, float(np.abs(w).max()), error, used)
