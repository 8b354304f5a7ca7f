"""Verdicts on a bound for the expected count of a randomised learner."""

import math
from collections.abc import Iterable
from dataclasses import replace

from mistakebound.engine.record import FINAL
from mistakebound.theorem import (
    HOLDS,
    UNDECIDED,
    UNFINISHED,
    VIOLATED,
    Setting,
    Tallied,
    Theorem,
    Verdict,
    judge,
)

SEEDS = 200
_RISK = 1e-6  # of calling a true bound violated
_STAKES = 0.1, 0.25, 0.5, 0.75, 0.95


def judge_mean(theorem: Theorem, setting: Setting, runs: Iterable[Tallied]) -> Verdict:
    """Set the mean count of independent runs against the bound B.

    Counts M are never negative, so if their expectation is at most B, then the product of the
    factors 1 − s + s·M/B is a supermartingale for any stake s. By Ville's inequality it then ever
    reaches 1/risk with a chance of at most that risk, whatever the distribution of M.
    """
    verdict = judge(replace(theorem, expected=False, per_run=False), setting, 0)
    if (bound := verdict.bound) is None:
        return verdict
    wealth, counts, complete, outcome = [1.0] * len(_STAKES), [], True, UNDECIDED
    for trace in runs:
        count, ending = trace.tally(theorem.counts)
        counts.append(count)
        complete &= ending == FINAL
        ratio = count / bound if bound > 0 else math.inf if count > bound else 1
        wealth = [held * (1 - s + s * ratio) for held, s in zip(wealth, _STAKES, strict=True)]
        if sum(wealth) * _RISK >= len(wealth):
            outcome = VIOLATED
            break
    mean = sum(counts) / len(counts)
    reason = f"a mean of {mean:,.4g} {theorem.counts} over {len(counts)} seeds"
    if outcome == VIOLATED:
        reason += f" > {bound:,.7g}, at a confidence of {1 - _RISK:.4%}"
    elif mean <= bound:
        outcome, reason = HOLDS if complete else UNFINISHED, f"{reason} ≤ {bound:,.7g}"
    else:
        reason += f" > {bound:,.7g}, but not at a confidence of {1 - _RISK:.4%}"
    return replace(verdict, observed=mean, outcome=outcome, reason=reason)
