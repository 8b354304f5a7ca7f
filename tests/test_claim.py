"""No guess, and no rounding, decides the verdict on a claim."""

import math
from fractions import Fraction

import numpy as np
import pytest

import mistakebound as mb
from tests.rules import Coin

ORIGIN = mb.OriginPerceptron()
FAR = mb.Dataset([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1])


def judge(trace, claim):
    return mb.bounds(trace, claim=claim)[0]


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        (lambda D, gamma: (D / gamma) ** 2, "not D"),
        (lambda rho, B: (B / rho) ** 2, "not rho or B"),
        (lambda g, gamma: g.radius / gamma, "not g"),
        (lambda rho: 1 / rho**2, "its rho is the whole geometry"),
    ],
)
def test_other_names_are_refused(claim, words):
    with pytest.raises(mb.InputError, match=words):
        judge(mb.run(ORIGIN, FAR), claim)


def test_the_geometry_and_the_data_go_by_name_too():
    trace = mb.run(ORIGIN, FAR)
    assert judge(trace, lambda geometry, gamma: geometry.radius**2 / gamma**2).bound == 101
    assert judge(trace, lambda data: int(data.X.max())).bound == 10


def test_a_claim_that_does_not_name_w0_is_about_the_learners_own_start():
    data = mb.separable(50, 3, margin=0.2)
    assert mb.verify(data, ORIGIN, claim=lambda R, gamma: (R / gamma) ** 2).violations == 0
    assert mb.verify(data, ORIGIN, claim=lambda R, gamma, w0: (R / gamma) ** 2).violations > 0

    def from_anywhere(R, gamma, w0):
        return (R / gamma) ** 2 + 2 * np.linalg.norm(w0) / gamma

    assert mb.verify(data, ORIGIN, claim=from_anywhere).violations == 0


def test_w0_ends_in_the_weight_of_the_bias_input():
    trace = mb.run(mb.Perceptron(bias=2), FAR, w0=[3, 0], b0=8)
    assert judge(trace, lambda w0: np.linalg.norm(w0)).bound == pytest.approx(5)
    assert judge(mb.run(ORIGIN, FAR), lambda w0: len(w0) + int(w0.any())).bound == 2


@pytest.mark.parametrize("n", range(2, 30))
def test_floats_that_round_up_make_no_false_claim_hold(n):
    trace = mb.run(ORIGIN, mb.Dataset(np.eye(n), [1] * n))
    assert judge(trace, lambda R, gamma: int(np.ceil(np.square(R / gamma))) - 1).outcome != "holds"
    assert judge(trace, lambda R, gamma: math.ceil(R**2 / gamma**2) - 1).outcome == "violated"
    assert judge(trace, lambda R, gamma: math.floor(R**2 / gamma**2)).outcome == "holds"
    assert judge(trace, lambda R, gamma: int((R / gamma) ** 2) if R <= 1 else 0).outcome == "holds"


def test_a_floor_of_what_is_a_hair_below_a_whole_number():
    trace, short = mb.run(ORIGIN, mb.Dataset(np.eye(4), [1] * 4)), 1 - Fraction(1, 10**20)
    assert judge(trace, lambda gamma: math.floor(1 / gamma**2 * short)).outcome == "violated"
    assert judge(trace, lambda gamma: int(np.floor(1 / gamma**2 * short))).outcome == "undecided"


def test_a_claim_says_what_it_counts():
    learner, data = mb.OriginPerceptron(dead_zone=2), mb.Dataset([[1]], [1])  # 0, 1, 2 are updates
    trace = mb.run(learner, data)
    for claim, outcome in (
        (lambda n: 1, "violated"),
        (lambda n, counts="mispredictions": 1, "holds"),
        (lambda n, counts="updates": 2, "violated"),
    ):
        assert mb.bounds(trace, claim=claim)[0].outcome == outcome
        assert mb.sweep(learner, data, orders=2, claim=claim)["outcome"].tolist() == [outcome] * 2
    with pytest.raises(mb.InputError, match="mispredictions"):
        mb.bounds(trace, claim=lambda n, counts="errors": 1)


def test_a_claim_on_the_trace_needs_no_margin_and_is_judged_run_by_run():
    learner, data = mb.OriginPerceptron(), mb.Dataset([[1], [2], [3]], [1, 1, -1])

    def claim(trace):
        return trace.losses([1]).sum()  # 4 for each mistake on the last row

    table = mb.sweep(learner, data, starts="all", order="once", claim=claim)
    assert table["bound"].round(6).tolist() == [4, 4, 4]
    assert table["mistakes"].tolist() == [2, 3, 3]
    assert mb.verify(data, learner, claim=claim, orders=2, starts=0, weights=0).violations == 0


@pytest.mark.parametrize(("p", "bound"), [(2, 2), (4, 2**1.5), (math.inf, 4)])
def test_a_claim_may_measure_in_another_norm(p, bound):
    trace = mb.run(mb.OriginPerceptron(), mb.Dataset([[1, 0], [0, 1]], [1, -1]))
    verdict = mb.bounds(trace, claim=lambda geometry: geometry.in_norm(p).bound)[0]
    assert verdict.bound == pytest.approx(bound)


@pytest.mark.parametrize(("bound", "outcome"), [(1.2, "violated"), (2.5, "holds")])
def test_an_expectation_is_judged_on_the_mean(bound, outcome):
    data = mb.Dataset([[1]], [1])  # the mistakes are geometric, with a mean of 2

    def claim(n, expected=True):
        return bound

    verdicts = [mb.bounds(mb.run(Coin(), data, seed=seed), claim=claim)[0] for seed in (0, 999)]
    assert [verdict.outcome for verdict in verdicts] == [outcome] * 2
    assert "one run cannot" in mb.sweep(Coin(), data, claim=claim)["reason"][0]
