import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csr_array

import mistakebound as mb
from tests import hard_cases, reference

FAR = mb.Dataset([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1])


def test_the_frame_has_every_mistake():
    frame = mb.run(mb.OriginPerceptron(), FAR).to_frame()
    assert frame.to_dict("list") == {
        "step": [0, 2, 3, 6, 9, 12],
        "pass": [0, 0, 1, 2, 3, 4],
        "row": [0, 2, 0, 0, 0, 0],
        "y": [1] * 6,
        "kind": ["tie"] + ["wrong side"] * 5,
        "score": [0, -9, -7, -5, -3, -1],
        "w0": [-1, -2, -3, -4, -5, -6],
        "w1": [-1, 9, 8, 7, 6, 5],
    }


def test_a_run_with_no_mistakes():
    trace = mb.run(mb.Perceptron(), FAR, w0=[-1, 0], b0=0.5)
    assert (trace.mistakes, trace.epochs, trace.w.tolist(), trace.b) == (0, 1, [-1, 0], 0.5)
    assert trace.progression.shape == (0, 2)
    assert trace.to_frame().empty


@pytest.mark.parametrize("decimals", [1, 17])
@pytest.mark.parametrize("order", ["cyclic", "batch"])
@pytest.mark.parametrize("form", [np.array, csr_array])
@pytest.mark.parametrize("w0", [None, [0.5] * 40])
def test_the_floats_of_a_large_trace_match_its_exact_numbers(decimals, order, form, w0):
    rng = np.random.default_rng(0)
    data = mb.Dataset(form(rng.normal(size=(900, 40)).round(decimals)), rng.integers(0, 2, 900))
    trace = mb.run(mb.Perceptron(0.1), data, order=order, w0=w0, b0=1, max_epochs=14)
    assert trace.mistakes * 40 > 200_000
    exact = np.array(trace.exact_w, float)
    assert trace.w == pytest.approx(exact, abs=0 if decimals == 1 else 1e-11, rel=0)
    assert trace.progression[-1] == pytest.approx(exact, abs=1e-10)
    assert trace.exact_b_progression[-1] == trace.exact_b
    assert trace.scores == pytest.approx(np.array(trace.exact_scores, float), abs=1e-9)


@pytest.mark.parametrize(("tie", "guess"), [("positive", 1), ("negative", -1), ("mistake", 0)])
def test_prediction_is_exact_on_the_boundary(tie, guess):
    data = mb.Dataset([[1, 1]], [1])
    trace = mb.run(mb.Perceptron(tie=tie), data, w0=[0.1, 0.2], b0=-0.1)
    points = [[1, 0], [-5, 3], [1.0000000000000002, 0], [0, 0]]
    assert trace.predict(points).tolist() == [guess, guess, 1, -1]
    with pytest.raises(mb.InputError, match="3 columns"):
        trace.predict([[1, 2, 3]])


@pytest.mark.parametrize("seed", range(25))
def test_saving_keeps_everything(seed, tmp_path):
    trace = hard_cases.compare(hard_cases.FAMILIES[seed % 11], seed)
    trace.save(tmp_path / "run.trace")
    for copy in (mb.load(tmp_path / "run.trace", trace.data), pickle.loads(pickle.dumps(trace))):
        assert (copy.learner, copy.cycle, repr(copy)) == (trace.learner, trace.cycle, repr(trace))
        assert list(copy.visited()) == list(trace.visited())
        assert (copy.exact_w, copy.exact_b) == (trace.exact_w, trace.exact_b)


def test_loading_checks_the_data_and_the_file(tmp_path):
    path = tmp_path / "run.npz"
    mb.run(mb.OriginPerceptron(), FAR).save(path)
    for same in (csr_array(FAR.X), [["-1", -1], [1, -0.0], [-1, Fraction(10)]]):
        assert mb.load(path, mb.Dataset(same, ["b", "a", "b"])).mistakes == 6
    nearly = [[-1, -1], [1, 0], [-1, "10.00000000000000000001"]]
    for other in (mb.Dataset(nearly, FAR.y), mb.Dataset(FAR.X, -FAR.y)):
        with pytest.raises(mb.InputError, match="other data"):
            mb.load(path, other)
    for damaged in (path.read_bytes()[:200], b"", b"text", pickle.dumps(FAR.X)):
        path.write_bytes(damaged)
        with pytest.raises(mb.InputError, match="not a saved trace"):
            mb.load(path, FAR)


