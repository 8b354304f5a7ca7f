"""A saved trace knows its data."""

from fractions import Fraction

import numpy as np
import pytest

import mistakebound as mb


@pytest.mark.parametrize("form", ["%.17g", "%.18g", "%.20g", "%.16e", "%.18e", "%.17f", "%.20f"])
def test_a_trace_of_long_digits_taken_literally_opens_with_their_file(form, tmp_path):
    X, y = [[0.9, -0.3], [0.6, -0.6], [-0.3, 0.3], [0.2, -0.6]], [1, -1, 1, -1]
    literal = [[Fraction(form % value) for value in row] for row in X]
    saved = mb.run(mb.OriginPerceptron(), mb.Dataset(literal, y))
    saved.save(tmp_path / "trace.npz")
    np.savetxt(tmp_path / "data.txt", np.c_[X, y], fmt=form)

    loaded = mb.load(tmp_path / "trace.npz", mb.read(tmp_path / "data.txt"))
    assert loaded.data.exact_X == literal
    assert (loaded.mistakes, loaded.exact_w) == (saved.mistakes, saved.exact_w)
