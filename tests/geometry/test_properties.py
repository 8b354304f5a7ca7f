"""Each method against brute force, and the certificates on awkward data."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from mistakebound.data.dataset import Dataset
from mistakebound.geometry import find_witness, measure
from mistakebound.geometry.certificates import certify, surrounds_origin
from mistakebound.geometry.points import Points, Proposal
from tests.geometry import reference
from tests.geometry.reference import band, check_certificate, check_witness

VALUES = [
    st.integers(-2, 2),
    st.integers(-20, 20).map(lambda tenths: tenths / 10),
    st.floats(-1, 1),
    st.sampled_from([0, 1, -1, 1e300, -1.7e308, 1e-300, -3e-300, 5e-324]),
    st.sampled_from([0, 5e-324, -1e-323, 1.5e-323, 3e-320]),
    st.integers(-3, 3).map(lambda k: 2**60 + k),
]
BIASES = st.sampled_from([False, True, Fraction(1, 3)])


@st.composite
def problems(draw, most=6):
    n, d = draw(st.integers(1, most)), draw(st.integers(1, 3))
    row = st.lists(draw(st.sampled_from(VALUES)), min_size=d, max_size=d)
    labels = st.lists(st.sampled_from([-1, 1]), min_size=n, max_size=n)
    return draw(st.lists(row, min_size=n, max_size=n)), draw(labels)


@pytest.mark.parametrize("copies", [1, 200, 6000])  # copies move the work from exact to floats
@given(problem=problems(), bias=BIASES)
def test_against_brute_force(copies, problem, bias):
    X, y = problem
    truth = reference.margin_squared(reference.signed(X, y, bias))
    data = Dataset(X, y).take(np.arange(max(copies, len(y))) % len(y))
    geometry = measure(data, bias=bias)
    low, high = geometry.margin_squared
    assert low <= truth <= high <= low * (1 + Fraction(1, 10**9))
    assert geometry.tightened().margin_squared == (truth, truth)
    assert (find_witness(data, bias=bias) is None) == geometry.separable == (truth > 0)
    if truth:
        check_certificate(geometry, X, y, bias)
    else:
        check_witness(geometry.witness, X * copies, y * copies, bias)


@pytest.mark.parametrize("copies", [1, 200])
@given(problem=problems(5).filter(lambda problem: len(set(problem[1])) == 2))
def test_affine_margin_against_brute_force(copies, problem):
    X, y = problem
    low, high = measure(Dataset(X * copies, y * copies), bias=True).affine_margin_bounds
    assert Fraction(str(low)) ** 2 <= reference.affine_margin_squared(X, y)
    assert high == np.inf or reference.affine_margin_squared(X, y) <= Fraction(str(high)) ** 2
    assert high <= low * (1 + 1e-9) + 1e-323


@given(problem=problems(), bias=BIASES, seed=st.integers(0, 99))
def test_any_proposal_gives_true_bounds(problem, bias, seed):
    X, y = problem
    data, random = Dataset(X, y), np.random.default_rng(seed)
    points, Z = Points(data.matrix, data.y, Fraction(bias)), reference.signed(X, y, bias)
    weights = random.random(len(y))
    bracket = certify(points, Proposal(points.total(weights), np.arange(len(y))[:, None], weights))
    w, p = bracket.direction.tolist(), bracket.weights.tolist()
    least = max(min(reference.dot(z, w) for z in Z), 0)
    assert bracket.low * reference.dot(w, w) <= least**2 and (least or not bracket.low)
    point = [reference.dot(p, column) / sum(p) for column in zip(*Z, strict=True)]
    assert bracket.high >= reference.dot(point, point)


@pytest.mark.parametrize(("height", "inside"), [(-1e-3, True), (0, False), (1e-17, False)])
def test_floats_vouch_only_for_a_true_simplex(height, inside):
    data = Dataset([[1, height], [-1, height], [0.3, 1]], [1, 1, 1])
    assert surrounds_origin(Points(data.matrix, data.y)) is inside


@pytest.mark.parametrize("gap", [1e-3, 1e-8, 1e-13, 1e-20, 1e-200, 0, -1e-200, -1e-20, -1e-8])
def test_barely_separable_and_barely_not(gap):
    X = np.random.default_rng(1).normal(size=(1500, 6))
    X[:, 0] = np.abs(X[:, 0]) + 0.01
    X[:10] = np.hstack([np.full((10, 1), gap), np.vstack([np.eye(5), -np.eye(5)])])
    y = np.where(np.arange(1500) % 2, 1, -1)
    X *= y[:, None]
    geometry = measure(Dataset(X, y), bias=False)
    assert geometry.separable is (gap > 0)
    assert geometry.margin_bounds == pytest.approx((max(gap, 0),) * 2, rel=1e-9, abs=0)
    check_certificate(geometry, X, y, False)


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize("kind", ["plain", "wide", "collinear", "one-hot", "scales", "far", "tiny"])
def test_awkward_data(kind, noisy):
    X, y = band(40, 90, 0.01) if kind == "wide" else band(600, 12, 0.02)
    X = {
        "collinear": lambda: np.hstack([X, X[:, :3], 0 * X[:, :1]]),
        "one-hot": lambda: np.hstack([X, np.eye(3)[np.arange(600) % 3]]),
        "scales": lambda: X * np.logspace(-20, 20, 12),
        "far": lambda: X + 1e7,
        "tiny": lambda: X * 1e-300,
    }.get(kind, lambda: X)()
    if noisy:
        y[:30] *= -1
        X[-1], y[-1] = X[0], -y[0]
    for given_as in (X, csr_array(X)):
        geometry = measure(Dataset(given_as, y), bias=True)
        assert geometry.separable is not noisy
        low, high = geometry.margin_squared
        assert high <= low * (1 + Fraction(1, 10**9))
        check_certificate(geometry, X, y, True)


def test_the_affine_margin_ignores_translation():
    X, y = band(2000, 15, 0.02)
    X = np.round(X * 2**12)
    near, far = (measure(Dataset(X + shift, y), bias=True) for shift in (0, 10**5))
    assert far.affine_margin_bounds == pytest.approx(near.affine_margin_bounds, rel=1e-9)
    assert far.margin < near.margin < near.affine_margin
