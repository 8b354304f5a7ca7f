"""False bounds of every kind fall, with a witness that replays. Their true neighbours stand."""

import math

import numpy as np
import pytest

import mistakebound as mb
from mistakebound.testing import assert_bound, falsify, tightness
from tests import rules

ORIGIN = mb.OriginPerceptron()


def K(R, gamma):
    return (R / gamma) ** 2


def from_start(factor):
    return lambda R, gamma, w0: K(R, gamma) + factor * np.linalg.norm(w0) / gamma


FALSE = {
    "wrong exponent": (ORIGIN, lambda R, gamma: 30 * R / gamma),
    "exponent 1.9": (ORIGIN, lambda R, gamma: 1.5 * (R / gamma) ** 1.9),
    "small margins": (ORIGIN, lambda R, gamma: 0.5 * K(R, gamma) + 150),
    "small margins, bias": (mb.Perceptron(), lambda R, gamma: 0.7 * K(R, gamma) + 5),
    "sharp constant": (mb.MarginPerceptron, lambda R, gamma: 2.4 * K(R, gamma) + 50),
    "dead zone": (mb.OriginPerceptron(dead_zone=1), lambda R, gamma: (R**2 + 1.9) / gamma**2 + 20),
    "high dimension": (ORIGIN, lambda R, gamma, d: K(R, gamma) * min(1, 30 / d)),
    "higher dimension": (ORIGIN, lambda R, gamma, d: K(R, gamma) * min(1, 200 / d)),
    "any start": (ORIGIN, from_start(0)),
    "far start": (ORIGIN, from_start(1.5)),
    "halving": (mb.Halving(), lambda d: math.log2(d) - 1),
    "many experts": (mb.Halving(), lambda d: 0.5 * math.log2(d) + 3),
    "weighted majority": (mb.WeightedMajority(), lambda d, n: max(math.log2(d), n / 2 + 3)),
    "winnow": (mb.Winnow(), lambda d: math.log2(d) + 5),
    "decaying rate": (rules.Decaying(), K),
    "4-norm": (rules.FourNorm(), K),
    "p-norm": (mb.PNormPerceptron(4), K),
    "romma": (rules.Romma(), lambda R, gamma: 0.9 * K(R, gamma) + 5),
    "passive-aggressive": (mb.PassiveAggressive(), lambda R, gamma: 0.9 * K(R, gamma) + 5),
    "never converges": (rules.Last(), lambda R, gamma: 10**9 * K(R, gamma)),
    "no margin": (ORIGIN, lambda n, d: 100 * n * d),
    "updates": (mb.PassiveAggressive(), lambda R, gamma, counts="updates": K(R, gamma)),
    "expectation": (rules.Coin(), lambda R, gamma, expected=True: K(R, gamma)),
}


@pytest.mark.parametrize(("learner", "claim"), FALSE.values(), ids=FALSE)
def test_a_false_bound_falls(learner, claim):
    found = falsify(learner, claim, trials=40)
    again = eval(found.code, vars(rules) | {name: getattr(mb, name) for name in mb.__all__})
    assert again.indices.tolist() == found.trace.indices.tolist()
    assert mb.bounds(again, claim=claim)[0].outcome == "violated"


def hinge(R, d, trace):
    """Gentile's bound for the perceptron, against the comparator of all ones."""
    loss, square = trace.losses(np.ones(d)).sum(), R**2 * d
    return loss + square + math.sqrt(square * loss)


TRUE = {
    "any start": (ORIGIN, from_start(2)),
    "halving": (mb.Halving(), lambda d: math.log2(d) + 1e-9),
    "4-norm": (rules.FourNorm(), lambda geometry: 3 * geometry.in_norm(4).bound),
    "romma": (rules.Romma(), lambda R, gamma: K(R, gamma) * 1.000001),
    "hinge": (ORIGIN, hinge),
    "expectation": (rules.Coin(), lambda R, gamma, expected=True: 2 * K(R, gamma)),
}


@pytest.mark.parametrize(("learner", "claim"), TRUE.values(), ids=TRUE)
def test_a_true_bound_stands(learner, claim):
    assert_bound(learner, claim, trials=40, budget=6e9)


def test_the_assertion_gives_code_with_the_seed():
    with pytest.raises(
        AssertionError, match=r"run\(OriginPerceptron\(\), .*order='shuffle', seed=7"
    ):
        assert_bound(ORIGIN, lambda R, gamma: R / gamma, order="shuffle", seed=7)


def test_tightness_fits_novikoffs_bound():
    found = tightness(ORIGIN, margins=[0.5, 0.25, 0.125])
    assert found.table["mistakes"].tolist() == [4, 16, 64]
    assert [witness.mistakes for witness in found.witnesses] == [4, 16, 64]
    assert (found.constant, found.exponent) == pytest.approx((1, 2))
    assert "lower bounds" in repr(found)


def test_tightness_draws_both_lines():
    from matplotlib.figure import Figure

    found = tightness(ORIGIN, lambda R, gamma: 3 * R / gamma, margins=[0.5, 0.25])
    claim, most = found.plot(Figure().subplots()).lines
    assert (list(claim.get_ydata()), list(most.get_ydata())) == (pytest.approx([6, 12]), [4, 16])
    assert found.table["outcome"].tolist() == ["holds", "violated"]
