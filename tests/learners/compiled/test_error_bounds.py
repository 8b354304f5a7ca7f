"""Each learner's claimed error encloses its true error, under updates chosen to pile errors up.

Agreeing with a reference only shows a bound too small if a score happens to fall in the gap. Here
the kernels are stepped by hand, mistake or not, and their gauges set against exact arithmetic.
"""

from fractions import Fraction

import numpy as np
import pytest

import mistakebound as mb
from mistakebound.engine import rows
from mistakebound.exact.numbers import ROUNDOFF
from mistakebound.learners._compiled import experts, linear, multiclass, winnow
from mistakebound.learners._compiled import passive_aggressive as passive
from tests.learners.references import dot, exp
from tests.reference import exact

LOST = 0.99 * ROUNDOFF  # added to 1, it leaves no trace

# Rows, initial weights, and the rows to update on. Every label is +1.
STREAMS = {
    "steps that are lost": ([[LOST, 0], [LOST, LOST]], [1, 1], [0] * 400),
    "out and back": ([[0.1, 0.7], [-0.7, -4.9]], None, [0] * 700 + [1] * 100),
    "terms that are lost": ([[1] * 1000], [1] + [LOST] * 999, []),
    "terms that round alike": ([[1] * 1000], [0.1] * 1000, []),
    "underflow": ([[3e-170, 7e-171], [5e-324, 4.4e-323]], None, [0, 1] * 3),
    "tiny rows": ([[1e-9, 1e-9]], None, [0] * 2000),
}
streams = pytest.mark.parametrize("stream", STREAMS.values(), ids=STREAMS)


def stepped(learner, data, updates, w0=None):
    state = learner.make_state(data, learner.check_start(data, w0, None), mb.Order())
    for row in updates:
        state.kernels.update(state.given, state.memory, row)
    return state


def fractions(floats):
    return np.array([Fraction(value) for value in floats])


def summed(data, updates):
    return np.bincount(np.array(updates, int), minlength=data.n) @ np.array(data.exact_X)


def start(w0, d):
    return np.array([exact(value) for value in w0 or [0] * d])


def square(vector):
    return dot(vector, vector)


@streams
@pytest.mark.parametrize("learner", [mb.Perceptron(bias=0.1), mb.MarginPerceptron(1e6)])
def test_linear(learner, stream):
    X, w0, updates = stream
    data, rule = mb.Dataset(X, [1] * len(X)), learner.rule
    state = stepped(learner, data, updates, w0)
    memory, w = fractions(state.memory), start(w0, data.d) + summed(data, updates)
    floats, b = memory[: data.d], len(updates) * rule.bias**2
    assert square(floats - w) <= memory[linear.DRIFT] ** 2
    assert abs(memory[linear.OFFSET] - b) <= memory[linear.OFFSET_DRIFT]
    assert square(floats) <= memory[linear.NORM] ** 2
    for row, x in enumerate(data.exact_X):
        assert square(x) <= Fraction(state.given.radius) ** 2
        score = rows.DENSE.dot(data.X, row, state.memory) + state.memory[linear.OFFSET]
        assert abs(Fraction(score) - dot(w, x) - b) <= memory[linear.ERROR]
    outside = memory[linear.CLEAR] - memory[linear.ERROR]
    inside = max(memory[linear.INSIDE] + memory[linear.ERROR], 0)
    assert inside**2 <= rule.slope**2 * square(w) <= outside**2


def test_linear_thresholds_allow_for_any_weights_within_the_drift():
    state = stepped(mb.MarginPerceptron(2), mb.Dataset([[1e-9, 0]], [1]), [], [3, 4])
    state.memory[linear.DRIFT] = 1
    linear.bound_errors(state.given, state.memory)
    assert state.memory[linear.INSIDE] <= 4 < 6 <= state.memory[linear.CLEAR]


@streams
def test_multiclass(stream):
    X, w0, updates = stream
    data = mb.Dataset([*X, [0] * len(X[0])], [0] * len(X) + [1], multiclass=True)
    learner = mb.MulticlassPerceptron(demote="all others")
    state = stepped(learner, data, updates, w0 and [w0, [0] * data.d])
    change = summed(data, updates)
    lead = start(w0, data.d) + 2 * change
    W = state.memory[: 2 * (data.d + 1)].reshape(2, -1)
    for row, x in enumerate(data.exact_X):
        own, other = (Fraction(rows.DENSE.dot(data.X, row, w)) for w in W)
        assert abs(own - other - dot(lead, x)) <= state.memory[multiclass.DOUBT]


