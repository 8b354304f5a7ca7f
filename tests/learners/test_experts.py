import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import mistakebound as mb
from mistakebound import Halving, WeightedMajority
from tests.learners import references
from tests.learners.cases import tied, visits


@pytest.mark.parametrize("beta", ["0", "1/2", "2/3", "0.999999"])
@pytest.mark.parametrize("always", [False, True])
def test_matches_the_reference(beta, always, engine):
    for seed in range(30):
        data, X, y = tied(seed, [[0, 1], [-1, 1]][seed % 2])
        votes = [[1 if value > 0 else -1 for value in row] for row in X]
        options = {"tie": list(references.WINNERS)[seed // 2 % 3], "always": always}
        learner = Halving(**options) if beta == "0" else WeightedMajority(beta, **options)
        trace = mb.run(learner, data, max_epochs=25)
        wrong, w = references.weighted_majority(votes, y, visits(trace), Fraction(beta), **options)
        assert trace.indices[trace.kinds != "no mistake"].tolist() == wrong
        assert list(trace.exact_w) == w
        scores = [references.dot(w, row) for row in votes]
        assert trace.predict(data).tolist() == [
            (s > 0) - (s < 0) or learner.tie_winner for s in scores
        ]
        assert mb.bounds(trace)[0].outcome in ("holds", "not applicable")


def test_halving_meets_its_bound():
    every_expert = np.array(list(itertools.product([-1, 1], repeat=5))).T
    verdict = mb.bounds(mb.run(Halving(), mb.Dataset(every_expert, [-1] * 5)))[0]
    assert (verdict.observed, verdict.bound, verdict.outcome) == (5, 5, "holds")


def test_halving_stops_when_no_expert_is_left():
    trace = mb.run(Halving(), mb.Dataset([[1, -1], [1, -1]], [-1, 1]))
    assert (trace.status, trace.mistakes) == ("stopped", 2)
    assert "none is left" in trace.reason
    assert mb.bounds(trace)[0].outcome == "not applicable"


@pytest.mark.parametrize("passes", [1, 3])
def test_the_best_experts_errors_count_in_every_pass(passes):
    data = mb.advice(400, 16, errors=10)
    assert (data.y[:, None] != data.X).sum(axis=0).min() == 10
    verdict = mb.bounds(mb.run(WeightedMajority(), data, epochs=passes))[0]
    assert verdict.bound == pytest.approx((4 + 10 * passes) / math.log2(4 / 3))
    assert (verdict.outcome, verdict.vacuous) == ("holds", False)


def test_bad_input():
    with pytest.raises(mb.InputError, match="expert's predictions"):
        mb.run(Halving(), mb.Dataset([[0, 1], [-1, 1]], [0, 1]))
    with pytest.raises(mb.InputError, match="beta must be from 1e-9 to"):
        WeightedMajority(1)
