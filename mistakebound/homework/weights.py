"""What a learner has learned, for any learner: as numbers, as cells of a table and in words."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from mistakebound.classifiers.classifier import Classifier
from mistakebound.classifiers.hyperplanes import NO_CLASS
from mistakebound.data.dataset import Dataset
from mistakebound.exact.numbers import nearest
from mistakebound.learner import Learner
from mistakebound.text.words import format_count, format_number, format_vector
from mistakebound.trace import Trace

Value = Fraction | float  # a float where the exact number is irrational or was rounded

_LONG = 10**30  # a denominator that is no longer worth reading


def record_weights(classifier: Classifier) -> dict[str, Any]:
    """All its numbers by name. There is always a w and a b, each None if it has no meaning."""
    numbers = classifier.list_numbers()
    zero = classifier.exact_b or Fraction(0)
    return {"w": None, "b": zero if numbers else None} | numbers


def list_weights(classifier: Classifier) -> list[Value]:
    """w and then b in one flat list, as an answer gives them."""
    record = record_weights(classifier)
    return [*flatten(record["w"]), *flatten(record["b"])]


def flatten(numbers: Any) -> list[Value]:
    """The numbers of nested lists, in order."""
    if not isinstance(numbers, list):
        return [] if numbers is None else [numbers]
    if numbers and isinstance(numbers[0], list):
        return [number for part in numbers for number in flatten(part)]
    return numbers


def is_defined(score: Any) -> bool:
    """Whether there is a score. A user's learner may have none."""
    return not (isinstance(score, float) and math.isnan(score))


def shorten(learner: Learner, numbers: Any) -> Any:
    """The numbers to print. Without a fixed step, fractions can grow until floats read better."""
    if learner.fixed_step is not None:
        return numbers
    if isinstance(numbers, dict):
        return {name: shorten(learner, part) for name, part in numbers.items()}
    if isinstance(numbers, list):
        return [shorten(learner, part) for part in numbers]
    long = isinstance(numbers, Fraction) and numbers.denominator > _LONG
    return nearest(numbers) if long and "/" in format_number(numbers) else numbers


def find_bias_weight(numbers: dict[str, Any], bias: Fraction) -> Value | None:
    """The weight on the bias input, if there is just one. Unless that input is 1, it is not b."""
    b = numbers.get("b")
    return None if b is None or not bias or isinstance(b, list) else b / bias


def describe_weights(learner: Learner, classifier: Classifier) -> str:
    """Such as "w = (1, 2), b = 3"; empty if the learner's state is not made of numbers."""
    numbers, bias = shorten(learner, classifier.list_numbers(13)), classifier.bias
    words = ", ".join(f"{name} = {format_vector(value)}" for name, value in numbers.items())
    if bias != 1 and (weight := find_bias_weight(numbers, bias)) is not None:
        words += f" (weight {format_number(weight)} on the bias input {format_number(bias)})"
    return words


def describe_outcome(trace: Trace) -> str:
    """A run's count and final weights, in a few words."""
    count = format_count(trace.mistakes, "mistake")
    return join_words([count, describe_weights(trace.learner, trace.classifier)])


def join_words(parts: Iterable[str]) -> str:
    """The parts that are not empty, between commas."""
    return ", ".join(filter(None, parts))


def make_label_writer(
    learner: Learner, data: Dataset, *, flat: bool = False
) -> Callable[[int], str]:
    """A function from a label or a prediction, coded like `data.y`, to its words."""
    if learner.multiclass:
        return lambda y: "tie" if y == NO_CLASS else str(data.classes[max(y, 0)])
    return str if flat else lambda y: f"{y:+d}" if y else "tie"