@pytest.mark.parametrize("seed", range(40))
def test_online_agrees_with_the_reference(seed):
    rng = np.random.default_rng(seed)
    X, y = hard_cases.one_decimal(rng, 12, 2), rng.choice([-1, 1], 12).tolist()
    learner, options = hard_cases.draw_learner(rng)
    w0 = hard_cases.pick(rng, None, [0.1, -0.2])
    expected = reference.perceptron(X, y, [range(12)], w0=w0, **options)
    online = mb.Online(learner, w0=w0)
    assert [i for i in range(12) if online.learn_one(X[i], y[i])] == expected.rows
    assert (list(online.exact_w), online.exact_b) == (expected.w, expected.b)
    hard_cases.assert_same(online.trace(), expected)


def test_a_bad_example_leaves_an_online_learner_as_it_was():
    online = mb.Online(mb.Perceptron())
    assert online.predict_one([1, 2]) == 0
    online.learn_one([1, 2], 1)
    for x, y in [([1], -1), ([1, "x"], -1), ([1, 2], "no")]:
        with pytest.raises(mb.InputError):
            online.learn_one(x, y)
    assert (online.w.tolist(), online.b, online.trace().data.n) == ([1, 2], 1, 1)


def test_a_wide_sparse_trace_has_scores_but_refuses_a_progression():
    # Row i holds 0.1 in columns i and i + 1, and the labels alternate.
    n = 2000
    columns = np.repeat(np.arange(n + 1), 2)[1:-1]
    X = csr_array((np.full(2 * n, 0.1), columns, np.arange(n + 1) * 2), shape=(n, 10**6))
    trace = mb.run(mb.OriginPerceptron(), mb.Dataset(X, [1, -1] * (n // 2)), order="once")
    assert trace.to_frame()["score"].tolist() == [0] + [0.01, -0.01] * (n // 2 - 1) + [0.01]
    with pytest.raises(mb.InputError, match="2,000 x 1,000,000"):
        _ = trace.progression


def test_until_gives_the_first_updates():
    trace = mb.run(mb.OriginPerceptron(), FAR)
    short = trace.until(3)
    assert (short.w.tolist(), short.visits, short.epochs) == ([-3, 8], 4, 2)
    assert short.summary().startswith("stopped with 3 mistakes so far, in 2 passes")
    assert (trace.until(0).w.tolist(), trace.until(6).converged) == ([0, 0], True)
    with pytest.raises(mb.InputError, match="from 0 to 6"):
        trace.until(7)


@pytest.mark.parametrize(
    ("tie", "label", "errors"),
    [("mistake", None, 2), ("positive", "dog", 1), ("negative", "cat", 1)],
)
def test_labels_and_errors_follow_the_tie_rule(tie, label, errors):
    trace = mb.run(mb.OriginPerceptron(tie=tie), mb.Dataset([[1], [-1]], ["dog", "cat"]))
    assert trace.classify([[2], [-2], [0]]).tolist() == ["dog", "cat", label]
    assert trace.errors(mb.Dataset([[0], [0], [5]], ["dog", "cat", "dog"])) == errors


def test_errors_match_other_data_by_label_and_not_by_code():
    trace = mb.run(mb.OriginPerceptron(), mb.Dataset([[1], [-1]], ["dog", "cat"]))
    assert trace.errors(mb.Dataset([[1], [-1]], ["dog", "cat"], positive="cat")) == 0
    assert trace.errors(mb.Dataset([[-1], [-2], [3]], ["cat"] * 3)) == 1
    with pytest.raises(mb.InputError, match="'eel' is not among"):
        trace.errors(mb.Dataset([[1], [-1]], ["dog", "eel"]))
    three = mb.Dataset([[1, 0], [0, 1], [-1, -1]], list("abc"), multiclass=True)
    trace = mb.run(mb.MulticlassPerceptron(), three)
    assert trace.classify(three).tolist() == list("abc")
    assert trace.errors(mb.Dataset([[0, 1], [-1, -1], [0, 0]], list("bcb"), multiclass=True)) == 1
    one_against_rest = mb.run(mb.OriginPerceptron(), mb.Dataset(three.X, list("abc"), positive="a"))
    assert one_against_rest.errors(three) == 0


def test_margin_updates_are_no_mispredictions():
    data = mb.Dataset([[1]], [1])
    for tie, wrong in ("mistake", 1), ("positive", 0):
        trace = mb.run(mb.OriginPerceptron(tie=tie, dead_zone=2), data)
        assert (trace.mistakes, trace.mispredictions) == (3, wrong)


def test_what_has_no_meaning_says_so():
    trace = mb.run(mb.KernelPerceptron(), FAR)
    assert not hasattr(trace, "w")
    with pytest.raises(mb.InputError, match="only the linear kernel"):
        _ = trace.progression
    assert mb.run(mb.KernelPerceptron("linear"), FAR).w.tolist() == [-6, 5]
