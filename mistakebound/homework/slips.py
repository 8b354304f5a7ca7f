"""The usual slips, each tried to see whether it reproduces a wrong answer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError
from mistakebound.exact.numbers import fraction
from mistakebound.homework import floats
from mistakebound.homework.answer import Answer
from mistakebound.homework.conventions import (
    attempt,
    describe_tie,
    reorder,
    swap_bias,
    swap_ties,
)
from mistakebound.homework.marking import (
    Expected,
    count_weights,
)
from mistakebound.homework.problem import Problem
from mistakebound.homework.weights import (
    Value,
)
from mistakebound.text.words import format_count, format_number

_EARLY = 200  # the most updates after which a run is tried as stopped
_FLOAT_WORK = 2_000_000


@dataclass(frozen=True)
class Slip:
    """A departure from the problem: its short `name`, and what was done, in `words`."""

    name: str
    words: str


def diagnose(problem: Problem, expected: Expected, answer: Answer) -> list[Slip]:
    """Every usual slip that, made alone, gives exactly this answer."""
    all_mistakes = problem.trace.updates == expected.mistakes  # some learners update when right
    slips = list(_try_stopping(problem, expected, answer))
    patience = 3 * problem.trace.updates + 30
    if answer.updates is not None and all_mistakes:
        patience = min(
            answer.updates * (problem.data.n if problem.order.batched else 1), 30 * patience
        )
    for slip, variant in _try_other_conventions(problem):
        with suppress(InputError):  # not every learner can run under every convention
            trace = attempt(variant, patience)
            if trace and Expected.of(trace).fits(answer):
                slips.append(slip)
    if problem.finished:
        slips += _try_miswriting(problem, expected, answer)
    if problem.linear_rule and floats.estimate_work(problem) <= _FLOAT_WORK:
        slips += _try_rounding(problem, answer)
    return list({slip.name: slip for slip in reversed(slips)}.values())[::-1]


def _try_stopping(problem: Problem, expected: Expected, answer: Answer) -> Iterator[Slip]:
    trace, passes = problem.trace, problem.trace.passes

    def fits(made: int) -> bool:
        return replace(Expected.of(trace.until(made)), weights=expected.weights).fits(answer)

    rest = "the run never ends"
    if problem.finished:
        rest = f"the run goes on to {format_count(expected.mistakes, 'mistake')}"
    first = int(np.searchsorted(passes, 1))
    if not problem.order.restarts and fits(first):
        yield Slip("one pass", f"stopped after the first pass; {rest}")
    elif answer.parts != ["mistakes"]:  # any smaller count would fit
        all_mistakes = trace.updates == trace.mistakes
        claimed = answer.updates if all_mistakes else None
        ends = (
            expected.listed[:_EARLY]
            if claimed is None
            else expected.listed[max(claimed - 1, 0) : claimed]
        )
        for made in ends.tolist():
            if fits(made):
                ends_pass = made == len(passes) or passes[made] > passes[made - 1]
                where = f"{'mistake' if all_mistakes else 'update'} {made:,}"
                if ends_pass and not problem.order.restarts:
                    where = f"pass {passes[made - 1] + 1:,}"
                yield Slip("stopped early", f"stopped after {where}; {rest}")
                return


def _try_other_conventions(problem: Problem) -> Iterator[tuple[Slip, Problem]]:
    learner, order, data = problem.learner, problem.order, problem.data
    for tie, variant in swap_ties(problem).items():
        words = f"used another tie rule: {describe_tie(variant)}; here {describe_tie(problem)}"
        yield Slip(f"tie {tie}", words), variant
    if other := swap_bias(problem):
        if learner.bias:
            yield Slip("bias left out", "left out the bias, which this problem learns"), other
        else:
            yield Slip("bias learned", "learned a bias; this problem has none"), other
    if not (order.reshuffles or order.batched):
        sequence = problem.but(start=0).order.sequence(data.n) + 1
        for start in sorted({(order.start + k) % len(sequence) for k in (1, -1)} - {order.start}):
            words = f"started at point {sequence[start]}, not {sequence[order.start]}: off by one"
            yield Slip("start off by one", words), problem.but(start=start)
        if 1 < order.start < len(sequence) - 1:
            words = f"started at point {sequence[0]}, not {sequence[order.start]}"
            yield Slip("start ignored", words), problem.but(start=0)
    yield from _try_other_orders(problem)
    yield from _try_other_rules(problem)


def _try_other_rules(problem: Problem) -> Iterator[tuple[Slip, Problem]]:
    learner, data, options = problem.learner, problem.data, problem.learner.options()
    if "doubled" in options:
        if doubled := options["doubled"]:
            words = "stepped by rate·y·x; here the step is doubled, rate·(target − output)·x"
        else:
            words = "doubled the step, as rate·(target − output)·x does with labels ±1"
        name = "step not doubled" if doubled else "doubled step"
        yield Slip(name, words), problem.but(doubled=not doubled)
    with suppress(InputError):  # a rate may be other than a number, or may have to be below 1
        if (rate := fraction(options.get("rate", 1))) != 1:
            words = f"used rate 1, not {format_number(rate)}"
            yield Slip("rate ignored", words), problem.but(rate=1)
    if problem.trace.initial.given:
        usual = "zero" if learner.first_weight == 0 else "the learner's own start"
        slip = Slip("zero start", f"started from {usual}, not from the initial weights")
        yield slip, problem.but(w0=None, b0=None)
    if not learner.multiclass:
        flipped = Dataset(data.matrix, replace(data.labels, y=-data.y))
        yield Slip("flipped sign", "flipped the sign of the labels"), problem.but(data=flipped)


def _try_other_orders(problem: Problem) -> Iterator[tuple[Slip, Problem]]:
    name = problem.order.name
    if name == "cyclic":
        words = "did a restart from the first point after each update; here the order is cyclic"
        yield Slip("restart", words), reorder(problem, "restart")
        yield Slip("batch", "summed each pass into one update"), reorder(problem, "batch")
    elif name == "restart":
        words = "went on in cyclic order after each update; here each update makes a restart"
        yield Slip("cyclic", words), reorder(problem, "cyclic")
        words = "stopped after one pass in cyclic order"
        yield Slip("one pass", words), reorder(problem.but(epochs=None), "once")
    elif name == "batch":
        words = "updated at each mistake; here a pass makes one batch update"
        yield Slip("cyclic", words), reorder(problem, "cyclic")
    if problem.cap and not problem.trace.converged:
        unbounded = reorder(problem, "cyclic") if name == "once" else problem
        words = (
            f"went on to convergence; the problem stops after {format_count(problem.cap, 'pass')}"
        )
        yield Slip("ran on", words), unbounded.but(epochs=None, max_epochs=None)


def _try_miswriting(problem: Problem, expected: Expected, answer: Answer) -> Iterator[Slip]:
    """Slips in writing down a run that was right."""
    if expected.rewrite(lambda weights: [-number for number in weights]).fits(answer):
        yield Slip("flipped sign", "flipped the sign of the weights")
    d = count_weights(problem)[0]
    if problem.trace.classifier.bias and expected.fits(answer.with_bias_last(d)):
        yield Slip("bias first", "listed the bias first; here it is read last")
    if not answer.progression:
        return
    steps, entries = problem.trace.steps, len(answer.progression)
    if replace(expected, listed=np.r_[0, expected.listed]).fits(answer):
        yield Slip("initial weights listed", "listed the initial weights, which are not an update")
    elif len(steps) and entries > steps[-1] and not problem.order.batched:
        for first in (0, -1):
            listed = np.searchsorted(steps, np.arange(first, entries + first), side="right")
            if replace(expected, listed=listed).fits(answer):
                yield Slip(
                    "every visit listed", "listed the weights at every visit, not each update"
                )


def _try_rounding(problem: Problem, answer: Answer) -> Iterator[Slip]:
    run = floats.float_run(problem)
    try:
        fits = run.departure is not None and _expect_floats(run).fits(answer)
    except InputError:  # the floats overflowed, and no written answer is infinite
        return
    if fits:
        parting = run.parting().removeprefix("The float loop").rstrip(".")
        yield Slip("float rounding", f"ran in floats, whose rounding{parting}")


def _expect_floats(run: floats.FloatRun) -> Expected:
    """The answers of the float loop."""
    exact, errors = Expected.of(run.problem.trace), run.errors
    ends = {step.epoch if exact.batched else step.visit: step for step in errors}

    def weights(made: int) -> list[Value]:
        return [*errors[made - 1].w, errors[made - 1].b] if made else exact.weights(0)

    listed = np.array([step.mistakes for step in ends.values()], int)
    rows = np.array([step.row for step in errors], int)
    return replace(exact, rows=rows, listed=listed, weights=weights)
