"""Margins in the p-norm, against closed forms and a conic solver."""

import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csr_array

from mistakebound import Dataset, InputError, measure, separable
from mistakebound.geometry.spaces import norms
from mistakebound.geometry.spaces.norms import measure_norm

POWERS = pytest.mark.parametrize("p", [Fraction(5, 2), Fraction(3), Fraction(4), Fraction(46, 5)])


def positive(X):
    return Dataset(X, [1] * len(X))


def squared_norm(row, p):
    power = Decimal(p.numerator) / p.denominator
    return Fraction(sum(abs(Decimal(repr(x))) ** power for x in row) ** (2 / power))


def contains(bounds, value):
    """Decimal's 28 digits are far more than a float bracket has."""
    return bounds[0] <= value * (1 + Fraction(1, 10**24)) and value <= bounds[1] * (
        1 + Fraction(1, 10**24)
    )


@pytest.mark.parametrize(("n", "p", "bound"), [(4, 4, 24), (8, 3, 32), (100, 4, 3000)])
def test_the_identity_has_a_rational_bound(n, p, bound):
    geometry = measure_norm(positive(np.eye(n)), Fraction(p)).tightened()
    assert geometry.bound_range == (bound, bound)  # (p − 1)·n^(2 − 2/p)


@POWERS
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_axes_of_unequal_lengths(p, scale):
    lengths, q = [1.0, 2.0, 8.0], p / (p - 1)
    geometry = measure_norm(positive(np.diag(lengths)).scaled(scale), p)
    unit = Fraction(repr(scale)) ** 2
    # The best u is proportional to 1/length, which scores the same on every row.
    assert contains(geometry.margin_squared, unit / squared_norm([1 / a for a in lengths], q))
    assert geometry.margin_bounds[1] <= geometry.margin * (1 + 1e-9)
    assert geometry.radius_squared == (64 * unit, 64 * unit)


@POWERS
@pytest.mark.parametrize(("n", "d"), [(6, 3), (300, 8), (20, 40)])
@pytest.mark.parametrize("store", [np.array, csr_array])
@pytest.mark.filterwarnings("ignore:pnorm")
def test_against_a_conic_solver(p, n, d, store):
    cp = pytest.importorskip("cvxpy")
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, d)) * (np.arange(d) != 1)
    y = np.sign(X @ rng.normal(size=d))
    geometry, q = measure_norm(Dataset(store(X), y), p), p / (p - 1)
    u = cp.Variable(d)
    best = 1 / cp.Problem(cp.Minimize(cp.pnorm(u, q)), [cp.multiply(y, X @ u) >= 1]).solve()
    assert geometry.margin == pytest.approx(best, rel=1e-5)
    assert geometry.margin <= geometry.margin_bounds[1] <= geometry.margin * (1 + 1e-8)
    assert np.linalg.norm(geometry.separator, float(q)) == pytest.approx(1)
    assert (y * (X @ geometry.separator)).min() == pytest.approx(geometry.margin, rel=1e-9)
    assert contains(geometry.radius_squared, max(squared_norm(row, p) for row in X.tolist()))
    assert geometry.bound == pytest.approx(float(p - 1) * geometry.radius**2 / best**2, rel=1e-4)


@POWERS
def test_a_radius_left_to_floats_holds_the_true_one(p):
    rng = np.random.default_rng(0)
    row = rng.random(30)
    geometry = measure_norm(positive(np.array([rng.permutation(row) for _ in range(50)])), p)
    (low, high), tight = geometry.radius_squared, geometry.tightened().radius_squared
    assert low < tight[0] <= tight[1] < high < low * (1 + 1e-12)
    assert contains(tight, squared_norm(row.tolist(), p))


def test_a_poor_proposal_only_widens_the_bracket(monkeypatch):
    X = [[2, 5], [-3, -1], [9, 6], [-12, -5]]
    true = measure_norm(positive(X), Fraction(4)).margin_bounds
    monkeypatch.setattr(norms, "_STEPS", 0)
    low, high = measure_norm(positive(X), Fraction(4)).margin_bounds
    assert 0 < low <= true[0] <= true[1] <= high > low * 1.001


def test_the_two_norm_is_the_euclidean_one():
    data = separable(500, 6, margin=0.05, seed=0)
    geometry, plain = measure_norm(data, Fraction(2)), measure(data, bias=False)
    for ours, theirs in (geometry, plain), (geometry.tightened(), plain.tightened()):
        assert ours.bound_range == theirs.bound_range
        assert ours.margin_squared == theirs.margin_squared
    assert measure_norm(data, Fraction(2)) is geometry


@pytest.mark.parametrize("p", [1000, 10**400])
def test_a_huge_p_nears_the_largest_entry(p):
    geometry = measure_norm(positive([[3, 1], [1, 3]]), Fraction(p))
    assert (geometry.radius, geometry.margin) == pytest.approx((3, 2 * 2 ** (1 / p)))


@pytest.mark.parametrize(("X", "weights"), [([[1], [-2]], ["2/3", "1/3"]), ([[0]], ["1"])])
def test_inseparable_data_has_a_witness(X, weights):
    geometry = measure_norm(positive(X), Fraction(4)).tightened()
    assert (geometry.separable, geometry.bound, geometry.separator) == (False, None, None)
    assert list(map(str, geometry.witness.weights)) == weights
    assert geometry.describe() == "the data is not separable in the 4-norm"


def test_p_below_two_is_refused():
    with pytest.raises(InputError, match="at least 2"):
        measure_norm(positive([[1]]), Fraction(3, 2))


def test_a_typed_problem_imports_nothing_heavy():
    script = """
import sys
from mistakebound import Dataset
from mistakebound.geometry.spaces.norms import measure_norm
measure_norm(Dataset([[2, 5], [3, 1]], [1, -1]), 4).tightened()
print(sorted({"scipy", "numba", "pandas"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
