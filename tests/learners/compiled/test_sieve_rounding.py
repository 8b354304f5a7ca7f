"""Mistakes that one of the sieve's roundings would hide, were it not allowed for."""

import numpy as np
import pytest

import mistakebound as mb
from mistakebound import jit

ROWS = {
    "cut towards zero, it would sum to 9": [-0.999] * 10 + [9],
    "in float32, most terms gain 1": [32767] * 2000 + [-32765] * 2000 + [-4001],
}


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
def test_a_row_that_sums_to_just_below_zero(row, monkeypatch):
    monkeypatch.setattr(jit, "worthwhile", lambda *_, **__: True)
    X = np.zeros((200, len(row)))
    X[:, 0], X[-1] = 32767, row
    trace = mb.run(mb.OriginPerceptron(), mb.Dataset(X, [1] * 200), w0=[1] * len(row), max_epochs=4)
    assert trace.steps[:1].tolist() == [199]
