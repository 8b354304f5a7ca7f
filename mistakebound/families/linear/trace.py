"""Weights, scores and predictions, derived on demand from the record of a linear run."""

from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mistakebound.core.trace import Trace
from mistakebound.engine.state import TIE
from mistakebound.exact.dense import densify
from mistakebound.exact.numbers import nearest
from mistakebound.exact.rationals import Rationals
from mistakebound.families.linear.predict import score_signs
from mistakebound.families.linear.rule import LinearRule
from mistakebound.families.linear.weights import Weights

if TYPE_CHECKING:
    from mistakebound.families.linear.readouts import Hyperplane, Vote

_FEW_VALUES = 64  # so few that any floats are turned into exact decimals in microseconds
_PIECE = 1 << 15  # values gathered at a time
_EXACT_HISTORY = 200_000  # values in a progression that is still worked out exactly


class LinearTrace(Trace):
    """The run of a perceptron.

    Floats are the nearest to the exact values, except where those would be slow to find; then they
    are float sums. Under batch updates, "after a mistake" means after its batch.
    """

    @cached_property
    def exact_w(self) -> tuple[Fraction, ...]:
        return tuple(self.weights.w.fractions())

    @cached_property
    def exact_b(self) -> Fraction:
        return self.initial.b + self._rule.offset_step * int(self.data.y[self.indices].sum())

    @cached_property
    def weights(self) -> Weights:
        """The final exact weights."""
        return Weights.at(self.initial, self.data.d).after(self._rule, self.data, *self._support)

    @property
    def w(self) -> np.ndarray:
        """The final weights."""
        rows, counts = self._support
        matrix, step, unit = self.data.matrix, self._rule.step, self._unit
        if len(rows) * matrix.width <= _FEW_VALUES or self._extreme:
            return self.weights.w.floats()
        signed, total = (counts * self.data.y[rows]).astype(float), np.zeros(self.data.d)
        size = len(rows) if matrix.sparse else _PIECE // self.data.d + 1
        for first in range(0, len(rows), size):
            X = self.data.X[rows[first : first + size]]
            total += signed[first : first + size] @ (np.rint(X * float(unit)) if unit else X)
        if not unit:
            return self._w0 + nearest(step) * total
        if self.initial.w is not None:
            return (self.initial.w + Rationals.printed(total) * (step / unit)).floats()
        if max(step.numerator * np.abs(total).max(), step.denominator * unit) < 2**53:
            return total * step.numerator / (step.denominator * unit)  # one rounding
        return (Rationals.printed(total) * (step / unit)).floats()

    @property
    def b(self) -> float:
        """The final offset."""
        return nearest(self.exact_b)

    @property
    def progression(self) -> np.ndarray:
        """w after each mistake, one row each."""
        return self._float_path[self._after]

    @property
    def b_progression(self) -> np.ndarray:
        """b after each mistake."""
        levels, level_at = self._offsets
        return levels.floats()[level_at[self._after]]

    @property
    def exact_progression(self) -> list[list[Fraction]]:
        return self._path[self._after].fractions()

    @property
    def exact_b_progression(self) -> list[Fraction]:
        levels, level_at = self._offsets
        return levels[level_at[self._after]].fractions()

    @property
    def scores(self) -> np.ndarray:
        """w·x + b − threshold at each mistake, before its update."""
        if self._has_exact_history or self.data.matrix.sparse:
            return self._scores.floats()
        levels, level_at = self._offsets
        products = np.einsum(
            "ij,ij->i", self._float_path[self._before], densify(self.data.X[self.indices])
        )
        offsets = levels.floats()[level_at[self._before]] - nearest(self._rule.threshold)
        return np.where(self.codes == TIE, 0.0, products + offsets)

    @property
    def exact_scores(self) -> list[Fraction]:
        return self._scores.fractions()

    def predict(self, X: Any) -> np.ndarray:
        """The exact sign of each point's score. A zero score follows the tie rule, or gives 0."""
        signs = score_signs(self._points(X), self.weights.w, self.exact_b - self._rule.threshold)
        return np.where(signs == 0, self._rule.tie_winner, signs)

    def averaged(self) -> "Hyperplane":
        """The mean of the weights after each visit."""
        from mistakebound.families.linear.readouts import averaged

        return averaged(self)

    def voted(self) -> "Vote":
        """A vote of all the run's weights, each counted for the visits after which it stood."""
        from mistakebound.families.linear.readouts import voted

        return voted(self)

    def pocket(self) -> "Hyperplane":
        """The first of the run's weights that get the fewest rows wrong."""
        from mistakebound.families.linear.readouts import pocket

        return pocket(self)

    def columns(self) -> dict[str, Any]:
        columns = super().columns() | {"score": self.scores}
        if not self.data.matrix.sparse:  # a column for each of a million features helps no one
            columns |= {f"w{j}": column for j, column in enumerate(self.progression.T)}
        return columns | ({"b": self.b_progression} if self._rule.bias else {})

    def conventions(self, first: int = 0) -> dict[str, str]:
        return super().conventions(first) | ({"w0": "zero"} if self.initial.w is None else {})

    @property
    def _rule(self) -> LinearRule:
        return self.learner.rule

    @property
    def _support(self) -> tuple[np.ndarray, np.ndarray]:
        if self.mistakes < self.data.n // 16:
            return np.unique(self.indices, return_counts=True)
        rows = np.flatnonzero(self.counts)
        return rows, self.counts[rows]

    @property
    def _w0(self) -> Any:
        return 0.0 if self.initial.w is None else self.initial.w.floats()

    @property
    def _unit(self) -> int | None:
        """A factor that makes the rows whole numbers whose float sums are exact, if one does."""
        unit, largest = self.data.matrix.denominator, self.data.matrix.largest
        return (
            unit if unit and unit < 1e22 and (self.mistakes + 64) * largest * unit < 2**52 else None
        )

    @property
    def _extreme(self) -> bool:
        """Whether float sums might overflow or underflow."""
        sizes = self.data.matrix.largest, nearest(self._rule.step)
        return not all(1e-100 < size < 1e100 for size in sizes)

    @property
    def _has_exact_history(self) -> bool:
        return self.mistakes * self.data.d <= _EXACT_HISTORY or self._extreme

    @property
    def _before(self) -> Any:
        """For each mistake, the number of updates made before it."""
        return np.searchsorted(self.passes, self.passes) if self.order.batched else np.s_[:-1]

    @property
    def _after(self) -> Any:
        if self.order.batched:
            return np.searchsorted(self.passes, self.passes, side="right")
        return np.s_[1:]

    @cached_property
    def _path(self) -> Rationals:
        """w after 0, 1, 2, ... updates."""
        self._check_history()
        distinct, places = np.unique(self.indices, return_inverse=True)
        rows, d = self.data.matrix.rows(distinct)[places], self.data.d
        updates = rows.numerators * self.data.y[self.indices].astype(object)[:, None]
        sums = np.cumsum(np.vstack([np.zeros(d, object), updates]), axis=0)
        return Rationals(sums, rows.denominator) * self._rule.step + Weights.at(self.initial, d).w

    @property
    def _float_path(self) -> np.ndarray:
        if self._has_exact_history:
            return self._path.floats()
        self._check_history()
        path = np.zeros((self.mistakes + 1, self.data.d))
        np.multiply(
            densify(self.data.X[self.indices]), self.data.y[self.indices][:, None], out=path[1:]
        )
        unit = self._unit
        if unit is None:
            return self._w0 + nearest(self._rule.step) * np.cumsum(path, axis=0, out=path)
        np.cumsum(np.rint(path * float(unit), out=path), axis=0, out=path)
        return self._w0 + path / nearest(unit / self._rule.step)

    @cached_property
    def _offsets(self) -> tuple[Rationals, np.ndarray]:
        """The values that b takes, and which of them it has after 0, 1, 2, ... updates."""
        net = np.concatenate([[0], np.cumsum(self.data.y[self.indices])])
        levels = Rationals(np.arange(net.min(), net.max() + 1).astype(object))
        return levels * self._rule.offset_step + Rationals.of([self.initial.b]), net - net.min()

    @property
    def _scores(self) -> Rationals:
        """Exact scores, in time and memory that follow the values stored in the mistaken rows."""
        matrix, count, (levels, level_at) = self.data.matrix, self.mistakes, self._offsets
        positions, owners, columns = matrix.entries(self.indices)
        distinct, places = np.unique(positions, return_inverse=True)
        x = matrix.exact(distinct)[places]
        # Sorted by column and then by time, the updates so far to one weight are a stretch.
        keys = columns.astype(np.int64) * count
        ranked = np.argsort(keys + owners)
        updates = x.numerators * self.data.y[self.indices][owners]
        sums = np.cumsum(np.append(0, updates[ranked]))
        before = np.arange(count + 1)[self._before][owners]
        first, last = np.searchsorted((keys + owners)[ranked], [keys, keys + before])
        w = Rationals(sums[last] - sums[first], x.denominator) * self._rule.step
        if self.initial.w is not None:
            w += self.initial.w[columns]
        products = np.zeros(count, object)
        np.add.at(products, owners, w.numerators * x.numerators)
        offsets = levels[level_at[self._before]] + Rationals.of([-self._rule.threshold])
        return Rationals(products, w.denominator * x.denominator) + offsets
