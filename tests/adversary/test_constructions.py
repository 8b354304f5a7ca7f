from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from mistakebound.adversary.constructions import highest_bit, orthogonal, spiral, triangular
from mistakebound.errors import InputError
from tests.generators.proofs import (
    TOLERANCE,
    assert_margin,
    assert_radius,
    dot,
    exact,
    signed_rows,
    updates,
)

TIES = ["mistake", "positive", "negative"]


class Majority:
    """Predicts the commoner label so far, and 0 when they are level."""

    def __init__(self, lead):
        self.lead, self.seen = lead, []

    def predict_one(self, x):
        return np.sign(self.lead)

    def learn_one(self, x, y):
        self.lead += y
        self.seen.append(x)


def assert_spiral_margin(data, margin):
    """All heights are equal, so the margin is that height if the hull meets the axis."""
    Z = signed_rows(data)
    (height,) = {z[2] for z in Z}
    assert exact(margin) <= height <= exact(margin) * (1 + TOLERANCE)

    def surround(a, b, c):
        turns = [p[0] * q[1] - p[1] * q[0] for p, q in ((a, b), (b, c), (c, a))]
        return min(turns) > 0 or max(turns) < 0

    if not any(surround(Z[0], a, b) for a, b in combinations(Z[1:200], 2)):
        assert_margin(data, margin)


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize(
    ("margin", "radius", "count"),
    [(0.1, 1, 100), (0.3, 1, 11), (0.1, 0.3, 9), ("1/9", "1/3", 9), (0.7, 1, 2), (4e299, 1e300, 6)],
)
def test_orthogonal_meets_the_bound(margin, radius, count, tie):
    data = orthogonal(margin, radius, tie=tie)
    assert data.n == data.d == updates(data, tie=tie, passes=3) == count
    assert_radius(data, radius)
    square, gamma = 1 / sum(1 / dot(x, x) for x in data.exact_X), exact(margin)
    assert gamma**2 <= square <= (gamma * (1 + TOLERANCE)) ** 2
    assert square == gamma**2 or count * gamma**2 != exact(radius) ** 2
    assert data.y * (data.X @ data.separator) == pytest.approx(float(gamma))


@pytest.mark.parametrize("margin", [1, 0.9, 1 - 1e-12])
def test_orthogonal_with_room_for_one_mistake(margin):
    data = orthogonal(margin)
    assert updates(data, passes=3) == 1
    assert_margin(data, margin)
    assert_radius(data, 1)


def test_orthogonal_is_sparse_when_large():
    X = orthogonal(0.001).X
    assert X.shape == (10**6, 10**6)
    assert X.nnz == X.diagonal().sum() == 10**6


@pytest.mark.parametrize("lead", [-3, 0, 4])
def test_orthogonal_opposes_any_learner(lead):
    opponent, replay = Majority(lead), Majority(lead)
    data = orthogonal(0.6, 2, against=opponent)
    assert np.array_equal(opponent.seen, data.X)
    for x, y in zip(data.X, data.y, strict=True):
        assert replay.predict_one(x) != y
        replay.learn_one(x, y)


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize(
    ("margin", "count"),
    [
        *[(1, 1), (1 - 1e-12, 1), (0.9, 1), (0.7, 2), (0.55, 3), (0.3, 11), (0.03, 1111)],
        *[(0.5, 3), (0.1, 99), (0.05, 399)],  # 1/γ² is whole: one fewer
        (0.1 - 1e-12, 100),
    ],
)
def test_spiral_meets_the_perceptron_bound(margin, count, tie):
    data = spiral(margin, tie=tie)
    assert updates(data, tie=tie) == count
    assert data.n == count or count < 4
    assert_radius(data, 1)
    assert_spiral_margin(data, margin)


@pytest.mark.parametrize(
    ("margin", "threshold", "constant"),
    [(0.05, 0.5, 2.5129), (0.02, 0.5, 2.5129), (0.05, 0.25, 1.4673), (0.05, 0.9, 20.084)],
)
def test_spiral_nearly_meets_the_margin_perceptron_bound(margin, threshold, constant):
    data = spiral(margin, threshold=threshold)
    assert updates(data, bar=exact(threshold) * exact(margin)) == data.n
    assert 0.99 * constant <= data.n * margin**2 <= constant
    assert_radius(data, 1)
    assert_spiral_margin(data, margin)


@pytest.mark.parametrize("margin", [1, 1 - 1e-10, 0.99, 0.8, 0.6])
@pytest.mark.parametrize("threshold", [0.5, 0.99])
def test_short_spirals_keep_their_margin(margin, threshold):
    data = spiral(margin, threshold=threshold)
    assert updates(data, bar=exact(threshold) * exact(margin)) >= max(data.n - 1, 1)
    assert_radius(data, 1)
    assert_spiral_margin(data, margin)


def test_spiral_at_another_radius():
    data = spiral("1/10", radius="1/3")
    assert updates(data) == 11
    assert_radius(data, "1/3")
    assert_spiral_margin(data, 0.1)


def test_a_long_spiral_replays_in_plain_floats_too():
    data = spiral(0.003)
    Z = data.X * data.y[:, None]
    assert data.n == 111_111
    assert np.einsum("ij,ij->i", np.cumsum(Z, axis=0)[:-1], Z[1:]).max() < 0


@pytest.mark.parametrize("d", range(1, 7))
def test_triangular_costs_a_third_of_four_to_the_d(d):
    data, w = triangular(d), [2**j for j in range(d)]
    assert updates(data, passes=10_000) == (4**d - 1) // 3
    assert {dot(w, z) for z in signed_rows(data)} == {1}
    assert data.separator * np.linalg.norm(w) == pytest.approx(w)


@pytest.mark.parametrize("d", range(1, 7))
def test_highest_bit_costs_a_fibonacci_number(d):
    data, w = highest_bit(d), [1, -2, 3, -5, 8, -13][:d]
    assert len({tuple(x) for x in data.X}) == 2**d - 1
    assert updates(data, passes=10_000) >= abs(w[-1])
    assert min(dot(w, z) for z in signed_rows(data)) == 1
    assert data.separator * np.linalg.norm(w) == pytest.approx(w)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: orthogonal(1e-6), "past the limit"),
        (lambda: orthogonal(2), "above radius"),
        (lambda: orthogonal(0.5, tie="coin"), "tie must be"),
        (lambda: orthogonal(0.5, against="perceptron"), "predict_one"),
        (lambda: orthogonal(0.5, against=Majority(np.nan)), "on row 0"),
        (lambda: spiral(1e-300), "past the limit"),
        (lambda: spiral(0.1, threshold=1 - Fraction(1, 10**400)), "past the limit"),
        (lambda: spiral(0.1, threshold=1), "threshold must be"),
        (lambda: spiral(0.1, tie="coin"), "tie must be"),
        (lambda: triangular(10**6), "past the limit"),
        (lambda: highest_bit(10**12), "past the limit"),
        (lambda: highest_bit(0), "d must be"),
    ],
)
def test_bad_requests_are_refused(make, reason):
    with pytest.raises(InputError, match=reason):
        make()
