"""`measure` certifies the margin and radius that each generator claims."""

from fractions import Fraction

import pytest

from mistakebound.adversary.constructions import highest_bit, orthogonal, spiral, triangular
from mistakebound.generators.planted import separable
from mistakebound.geometry import measure
from tests.generators.proofs import TOLERANCE, exact

SIZES = [
    (1, 1),
    (0.9, 1),
    (0.5, 1),
    (0.3, 1),
    (0.05, 1),
    ("1/10", "1/3"),
    (2e299, 1e300),
]


def assert_measured(data, margin_squared, radius_squared, *, slack=True):
    """Data that meets γ or R exactly leaves floats no slack, and needs the exact measurement."""
    geometry = measure(data, bias=False) if slack else measure(data, bias=False).tightened()
    low, high = geometry.margin_squared
    assert margin_squared <= low <= high <= margin_squared * (1 + 2 * TOLERANCE) ** 2
    low, high = geometry.radius_squared
    assert radius_squared * (1 - TOLERANCE) ** 2 <= low <= high <= radius_squared


@pytest.mark.parametrize("options", [{}, {"shape": "sphere"}, {"crowding": 0.5}, {"balance": 1}])
@pytest.mark.parametrize(("n", "d"), [(2, 2), (200, 2), (3000, 20), (30, 300)])
@pytest.mark.parametrize(("margin", "radius"), [*SIZES, (1e-4, 1), (1e-8, 1), (1e-301, 1e-300)])
def test_separable(n, d, margin, radius, options):
    data = separable(n, d, margin, radius, **options)
    assert_measured(data, exact(margin) ** 2, exact(radius) ** 2, slack=margin != radius)


@pytest.mark.parametrize("shape", ["ball", "sphere"])
@pytest.mark.parametrize("offset", [0, 0.5, -0.8])
def test_affine_margin(offset, shape):
    low, high = measure(
        separable(300, 4, offset=offset, shape=shape), bias=True
    ).affine_margin_bounds
    assert 0.1 <= low <= high <= 0.1 * (1 + 2e-9)


def test_noise_ends_separability():
    assert measure(separable(noise=0.1), bias=True).separable is False


@pytest.mark.parametrize(("margin", "radius"), SIZES)
def test_orthogonal(margin, radius):
    assert_measured(orthogonal(margin, radius), exact(margin) ** 2, exact(radius) ** 2, slack=False)


def test_sparse_orthogonal():
    geometry = measure(orthogonal(0.0316), bias=False)
    assert 0.0316 <= geometry.margin <= 0.0316 * (1 + 1e-9)
    assert geometry.radius == pytest.approx(1, rel=1e-12)


@pytest.mark.parametrize("threshold", [0, 0.5])
@pytest.mark.parametrize(("margin", "radius"), [*SIZES, (0.03, 1), (0.005, 1)])
def test_spiral(margin, radius, threshold):
    data = spiral(margin, radius=radius, threshold=threshold)
    assert_measured(data, exact(margin) ** 2, exact(radius) ** 2)


@pytest.mark.parametrize("d", [1, 2, 5, 10])
def test_exponential_families(d):
    fibonacci = [1, 2, 3, 5, 8, 13, 21, 34, 55, 89][:d]
    for data, norm in (
        (triangular(d), (4**d - 1) // 3),
        (highest_bit(d), sum(f * f for f in fibonacci)),
    ):
        geometry = measure(data, bias=False).tightened()
        assert geometry.margin_squared == (Fraction(1, norm),) * 2
        assert geometry.radius_squared == (d, d)
