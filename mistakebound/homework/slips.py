"""The usual slips, each tried to see whether it reproduces a wrong answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError
from mistakebound.exact.numbers import fraction
from mistakebound.families.linear.learner import LinearLearner
from mistakebound.homework import floats
from mistakebound.homework.answer import Answer
from mistakebound.homework.problem import Problem
from mistakebound.homework.result import Result
from mistakebound.homework.variants import attempt, other_bias, other_ties, reordered, tie_words
from mistakebound.text.words import format_count, format_number

_EARLY = 200  # the most updates after which a run is tried as stopped
_FLOAT_WORK = 2_000_000


@dataclass(frozen=True)
class Slip:
    """A departure from the problem: its short `name`, and what was done, in `words`."""

    name: str
    words: str


def diagnose(problem: Problem, result: Result, answer: Answer) -> list[Slip]:
    """Every usual slip that, made alone, gives exactly this answer."""
    linear = isinstance(problem.learner, LinearLearner)
    all_mistakes = problem.trace.updates == result.mistakes  # some learners update when right
    slips = list(_stopped_early(problem, result, answer)) if all_mistakes else []
    patience = 3 * problem.trace.updates + 30
    if answer.updates is not None and all_mistakes:
        patience = min(
            answer.updates * (problem.data.n if problem.order.batched else 1), 30 * patience
        )
    for slip, variant in _other_conventions(problem):
        trace = attempt(variant, patience)
        if trace and Result.of(trace).fits(answer):
            slips.append(slip)
    if linear and problem.finished:
        slips += _miswritten(problem, result, answer)
    if linear and floats.float_work(problem) <= _FLOAT_WORK:
        slips += _rounding(problem, answer)
    return list({slip.name: slip for slip in reversed(slips)}.values())[::-1]


def _stopped_early(problem: Problem, result: Result, answer: Answer) -> Iterator[Slip]:
    passes = problem.trace.passes
    rest = "the run never ends"
    if problem.finished:
        rest = f"the run goes on to {format_count(result.mistakes, 'mistake')}"
    first = int(np.searchsorted(passes, 1))
    if not problem.order.restarts and result.until(first).fits(answer):
        yield Slip("one pass", f"stopped after the first pass; {rest}")
    elif answer.parts != ["mistakes"]:  # any smaller count would fit
        claimed = answer.updates
        ends = (
            result.listed[:_EARLY]
            if claimed is None
            else result.listed[max(claimed - 1, 0) : claimed]
        )
        for made in ends.tolist():
            if result.until(made).fits(answer):
                ends_pass = made == len(passes) or passes[made] > passes[made - 1]
                where = f"mistake {made:,}"
                if ends_pass and not problem.order.restarts:
                    where = f"pass {passes[made - 1] + 1:,}"
                yield Slip("stopped early", f"stopped after {where}; {rest}")
                return


def _other_conventions(problem: Problem) -> Iterator[tuple[Slip, Problem]]:
    learner, order, data = problem.learner, problem.order, problem.data
    for tie, variant in other_ties(problem).items():
        words = f"used another tie rule: {tie_words(variant)}; here {tie_words(problem)}"
        yield Slip(f"tie {tie}", words), variant
    if other := other_bias(problem):
        if learner.rule.bias:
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
    yield from _other_orders(problem)
    if hasattr(learner, "doubled"):
        if learner.doubled:
            words = "stepped by rate·y·x; here the step is doubled, rate·(target − output)·x"
        else:
            words = "doubled the step, as rate·(target − output)·x does with labels ±1"
        name = "step not doubled" if learner.doubled else "doubled step"
        yield Slip(name, words), problem.but(doubled=not learner.doubled)
    if isinstance(learner, LinearLearner):
        if (rate := fraction(getattr(learner, "rate", 1))) != 1:
            yield (
                Slip("rate ignored", f"used rate 1, not {format_number(rate)}"),
                problem.but(rate=1),
            )
        if problem.trace.initial.w is not None or problem.trace.initial.b:
            slip = Slip("zero start", "started from zero, not from the initial weights")
            yield slip, problem.but(w0=None, b0=None)
        flipped = Dataset(data.matrix, replace(data.labels, y=-data.y))
        yield Slip("flipped sign", "flipped the sign of the labels"), problem.but(data=flipped)


def _other_orders(problem: Problem) -> Iterator[tuple[Slip, Problem]]:
    name = problem.order.name
    if name == "cyclic":
        words = "did a restart from the first point after each update; here the order is cyclic"
        yield Slip("restart", words), reordered(problem, "restart")
        if isinstance(problem.learner, LinearLearner):
            yield Slip("batch", "summed each pass into one update"), reordered(problem, "batch")
    elif name == "restart":
        words = "went on in cyclic order after each update; here each update makes a restart"
        yield Slip("cyclic", words), reordered(problem, "cyclic")
        words = "stopped after one pass in cyclic order"
        yield Slip("one pass", words), reordered(problem.but(epochs=None), "once")
    elif name == "batch":
        words = "updated at each mistake; here a pass makes one batch update"
        yield Slip("cyclic", words), reordered(problem, "cyclic")
    if problem.cap and not problem.trace.converged:
        unbounded = reordered(problem, "cyclic") if name == "once" else problem
        words = (
            f"went on to convergence; the problem stops after {format_count(problem.cap, 'pass')}"
        )
        yield Slip("ran on", words), unbounded.but(epochs=None, max_epochs=None)


def _miswritten(problem: Problem, result: Result, answer: Answer) -> Iterator[Slip]:
    """Slips in writing down a run that was right."""
    if result.changed(lambda weights: [-number for number in weights]).fits(answer):
        yield Slip("flipped sign", "flipped the sign of the weights")
    if problem.learner.rule.bias and result.fits(answer.with_bias_last(problem.data.d)):
        yield Slip("bias first", "listed the bias first; here it is read last")
    if not answer.progression:
        return
    steps, entries = problem.trace.steps, len(answer.progression)
    if replace(result, listed=np.r_[0, result.listed]).fits(answer):
        yield Slip("initial weights listed", "listed the initial weights, which are not an update")
    elif len(steps) and entries > steps[-1] and not problem.order.batched:
        for first in (0, -1):
            listed = np.searchsorted(steps, np.arange(first, entries + first), side="right")
            if replace(result, listed=listed).fits(answer):
                yield Slip(
                    "every visit listed", "listed the weights at every visit, not each update"
                )


def _rounding(problem: Problem, answer: Answer) -> Iterator[Slip]:
    run = floats.float_run(problem)
    try:
        fits = run.departure is not None and Result.of_floats(run).fits(answer)
    except InputError:  # the floats overflowed, and no written answer is infinite
        return
    if fits:
        parting = run.parting().removeprefix("The float loop").rstrip(".")
        yield Slip("float rounding", f"ran in floats, whose rounding{parting}")
