"""Weights, conventions and outcomes, as a marker writes them."""

from typing import Any

from mistakebound.families.linear.rule import LinearRule
from mistakebound.families.linear.trace import LinearTrace
from mistakebound.families.linear.weights import Weights
from mistakebound.text.words import (
    format_count,
    format_facts,
    format_number,
    format_term,
    format_vector,
)


def describe_weights(weights: Weights, rule: LinearRule) -> str:
    """w, and b if there is one. With a bias input other than 1, its weight is not b."""
    words = f"w = {format_vector(weights.w[:13].fractions())}"
    if rule.bias:
        words += f", b = {format_number(weights.b)}"
    if rule.bias not in (0, 1):
        weight, bias = map(format_number, (weights.b / rule.bias, rule.bias))
        words += f" (weight {weight} on the bias input {bias})"
    return words


def describe_score(rule: LinearRule) -> str:
    """The formula of the score."""
    return "w·x" + " + b" * bool(rule.bias) + format_term(-rule.threshold) * bool(rule.threshold)


def name_conventions(trace: Any) -> dict[str, str]:
    """Every choice that a run depends on, in terms of points numbered from 1."""
    named: dict[str, str] = trace.conventions(1)
    return named | {"order": named["order"].replace("row", "point")}


def describe_conventions(trace: Any) -> str:
    """The same in one line."""
    return "Conventions: " + format_facts(name_conventions(trace))


def describe_outcome(trace: Any) -> str:
    """A run's count and final weights, in a few words."""
    count = format_count(trace.mistakes, "mistake")
    if not isinstance(trace, LinearTrace):
        return count
    return f"{count}, {describe_weights(trace.weights, trace.learner.rule)}"
