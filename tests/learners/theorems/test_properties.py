"""Each bound, across orderings, scalings and starts."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mistakebound as mb
from mistakebound.engine.orders import ORDERS
from mistakebound.testing import strategies

rates = st.sampled_from([1, "0.1", 3])
rules = st.fixed_dictionaries(
    {"rate": rates, "tie": st.sampled_from(["mistake", "positive", "negative"])},
    optional={
        "dead_zone": st.sampled_from(["0.5", 2]),
        "threshold": st.sampled_from([-2, "0.3"]),
        "doubled": st.booleans(),
    },
)
perceptrons = rules.map(lambda rule: mb.OriginPerceptron(**rule)) | st.builds(
    lambda rule, bias: mb.Perceptron(**rule, bias=bias), rules, st.sampled_from([1, "0.5", -2])
)


def any_run(draw, learner, data, **options):
    options["order"] = draw(strategies.orderings(data.n, names=ORDERS))
    options["w0"] = draw(st.none() | strategies.starts(data.d))
    options["b0"] = draw(st.sampled_from([0, 3, "-7.5"])) if learner.rule.bias else None
    return mb.run(learner, data, **options)


@given(strategies.separable_data(), strategies.scalings(), rates, st.data())
def test_novikoff_is_the_known_bound_at_every_scale(data, scale, rate, more):
    order = more.draw(strategies.orderings(data.n))
    trace = mb.run(mb.OriginPerceptron(rate), data.scaled(scale), order=order)
    novikoff, epochs = mb.bounds(trace)
    assert trace.mistakes <= data.bound
    assert novikoff.bound == pytest.approx(float(data.bound), rel=1e-8)
    assert novikoff.outcome == epochs.outcome == "holds"


@given(strategies.separable_data(), strategies.scalings(), perceptrons, st.data())
def test_every_form_of_novikoff_holds(data, scale, learner, more):
    trace = any_run(more.draw, learner, data.scaled(scale), max_epochs=5_000)
    outcomes = [verdict.outcome for verdict in mb.bounds(trace)]
    assert set(outcomes) <= {"holds", "not applicable"}
    assert outcomes.count("holds") >= 2


@given(strategies.separable_data(), rates, st.data())
def test_the_start_bound_is_within_its_worst_case(data, rate, more):
    w0 = more.draw(strategies.starts(data.d).filter(any))
    verdict = mb.bounds(mb.run(mb.OriginPerceptron(rate), data, w0=w0))[1]
    length = sum(value**2 for value in w0) ** 0.5 / float(rate)
    assert verdict.observed <= verdict.bound <= (data.bound + 2 * length / data.margin) * (1 + 1e-8)


@given(
    strategies.separable_data(),
    strategies.scalings(),
    st.sampled_from([1, "0.5", "0.25"]),
    st.sampled_from([1, 0.5]),
    st.data(),
)
def test_margin_perceptron_holds(data, scale, epsilon, share, more):
    learner = mb.MarginPerceptron(data.margin * share, epsilon=epsilon).scaled(Fraction(scale))
    order, w0 = more.draw(strategies.orderings(data.n)), more.draw(strategies.starts(data.d))
    trace = mb.run(learner, data.scaled(scale), order=order, w0=w0)
    outcomes = [verdict.outcome for verdict in mb.bounds(trace)]
    assert outcomes == (["not applicable"] * 2 + ["holds"] * 2 if any(w0) else ["holds"] * 3)


@given(strategies.tie_heavy_data(), strategies.scalings(), perceptrons, st.data())
def test_hinge_bounds_hold_for_any_comparator(data, scale, learner, more):
    trace = any_run(
        more.draw, learner, data.scaled(scale), max_epochs=more.draw(st.integers(1, 40))
    )
    for u in "best", more.draw(strategies.starts(data.d + bool(learner.rule.bias))):
        hinge, squared, _ = mb.bounds(trace, comparator=u)[-3:]
        assert hinge.outcome == squared.outcome == "holds"
