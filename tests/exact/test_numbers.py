import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mistakebound.errors import InputError
from mistakebound.exact.decimals import decimal_places
from mistakebound.exact.numbers import float_above, float_below, fraction, root_bounds
from mistakebound.exact.rationals import Rationals
from mistakebound.text.words import format_number

finite = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0.1, Fraction(1, 10)),
        (1e23, 10**23),
        (np.float32(0.1), Fraction(1, 10)),
        (np.float16(0.1), Fraction(1, 10)),
        (np.int64(2**62 + 1), 2**62 + 1),
        (Decimal("1.10"), Fraction(11, 10)),
        (" +1.5/2 ", Fraction(3, 4)),
        ("−2e-3", Fraction(-1, 500)),
        (np.True_, 1),
    ],
)
def test_what_a_value_means(value, expected):
    assert fraction(value) == expected


@pytest.mark.parametrize(
    "value", [math.nan, math.inf, "", "1/0", "1_0", "0x10", "1e999999999", "9" * 3000, None, 1j]
)
def test_what_is_no_number(value):
    with pytest.raises(InputError, match="the rate"):
        fraction(value, "the rate")


@given(st.fractions() | finite.map(fraction))
def test_text_reads_back(number):
    assert Fraction(format_number(number)) == number


@given(st.fractions(min_value=0))
def test_rounding_goes_outward(number):
    assert Fraction(repr(float_below(number))) <= number <= Fraction(repr(float_above(number)))
    low, high = root_bounds(number)
    assert low**2 <= number <= high**2
    assert high - low <= high / 10**29


@given(st.lists(finite | st.decimals(-1000, 1000, places=3).map(float), max_size=6))
def test_a_float_is_the_decimal_that_it_prints_as(floats):
    assert Rationals.printed(np.array(floats)).fractions() == [Fraction(repr(f)) for f in floats]


@pytest.mark.parametrize(("last", "places"), [(0.125, 3), (0.1 + 0.2, None), (1e15, None)])
def test_the_last_of_many_values_decides_the_places(last, places):
    assert decimal_places(np.append(np.full(1_200_000, 0.5), last)) == places
