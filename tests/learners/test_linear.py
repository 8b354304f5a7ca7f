import itertools
from fractions import Fraction

import numpy as np
import pytest

import mistakebound as mb
from tests import hard_cases, reference

AND = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.mark.parametrize("family", hard_cases.FAMILIES)
def test_agrees_with_the_reference(family, engine):
    for seed in range(150):
        hard_cases.compare(family, seed)


@pytest.mark.parametrize("family", hard_cases.FAMILIES)
def test_agrees_with_the_reference_on_long_rows(family):
    for seed in range(5):
        hard_cases.compare(family, seed, rows=40, columns=70, epochs=4)


@pytest.mark.parametrize(
    ("learner", "X", "y", "mistakes", "w", "b"),
    [
        (mb.OriginPerceptron(), [[-0.3, -0.1], [-0.1, 0.1]], [1, -1], 3, [-0.1, -0.3], 0),
        (mb.Perceptron(), [[-0.2], [0.0]], [1, -1], 53, [-5.2], -1),
        (mb.Perceptron(0.1, "positive"), AND, [0, 0, 0, 1], 11, [0.2, 0.1], -0.3),
        (mb.Perceptron(0.1), AND, [0, 0, 0, 1], 18, [0.3, 0.2], -0.4),
        (mb.Perceptron(0.1, "negative"), AND, [1, 1, 1, 0], 11, [-0.2, -0.1], 0.3),
        (mb.Perceptron(0.1, "positive"), AND, [0, 1, 1, 1], 5, [0.1, 0.1], -0.1),
    ],
)
def test_problems_that_a_float_loop_miscounts(learner, X, y, mistakes, w, b, engine):
    trace = mb.run(learner, mb.Dataset(X, y))
    assert (trace.mistakes, trace.w.tolist(), trace.b) == (mistakes, w, b)


def test_iris_sepals():
    from sklearn.datasets import load_iris

    X, y = load_iris(return_X_y=True)
    trace = mb.run(mb.Perceptron(), mb.Dataset(X[:100, :2], y[:100]))
    assert (trace.mistakes, trace.epochs) == (1518, 701)
    assert (trace.w.tolist(), trace.b) == ([79, -100.7], -124)


def test_a_long_homework_run_ends_under_default_settings():
    X = [[200, 0.2, 1], [800, 0.2, 1], [200, 0.8, 1], [800, 0.8, 1]]
    trace = mb.run(mb.OriginPerceptron(), mb.Dataset(X, [-1, -1, 1, 1]))
    assert (trace.status, trace.mistakes, trace.epochs) == ("converged", 666_696, 208_345)
    assert trace.w.tolist() == trace.progression[-1].tolist() == [-200, 200006.8, -4]


def test_drift_does_not_fool_a_long_run(engine):
    # Thousands of steps of 0.1 + 1 ulp pile up rounding error around what is nearly a tie.
    X, y = [[0.010000000000000002], [0.0], [0.03]], [1, -1, 1]
    trace = mb.run(mb.Perceptron(), mb.Dataset(X, y))
    passes = itertools.repeat(range(3))
    hard_cases.assert_same(trace, reference.perceptron(X, y, passes, bias=1))


@pytest.mark.parametrize(
    ("gamma", "kinds"), [(1.2, ["tie"]), (1.2000000000000002, ["tie", "margin"])]
)
def test_the_margin_band_is_open(gamma, kinds, engine):
    # After the first update w = (3, 4), and the second point lies exactly 0.6 from the boundary.
    data = mb.Dataset([[3, 4], [1, 0]], [1, 1])
    assert mb.run(mb.MarginPerceptron(gamma), data, order="once").kinds.tolist() == kinds


@pytest.mark.parametrize("factor", [100, 0.01, "1/3", 1e-200])
@pytest.mark.parametrize("rows", [6, 6000])
def test_scaling_is_exact(factor, rows):
    rng = np.random.default_rng(0)
    data = mb.Dataset(rng.integers(-9, 10, (rows, 4)) / 10, rng.choice([-1, 1], rows))
    scaled = data.scaled(factor)
    assert scaled.exact_X[1] == [v * reference.exact(factor) for v in data.exact_X[1]]
    assert pytest.approx(data.X * float(Fraction(factor)), rel=1e-15, abs=0) == scaled.X
    runs = [mb.run(mb.OriginPerceptron(), each, max_epochs=2) for each in (data, scaled)]
    assert runs[0].steps.tolist() == runs[1].steps.tolist()
