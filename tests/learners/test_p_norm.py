from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest

import mistakebound as mb
from tests.learners.cases import tied, visits

A = mb.Dataset([[-1, -1], [-1, 0], [-1, 10]], [1] * 3)
B = mb.Dataset([[2, 5], [-3, -1], [9, 6], [-12, -5]], [1] * 4)


@pytest.mark.parametrize(("data", "counts"), [(A, [6, 6, 6]), (B, [12, 21, 10])])
def test_known_counts(data, counts):
    traces = [mb.run(mb.PNormPerceptron(p), data) for p in (2, 3, 4)]
    assert [trace.mistakes for trace in traces] == counts
    assert {mb.bounds(trace)[0].outcome for trace in traces} == {"holds"}
    assert mb.bounds(traces[0])[0].bound == mb.bounds(mb.run(mb.OriginPerceptron(), data))[0].bound


def reference(X, y, rows, p):
    """The mistakes, in 80 digits, with anything below 1e-60 taken for a tie."""
    v, wrong = [Fraction(0)] * len(X[0]), []
    with localcontext(prec=80):
        for i in rows:
            exact = [[Decimal(n.numerator) / n.denominator for n in each] for each in (v, X[i])]
            terms = ((abs(a) ** (p - 1)).copy_sign(a) * b for a, b in zip(*exact, strict=True))
            if y[i] * sum(terms) <= Decimal("1e-60"):
                v = [a + y[i] * b for a, b in zip(v, X[i], strict=True)]
                wrong.append(i)
    return wrong


@pytest.mark.parametrize("p", ["3", "2.5", "4.25"])
def test_matches_the_reference(p):
    for seed in range(40):
        data, X, y = tied(seed)
        trace = mb.run(mb.PNormPerceptron(p), data, max_epochs=4)
        assert trace.indices.tolist() == reference(X, y, visits(trace), Decimal(p))


def test_irrational_weights_tie_exactly():
    # 8^1.5 = 8·2^1.5, although floats say otherwise.
    trace = mb.run(mb.PNormPerceptron(2.5), mb.Dataset([[8, 2]], [1]))
    assert trace.predict([[1, -8], [1, -7.999999999999999], [0.1, -0.8]]).tolist() == [0, 1, 0]


def test_the_bound_on_the_axes():
    # R = 1, and u = (1, ..., 1)/d^(1/q) has margin d^(-1/q): at p = 4 that gives 3·d^1.5.
    verdict = mb.bounds(mb.run(mb.PNormPerceptron(4), mb.Dataset(np.eye(9), [1] * 9)))[0]
    assert (verdict.observed, verdict.bound) == (9, pytest.approx(81))


def test_p_below_two_is_refused():
    with pytest.raises(mb.InputError, match="p must be from 2"):
        mb.PNormPerceptron(1.5)
