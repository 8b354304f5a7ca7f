"""Scores that floats get wrong by underflow or overflow, and not by ordinary rounding."""

import pytest
from scipy.sparse import csr_array

import mistakebound as mb

# The floats are 1 and 9 times the least one, but they print as 5 and 44: 8.9·5 > 44, 8.9·1 < 9.
SUBNORMAL, HEAVY = [5e-324, 4.4e-323], [8.9e299, -1e299]
# Summed from the left, this overflows upwards, although it is negative.
OVERFLOWING = csr_array([[1e308, 1e308, -1.5e308, -1.5e308]])


def test_heavy_class_weights_on_a_subnormal_row(engine):
    data = mb.Dataset([SUBNORMAL, [0, 0]], [0, 1], multiclass=True)
    order = mb.Order("once", rows=[0])
    assert mb.run(mb.MulticlassPerceptron(), data, w0=[HEAVY, [0, 0]], order=order).mistakes == 0


@pytest.mark.parametrize(
    ("row", "point"),
    [(HEAVY, [SUBNORMAL]), ([-1e100] * 4, OVERFLOWING / 1e100)],
    ids=["under", "over"],
)
def test_the_predicted_class(row, point):
    data = mb.Dataset([row, [-value for value in row]], [0, 1], multiclass=True)
    w0 = [row, [0] * len(row)]
    assert mb.run(mb.MulticlassPerceptron(), data, w0=w0).predict(point).tolist() == [0]


@pytest.mark.parametrize("learner", [mb.Winnow(), mb.MarginWinnow(1), mb.Perceptron()])
def test_the_predicted_sign_of_an_overflowing_sum(learner):
    trace = mb.run(learner, mb.Dataset([[1, 1, 1, 1]], [1]))
    assert trace.predict(OVERFLOWING).tolist() == [-1]
