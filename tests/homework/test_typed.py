"""Lists as people type and paste them."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mistakebound import InputError, limits
from mistakebound import homework as hw
from mistakebound.data.typed import parse_list
from mistakebound.exact.numbers import fraction
from mistakebound.text.words import format_number


def numbers(items):
    return [numbers(item) if isinstance(item, list) else fraction(item) for item in items]


@pytest.mark.parametrize(
    "written",
    [
        "[[-1,0.5],[2,3]]",
        " ( −1 , +0.5 ) , ( 2 , 3 ). ",
        "{(– 1, 1 / 2), (+ 2, 3),}",
        "[-1 .5; 2 3]",
        "-1, 0.5\r\n2, 3\r\n",
        "-1\t0.5\n2\t3",
        "[[-1.   0.5]\n [ 2.   3. ]]",
        "X = np.array([[-1, np.float64(0.5)], [2, 3]])",
        "x1 = (-1, ½), x2 = (2, 3)",
        "（－1，0.5），（2，3）",
        "(-1,\u00a00.5\u200b) → (2, 3)",
        "(-1; 0,5), (2; 3)",
        "[[-1; 0.5], [2; 3]]",
        "[[-1, 2], [0.5, 3]]^T",
        "['-1', \"0.5\"]; [2, 3]",
        r"$x^{(1)} = \left[-1, \frac{1}{2}\right]^\top,\quad x^{(2)} = [2,\,3]^{T}$",
        "\\begin{bmatrix} -1 & \\tfrac12 \\\\\n 2 & 3 \\end{bmatrix}",
        r"\(\{(-1, 0{,}5), \langle 2, 3\rangle\}\)",
    ],
)
def test_forms_of_the_same_points(written):
    assert numbers(parse_list(written, "X")) == [[-1, 0.5], [2, 3]]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("+ - +", ["+", "-", "+"]),
        ("1\n-1\n1", ["1", "-1", "1"]),
        ("1,1,\n-1", ["1", "1", "-1"]),
        ("[1,1,-1, -1]", ["1", "1", "-1", "-1"]),
        ("['big cat', dog]", ["big cat", "dog"]),
        ("[1; -1]", ["1", "-1"]),
        ("[]", []),
    ],
)
def test_flat_lists(written, words):
    assert parse_list(written, "y") == words


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("[[0,5, 1], [1,5, 2]]", "one number or two"),
        ("0,5 1,5", "one number or two"),
        ("[1,000, 2]", "one number or two"),
        ("[3 - 1, 2]", "a sum or two numbers"),
        ("[1,,2]", "no value before"),
        ("[1, 2", "lacks a closing"),
        ("[1, 2)", "closes nothing"),
        ("b = 3, w1 = 1", "one by one"),
        ("[[1, 2], [3]]^T", "differ in length"),
        pytest.param("[" * 5000, "deep", id="deep"),
        pytest.param("1 " * limits.TYPED_LENGTH, "longer than", id="long"),
        ("[10², 1]", "not a finite number"),
        ("[1½, 1]", "not a finite number"),
        ("[2**8, 1]", "not a finite number"),
        ("[1e999999999]", "exponent"),
    ],
)
def test_doubts_are_refused(written, cause):
    with pytest.raises(InputError, match=cause):
        numbers(parse_list(written, "X"))


@given(
    st.lists(
        st.lists(st.fractions(-99, 99, max_denominator=20), min_size=2, max_size=2), min_size=2
    ),
    st.sampled_from(["[]", "()", "{}"]),
    st.sampled_from([",", ", ", " , ", " ", "\t"]),
    st.sampled_from([",", ", ", " ", "; ", ",\n"]),
    st.sampled_from("-−–"),
)
def test_any_consistent_style_reads_back(rows, brackets, within, between, minus):
    points = (brackets[0] + within.join(map(format_number, row)) + brackets[1] for row in rows)
    assert numbers(parse_list(between.join(points).replace("-", minus), "X")) == rows


PIECES = [*"[](){},; \n-+−/.01259e=w'\"$&\\ᵀ½²", r"\frac", "^T", r"\\", "{,}", "array", "٣"]


@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join) | st.text(max_size=12))
@settings(max_examples=400)
def test_any_text_is_read_or_refused(written):
    problem = hw.Problem([[1, 2], [3, -1]], [1, -1])
    for part in ("mistakes", "weights", "progression", "counts", "b"):
        with contextlib.suppress(InputError):
            assert hw.check(problem, **{part: written}).render().startswith(("Right", "Wrong"))
    with contextlib.suppress(InputError):
        assert hw.Problem(written, "1 -1").data.n == 2
