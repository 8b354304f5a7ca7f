"""Numbers, lists and counts, as people write them."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

GAP = "..."


def format_number(number: Fraction | float) -> str:
    """An exact number in full, or a float with all its digits.

    >>> [format_number(each) for each in (Fraction(3, 10), Fraction(-1, 3), 10**30, 2.0)]
    ['0.3', '-1/3', '1e+30', '2']
    """
    if isinstance(number, float):
        return repr(float(number) + 0).removesuffix(".0")
    above, below = int(number.numerator), int(number.denominator)
    places = below.bit_length()
    if pow(10, places, below):
        return f"{Decimal(above)}/{Decimal(below)}"  # str() refuses very long integers
    if not above:
        return "0"
    digits = str(Decimal(above * 10**places // below))
    significant = digits.rstrip("0")
    decimal = Decimal(f"{significant}e{len(digits) - len(significant) - places}")
    plain = f"{decimal:f}"
    return plain if len(plain) <= len(significant) + 15 else f"{decimal:e}"


def format_list(
    values: Sequence[Any] | np.ndarray,
    most: int | None = None,
    write: Callable[[Any], str] = format_number,
) -> str:
    """The values between commas, cut short after `most`.

    >>> format_list([Fraction(1, 2), 2, 3], most=2)
    '0.5, 2, ...'
    """
    words = [write(value) for value in values[:most]]
    return ", ".join(words + [GAP] * (len(words) < len(values)))


def format_count(count: int, noun: str) -> str:
    """A count with its noun.

    >>> format_count(1, "pass"), format_count(2, "pass"), format_count(1200, "mistake")
    ('1 pass', '2 passes', '1,200 mistakes')
    """
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")