@pytest.mark.parametrize(
    ("X", "w0", "updates"),
    [
        ([[0.1, 0.7], [-0.7, -4.9]], None, [0] * 7000 + [1] * 1000),
        ([[1, -1]], [1e-290, 1e290], []),
        ([[1, 0], [0, 1]], None, [0] * 600),
    ],
)
@pytest.mark.parametrize("eta", ["0.1", "1/3"])
def test_winnow(X, w0, updates, eta):
    data = mb.Dataset(X, [1] * len(X))
    with np.errstate(over="ignore"):
        memory = stepped(mb.MarginWinnow(eta), data, updates, w0).memory
    shift = Fraction(memory[winnow.SHIFT])
    for j, power in enumerate(Fraction(eta) * summed(data, updates)):
        weight = exact(w0[j] if w0 else 1) * exp(power - shift)
        error = abs(Fraction(memory[data.d + j]) - weight)
        assert error <= Fraction(memory[winnow.RELATIVE]) * weight + Fraction(1e-300)


@pytest.mark.parametrize("beta", ["2/3", "0.999", "0.9999999"])
@pytest.mark.parametrize("errors", [3, 60, 1500])
def test_experts(beta, errors):
    data = mb.Dataset([[1, -1]], [1])
    memory = stepped(mb.WeightedMajority(beta), data, [0] * errors).memory
    vote = 1 - Fraction(beta) ** errors
    assert abs(Fraction(memory[2] - memory[3]) - vote) <= memory[experts.ERROR]
    assert memory[experts.QUANTUM] <= Fraction(1, Fraction(beta).denominator ** errors) + 1e-323


@pytest.mark.parametrize(
    ("learner", "X", "updates"),
    [
        (mb.KernelPerceptron("precomputed"), [[1, 1], [LOST, LOST]], [0] + [1] * 200),
        (mb.KernelPerceptron("precomputed"), [[1, 0.1], [0.1, 0.1]], [0] * 200),
        (mb.KernelPerceptron("linear"), [[0.1, 0.2, -0.3], [1, 1, 1]], [0]),
        (mb.KernelPerceptron("poly", degree=9, coef0=-1), [[0.1, 0.7], [3, 1.001]], [0]),
        (mb.KernelPerceptron(), [[0.1], [9.7]], [0]),
        (mb.KernelPerceptron(), [[1e9 + 0.1], [1e9 + 0.7]], [0]),
    ],
)
def test_kernel(learner, X, updates):
    data = mb.Dataset(X, [1, 1])
    state, gram = stepped(learner, data, updates), learner.pair_rows(data, data.matrix)
    sums, errors = gram.sums(np.arange(2), np.bincount(updates, minlength=2))
    for j, z in enumerate(data.exact_X):
        if learner.kernel == "rbf":
            score = sum(exp(-square(np.subtract(data.exact_X[i], z))) for i in updates)
        else:
            score = sum(gram.exact(np.array(updates), j).fractions())
        assert abs(Fraction(state.memory[j]) - score) <= state.memory[3 + j]
        assert abs(Fraction(sums[j]) - score) <= errors[j]


def test_passive_aggressive_steps_that_are_lost():
    data, learner = mb.Dataset([[1, -1]], [1]), mb.PassiveAggressive("PA-I", LOST / 2)
    memory = stepped(learner, data, [0] * 400, [1, 1]).memory
    w = 1 + 400 * exact(LOST / 2) * np.array([1, -1])
    assert square(fractions(memory[:2]) - w) <= Fraction(memory[passive.DRIFT]) ** 2


def test_passive_aggressive_steps_that_are_left_out():
    data, w0 = mb.Dataset([[1]], [1]), 1 - 700 * ROUNDOFF
    state = stepped(mb.PassiveAggressive(), data, [], [w0])
    state.memory[passive.FLOATING] = 1
    assert state.kernels.seek(state.given, state.memory, np.arange(1), 0, 1)[0] == 1
    assert 1 - state.memory[0] <= state.memory[passive.DRIFT]


def test_passive_aggressive_close_calls_in_a_batch(monkeypatch):
    # Row 1 only just has a loss. Its update comes after row 0's, and so is far from small.
    monkeypatch.setattr("mistakebound.learners.passive_aggressive._VALUES", 0)
    data, options = mb.Dataset([[-1], [1], [2]], [1, 1, 1]), {"order": "batch", "epochs": 2}
    rounded = mb.run(mb.PassiveAggressive(), data, w0=["0.99999999999999999999"], **options)
    monkeypatch.undo()
    true = mb.run(mb.PassiveAggressive(), data, w0=["0.99999999999999999999"], **options)
    assert true.exact and true.mistakes != rounded.mistakes
    assert rounded.rounding.fewest <= true.mistakes <= rounded.rounding.most
