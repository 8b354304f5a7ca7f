"""The 16-bit first look must never change a mistake."""

import itertools

import numpy as np
import pytest

import mistakebound as mb
from mistakebound import jit, threads
from mistakebound.learners._compiled import sieve
from mistakebound.learners._compiled.linear_state import LinearState
from tests import hard_cases, reference


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    monkeypatch.setattr(jit, "worthwhile", lambda *_, **__: True)
    monkeypatch.setattr(threads, "_VALUES_PER_THREAD", 100)


@pytest.fixture
def sifted(monkeypatch):
    """The sequences that were packed, so that a test can tell the sieve was in use."""
    packed, pack = [], sieve.pack_rows
    monkeypatch.setattr(sieve, "pack_rows", lambda *given: packed.append(given) or pack(*given))
    return packed


def grazing(rng, n, d):
    """Rows on the right side of w0, and some that miss its hyperplane by next to nothing."""
    w0 = rng.standard_normal(d) * 10.0 ** rng.integers(0, 12)
    X = rng.standard_normal((n, d)) * 10.0 ** rng.integers(-2, 2, d)
    near = rng.random(n) < 0.05
    gaps = rng.choice([-1, 1], n) * 10.0 ** rng.uniform(-17, -3, n)
    X[near] -= np.outer(X[near] @ w0 / np.linalg.norm(w0) - gaps[near], w0 / np.linalg.norm(w0))
    return X, np.where(near | (X @ w0 > 0), 1, -1), w0.tolist()


def lattice(rng, n, d):
    X, w0 = rng.integers(-3, 4, (n, d)), rng.integers(-2, 3, d)
    return X / 10, np.where(X @ w0 > 0, 1, -1), (5.0 * w0).tolist()


def plain(rng, n, d):
    X = rng.standard_normal((n, d)) * 10.0 ** rng.integers(-10, 10)
    return X, np.where(X @ rng.standard_normal(d) > 0, 1, -1), None


@pytest.mark.parametrize("family", [grazing, lattice, plain])
@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_the_reference(family, seed, sifted):
    rng = np.random.default_rng(seed)
    n, d = int(rng.integers(128, 330)), hard_cases.pick(rng, 2, 3, 9, 33)
    X, y, w0 = family(rng, n, d)
    learner, options = hard_cases.draw_learner(rng)
    name = hard_cases.pick(rng, "cyclic", "cyclic", "shuffle", "restart", "batch")
    order = mb.Order(name, start=int(rng.integers(n)), seed=seed)
    trace = mb.run(learner, mb.Dataset(X, y), order=order, w0=w0, max_epochs=4)
    style = {"restart": name == "restart", "batch": name == "batch"}
    passes = itertools.islice(order.passes(n), 4)
    hard_cases.assert_same(
        trace, reference.perceptron(X.tolist(), y, passes, w0=w0, **style, **options)
    )
    assert sifted


@pytest.mark.parametrize("d", [1, 4, 100])
def test_rows_that_all_round_the_flattering_way(d, sifted):
    # In 16 bits the last row is (1, ..., 1, -1), but its true score is just below zero.
    X = np.zeros((200, d + 1))
    X[:, 0] = 32767
    X[-1] = [0.501] * d + [-1.499]
    w0 = [1.0] * d + [0.502 * d / 1.499]
    trace = mb.run(mb.OriginPerceptron(), mb.Dataset(X, np.ones(200)), w0=w0)
    assert trace.steps[0] == 199
    assert sifted


@pytest.mark.parametrize("learner", [mb.Perceptron(), mb.MarginPerceptron(0.01)])
def test_long_runs_are_the_same_without_it(learner, sifted, monkeypatch):
    data = mb.separable(5000, 12, 0.01, seed=3, crowding=0.1)
    with_sieve = mb.run(learner, data)
    monkeypatch.setattr(LinearState, "prepare", lambda *_: None)
    without = mb.run(learner, data)
    assert len(sifted) == 1
    assert (with_sieve.steps.tolist(), with_sieve.work) == (without.steps.tolist(), without.work)
