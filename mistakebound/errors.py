"""The one error that bad input raises."""

import shlex
from collections.abc import Collection
from numbers import Integral


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the place.

    Examples
    --------
    >>> check_whole(-1, "seed")
    Traceback (most recent call last):
    mistakebound.errors.InputError: seed must be a whole number of at least 0, not -1
    """


def quote(value: object, width: int = 40) -> str:
    """A user's value, short enough for a one-line message."""
    if isinstance(value, type):
        return f"the class {value.__name__}"
    words = repr(str(value)) if isinstance(value, str) else " ".join(str(value).split())
    return words if len(words) <= width else words[: width - 3] + "..."


def name_option(name: str) -> str:
    """An option to advise, as both the command line and Python spell it."""
    return f"--{name} (in Python, {name}=)"


def advise(name: str, *values: str | int) -> str:
    """An option with each value that it might take, ready to be typed.

    >>> print(advise("label", "my class", "3"))
    --label 'my class' or --label 3 (in Python, label='my class')
    """
    flag, first = name.replace("_", "-"), values[0]
    typed = " or ".join(f"--{flag} {shlex.quote(str(value))}" for value in values)
    if isinstance(first, bool):
        typed = f"--{flag}" if first else f"--no-{flag}"
    return f"{typed} (in Python, {name}={first!r})"


def check_whole(value: object, name: str, *, least: int = 0, most: int | None = None) -> int:
    """`value` as an int, if it is a whole number within range."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= least and (most is None or number <= most):
            return number
    span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise InputError(f"{name} must be a whole number {span}, not {quote(value)}")


def check_choice(value: object, name: str, choices: Collection[str]) -> str:
    """`value`, if it is among the choices."""
    if isinstance(value, str) and value in choices:
        return value
    raise InputError(f"{name} must be one of {', '.join(choices)}, not {quote(value)}")
