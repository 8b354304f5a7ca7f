"""Checked runs, and their summaries. Every count in a table has been through one of these."""

from decimal import ROUND_DOWN, Context, Decimal
from typing import Any

import pandas as pd

import mistakebound as mb
from experiments.tables import Failure, Row

LEARNERS = ("origin", "classic", "margin")


def perceptron(name: str, gamma: float | Decimal) -> Any:
    """One of LEARNERS; only Margin Perceptron is told γ."""
    if name == "margin":
        return mb.MarginPerceptron(gamma)
    return {"origin": mb.OriginPerceptron, "classic": mb.Perceptron}[name]()


def rounded_margin(data: mb.Dataset) -> Decimal:
    """The margin cut to three digits, since its last ones differ between processors."""
    return Context(3, ROUND_DOWN).create_decimal(mb.measure(data, bias=False).margin)


def sweep(learner: Any, data: mb.Dataset, **options: Any) -> pd.DataFrame:
    """A sweep in which every run keeps its bounds, and converges or reaches `max_epochs`."""
    runs = mb.sweep(learner, data, **options)
    ended = runs["finished"] | (runs["epochs"] == options.get("max_epochs"))
    if not ended.all():
        raise Failure("a run stopped early, so its count would depend on the engine's budget")
    if outcomes := set(runs["outcome"]) - {"holds"}:
        raise Failure(f"a bound of the {learner.title} is {' or '.join(sorted(outcomes))}")
    return runs


def run(learner: Any, data: mb.Dataset, **options: Any) -> Any:
    """The trace of one run that passes the same checks."""
    return mb.replay(learner, data, sweep(learner, data, **options).iloc[0])


def summary(*sweeps: pd.DataFrame) -> Row:
    """`bound` is the largest of the runs' sharpest bounds, and `share` the most of one reached."""
    runs = pd.concat(sweeps)
    mistakes = runs["mistakes"]
    return {
        "runs": len(runs),
        "least": mistakes.min(),
        "mean": mistakes.mean(),
        "most": mistakes.max(),
        "bound": runs["sharpest"].max(),
        "share": (mistakes / runs["sharpest"]).max(),
    }
