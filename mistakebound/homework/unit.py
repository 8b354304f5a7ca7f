"""What a unit with given weights makes of each point, without any training."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.data.typed import parse_list, parse_points
from mistakebound.engine.state import KINDS, RIGHT
from mistakebound.errors import InputError, quote
from mistakebound.exact.numbers import Number, fraction
from mistakebound.exact.rationals import Rationals
from mistakebound.families.linear.predict import score_signs
from mistakebound.families.linear.rule import LinearRule
from mistakebound.families.linear.weights import Weights
from mistakebound.homework.problem import Problem
from mistakebound.homework.wording import describe_score, describe_weights
from mistakebound.text.blocks import ROWS, Block, Table, build_table
from mistakebound.text.page import Page
from mistakebound.text.words import format_count, format_number, format_points, format_vector


@dataclass(frozen=True, repr=False)
class Evaluation(Page):
    """Each point's exact score and output under fixed weights."""

    data: Dataset
    rule: LinearRule
    weights: Weights
    labelled: bool = True

    @cached_property
    def scores(self) -> list[Fraction]:
        products = self.data.matrix.products(np.arange(self.data.n), self.weights.w)
        return (products + Rationals.of([self.weights.b - self.rule.threshold])).fractions()

    @cached_property
    def outputs(self) -> np.ndarray:
        """-1 or +1 for each point; 0 where the score is 0 and no class wins ties."""
        signs = score_signs(self.data.matrix, self.weights.w, self.weights.b - self.rule.threshold)
        return np.where(signs == 0, self.rule.tie_winner, signs)

    @property
    def errors(self) -> list[int]:
        """The rows whose output is not their label."""
        return np.flatnonzero(self.outputs != self.data.y).tolist()

    def table(self, rows: int | None = ROWS) -> Table:
        def cells(row: int) -> list[str]:
            x, y = self.data.matrix.rows([row])[0], int(self.data.y[row])
            product, output = self.weights.w.dot(x), int(self.outputs[row])
            point = [str(row + 1), format_vector(x[:7].fractions(), 6)]
            unit = [
                format_number(self.weights.score(self.rule, product)),
                f"{output:+d}" if output else "tie",
            ]
            if not self.labelled:
                return point + unit
            kind = self.weights.kind(self.rule, y, product)
            return [*point, *unit, f"{y:+d}", "no" if kind == RIGHT else KINDS[kind]]

        header = ["point", "x", describe_score(self.rule), "output"]
        return build_table(header + ["y", "mistake"] * self.labelled, self.data.n, cells, rows)

    def verdict(self) -> str:
        if not self.errors:
            return "These weights classify every point correctly."
        wrong = format_count(len(self.errors), "point")
        return f"These weights get {wrong} of {self.data.n:,} wrong: {format_points(self.errors)}."

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [describe_weights(self.weights, self.rule), self.table()]
        if not self.outputs.all():
            blocks.append("A score of 0 has no output here; the tie rule can give it to a class.")
        return blocks + [self.verdict()] * self.labelled

    def record(self) -> dict[str, Any]:
        record = {"w": self.weights.w.fractions(), "b": self.weights.b, "scores": self.scores}
        errors = [row + 1 for row in self.errors] if self.labelled else None
        return record | {"outputs": self.outputs.tolist(), "errors": errors}


def evaluate(
    X: Any,
    y: Any = None,
    *,
    weights: Any,
    b: Number | None = None,
    threshold: Number | None = None,
    tie: str | None = None,
) -> Evaluation:
    """The score w·x + b − threshold of each point. Labels are optional.

    >>> unit = evaluate([[0, 1], [1, 1]], weights=[0.3, 0.1], threshold=0.4, tie="positive")
    >>> unit.outputs.tolist()
    [-1, 1]
    """
    labelled = y is not None or isinstance(X, Dataset)
    weights = _flat_weights(weights)
    offset = None if b is None else fraction(b, "b")
    if not labelled:
        if isinstance(X, str):  # a flat list is one point, unless there is just one weight
            X = parse_points(X, int(len(weights) > 1), "X")
        y = [1] * len(X)
    learner = "origin" if b is None else "classic"
    problem = Problem(X, y, learner=learner, threshold=threshold, tie=tie)
    if len(weights) != problem.data.d:
        sizes = f"{format_count(len(weights), 'weight')} for points of length {problem.data.d}"
        raise InputError(f"there are {sizes}; give any offset apart, as b")
    initial = problem.learner.initial(problem.data, weights, offset)
    at = Weights.at(initial, problem.data.d)
    return Evaluation(problem.data, problem.learner.rule, at, labelled)


def _flat_weights(given: Any) -> list[Fraction]:
    weights = np.asarray(
        parse_list(given, "the weights") if isinstance(given, str) else given, object
    )
    if weights.ndim != 1 or any(isinstance(weight, list) for weight in weights):
        advice = "give any offset apart, as b"
        raise InputError(f"the weights must be a flat list, not {quote(given)}; {advice}")
    return [fraction(weight, "a weight") for weight in weights]
