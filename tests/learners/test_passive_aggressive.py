from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import mistakebound as mb
from mistakebound import PassiveAggressive
from mistakebound.engine.state import Rounding
from mistakebound.learners import passive_aggressive as exact
from tests.learners import references
from tests.learners.cases import tied, visits

VARIANTS = [("PA", Fraction(1)), ("PA-I", Fraction(1, 2)), ("PA-II", Fraction(3, 10))]


def runs(variant, C):
    for seed in range(48):
        data, X, y = tied(seed)
        tie, bias = list(references.WINNERS)[seed // 4 % 3], seed // 24
        w0 = [Fraction(j - 1, 2) * (seed % 5 == 0) for j in range(data.d + bias)]
        learner = PassiveAggressive(variant, C, bias=bias, tie=tie)
        trace = mb.run(learner, data, w0=w0[: data.d], b0=w0[-1] * bias, max_epochs=3)
        X = [[*x, 1] for x in X] if bias else X
        yield trace, references.passive_aggressive(X, y, visits(trace), w0, variant, C, tie)


@pytest.mark.parametrize(("variant", "C"), VARIANTS)
def test_matches_the_reference(variant, C, engine):
    for trace, (updated, mistakes, w) in runs(variant, C):
        assert (trace.indices.tolist(), trace.mistakes, trace.exact) == (updated, mistakes, True)
        assert [*trace.exact_w, trace.exact_b][: len(w)] == w
        assert not updated or trace.progression[-1] == pytest.approx(trace.w, abs=1e-9)
        assert {v.outcome for v in mb.bounds(trace)} <= {"holds", "not applicable"}


@pytest.mark.parametrize(("variant", "C"), VARIANTS)
def test_close_calls_bracket_the_exact_count(variant, C, engine, monkeypatch):
    monkeypatch.setattr(exact, "_VALUES", 0)
    rounded = 0
    for trace, (_, mistakes, w) in runs(variant, C):
        rounding = trace.rounding or Rounding(0, trace.mistakes, trace.mistakes)
        assert rounding.fewest <= mistakes <= rounding.most
        assert [*trace.w, trace.b][: len(w)] == pytest.approx(np.array(w, float), abs=1e-9)
        rounded += not trace.exact
    assert rounded or variant == "PA-II"


def test_a_long_run_says_that_it_was_rounded():
    trace = mb.run(PassiveAggressive(), mb.separable())
    assert trace.converged
    assert trace.updates > 100 > trace.mistakes
    assert (trace.exact, trace.exact_w) == (False, None)
    assert "floating point" in trace.summary()
    assert (trace.data.y * trace.decision_function(trace.data)).min() == pytest.approx(1)
    assert mb.bounds(trace)[0].outcome == "holds"
    doubtful = replace(trace, rounding=Rounding(200, 0, 202))
    assert mb.bounds(doubtful)[0].outcome == "undecided"


@pytest.mark.parametrize(("variant", "C"), VARIANTS[1:])
def test_the_hinge_bounds(variant, C):
    data, u = mb.separable(300, 3, margin=0.3, noise=0.02), np.array([1.5, -2, 0.5])
    trace = mb.run(PassiveAggressive(variant, C), data, epochs=2)
    loss, square = np.maximum(1 - data.y * (data.X @ u), 0), (data.X**2).sum(axis=1).max()
    factor = max(square, 1 / C) if variant == "PA-I" else square + 1 / (2 * C)
    total = 2 * (loss if variant == "PA-I" else loss**2).sum()
    given, best = mb.bounds(trace, comparator=u)[1], mb.bounds(trace)[1]
    assert given.bound == pytest.approx(factor * (u @ u + 2 * C * total))
    assert best.bound < given.bound
    assert (best.outcome, best.vacuous) == ("holds", False)
    assert mb.bounds(trace, comparator=100 * u)[1].vacuous
    assert mb.bounds(trace)[0].outcome == "not applicable"


def test_orthogonal_points_meet_the_bound():
    verdict = mb.bounds(mb.run(PassiveAggressive(), mb.Dataset(np.eye(5) * 3, [1, 0, 1, 0, 1])))[0]
    assert (verdict.observed, verdict.bound, verdict.outcome) == (5, 5, "holds")


def test_bad_input():
    for attempt, words in [
        (lambda: PassiveAggressive(C=2), "PA-I and PA-II"),
        (lambda: PassiveAggressive("PA-I", 0), "C must be from"),
        (lambda: mb.run(PassiveAggressive(), mb.Dataset([[1e-200]], [1])), "rows of length"),
    ]:
        with pytest.raises(mb.InputError, match=words):
            attempt()
