"""Numbers, vectors and outcomes, as a marker writes them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from mistakebound.families.linear.rule import LinearRule
from mistakebound.families.linear.trace import LinearTrace
from mistakebound.families.linear.weights import Weights
from mistakebound.text.words import format_count, format_number


def vector(numbers: Sequence[Any], most: int | None = 12) -> str:
    """Exact numbers in parentheses, cut short after `most`."""
    words = [format_number(number) for number in numbers[:most]]
    return f"({', '.join(words + ['...'] * (len(words) < len(numbers)))})"


def points(rows: Sequence[int] | np.ndarray, most: int = 30) -> str:
    """Rows as point numbers."""
    return ", ".join([str(row + 1) for row in rows[:most]] + ["..."] * (len(rows) > most))


def weights_text(weights: Weights, rule: LinearRule) -> str:
    """w, and b if there is one. With a bias input other than 1, its weight is not b."""
    words = f"w = {vector(weights.w[:13].fractions())}"
    if rule.bias:
        words += f", b = {format_number(weights.b)}"
    if rule.bias not in (0, 1):
        weight, bias = map(format_number, (weights.b / rule.bias, rule.bias))
        words += f" (weight {weight} on the bias input {bias})"
    return words


def score_formula(rule: LinearRule) -> str:
    return "w·x" + " + b" * bool(rule.bias) + term(-rule.threshold) * bool(rule.threshold)


def term(number: Fraction) -> str:
    """A number added on to a sum."""
    return f" {'-' if number < 0 else '+'} {format_number(abs(number))}"


def named_conventions(trace: Any) -> dict[str, str]:
    """Every choice that a run depends on, in terms of points numbered from 1."""
    named: dict[str, str] = trace.conventions(1)
    return named | {"order": named["order"].replace("row", "point")}


def conventions(trace: Any) -> str:
    """The same in one line."""
    return "Conventions: " + "; ".join(map(": ".join, named_conventions(trace).items()))


def outcome(trace: Any) -> str:
    """A run's count and final weights, in a few words."""
    count = format_count(trace.mistakes, "mistake")
    if not isinstance(trace, LinearTrace):
        return count
    return f"{count}, {weights_text(trace.weights, trace.learner.rule)}"
