"""The same problem under other conventions, and the note that says when they matter."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from mistakebound.engine.orders import Order
from mistakebound.engine.state import TIE
from mistakebound.families.linear.learner import LinearLearner
from mistakebound.families.linear.rule import TIES
from mistakebound.homework.problem import Problem
from mistakebound.homework.wording import describe_outcome
from mistakebound.learners.perceptron import OriginPerceptron, Perceptron
from mistakebound.text.words import format_count

_ON_PAPER = 50  # the most points of a problem whose sheet might leave its order or bias unsaid
_QUICK = 2e9  # the most work in a run that is repeated unasked: a third of a second


def other_ties(problem: Problem) -> dict[str, Problem]:
    """The problem under each other tie rule."""
    tie = getattr(problem.learner, "tie", None)
    rules = ("mistake", "first") if problem.learner.multiclass else TIES
    return {other: problem.but(tie=other) for other in rules if tie and other != tie}


def tie_words(problem: Problem) -> str:
    """The tie rule, as a clause."""
    tie = problem.learner.tie
    if problem.learner.multiclass:
        return "a tie is a mistake" if tie == "mistake" else "a tie goes to the first class"
    return f"a score of 0 is {'a mistake' if tie == 'mistake' else tie}"


def other_bias(problem: Problem) -> Problem | None:
    """The problem with a bias if it has none, and without if it has one."""
    if type(problem.learner) not in (Perceptron, OriginPerceptron):
        return None
    kind = OriginPerceptron if problem.learner.rule.bias else Perceptron
    shared = {
        f.name: getattr(problem.learner, f.name) for f in dataclasses.fields(OriginPerceptron)
    }
    return problem.but(learner=kind(**shared), b0=None)


def reordered(problem: Problem, name: str) -> Problem:
    """The problem with its points taken under another ordering's name."""
    return problem.but(order=Order(name, problem.order.rows, problem.order.start))


def attempt(variant: Problem, updates: int) -> Any:
    """The variant's trace, if it ends within about this many updates.

    A variant may well never end, and proving so would cost more than the problem itself.
    """
    if variant.cap is not None and variant.cap <= updates + 1:
        return variant.trace if variant.finished else None
    trace = variant.but(epochs=None, max_epochs=updates + 1).trace
    return trace if trace.converged else None


def hinges(problem: Problem) -> list[str]:
    """A line for each convention that was left at its default, if another changes the answer."""
    trace = problem.trace
    if trace.work > _QUICK or not (problem.finished or problem.endless):
        return []
    patience = 3 * trace.updates + 30
    answer = describe_outcome(trace) if problem.finished else None
    notes = []
    for subject, variants in _defaults(problem):
        others = []
        for condition, variant in variants.items():
            ending = attempt(variant, patience)
            if (ending and describe_outcome(ending)) != answer:
                unended = f"no end within {format_count(patience, 'update')}"
                others.append(f"{condition}: {describe_outcome(ending) if ending else unended}")
        if others:
            notes.append(f"Note: {subject} matters here. If {'; if '.join(others)}.")
    return notes


def _defaults(problem: Problem) -> Iterator[tuple[str, dict[str, Problem]]]:
    stated = problem.stated
    small = isinstance(problem.learner, LinearLearner) and problem.data.n <= _ON_PAPER
    tied = getattr(problem.learner, "tie", None) == "mistake" and (problem.trace.codes == TIE).any()
    if tied and "tie" not in stated:
        yield "the tie rule", {tie_words(other): other for other in other_ties(problem).values()}
    if small and "order" not in stated and not problem.cap:
        restarted = reordered(problem, "restart")
        yield "the order", {"each update restarts from the first point": restarted}
    if small and not {"learner", "b0", "bias"} & set(stated) and (other := other_bias(problem)):
        yield "the bias", {"there is none (learner origin)": other}
