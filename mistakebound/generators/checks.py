"""What every generator checks and promises about the margin, radius and size asked for."""

from fractions import Fraction

from mistakebound import limits
from mistakebound.errors import InputError, quote
from mistakebound.exact.numbers import Number, fraction, positive
from mistakebound.text.words import format_number

TOLERANCE = Fraction(1, 10**9)  # the true margin and radius are this close to the request
SLACK = Fraction(3, 10**10)  # aiming this far on the safe side leaves room for rounding


def check_margin(margin: Number, radius: Number) -> tuple[Fraction, Fraction]:
    """γ and R exactly, if 0 < γ ≤ R."""
    gamma, R = positive(margin, "margin"), positive(radius, "radius")
    if gamma > R:
        raise InputError(
            f"margin {shorten(gamma)} is above radius {shorten(R)}: "
            "no point is further from a hyperplane through the origin than from the origin"
        )
    return gamma, R


def check_share(value: Number, name: str) -> Fraction:
    """`value` exactly, if it is from 0 to 1."""
    number = fraction(value, name)
    if not 0 <= number <= 1:
        raise InputError(f"{name} must be a share from 0 to 1, not {shorten(number)}")
    return number


def check_size(values: int, what: str) -> None:
    """Refuse to generate more numbers than the limit."""
    if values > limits.GENERATED_VALUES:
        raise InputError(
            f"{what} is past the limit of {limits.GENERATED_VALUES:,} generated values"
        )


def shorten(number: Fraction | int) -> str:
    """An exact number, short enough for a message."""
    return quote(format_number(number)).strip("'")
