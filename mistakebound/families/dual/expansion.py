"""The function that a kernel perceptron has learned, and the trace of its run."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from mistakebound.core.trace import TABLE_VALUES, Trace, points_like
from mistakebound.data.dataset import Dataset
from mistakebound.engine.state import TIE
from mistakebound.errors import InputError
from mistakebound.exact.matrix import freeze
from mistakebound.exact.numbers import ROUNDOFF, nearest
from mistakebound.exact.rationals import Rationals
from mistakebound.geometry.gram import Polynomial

_MOST_TERMS = 5_000_000  # monomials times support rows


@dataclass(frozen=True, eq=False, repr=False)
class Expansion:
    """f(z) = Σ αᵢ·yᵢ·K(xᵢ, z) + b, where αᵢ counts the mistakes on row i."""

    learner: Any
    data: Dataset
    alpha: np.ndarray

    @cached_property
    def support(self) -> np.ndarray:
        """The rows with a non-zero α."""
        return freeze(np.flatnonzero(self.alpha))

    @cached_property
    def coefficients(self) -> np.ndarray:
        """α·y for each row of the support."""
        return freeze(self.alpha[self.support] * self.data.y[self.support])

    @property
    def exact_b(self) -> Fraction:
        return Fraction(self.learner.constant**2 * int(self.coefficients.sum()))

    def decision_function(self, X: Any) -> np.ndarray:
        """f at each point, in floats."""
        gram = self.learner.gram(self.data, points_like(self.data, X))
        return gram.sums(self.support, self.coefficients)[0] + nearest(self.exact_b)

    def predict(self, X: Any) -> np.ndarray:
        """The exact sign of f at each point. A zero follows the tie rule, or gives 0."""
        gram, b = self.learner.gram(self.data, points_like(self.data, X)), self.exact_b
        scores, errors = gram.sums(self.support, self.coefficients)
        scores += nearest(b)
        signs = np.sign(scores).astype(np.int64)
        for j in np.flatnonzero(np.abs(scores) <= errors + 4 * ROUNDOFF * abs(nearest(b))).tolist():
            signs[j] = gram.sign(self.support, self.coefficients, b, j)[0]
        return np.where(signs == 0, self.learner.tie_winner, signs)

    def monomials(self) -> dict[tuple[int, ...], Fraction]:
        """For a polynomial kernel, f − b written out: (0, 0, 1) maps to the factor of z₀²z₁."""
        gram, d = self.learner.gram(self.data), self.data.d
        if not isinstance(gram, Polynomial):
            raise InputError("only linear and polynomial kernels give a polynomial")
        if math.comb(d + gram.degree, d) * max(len(self.support), 1) > _MOST_TERMS:
            raise InputError("the polynomial has too many terms to write out")
        X, found = self.data.matrix.rows(self.support), {}
        for size in range(0 if gram.coef0 else gram.degree, gram.degree + 1):
            scale = (gram.gamma / X.denominator) ** size * gram.coef0 ** (gram.degree - size)
            for term in itertools.combinations_with_replacement(range(d), size):
                repeats = math.prod(math.factorial(term.count(j)) for j in set(term))
                total = self.coefficients.astype(object) @ X.numerators[:, term].prod(axis=1)
                found[term] = scale * total * (math.perm(gram.degree, size) // repeats)
        return found

    def __repr__(self) -> str:
        return f"Expansion({self.learner!r}, {len(self.support):,} support rows)"


class DualTrace(Trace):
    """The run of a kernel perceptron. Its dual coefficients `alpha` are the mistakes per row."""

    @property
    def alpha(self) -> np.ndarray:
        return self.counts

    @cached_property
    def expansion(self) -> Expansion:
        """The final function."""
        return Expansion(self.learner, self.data, self.alpha)

    @property
    def support(self) -> np.ndarray:
        """The rows with a non-zero α."""
        return self.expansion.support

    @property
    def exact_b(self) -> Fraction:
        return self.expansion.exact_b

    @property
    def b(self) -> float:
        return nearest(self.exact_b)

    @property
    def scores(self) -> np.ndarray:
        """The score at each mistake, before its update, in floats."""
        gram, support = self.learner.gram(self.data), self.support
        offset, places = nearest(self.learner.constant**2), np.searchsorted(support, self.indices)
        scores, signs = np.zeros(self.updates), self.data.y[self.indices]
        order = np.argsort(places, kind="stable")
        ends = np.cumsum(self.alpha[support])[:-1]
        for row, mistakes in zip(support.tolist(), np.split(order, ends), strict=False):
            steps = signs * (gram.values(support, [row])[places, 0] + offset)
            scores[mistakes] = np.concatenate([[0], np.cumsum(steps)])[self.made_before[mistakes]]
        return np.where(self.codes == TIE, 0.0, scores)

    def decision_function(self, X: Any) -> np.ndarray:
        """The final score of each point, in floats."""
        return self.expansion.decision_function(X)

    def predict(self, X: Any) -> np.ndarray:
        return self.expansion.predict(X)

    def columns(self) -> dict[str, Any]:
        return super().columns() | {"score": self.scores}

    def exact_columns(self) -> dict[str, Any]:
        gram, y = self.learner.gram(self.data), self.data.y
        if gram.rounded or not gram.rational or self.updates**2 * self.data.d > 10 * TABLE_VALUES:
            return {}
        scores, offset = [], Rationals.of([self.learner.constant**2])
        for row, made in zip(self.indices.tolist(), self.made_before.tolist(), strict=True):
            rows = self.indices[:made]
            scores.append((gram.exact(rows, row) + offset).dot(Rationals(y[rows].astype(object))))
        return {"score": scores}

    def learned(self) -> dict[str, Any]:
        offset = {"b": self.exact_b} if self.learner.constant else {}
        return {"alpha": self.alpha.tolist()} | offset
