"""From a row of a sweep's table back to its run."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.engine.orders import Order
from mistakebound.engine.state import LOSS
from mistakebound.exact.numbers import fraction
from mistakebound.learner import Learner
from mistakebound.runs import run
from mistakebound.theorem import UNFINISHED
from mistakebound.trace import Trace

_STOPPED = "the sweep's run was stopped here"


def replay(learner: Learner, data: Dataset, row: Any) -> Trace:
    """The trace of one row of `sweep(learner, data, ...)`, even after a trip through CSV.

    Parameters
    ----------
    learner, data
        Those that the sweep was given.
    row
        A row of its table: a Series, a named tuple or a dictionary.

    Examples
    --------
    >>> import mistakebound as mb
    >>> data = mb.Dataset([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1])
    >>> table = mb.sweep(mb.OriginPerceptron(), data, starts="all")
    >>> replay(mb.OriginPerceptron(), data, table.iloc[1]).indices.tolist()
    [1]
    """
    fields = row._asdict() if hasattr(row, "_asdict") else row
    factor, rows = fraction(fields["scale"], "scale"), _split_list(fields["rows"])
    if factor != 1:
        learner, data = learner.scaled(factor), data.scaled(factor)
    listed = [int(item) for item in rows] if rows else None
    order = Order(fields["order"], listed, int(fields["start"]), int(fields["seed"]))
    again = partial(run, learner, data, order=order, w0=_split_list(fields["w0"]), b0=fields["b0"])
    status, epochs, mistakes = fields["status"], int(fields["epochs"]), int(fields["mistakes"])
    if status == "converged":
        return again()
    if status == "cycled" and (trace := again()).epochs == epochs:
        return trace
    trace = again(max_epochs=epochs)
    if trace.mistakes <= mistakes:
        if str(fields.get("finished")) != "False":
            return trace
        return replace(trace, cap=None, cut_short=fields["outcome"] == UNFINISHED, reason=_STOPPED)
    updates = int(np.flatnonzero(trace.codes != LOSS)[mistakes])  # it stopped within that pass
    stopped = trace.cut(updates, _STOPPED)
    return replace(stopped, visits=int(trace.steps[updates]), epochs=epochs)


def _split_list(cell: Any) -> list[str] | None:
    return cell.strip("[]").split(",") if isinstance(cell, str) and cell else None
