from fractions import Fraction

import numpy as np
import pytest

import mistakebound as mb
from mistakebound import readouts
from tests.learners import references
from tests.learners.cases import tied, visits


@pytest.mark.parametrize("block", [1, 1000])
def test_match_the_reference(block, monkeypatch):
    monkeypatch.setattr(readouts, "_BLOCK", block)
    for seed in range(72):
        data, X, y = tied(seed)
        X, tie, rate = (
            [[*x, 1] for x in X],
            list(references.WINNERS)[seed // 4 % 3],
            Fraction(1, 10),
        )
        w0 = [Fraction(j - 1, 10) * (seed % 5 == 0) for j in range(data.d + 1)]
        trace = mb.run(mb.Perceptron(rate, tie), data, w0=w0[:-1], b0=w0[-1], epochs=5)
        states = references.perceptron_states(X, y, visits(trace), w0, rate, tie)

        def predictions(w, X=X, tie=tie):
            scores = [references.dot(w, x) for x in X]
            return np.array([(s > 0) - (s < 0) or references.WINNERS[tie] for s in scores])

        mean = [sum(column) / len(column) for column in zip(*states[1:], strict=True)]
        averaged, pocket = trace.averaged(), trace.pocket()
        assert [*averaged.exact_w, averaged.exact_b] == mean
        assert averaged.predict(data).tolist() == predictions(mean).tolist()
        assert trace.voted().tally(data).tolist() == sum(map(predictions, states[1:])).tolist()
        best = min(references.distinct(states), key=lambda w: (predictions(w) != y).sum())
        assert [*pocket.exact_w, pocket.exact_b] == best
        assert pocket.errors == (predictions(best) != y).sum()


def test_the_average_over_a_hundred_passes():
    """MIT 6.036: the mean is over all 400 visits, the clean ones too."""
    data = mb.Dataset([[2, 5], [3, 1], [9, 6], [12, 5]], [1, -1, 1, -1])
    averaged = mb.run(mb.Perceptron(), data, epochs=100).averaged()
    assert (averaged.w.tolist(), averaged.b) == ([-9.0525, 17.5825], 1.9425)


def test_a_batch_counts_from_the_end_of_its_pass():
    trace = mb.run(mb.OriginPerceptron(), mb.Dataset([[1, 0], [0, 1]], [1, -1]), order="batch")
    assert trace.voted().survivals.tolist() == [1, 0, 3]
    assert trace.averaged().w.tolist() == [0.75, -0.75]
    assert trace.pocket().w.tolist() == [1, -1]


def test_they_beat_the_last_weights_on_noisy_data():
    data = mb.separable(400, 5, noise=0.1)
    trace = mb.run(mb.Perceptron(), data, epochs=5)
    last = (trace.predict(data) != data.y).sum()
    assert max(trace.averaged().errors, trace.voted().errors, trace.pocket().errors) < last
    assert trace.averaged().w == pytest.approx(np.array(trace.averaged().exact_w, float))
