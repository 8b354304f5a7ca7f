"""Signs of sums of radicals, norms and logarithms, against identities and Decimal."""

import math
from decimal import Decimal, localcontext
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mistakebound.exact.powers import floor_log, sign_of_radicals, squared_norm_bounds
from mistakebound.exact.rationals import Rationals

POWERS = st.fractions(Fraction(1, 7), 6, max_denominator=7)


def decimal(number):
    return Decimal(number.numerator) / number.denominator


@pytest.mark.parametrize("nudge", [-1, 0, 1])
@pytest.mark.parametrize(
    ("terms", "power"),
    [
        ([(1, 2), (1, 8), (-1, 18)], "1/2"),  # √2 + 2√2 = 3√2
        ([(8, 3), (-1, 12), (1, "5/4"), ("-1/8", 5), (9, 0)], "3/2"),
        ([(1, 3), (1, 4), (1, 5), (-1, 6)], "3"),
        ([(1, 2**10), (-(2**33), 1)], "33/10"),
        ([], "1/2"),
    ],
)
def test_identities_are_zero_and_the_least_nudge_shows(terms, power, nudge):
    pairs = [(Fraction(c), Fraction(a)) for c, a in [*terms, (Fraction(nudge, 10**200), 7)]]
    assert sign_of_radicals(pairs, Fraction(power)) == nudge


@given(st.lists(st.tuples(st.integers(-3, 3), st.fractions(0, 9, max_denominator=4))), POWERS)
def test_signs_agree_with_a_hundred_digits(terms, power):
    with localcontext(prec=100):
        total = sum(c * decimal(a) ** decimal(power) for c, a in terms)
    assert sign_of_radicals(terms, power) == (total > 1e-80) - (total < -1e-80)


@given(st.lists(st.fractions(-9, 9, max_denominator=4), min_size=1), POWERS)
def test_norm_bounds_are_narrow_and_hold_the_norm(vector, p):
    low, high = squared_norm_bounds(Rationals.of(vector), 1 + p)
    with localcontext(prec=100):
        power = decimal(1 + p)
        true = Fraction(sum(decimal(abs(x)) ** power for x in vector) ** (2 / power))
    assert low - Fraction(1, 10**80) <= true <= high + Fraction(1, 10**80)
    assert high - low <= low / 10**30


@pytest.mark.parametrize("number", [Fraction(2), Fraction(1000), Fraction(1, 7)])
def test_a_logarithm_to_a_base_next_to_one(number):
    base = 1 + Fraction(1, 10**50)
    with localcontext(prec=200):
        assert floor_log(number, base) == math.floor(decimal(number).ln() / decimal(base).ln())
