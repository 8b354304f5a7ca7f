import math
from fractions import Fraction

import pytest

import mistakebound as mb
from tests import reference

TIES = ["mistake", "positive", "negative"]
MARGINS = ["0.9", "0.5", "0.3", "0.1", "0.05"]


def assert_geometry(data, margin, radius=1, bias=0):
    """The margin is never below, nor the radius above, the claim, and both are within 1e-9."""
    geometry, margin = mb.measure(data, bias=bias).tightened(), Fraction(margin)
    square, slack = Fraction(radius) ** 2 + Fraction(bias) ** 2, Fraction(2, 10**9)
    assert margin**2 <= geometry.margin_squared[0]
    assert geometry.margin_squared[1] <= margin**2 * (1 + slack)
    assert square * (1 - slack) <= geometry.radius_squared[0]
    assert geometry.radius_squared[1] <= square


def replayed(learner, data, **rule):
    """The run, checked mistake by mistake against plain Fractions, and against its theorems."""
    trace = mb.run(learner, data)
    expected = reference.perceptron(data.exact_X, data.y, [range(data.n)] * 100, **rule)
    assert trace.converged
    assert trace.indices.tolist() == expected.rows
    assert {verdict.outcome for verdict in mb.bounds(trace)} <= {"holds", "not applicable"}
    return trace


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize("margin", ["1", *MARGINS[:-1]])
def test_through_the_origin_the_bound_is_met(margin, tie):
    learner = mb.OriginPerceptron("0.1", tie)
    data = mb.worst_case(learner, margin=margin)
    assert_geometry(data, margin)
    assert replayed(learner, data, rate="0.1", tie=tie).mistakes == 1 // Fraction(margin) ** 2


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize("margin", MARGINS)
def test_with_a_bias_at_most_two_mistakes_are_missing(margin, tie):
    learner = mb.Perceptron(tie=tie)
    data = mb.worst_case(learner, margin=margin)
    assert_geometry(data, margin)
    assert_geometry(data, margin, bias=1)
    assert mb.measure(data, bias=True).affine_margin == pytest.approx(float(margin))
    assert replayed(learner, data, bias=1, tie=tie).mistakes >= 2 / Fraction(margin) ** 2 - 2


@pytest.mark.parametrize(("bias", "zone", "radius"), [(3, 0, 1), (-1, 0, 4), (0, 2, 1), (1, 1, 2)])
def test_other_bias_inputs_dead_zones_and_radii(bias, zone, radius):
    options = {"rate": 2, "dead_zone": zone}
    learner = mb.Perceptron(bias=bias, **options) if bias else mb.OriginPerceptron(**options)
    data = mb.worst_case(learner, "0.1", radius=radius)
    assert_geometry(data, "0.1", radius, abs(bias))
    bound = (radius**2 + bias**2 + zone) * 100
    assert 0.98 * bound <= replayed(learner, data, bias=bias, **options).mistakes <= bound


@pytest.mark.parametrize("margin", MARGINS)
def test_margin_perceptron_comes_within_three_updates(margin):
    learner = mb.MarginPerceptron(margin)
    data = mb.worst_case(learner)
    assert_geometry(data, margin)
    assert replayed(learner, data, gamma=margin).mistakes >= 2.5129 / float(margin) ** 2 - 3


@pytest.mark.parametrize(("epsilon", "constant"), [(0.75, 1.4673), (0.5, 2.5129), (0.1, 20.084)])
@pytest.mark.parametrize("margin", [0.05, 0.02])
def test_margin_perceptron_reaches_99_percent(margin, epsilon, constant):
    learner = mb.MarginPerceptron(margin, epsilon=epsilon)
    trace = mb.run(learner, mb.worst_case(learner, margin=margin))
    assert 0.99 * constant <= trace.mistakes * margin**2 <= constant
    assert {verdict.outcome for verdict in mb.bounds(trace)} == {"holds"}


def test_a_cautious_gamma_is_a_smaller_threshold():
    learner = mb.MarginPerceptron(0.025)
    mistakes = mb.run(learner, mb.worst_case(learner, margin=0.05)).mistakes
    assert 0.99 * 1.4673 * 400 <= mistakes <= 1.4673 * 400


@pytest.mark.parametrize("margin", ["0.05", "0.03", "0.01", "0.003"])
def test_large_orthogonal_data_gets_a_verdict(margin):
    data = mb.worst_case(mb.OriginPerceptron(), margin=margin)
    verdict = mb.bounds(mb.run(mb.OriginPerceptron(), data))[0]
    assert (verdict.observed, verdict.outcome) == (1 // Fraction(margin) ** 2, "holds")
    assert_geometry(data, margin)


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize(("margin", "mistakes"), [("0.3", 11), ("0.1", 99), ("0.03", 1111)])
def test_the_spiral_replays(margin, mistakes, tie, engine):
    data = mb.spiral(margin, tie=tie)
    assert_geometry(data, margin)
    assert replayed(mb.OriginPerceptron(tie=tie), data, tie=tie).mistakes == mistakes


@pytest.mark.parametrize(
    "learner", [mb.Perceptron(), mb.OriginPerceptron(tie="positive"), mb.MarginPerceptron(0.2)]
)
def test_orthogonal_vectors_defeat_an_online_learner(learner):
    online = mb.Online(learner)
    data = mb.orthogonal(0.2, against=online)
    assert_geometry(data, "0.2")
    assert online.mistakes == mb.run(learner, data, order="once").mistakes == 25


@pytest.mark.parametrize("d", range(1, 7))
def test_the_exponential_families_in_any_order(d):
    data, fibonacci = mb.triangular(d), [1, 2, 3, 5, 8, 13][:d]
    assert mb.measure(data, bias=False).margin == pytest.approx(math.sqrt(3 / (4**d - 1)))
    assert mb.sweep(mb.OriginPerceptron(), data, orders="all").mistakes.min() == (4**d - 1) // 3
    data = mb.highest_bit(d)
    assert mb.measure(data, bias=False).margin == pytest.approx(1 / math.hypot(*fibonacci))
    assert mb.sweep(mb.OriginPerceptron(), data, orders=20).mistakes.min() >= fibonacci[-1]


@pytest.mark.parametrize(
    ("learner", "margin", "cause"),
    [
        (mb.Perceptron, 0.1, "expected a learner"),
        (mb.Perceptron(), 0, "above zero"),
        (mb.Perceptron(), 2, "above radius"),
        (mb.Perceptron(), 1e-9, "past the limit"),
        (mb.Perceptron(bias=1e9), 0.1, "past the limit"),
        (mb.Halving(), 0.1, "sized by d"),
        (mb.MarginPerceptron(0.1), 0.05, "no bound"),
    ],
)
def test_bad_requests_name_their_cause(learner, margin, cause):
    with pytest.raises(mb.InputError, match=cause):
        mb.worst_case(learner, margin=margin)
