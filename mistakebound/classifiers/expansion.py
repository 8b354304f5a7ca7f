"""A function in a kernel's feature space, as a sum over the rows of the data."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from mistakebound.classifiers.classifier import Classifier, NoSuchValue, Score
from mistakebound.data.dataset import Dataset
from mistakebound.data.matching import match_columns
from mistakebound.errors import InputError
from mistakebound.exact.matrix import Matrix, freeze
from mistakebound.exact.numbers import ROUNDOFF, nearest
from mistakebound.exact.rationals import Rationals
from mistakebound.exact.vectors import Point, RowSum, Weights
from mistakebound.geometry.gram import Gram, Polynomial

_MOST_TERMS = 5_000_000  # monomials times support rows
_EXACT_VALUES = 20_000  # in the support of a function whose scores are still given exactly


@dataclass(frozen=True, eq=False, repr=False)
class Expansion(Classifier):
    """f(z) = Σ αᵢ·yᵢ·(K(xᵢ, z) + bias²), where αᵢ = counts[i]/parts.

    `kernel` pairs the data's rows with other points. If it is `linear`, f has weights w.
    """

    data: Dataset
    kernel: Callable[[Matrix], Gram]
    counts: np.ndarray
    bias: Fraction = Fraction(0)
    tie_winner: int = 0
    linear: bool = False
    parts: int = 1

    @property
    def alpha(self) -> np.ndarray:
        return self.counts if self.parts == 1 else self.counts / self.parts

    @cached_property
    def support(self) -> np.ndarray:
        """The rows with a non-zero α."""
        return freeze(np.flatnonzero(self.counts))

    @property
    def w(self) -> np.ndarray:
        return self._weights.floats

    @property
    def exact_w(self) -> tuple[Fraction, ...] | None:
        return tuple(self._weights.exact.fractions()) if self.linear else None

    @property
    def b(self) -> float:
        return nearest(self.exact_b)

    @property
    def exact_b(self) -> Fraction:
        return self.bias**2 * Fraction(int(self._signed.sum()), self.parts)

    def list_numbers(self, most: int | None = None) -> dict[str, Any]:
        counts = self.counts[:most].tolist()
        alpha = counts if self.parts == 1 else [Fraction(count, self.parts) for count in counts]
        return {"alpha": alpha} | ({"b": self.exact_b} if self.bias else {})

    def decision_function(self, X: Any) -> np.ndarray:
        """f at each point, in floats."""
        return self.settle(match_columns(self.data, X))[0]

    def predict(self, X: Any) -> np.ndarray:
        return super().predict(match_columns(self.data, X))

    def score(self, x: Point) -> Score:
        gram, small = self.kernel(x.matrix), len(self.support) * len(x.columns) <= _EXACT_VALUES
        if not len(self.support):
            return Fraction(0)
        if gram.rounded or not (gram.rational and small):
            return super().score(x)
        coefficients = Rationals(self._signed.astype(object), self.parts)
        return gram.exact(self.support, x.row).dot(coefficients) + self.exact_b

    def estimate(self, points: Matrix) -> tuple[np.ndarray, np.ndarray]:
        totals, errors = self.kernel(points).sums(
            self.support, self._signed.astype(float) / self.parts
        )
        return totals + self.b, errors + 4 * ROUNDOFF * (np.abs(totals) + abs(self.b))

    def find_sign(self, x: Point) -> int:
        return self._find_signs(self.kernel(x.matrix), [x.row])[0]

    def monomials(self) -> dict[tuple[int, ...], Fraction]:
        """For a polynomial kernel, f − b written out: (0, 0, 1) maps to the factor of z₀²z₁."""
        gram, d = self.kernel(self.data.matrix), self.data.d
        if not isinstance(gram, Polynomial):
            raise InputError("only linear and polynomial kernels give a polynomial")
        if math.comb(d + gram.degree, d) * max(len(self.support), 1) > _MOST_TERMS:
            raise InputError("the polynomial has too many terms to write out")
        X, found = self.data.matrix.rows(self.support), {}
        for size in range(0 if gram.coef0 else gram.degree, gram.degree + 1):
            scale = (gram.gamma / X.denominator) ** size * gram.coef0 ** (gram.degree - size)
            for term in itertools.combinations_with_replacement(range(d), size):
                repeats = math.prod(math.factorial(term.count(j)) for j in set(term))
                total = self._signed.astype(object) @ X.numerators[:, term].prod(axis=1)
                found[term] = scale * total * (math.perm(gram.degree, size) // repeats) / self.parts
        return found

    def _look_closer(
        self, points: Matrix, rows: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        return scores, np.array(self._find_signs(self.kernel(points), rows.tolist()))

    def _find_signs(self, gram: Gram, columns: list[int]) -> list[int]:
        if not len(self.support):
            return [0] * len(columns)
        offset = self.exact_b * self.parts
        return [gram.sign(self.support, self._signed, offset, column)[0] for column in columns]

    @cached_property
    def _signed(self) -> np.ndarray:
        return self.counts[self.support] * self.data.y[self.support]

    @cached_property
    def _weights(self) -> Weights:
        if not self.linear:
            raise NoSuchValue("only the linear kernel gives weights for the features; see alpha")
        added = RowSum(self.data.matrix, self.support, self._signed, Fraction(1, self.parts))
        return Weights(self.data.d).plus(added)
