from fractions import Fraction

import numpy as np
import pytest
from sklearn.svm import LinearSVC

import mistakebound as mb
from mistakebound import MulticlassPerceptron
from mistakebound.geometry.spaces import multiclass
from tests.learners import references
from tests.learners.cases import tied, visits


@pytest.mark.parametrize("demote", ["argmax", "all others"])
@pytest.mark.parametrize("tie", ["mistake", "first"])
def test_matches_the_reference(demote, tie, engine):
    for seed in range(48):
        data, X, y = tied(seed, classes=(k := 3 + seed % 2))
        rate, bias = Fraction(["1", "0.1"][seed // 4 % 2]), Fraction(["0", "1", "1/3"][seed // 16])
        X = [[*x, bias] for x in X] if bias else X
        W0 = [
            [Fraction((i * j + i) % 3, 10) * (seed % 5 == 0) for j in range(len(X[0]))]
            for i in range(k)
        ]
        learner = MulticlassPerceptron(rate, tie, bias=bias, demote=demote)
        trace = mb.run(learner, data, w0=W0, max_epochs=10)
        wrong, W = references.multiclass(X, y, visits(trace), W0, rate, tie, demote)
        assert trace.indices.tolist() == wrong
        assert trace.exact_w == [w[: data.d] for w in W]
        assert trace.exact_b == [w[-1] * bias for w in W]
        assert not wrong or trace.exact_progression[-1] == trace.exact_w
        assert not wrong or trace.exact_b_progression[-1] == trace.exact_b
        scores = [[references.dot(w, x) for w in W] for x in X]
        assert trace.predict(data).tolist() == [row.index(max(row)) for row in scores]
        assert mb.bounds(trace)[0].outcome in ("holds", "not applicable")


def test_a_cycle_repeats_the_weights():
    cycles = 0
    for seed in range(30):
        data, X, y = tied(seed, [-1, 0, 1, 2], classes=3)
        if cycle := mb.run(MulticlassPerceptron(), data).cycle:
            zero, rows = [[0] * data.d] * 3, list(range(data.n))
            first, again = (
                references.multiclass(X, y, rows * passes, zero, 1, "mistake", "argmax")[1]
                for passes in (cycle.start, cycle.start + cycle.period)
            )
            assert first == again
            cycles += 1
    assert cycles > 10


def test_one_step_from_given_weights():
    """Berkeley CS188. The one point is of class 2, so rows of the other classes go unvisited."""
    data = mb.Dataset([[-2, 3, 1], [0, 0, 0], [0, 0, 0]], [2, 0, 1], multiclass=True)
    w0 = [[-2, 2, 1], [0, 3, 4], [1, 4, -2]]
    trace = mb.run(MulticlassPerceptron(), data, w0=w0, order=mb.Order("once", rows=[0]))
    assert trace.exact_w == [[-2, 2, 1], [2, 0, 3], [-1, 7, -1]]
    assert trace.rivals.tolist() == [1]


def test_demoting_every_other_class():
    """UCAS Pattern Recognition, chapter 3."""
    data = mb.Dataset([[-1, -1], [0, 0], [1, 1]], [0, 1, 2], multiclass=True)
    trace = mb.run(MulticlassPerceptron(bias=True, demote="all others"), data)
    assert ((trace.indices + 1).tolist(), trace.epochs) == ([1, 2, 3, 2], 3)
    assert np.dstack([trace.progression, trace.b_progression]).tolist() == [
        [[-1, -1, 1], [1, 1, -1], [1, 1, -1]],
        [[-1, -1, 0], [1, 1, 0], [1, 1, -2]],
        [[-2, -2, -1], [0, 0, -1], [2, 2, -1]],
        [[-2, -2, -2], [0, 0, 0], [2, 2, -2]],
    ]
    assert mb.bounds(trace)[0].outcome == "not applicable"


@pytest.mark.parametrize("order", ["cyclic", "batch"])
def test_two_classes_make_the_perceptron_and_its_bound(order):
    data = mb.separable(300, 4, margin=0.002, crowding=0.5)
    ours, plain = (
        mb.run(each, data, order=order) for each in (MulticlassPerceptron(), mb.OriginPerceptron())
    )
    assert ours.indices.tolist() == plain.indices.tolist()
    assert ours.exact_w[1] == list(plain.exact_w)
    bound = next(verdict.bound for verdict in mb.bounds(plain) if verdict.bound)
    assert mb.bounds(ours)[0].bound == pytest.approx(bound)


@pytest.mark.parametrize(("d", "k"), [(1, 2), (2, 3), (2, 7), (6, 4)])
@pytest.mark.parametrize("dense", [0, 10**6])
def test_the_generator_plants_its_margin(d, k, dense, monkeypatch):
    monkeypatch.setattr(multiclass, "_DENSE_VALUES", dense)
    data = mb.separable_classes(80, d, k, margin=0.3, radius=3, seed=k)
    geometry = MulticlassPerceptron().measure(data)
    assert (geometry.margin, geometry.radius) == pytest.approx((0.3, 3), rel=1e-9)
    assert geometry.margin >= 0.3
    assert geometry.bound == pytest.approx(200)
    assert geometry.separator == pytest.approx(data.separator, abs=1e-6)


def test_the_margin_is_crammer_and_singers():
    X = np.random.default_rng(0).normal(size=(60, 3)) + 4 * np.eye(3)[np.arange(60) % 3]
    data = mb.Dataset(X, np.arange(60) % 3, multiclass=True)
    svm = LinearSVC(multi_class="crammer_singer", C=1e4, tol=1e-9, random_state=0).fit(X, data.y)
    norm = np.linalg.norm(np.column_stack([svm.coef_, svm.intercept_]))
    assert MulticlassPerceptron(bias=True).measure(data).margin == pytest.approx(1 / norm, rel=1e-5)


def test_float_weights_of_large_runs():
    data, learner = mb.separable_classes(300, 5, 4, margin=0.01), MulticlassPerceptron(0.3, bias=2)
    exact = mb.run(learner, data)
    w, b = np.array(exact.exact_w, float), np.array(exact.exact_b, float)
    rounded = mb.run(learner, data)
    assert (rounded.w, rounded.b) == (pytest.approx(w), pytest.approx(b))
    assert rounded.predict(data).tolist() == data.y.tolist()


def test_bad_input():
    data = mb.separable_classes()
    for attempt, words in [
        (lambda: mb.run(MulticlassPerceptron(), data, w0=[[1, 2], [3]]), "3 rows"),
        (lambda: mb.run(MulticlassPerceptron(), mb.Dataset([[1]], [0], multiclass=True)), "two"),
        (lambda: mb.run(mb.KernelPerceptron(), data), "needs two classes"),
        (lambda: MulticlassPerceptron(tie="positive"), "mistake, first"),
        (lambda: mb.separable_classes(margin=0.9), "margin/radius"),
    ]:
        with pytest.raises(mb.InputError, match=words):
            attempt()
