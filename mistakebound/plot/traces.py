"""What pictures read from a trace, at a cost that does not grow with its detail."""

from dataclasses import dataclass
from typing import TypeGuard

import numpy as np

from mistakebound.core.theorem import Setting, Verdict, judge
from mistakebound.core.trace import Trace
from mistakebound.engine.state import LOSS
from mistakebound.errors import InputError
from mistakebound.exact.dense import densify
from mistakebound.exact.numbers import nearest
from mistakebound.families.linear.trace import LinearTrace
from mistakebound.text.words import cut_text, format_facts

EXACT_VALUES = 20_000  # a progression this small is read exactly, so that w = 0 is 0
_KEPT_VALUES = 10_000_000


@dataclass(frozen=True, eq=False)
class History:
    """After k[i] mistakes, the score of x is w[i]·x + b[i]. Any threshold is part of b."""

    k: np.ndarray
    w: np.ndarray
    b: np.ndarray


def check_trace(trace: object) -> Trace:
    if not isinstance(trace, Trace):
        raise InputError(f"expected the trace of a run, not {type(trace).__name__}")
    return trace


def is_linear(trace: object) -> TypeGuard[LinearTrace]:
    """Whether the run predicts with the hyperplane that its additive updates lead to."""
    return isinstance(trace, LinearTrace) and type(trace).predict is LinearTrace.predict


def build_setting(trace: Trace) -> Setting:
    return Setting(trace.learner, trace.data, trace.initial, trace.order, passes=trace.epochs)


def judge_mistakes(trace: Trace) -> Verdict | None:
    """The best known verdict on the run's mistakes whose bound holds however long it goes on."""
    setting = build_setting(trace)
    theorems = (t for t in setting.theorems() if t.counts == "mistakes" and not t.per_pass)
    verdicts = (judge(theorem, setting, trace.mistakes) for theorem in theorems)
    return next((verdict for verdict in verdicts if verdict.bound is not None), None)


def describe_bound(trace: Trace) -> str:
    verdict = judge_mistakes(trace)
    if verdict is None:
        return "No theorem bounds the mistakes over any number of passes."
    return f"{'' if trace.converged else 'So far, '}{verdict}."


def describe_conventions(trace: Trace) -> str:
    named = trace.conventions(1)
    return format_facts({name: cut_text(named[name], 100) for name in named if name != "learner"})


def mark_mistakes(trace: Trace) -> np.ndarray:
    """Which updates followed a mistake. Some learners also update without one."""
    return trace.codes != LOSS


def choose_checkpoints(last: int, most: int) -> np.ndarray:
    """At most `most` of 0, 1, ..., last: both ends, and dense on a linear or a logarithmic axis.

    >>> choose_checkpoints(3, 10).tolist(), choose_checkpoints(1000, 8).tolist()
    ([0, 1, 2, 3], [0, 1, 10, 100, 333, 667, 1000])
    """
    if last < most:
        return np.arange(last + 1)
    both = [np.linspace(0, last, max(most // 2, 2)), np.geomspace(1, last, most // 2)]
    return np.unique(np.rint(np.concatenate(both)).astype(np.int64))


def choose_moments(trace: Trace, most: int) -> np.ndarray:
    """Counts of updates at which to look. A batch has no state in between."""
    k = choose_checkpoints(trace.updates, most)
    if trace.order.batched and trace.updates:
        passes = trace.passes
        k = np.unique([0, *np.searchsorted(passes, passes[k[1:] - 1], side="right")])
    return k


def history(trace: LinearTrace, most: int) -> History:
    """The weights at the start, at the end, and after up to `most` mistakes in all."""
    data, rule, initial = trace.data, trace.learner.rule, trace.initial
    k = choose_moments(trace, min(most, max(_KEPT_VALUES // data.d, 4)))
    w = np.zeros((len(k), data.d)) + (0 if initial.w is None else initial.w.floats())
    signs = data.y[trace.indices]
    if 0 < trace.mistakes * data.d <= EXACT_VALUES:
        w[1:] = trace.progression[k[1:] - 1]
    elif trace.mistakes:
        from scipy.sparse import csr_array

        stretches = csr_array(
            (signs.astype(float), trace.indices, k), (len(k) - 1, data.n), copy=True
        )
        stretches.sum_duplicates()
        with np.errstate(over="ignore", invalid="ignore"):
            w[1:] += nearest(rule.step) * np.cumsum(densify(stretches @ data.X), axis=0)
    net = np.concatenate([[0], np.cumsum(signs)])[k]
    levels, level_at = np.unique(net, return_inverse=True)
    offsets = [nearest(initial.b - rule.threshold + rule.offset_step * n) for n in levels.tolist()]
    if not (np.isfinite(w).all() and np.isfinite(offsets).all()):
        raise InputError("the weights are past the range of floats, so they cannot be drawn")
    return History(k, w, np.array(offsets)[level_at])


def describe_run(trace: Trace) -> str:
    """The learner, and how its run ended."""
    title = trace.learner.title
    return f"{title[:1].upper()}{title[1:]}\n{trace.summary()}"
