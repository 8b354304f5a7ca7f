"""Numbers and lists, as people write them."""

from fractions import Fraction

import numpy as np
import pytest

from mistakebound.text import words


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (-0.0, "0"),
        (999.94, "999.9"),
        (-1234.6, "−1,235"),
        (1e7, "10⁷"),
        (-1e-9, "−10⁻⁹"),
        (2.1e12, "2.1×10¹²"),
    ],
)
def test_a_rounded_number(value, written):
    assert words.format_rounded(value) == written


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (Fraction(-1, 10), "w = −0.1"),
        ([1, 2, 3], "w = (1, 2, …)"),
        ([1, 2, 0.5], "w = (1, 2, …)"),
        ([1, 0.5], "w ≈ (1, 0.5)"),
        ([Fraction(100_000, 300_001)], "w ≈ (0.3333)"),
        (-(10**5000), "w ≈ −inf"),
    ],
    ids=range(6),
)
def test_an_equals_sign_stands_only_before_exact_numbers(value, written):
    assert words.format_equality("w", value, most=2) == written


def test_a_whole_number_takes_an_exponent_past_fifteen_zeros():
    written = [words.format_number(n) for n in (0, 1 - 10**15, 10**15, -(10**16))]
    assert written == ["0", "-" + "9" * 15, "1" + "0" * 15, "-1e+16"]


def test_a_list_has_a_gap_only_if_something_is_left_out():
    assert words.format_vector([1, Fraction(1, 4)], 2) == "(1, 0.25)"
    assert words.format_vector(list(range(13)), None).endswith("11, 12)")
    assert words.format_points(np.arange(3), 3) == "1, 2, 3"
    assert words.format_points(np.arange(4), 3) == "1, 2, 3, ..."


def test_cut_text_is_one_printable_line():
    assert words.cut_text(" a\x00b\r\n c ", 5) == "a b c"
    assert words.cut_text("abcdef", 5) == "abcd…"
