"""Bounds with known values, and the adversaries that meet them."""

import math
from fractions import Fraction

import pytest

import mistakebound as mb
from mistakebound.adversary import constructions
from mistakebound.learners.margin import sharp_constant

ORIGIN = mb.OriginPerceptron()


def verdicts(learner, data, **options):
    return {v.theorem: v for v in mb.bounds(mb.run(learner, data, **options))}


def test_the_bias_bound_uses_the_augmented_margin():
    found = verdicts(mb.Perceptron(), mb.Dataset([[0.1], [0.2]], [1, -1]))
    verdict = found["Novikoff with a bias"]
    assert (verdict.observed, verdict.outcome) == (105, "holds")
    assert verdict.bound == pytest.approx(425.36)
    assert found["Affine margin"].bound == pytest.approx(1.04**2 / 0.05**2)


def test_a_small_scale_with_a_unit_bias_costs_far_more_than_sixteen():
    data = mb.Dataset([[-0.01], [0], [0.01]], [-1, -1, 1])
    found = verdicts(mb.Perceptron(), data)
    assert found["Novikoff with a bias"].observed > 10_000
    assert {verdict.outcome for verdict in found.values()} == {"holds"}


def test_iris_setosa(shared):
    data = mb.read(shared / "files/iris.data", positive="Iris-setosa")
    assert verdicts(mb.Perceptron(), data)["Novikoff with a bias"].bound == pytest.approx(
        221.8, 1e-3
    )


def test_the_worst_start_has_its_own_value():
    # γ = R = 1 and v = -10: k = 21, and the root is (21 + 21)/2.
    found = verdicts(ORIGIN, mb.Dataset([[1]], [1]), w0=[-10])
    assert found["Novikoff"].outcome == "not applicable"
    started = found["Novikoff with initial weights"]
    assert (started.observed, started.bound, started.outcome) == (11, 21, "holds")


def test_the_rate_divides_the_start():
    data = mb.Dataset([[1]], [1])
    slow = verdicts(mb.OriginPerceptron(0.1), data, w0=[-1])["Novikoff with initial weights"]
    assert (slow.observed, slow.bound) == (11, 21)


def test_a_dead_zone_adds_twice_its_width_over_the_rate():
    learner = mb.OriginPerceptron(0.5, dead_zone=3)
    verdict = verdicts(learner, mb.Dataset([[1]], [1]))["Novikoff with a dead zone"]
    assert (verdict.observed, verdict.bound) == (7, 13)


def test_batches_multiply_the_bound_and_can_meet_it():
    found = verdicts(ORIGIN, mb.Dataset([[1]] * 5, [1] * 5), order="batch")
    verdict = found["Novikoff with batch updates"]
    assert (verdict.observed, verdict.bound, verdict.outcome) == (5, 5, "holds")


@pytest.mark.parametrize(
    ("theta", "s"), [("0", 1), ("0.25", 1.4673), ("0.5", 2.5129), ("0.75", 6.2312), ("0.9", 20.084)]
)
def test_sharp_constants(theta, s):
    low, high = sharp_constant(1 - Fraction(theta))
    assert s * (1 - 1e-4) <= low <= high <= s


def test_margin_perceptron_has_both_constants():
    found = verdicts(mb.MarginPerceptron(0.1), mb.separable(50, 3, margin=0.1))
    assert found["Margin Perceptron"].bound == pytest.approx(800)
    assert found["Sharp margin bound"].bound == pytest.approx(251.286, abs=1e-3)


@pytest.mark.parametrize("tie", ["mistake", "positive", "negative"])
@pytest.mark.parametrize("make", [constructions.orthogonal, constructions.spiral])
def test_adversaries_meet_novikoff(make, tie):
    verdict = verdicts(mb.OriginPerceptron(tie=tie), make(0.15, tie=tie))["Novikoff"]
    assert verdict.outcome == "holds"
    assert verdict.observed == math.floor(verdict.bound) == 44


@pytest.mark.parametrize("theta", ["0.25", "0.5", "0.75"])
def test_the_spiral_nearly_meets_the_sharp_bound(theta):
    learner = mb.MarginPerceptron(0.1, epsilon=1 - Fraction(theta))
    verdict = verdicts(learner, constructions.spiral(0.1, threshold=theta))["Sharp margin bound"]
    assert verdict.outcome == "holds"
    assert verdict.observed > 0.97 * verdict.bound


def test_the_triangular_family_is_within_a_factor_d():
    verdict = verdicts(ORIGIN, constructions.triangular(5))["Novikoff"]
    assert (verdict.observed, verdict.bound) == (341, 5 * 341)
