"""Data whose margin is known by construction, at sizes that take the other paths."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import hadamard

from mistakebound.data.dataset import Dataset
from mistakebound.geometry import find_witness, measure
from mistakebound.geometry.solvers import search
from tests.geometry.reference import band, check_witness


def scattered(n, d, per_row):
    random = np.random.default_rng(0)
    stored = random.normal(size=n * per_row), random.integers(d, size=n * per_row)
    X = sparse.csr_array((*stored, np.arange(n + 1) * per_row), shape=(n, d))
    X.sum_duplicates()
    return X, random.choice([-1, 1], n)


@pytest.mark.parametrize(
    "X", [np.eye(400), hadamard(256) / 16, sparse.eye_array(3000, 10**6)], ids=lambda X: X.shape[0]
)
def test_orthogonal_vectors_tighten_to_their_number(X):
    n = X.shape[0]
    data = Dataset(X, np.arange(n) % 2)
    for bias in (False, True):  # with balanced classes, the best bias weight is zero
        geometry = measure(data, bias=bias)
        assert geometry.margin_squared[0] <= Fraction(1, n) <= geometry.margin_squared[1]
        assert geometry.tightened().margin_squared == (Fraction(1, n),) * 2
        assert geometry.tightened().bound == n * (1 + bias)
    low, high = geometry.affine_margin_bounds
    assert low <= n**-0.5 <= high <= low * (1 + 1e-6)


def test_crowded_rows_are_certified_within_a_sliver():
    random, margin, radius = np.random.default_rng(0), 0.01 * (1 + 3e-10), 1 - 3e-10
    Z = random.normal(size=(50_000, 20))
    Z[:, 0] = 0
    Z *= np.sqrt(radius**2 - margin**2) / np.linalg.norm(Z, axis=1)[:, None]
    Z[:, 0] = margin
    rotated = Z @ np.linalg.qr(random.normal(size=(20, 20)))[0]
    geometry = measure(Dataset(rotated, np.ones(len(Z))), bias=False)
    assert 0.01 < geometry.margin <= geometry.margin_bounds[1] < 0.01 * (1 + 1e-9)
    assert 1 - 1e-9 < geometry.radius < 1


def test_a_witness_among_many_rows():
    X, y = band(30_000, 30, 0.001)
    assert find_witness(Dataset(X, y), bias=True) is None
    y[:20] *= -1
    check_witness(find_witness(Dataset(X, y), bias=True), X, y, True)


def test_descent_agrees_with_the_active_set(monkeypatch):
    X, y = scattered(300, 2000, 20)
    expected = measure(Dataset(X, y), bias=True)
    affine = expected.affine_margin
    monkeypatch.setattr(search, "_FACTORISABLE", 0)
    monkeypatch.setattr(search, "_DENSIFIABLE", 0)
    for given_as in (X, X.toarray()):
        geometry = measure(Dataset(given_as, y), bias=True)
        assert geometry.margin_bounds == pytest.approx(expected.margin_bounds, rel=1e-9)
        assert geometry.separator == pytest.approx(expected.separator, abs=1e-6)
        low, high = geometry.affine_margin_bounds
        assert 0.99 * high < low <= affine * (1 + 1e-9)
        assert affine <= high


def test_huge_sparse_data():
    X, y = scattered(10_000, 1_000_000, 10)
    geometry = measure(Dataset(X, y), bias=True)
    low, high = geometry.margin_bounds
    assert 0 < low <= high <= low * (1 + 1e-8)
    attained = (y * (X @ geometry.separator[:-1] + geometry.separator[-1])).min()
    assert low * (1 - 1e-12) <= attained <= high * (1 + 1e-12)
    assert find_witness(Dataset(X, y), bias=True) is None

    repeated, contradicted = sparse.vstack([X, X[[7]]]), np.append(y, -y[7])
    witness = measure(Dataset(repeated, contradicted), bias=True).witness
    assert (witness.rows.tolist(), witness.weights) == ([7, 10_000], (Fraction(1, 2),) * 2)
    with_empty_row = sparse.vstack([X, 0 * X[[7]]])
    assert find_witness(Dataset(with_empty_row, contradicted), bias=False).rows.tolist() == [10_000]


def test_work_that_runs_out_settles_nothing(monkeypatch):
    monkeypatch.setattr(search, "_ACTIVE_SET_WORK", 1e5)
    monkeypatch.setattr(search, "_SETTLING_WORK", 1e5)
    geometry = measure(Dataset(*band(2000, 30, 0.001)), bias=False)
    assert geometry.separable is geometry.bound is geometry.witness is geometry.separator is None
    assert geometry.margin == 0 < 0.001 < geometry.margin_bounds[1]
    assert "undecided" in repr(geometry)
