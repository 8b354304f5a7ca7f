"""The first wrong step of an answer, with its arithmetic."""

from dataclasses import replace

from mistakebound.engine.state import RIGHT
from mistakebound.families.linear.rule import LinearRule
from mistakebound.families.linear.weights import Weights
from mistakebound.homework.answer import Answer, Row
from mistakebound.homework.history import History, Step
from mistakebound.homework.problem import Problem
from mistakebound.homework.result import WRONG, Result
from mistakebound.homework.wording import describe_weights
from mistakebound.text.words import (
    format_factor,
    format_number,
    format_points,
    format_term,
    format_vector,
)

_SEARCHED = 200  # updates, or points, among which to look for what an answer did


def first_wrong(problem: Problem, result: Result, answer: Answer) -> tuple[int | None, list[str]]:
    """The update, from 0, at which the answer leaves the run, and lines that work it out.

    A count or final weights say little about the steps, so they may have no such update.
    """
    history = History(problem.trace)
    update, claimed = _locate(result, answer)
    if update is None:
        return None, []
    if update == len(result.listed):
        if not problem.trace.converged:
            return update, [f"There is no update {update + 1:,}: the last pass is over."]
        final = describe_weights(problem.trace.weights, history.rule)
        lines = [f"There is no update {update + 1:,}: with {final}, no point is a mistake."]
        return update, lines + _what_was_done(history, problem.trace.weights, None, claimed)
    made = int(result.listed[update - 1]) if update else 0
    step = history.mistake(made)
    head = f"First {'wrong' if claimed is not None else 'missing'} step: update {update + 1:,}"
    if problem.order.batched:
        wrong = result.rows[made : result.listed[update]].tolist()
        before = describe_weights(step.before, history.rule)
        return update, [
            f"{head}, in pass {step.epoch + 1:,}.",
            f"  With {before}, the mistakes are on points {format_points(wrong)}.",
            f"  Their updates together give {describe_weights(step.after, history.rule)}.",
        ]
    lines = [
        f"{head}, in pass {step.epoch + 1:,}, on point {step.row + 1} "
        f"with x = {format_vector(step.x[:13].fractions())} and y = {step.y:+d}.",
        *arithmetic(step, history.rule),
    ]
    return update, lines + _what_was_done(history, step.before, step, claimed)


def arithmetic(step: Step, rule: LinearRule) -> list[str]:
    """A mistake's score and update, written out."""
    w, x = step.before.w[:13].fractions(), step.x[:13].fractions()
    products = " + ".join(
        f"{format_factor(p)}·{format_factor(q)}" for p, q in zip(w, x, strict=True)
    )
    total = products if len(w) <= 6 else "w·x"
    total += format_term(step.before.b) * bool(rule.bias) + format_term(-rule.threshold) * bool(
        rule.threshold
    )
    why = {
        "wrong side": "on the wrong side",
        "tie": "a tie, which is a mistake here",
        "margin": "on the right side, but by too little",
    }[step.kind]
    size = "" if rule.step == 1 else f"{format_number(rule.step)}·"
    after = format_vector(step.after.w[:13].fractions())
    lines = [
        f"  score = {total} = {format_number(step.score)}: {why}",
        f"  w = {format_vector(w)} {'+' if step.y > 0 else '-'} {size}{format_vector(x)} = {after}",
    ]
    if rule.bias:
        change = format_term(step.after.b - step.before.b)
        lines.append(
            f"  b = {format_number(step.before.b)}{change} = {format_number(step.after.b)}"
        )
    return lines


def _locate(result: Result, answer: Answer) -> tuple[int | None, Row | None]:
    """The first update that is wrong, missing or extra, and what was written for it."""
    updates = len(result.listed)
    if answer.progression is not None and result.mark(answer, "progression") == WRONG:
        marks = result.entry_marks(answer.progression)
        update = len(marks) - (WRONG in marks)
        return update, answer.progression[update] if update < len(answer.progression) else None
    if answer.sequence is not None and result.mark(answer, "sequence") == WRONG:
        pairs = zip(answer.sequence, result.rows.tolist(), strict=False)
        shared = min(len(answer.sequence), result.mistakes)
        made = next((k for k, (said, row) in enumerate(pairs) if said != row), shared)
        return int((result.listed <= made).sum()), [] if made < len(answer.sequence) else None
    if answer.weights and result.mark(answer, "weights") == WRONG:
        for update, made in enumerate(result.listed[: min(updates - 1, _SEARCHED)].tolist()):
            if result.agreement(answer.weights, result.weights(made)) != WRONG:
                return update + 1, None
    if answer.counts is not None and result.mark(answer, "counts") == WRONG:
        left = list(answer.counts)
        for made, row in enumerate(result.rows.tolist()):
            left[row] -= 1
            if left[row] < 0:
                return int((result.listed <= made).sum()), None
        return updates, None
    if answer.parts == ["mistakes"] and updates == result.mistakes:
        return min(answer.mistakes or 0, updates), None
    return None, None


def _what_was_done(
    history: History, before: Weights, step: Step | None, claimed: Row | None
) -> list[str]:
    """What the answer has instead, and the update that would give that, if one would."""
    if not claimed:
        return []
    data, rule = history.trace.data, history.rule
    line = f"  The answer has ({', '.join(figure.words for figure in claimed[:13])})"

    def gives(weights: Weights) -> bool:
        numbers = [*weights.w.fractions(), weights.b]
        return all(abs(f.value - v) <= f.tolerance for f, v in zip(claimed, numbers, strict=False))

    if gives(before):
        return [f"{line}: the weights before this update."] if step else [f"{line} again."]
    if step and gives(before.plus(rule, step.x * -step.y, -step.y)):
        return [f"{line}: this update with its sign flipped."]
    if step and gives(replace(step.after, b=before.b)):
        return [f"{line}: w is right, but b was not updated."]
    for row in range(min(data.n, _SEARCHED)):
        if gives(history.updated(before, row)):
            product = before.w.dot(history.point(row))
            right = before.kind(rule, int(data.y[row]), product) == RIGHT
            why = "is no mistake" if right else "is a mistake too, but comes later"
            score = format_number(before.score(rule, product))
            return [f"{line}: an update on point {row + 1}, which scores {score} and {why}."]
    return [f"{line}."]
