"""A run set against every theorem known for its learner."""

from dataclasses import replace
from typing import Any

from mistakebound.core.claim import Claim, claimed
from mistakebound.core.theorem import HOLDS, Setting, Verdict, judge
from mistakebound.core.trace import Trace
from mistakebound.errors import InputError
from mistakebound.text import notebook


class Verdicts(list[Verdict]):
    """A list of verdicts that prints one a line, and shows as a table in a notebook."""

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def _repr_html_(self) -> str:
        names = "theorem", "outcome", "observed", "bound", "reason"
        columns = [(name, [getattr(verdict, name) for verdict in self]) for name in names]
        return notebook.panel("Verdicts" if self else "No theorem is known", columns=columns)


def bounds(trace: Trace, *, comparator: Any = None, claim: Claim | None = None) -> Verdicts:
    """One verdict per theorem, the best known first.

    The hinge-loss bounds are for the vector `comparator`, or else the best that a search finds. On
    separable data they are given only for a `comparator`, which may be "best". A `claim` is
    your own bound, such as `lambda g: g.radius / g.margin`; its verdict comes first.

    >>> import mistakebound as mb
    >>> trace = mb.run(mb.OriginPerceptron(), mb.Dataset([[1, 0], [0, 1]], [1, -1]))
    >>> verdict = bounds(trace)[0]
    >>> verdict.theorem, verdict.observed, verdict.bound, verdict.outcome
    ('Novikoff', 2, 2.0, 'holds')
    """
    if not isinstance(trace, Trace):
        raise InputError(f"expected the trace of a run, not {type(trace).__name__}")
    run = trace.learner, trace.data, trace.initial, trace.order
    setting = Setting(*run, passes=trace.epochs, comparator=comparator, claims=claimed(claim))
    # Passes after the first clean one were asked for; the learner did not need them.
    last = int(trace.passes[-1]) if trace.mistakes else -1
    observed = {"mistakes": trace.mistakes, "passes": min(trace.epochs, last + 2)}
    verdicts = [
        judge(theorem, setting, observed[theorem.counts], trace.rounding)
        for theorem in setting.theorems()
    ]
    if trace.converged:
        return Verdicts(verdicts)
    return Verdicts(
        replace(verdict, reason=f"so far, {verdict.reason}")
        if verdict.outcome == HOLDS
        else verdict
        for verdict in verdicts
    )
