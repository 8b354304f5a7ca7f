"""The least score that is not zero must never be taken for a tie, whatever makes it so small."""

from fractions import Fraction

import numpy as np
import pytest

import mistakebound as mb

FIRST_ROW = mb.Order("once", rows=[0])


@pytest.mark.parametrize("small", ["beside the weights", "in the start", "beside the rate"])
def test_a_lead_of_one_step(small):
    for size in (2**bits for bits in range(40, 60)):
        unit = Fraction(1, size) if small == "in the start" else 1
        w0, rate = [(size + 1) * unit, size * unit], size if small == "beside the rate" else 1
        data = mb.Dataset([[1, -1]], [1])
        assert mb.run(mb.OriginPerceptron(rate), data, w0=w0).mistakes == 0
        data = mb.Dataset([[1, -1], [0, 0]], [0, 1], multiclass=True)
        trace = mb.run(mb.MulticlassPerceptron(rate), data, w0=[w0, [0, 0]], order=FIRST_ROW)
        assert trace.mistakes == 0


@pytest.mark.parametrize(
    ("learner", "X"),
    [
        (mb.KernelPerceptron("linear", bias=1e-10), [[1, 0], [0, 1]]),
        (mb.KernelPerceptron("poly", degree=3, coef0=0), [[1, 0, 0.001], [0, 1, 0.001]]),
        (mb.MulticlassPerceptron(), [[1, 0, 1e-20], [0, 1, 1e-20]]),
        (mb.MarginWinnow(1, signed=True), [[1, 0, 1e-20], [0, 1, 1e-20]]),
    ],
)
def test_rows_that_barely_overlap(learner, X):
    data = mb.Dataset([*X, [0] * len(X[0])], [1, 1, -1])
    assert mb.run(learner, data, order=mb.Order("once", rows=[0, 1])).indices.tolist() == [0]


def test_a_rival_barely_ahead_of_a_class_with_no_weights():
    data = mb.Dataset([[1, 0, 1e-20], [0, 1, 1e-20], [0, 0, 0]], [2, 0, 1], multiclass=True)
    trace = mb.run(mb.MulticlassPerceptron(), data, order=mb.Order("once", rows=[0, 1]))
    assert trace.rivals.tolist() == [0, 2]


def test_a_vote_that_the_lightest_expert_decides():
    # Row 0 brings the last expert down to 10⁻²⁴, and on row 1 the others cancel.
    learner = mb.WeightedMajority(1e-8, tie="mistake", always=True)
    data = mb.Dataset([[1, 1, -1], [1, -1, 1]], [1, 1])
    trace = mb.run(learner, data, order=mb.Order("once", rows=[0, 0, 0, 1]))
    assert trace.mistakes == 0


def test_a_winnow_score_that_the_lightest_weight_decides():
    # Row 0 lowers the last weight to 2⁻⁶⁰, which is then the score of row 1.
    data = mb.Dataset([[0, 0, 60], [1, -1, 1]], [-1, 1])
    trace = mb.run(mb.Winnow(threshold=0, tie="mistake"), data, order="once")
    assert trace.indices.tolist() == [0]


def test_the_point_midway_between_two_rows_ties():
    for low in range(1, 30):
        data = mb.Dataset([[low / 10], [(low + 6) / 10]], [1, -1])
        assert mb.run(mb.KernelPerceptron(), data).predict([[(low + 3) / 10]]).tolist() == [0]


def test_a_kernel_update_that_moves_only_the_offset_does_not_cancel():
    data = mb.Dataset([[0], [0]], [1, -1])
    learner = mb.KernelPerceptron("linear", bias=1)
    state = learner.make_state(data, learner.check_start(data), mb.Order())
    assert [state.returns(np.array([0, 1]), 0, last) for last in (1, 2)] == [False, True]
