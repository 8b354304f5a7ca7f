"""The shortlist must never hide a mistake."""

import itertools

import numpy as np
import pytest

import mistakebound as mb
from mistakebound import jit
from mistakebound.engine import driver
from mistakebound.learners._compiled import linear as kernels
from mistakebound.learners._compiled import linear_state as state
from mistakebound.learners._compiled import shortlist
from tests import hard_cases, reference


@pytest.fixture(autouse=True)
def shortlists(monkeypatch):
    """Screen small data too, and anchor often. Gives the gap of each shortlist that was made."""
    gaps, anchored = [], shortlist.drop_anchor

    def noting(*given):
        result = anchored(*given)
        gaps.extend([result.gap] if result.gap else [])
        return result

    monkeypatch.setattr(jit, "worthwhile", lambda *_, **__: True)
    monkeypatch.setattr(state, "_SHORTLISTED", 128)
    monkeypatch.setattr(driver, "_FIRST_SLICE", 2_000)
    monkeypatch.setattr(shortlist, "drop_anchor", noting)
    return gaps


def problem(seed, n):
    """Nearly separable points whose lengths vary, in tenths (and so full of ties) or doubles."""
    rng = np.random.default_rng(seed)
    d = hard_cases.pick(rng, 2, 3, 6)
    X = rng.standard_normal((n, d)) * rng.choice([0.3, 1, 3], (n, 1))
    X, normal = X.round(hard_cases.pick(rng, 1, 17)), rng.integers(1, 4, d)
    learner, options = hard_cases.draw_learner(rng)
    y = np.where(X @ normal + 0.1 * ("bias" in options) > 0, 1, -1)
    y[np.argsort(np.abs(X @ normal))[:3]] *= -1  # so that the run goes on
    order = mb.Order(hard_cases.pick(rng, "cyclic", "cyclic", "shuffle", "batch"), seed=seed)
    return X, y, learner, options, order, (300.0 * normal).tolist()


def test_agrees_with_the_reference(shortlists):
    for seed in range(10):
        X, y, learner, options, order, w0 = problem(seed, 140)
        trace = mb.run(learner, mb.Dataset(X, y), order=order, w0=w0, max_epochs=30)
        passes = itertools.islice(order.passes(140), 30)
        expected = reference.perceptron(
            X.tolist(), y, passes, w0=w0, batch=order.batched, **options
        )
        hard_cases.assert_same(trace, expected, history=False)
    assert len(shortlists) > 10


@pytest.mark.parametrize("spare", [0.8, 1.5])
def test_long_runs_are_the_same_without_it(spare, shortlists, monkeypatch):
    def steps(seed):
        X, y, learner, _, order, w0 = problem(seed, 1000)
        start = w0 if seed % 2 else None
        return mb.run(
            learner, mb.Dataset(X, y), order=order, w0=start, max_epochs=300
        ).steps.tolist()

    monkeypatch.setattr(shortlist, "_SPARE", spare)
    screened = [steps(seed) for seed in range(60)]
    monkeypatch.setattr(state.LinearState, "prepare", lambda *_: None)
    assert screened == [steps(seed) for seed in range(60)]
    assert len(shortlists) > 100


@pytest.mark.parametrize(
    ("w", "b", "learner"),
    [
        ([100, -10.21], 0, mb.Perceptron()),  # w has turned
        ([50, -5.11], 0, mb.Perceptron()),  # and shrunk
        ([100, 0], -10.21, mb.Perceptron()),  # the offset has moved
        ([100, -5.11], -5.1, mb.Perceptron()),  # both
        ([100, -5.11], 0, mb.Perceptron(dead_zone=5.1)),
    ],
)
def test_a_row_just_outside_the_gap_is_found_once_it_is_a_mistake(w, b, learner):
    # At the anchor (100, 0) the last row scores 10.2, and the gap is 10.
    data, sequence = (
        mb.Dataset([[1, 0]] * 199 + [[0.102, 1]], [1] * 200),
        np.arange(200, dtype="i4"),
    )
    anchor, now = (
        learner.make_state(data, learner.check_start(data, *at), mb.Order())
        for at in [([100, 0], 0), (w, b)]
    )
    anchor.prepare(sequence, 0)
    anchor.memory[kernels.STRAY] = 10 / shortlist._SPARE
    given = shortlist.drop_anchor(anchor.given, anchor.memory, sequence)
    assert given.gap == pytest.approx(10)
    assert len(given.near.positions) == 0
    now.memory[kernels.STRETCH] = 64
    assert jit.compiled(shortlist.KERNELS.seek)(given, now.memory, sequence, 0, 200)[0] == 199
