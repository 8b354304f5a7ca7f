"""Each theorem declines when a precondition fails, and rejects a run with too many mistakes."""

import math
from dataclasses import replace

import numpy as np
import pytest

import mistakebound as mb
from mistakebound.adversary import constructions

CLEAN = mb.Dataset([[3, 4], [-3, 4], [5, 1]], [1, -1, 1])
NOISY = mb.Dataset([[1], [2], [3], [-1], [-2], [-3], [1.5]], [1, 1, 1, -1, -1, -1, -1])
CLASSIC, ORIGIN, MARGIN = mb.Perceptron(), mb.OriginPerceptron(), mb.MarginPerceptron(2)
W0 = {"w0": [-9, 2]}


def verdict(trace, name, **options):
    return next(v for v in mb.bounds(trace, **options) if v.theorem == name)


def with_mistakes(trace, count):
    """The trace, claiming one mistake in each of `count` passes."""
    steps = np.arange(count) * trace.data.n
    return replace(trace, steps=steps, indices=np.zeros(count, int), codes=np.ones(count, int))


@pytest.mark.parametrize(
    ("name", "learner", "data", "options"),
    [
        ("Novikoff", ORIGIN, CLEAN, {}),
        ("Novikoff with a bias", CLASSIC, CLEAN, {}),
        ("Affine margin", CLASSIC, CLEAN, {}),
        ("Novikoff with initial weights", ORIGIN, CLEAN, W0),
        ("Novikoff with a dead zone", mb.OriginPerceptron(dead_zone=9), CLEAN, {}),
        ("Novikoff with a fixed threshold", mb.OriginPerceptron(threshold=9), CLEAN, {}),
        ("Novikoff with batch updates", ORIGIN, CLEAN, {"order": "batch"}),
        ("Margin Perceptron", MARGIN, CLEAN, {}),
        ("Sharp margin bound", MARGIN, CLEAN, {}),
        ("Margin Perceptron with initial weights", MARGIN, CLEAN, W0),
        ("Hinge loss", CLASSIC, NOISY, {"epochs": 20}),
        ("Squared hinge loss", CLASSIC, NOISY, {"epochs": 20}),
        ("Freund-Schapire", CLASSIC, NOISY, {"epochs": 20}),
    ],
)
def test_one_mistake_too_many_is_rejected(name, learner, data, options):
    trace = mb.run(learner, data, **options)
    most = math.floor(verdict(trace, name).bound)
    assert verdict(trace, name).outcome == "holds"
    assert verdict(with_mistakes(trace, most - 1), name).outcome == "holds"
    assert verdict(with_mistakes(trace, most + 1), name).outcome == "violated"


def test_too_many_passes_are_rejected():
    trace = replace(with_mistakes(mb.run(ORIGIN, CLEAN), 50), epochs=51)
    assert verdict(trace, "Epoch bound").outcome == "violated"


@pytest.mark.parametrize(
    ("name", "learner", "data", "options", "reason"),
    [
        ("Novikoff", ORIGIN, NOISY, {}, "not separable through the origin"),
        ("Novikoff", ORIGIN, CLEAN, {"order": "batch"}, "batch"),
        ("Novikoff", mb.OriginPerceptron(dead_zone=1), CLEAN, {}, "dead zone"),
        ("Novikoff with a bias", CLASSIC, NOISY, {}, "not separable with a bias"),
        ("Affine margin", CLASSIC, CLEAN, W0, "initial weights"),
        ("Novikoff with initial weights", ORIGIN, NOISY, {"w0": [1]}, "not separable"),
        ("Epoch bound", ORIGIN, NOISY, {}, "not separable"),
        ("Margin Perceptron", mb.MarginPerceptron(3.0000001), CLEAN, {}, "above the data's"),
        ("Margin Perceptron", MARGIN, CLEAN, W0, "initial weights"),
        ("Sharp margin bound", MARGIN, CLEAN, {"order": "batch"}, "batch"),
        ("Sharp margin bound", MARGIN, NOISY, {}, "not separable"),
        ("Margin Perceptron with initial weights", mb.MarginPerceptron(4), CLEAN, W0, "above"),
        ("Freund-Schapire", ORIGIN, NOISY, {"w0": [1]}, "initial weights"),
    ],
)
def test_a_failed_precondition_gives_no_bound(name, learner, data, options, reason):
    found = verdict(mb.run(learner, data, max_epochs=5, **options), name)
    assert (found.outcome, found.bound) == ("not applicable", None)
    assert reason in found.reason


class Greedy(mb.OriginPerceptron):
    """Claims to be the perceptron, but also updates on small correct scores."""

    def make_state(self, data, initial, order):
        corrupted = mb.OriginPerceptron(dead_zone=1)
        return corrupted.make_state(data, initial, order)


def test_a_corrupted_learner_is_caught_by_bounds_and_sweeps():
    data = constructions.orthogonal(0.5)
    assert mb.bounds(mb.run(Greedy(), data))[0].outcome == "violated"
    assert set(mb.sweep(Greedy(), data, orders=5)["outcome"]) == {"violated"}
    assert mb.verify(data, [Greedy()], orders=5, scales=[], starts=0, weights=0).violations == 5
