"""Float weights lie within their stated error of the exact ones."""

from fractions import Fraction

import numpy as np

from mistakebound.exact.matrix import Matrix
from mistakebound.exact.vectors import RowSum, Weights


def test_the_error_covers_a_sum_that_nearly_cancels():
    X = np.random.default_rng(0).uniform(1, 2, (2_000, 5))
    X[1::2] = np.nextafter(X[::2], 3)
    signs = np.resize([1, -1], len(X))
    weights = Weights(5).plus(RowSum(Matrix(X), np.arange(len(X)), signs, Fraction(1)))
    floats, error = weights.estimate()
    for value, column in zip(floats.tolist(), X.T.tolist(), strict=True):
        exact = sum(
            sign * Fraction(repr(x)) for sign, x in zip(signs.tolist(), column, strict=True)
        )
        assert 0 < abs(Fraction(value) - exact) <= error < 1e-10
