"""Each term of each bound, against a value worked out apart. A loose bound hides a wrong term."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import brentq

import mistakebound as mb
from mistakebound.engine.state import Rounding
from mistakebound.learners.perceptron import general
from mistakebound.model import Initial
from mistakebound.theorem import Bound, Declined, Setting, Theorem, judge

# Through the origin, R = 5 and γ = 3, by the separator (1, 0).
PAIR = mb.Dataset([[3, 4], [-3, 4]], [1, -1])


def bound(name, learner, data=PAIR, comparator=None, **options):
    verdicts = mb.bounds(mb.run(learner, data, **options), comparator=comparator)
    return next(verdict.bound for verdict in verdicts if verdict.theorem.startswith(name))


def root(function):
    return pytest.approx(brentq(function, 1e-9, 1e6))


def test_novikoff_from_a_start_across_the_separator():
    found = bound("Novikoff with", mb.OriginPerceptron(), w0=[-2, 7])
    assert found == root(lambda M: -2 + 3 * M - math.sqrt(53 + 25 * M))


def test_novikoff_from_an_offset_and_a_threshold():
    # With the bias input 2, R² = 29, and v is (0, 0, (7 − 1)/2), across the separator.
    found = bound("Novikoff with initial", mb.Perceptron(bias=2, threshold=1), b0=7)
    assert found == root(lambda M: 3 * M - math.sqrt(9 + 29 * M))


@pytest.mark.parametrize("threshold", [-10, 10])
def test_a_fixed_threshold_counts_by_its_size(threshold):
    assert bound("Novikoff with", mb.OriginPerceptron(threshold=threshold)) == 5


def test_the_affine_form_with_another_bias_input():
    assert bound("Affine", mb.Perceptron(bias=2)) == pytest.approx(29**2 / (2 * 3) ** 2)


def test_the_hinge_bounds_from_a_start():
    # u = (0.2, 0) loses 0.4 on each row, and u·v = −0.4.
    options = {"w0": [-2, 7], "epochs": 1, "comparator": [0.2, 0]}
    plain, squared = (
        bound(name, mb.OriginPerceptron(), **options) for name in ("Hinge", "Squared")
    )
    assert plain == root(lambda M: M - 0.8 - 0.4 - 0.2 * math.sqrt(53 + 25 * M))
    reach = 0.2 * 5 + math.sqrt(0.32)
    assert squared == root(lambda M: M - reach * math.sqrt(M) - 0.2 * math.sqrt(53) - 0.4)


def test_margin_perceptron_at_another_epsilon_and_start():
    learner = mb.MarginPerceptron(2, epsilon=0.25, rate=2)
    assert bound("Margin Perceptron", learner) == 2 * 25 / 0.5**2
    assert bound("Margin Perceptron with", learner, w0=[6, 8]) == 2 * (5 + 25 / 0.5 + 5) / 0.5


def test_a_margin_that_is_just_in_reach_is_no_obstacle():
    assert mb.MarginPerceptron(6).prove_endless(PAIR) is None
    assert "needs a margin" in mb.MarginPerceptron(6.000001).prove_endless(PAIR)


def test_a_margin_known_only_within_a_bracket():
    data, learner = mb.separable(400, 12, margin=0.1), mb.OriginPerceptron()
    geometry = mb.measure(data, bias=False)
    (least, most), (low, high) = geometry.margin_squared, geometry.radius_squared
    assert least < most
    found = general(Setting(learner, data, Initial(), mb.Order()))
    assert (found.low, found.high) == (low / most, high / least)
    within = Fraction(math.isqrt(int((least + most) / 2 * 10**80)), 10**40)
    setting = Setting(mb.MarginPerceptron(within), data, Initial(), mb.Order())
    with pytest.raises(Declined, match="inside the bracket"):
        setting.theorems()[0].bound(setting)


@pytest.mark.parametrize(
    ("count", "exact_counts", "outcome"),
    [
        (6, (6, 6), "undecided"),
        (3, (2, 4), "holds"),
        (3, (2, 5), "undecided"),
        (8, (6, 9), "undecided"),
        (8, (7, 9), "violated"),
    ],
)
def test_the_ends_of_a_bracket(count, exact_counts, outcome):
    theorem = Theorem("Bracketed", lambda _: Bound(Fraction(4), Fraction(6), ""))
    setting = Setting(mb.OriginPerceptron(), PAIR, Initial(), mb.Order())
    verdict = judge(theorem, setting, count, Rounding(1, *exact_counts))
    assert (verdict.outcome, verdict.bound) == (outcome, 6)


def test_multiclass_from_a_start():
    # W = ±(1, 0)/√2 has the margin 3√2.
    found = bound("Multiclass", mb.MulticlassPerceptron(2), w0=[[6, 0], [0, 8]])
    assert found == pytest.approx(2 * 25 / 18 + 2 * 5 / math.sqrt(18))


def test_winnow_with_another_factor_and_tie_rule():
    # The weight is promoted from 1 and from 3, so P = 2, and D < 3·2 + 3·5/(2·3).
    data = mb.Dataset([[1, 0, 0, 0, 0], [0, 1, 1, 1, 1]], [1, -1])
    assert bound("Winnow", mb.Winnow(3, threshold=3, tie="mistake"), data) == 2 + 8


def test_the_margin_form_of_winnow_from_uneven_weights():
    found = bound("Winnow", mb.MarginWinnow(0.1), w0=[1, 4])
    assert found == pytest.approx(math.log(5) / (0.1 * 3 - 0.1**2 * 4**2 / 2))


def test_halving_rounds_its_logarithm_down():
    assert bound("Halving", mb.Halving(), mb.Dataset([[1] * 7], [1])) == 2


def test_weighted_majority_with_another_beta_and_listed_rows():
    data = mb.Dataset([[1, -1], [-1, 1]], [1, 1])
    found = bound("Weighted", mb.WeightedMajority(0.2), data, order=[0, 0, 0, 1, 1], epochs=3)
    assert found == pytest.approx((math.log(2) + 3 * 2 * math.log(5)) / math.log(2 / 1.2))


@pytest.mark.parametrize(
    ("variant", "C", "K", "loss"),
    [("PA-I", 1, 25, 0.8), ("PA-I", 0.01, 100, 0.8), ("PA-II", 0.1, 30, 0.32)],
)
def test_passive_aggressive_from_a_start(variant, C, K, loss):
    learner, w0, u = mb.PassiveAggressive(variant, C), np.array([3, -4]), np.array([0.2, 0])
    options = {"w0": w0, "epochs": 1, "comparator": u}
    assert bound(f"{variant} on", learner, **options) == pytest.approx(K * (1 / 3 + 5) ** 2)
    expected = K * ((u - w0) @ (u - w0) + 2 * C * loss)
    assert bound(f"{variant} with", learner, **options) == pytest.approx(expected)


@pytest.mark.parametrize("learner", [mb.MulticlassPerceptron(), mb.KernelPerceptron("linear")])
def test_a_batch_multiplies_the_bound_in_any_space(learner):
    assert bound("", learner, order="batch") == pytest.approx(2 * 25 / 9)
