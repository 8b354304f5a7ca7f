"""One run of one learner."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from mistakebound.core.learner import Learner, TraceT
from mistakebound.data.dataset import Dataset
from mistakebound.engine.driver import BUDGET, Driver, Stops
from mistakebound.engine.loop import FOREVER
from mistakebound.engine.orders import Order
from mistakebound.engine.record import Record
from mistakebound.errors import InputError, check_whole, quote
from mistakebound.exact.numbers import Number, positive


def run(
    learner: Learner[TraceT],
    data: Dataset,
    *,
    order: Any = "cyclic",
    start: int | None = None,
    seed: int | None = None,
    w0: Any = None,
    b0: Number | None = None,
    max_epochs: int | None = None,
    epochs: int | None = None,
    budget: Number = BUDGET,
    progress: Callable[[int], object] | None = None,
) -> TraceT:
    """Run until a pass makes no mistake, or until the run is shown to be hopeless.

    `order` is a name, a list of rows or an `Order`; `start` is the row, or place in that list, to
    begin at; `seed` (0 unless given) fixes its shuffles. `max_epochs` caps the passes, while
    `epochs` makes exactly that many. `budget` caps the work, and `progress` hears the work done.

    >>> import mistakebound as mb
    >>> data = mb.Dataset([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1])
    >>> [run(mb.OriginPerceptron(), data, start=row).mistakes for row in range(3)]
    [6, 1, 6]
    """
    check_pair(learner, data)
    chosen = Order.of(order, data.n, start=start, seed=seed)
    if epochs is not None:
        if max_epochs is not None or chosen.name == "once":
            raise InputError(
                "a fixed number of epochs goes with neither a cap on them nor one pass"
            )
        max_epochs = epochs = check_whole(epochs, "epochs", least=1, most=10**9)
    initial = learner.initial(data, w0, b0)
    stops = stops_for(learner, data, chosen, max_epochs, budget)
    record = Driver(learner.begin(data, initial), chosen, data.n, stops).run(progress)
    if epochs is not None and record.status == "converged":  # later passes are clean too
        visits = record.visits + (epochs - record.epochs) * chosen.length(data.n)
        record = replace(record, epochs=epochs, visits=visits)
    context = {"learner": learner, "data": data, "order": chosen, "initial": initial}
    trace: TraceT = learner.trace_type(**vars(record), **context)
    return trace


def completed_passes(record: Record, order: Order, n: int) -> int:
    """`epochs`, less a last pass that the budget cut short."""
    return record.updates if order.restarts else record.visits // order.length(n)


def check_pair(learner: object, data: object) -> None:
    if not isinstance(learner, Learner):
        raise InputError(f"expected a learner such as Perceptron(), not {quote(learner)}")
    if not isinstance(data, Dataset):
        raise InputError(f"expected a Dataset(X, y), not {type(data).__name__}")


def stops_for(
    learner: Learner[Any], data: Dataset, order: Order, max_epochs: int | None, budget: Number
) -> Stops:
    """What may end this run early."""

    def obstacle() -> str | None:
        visited = None if order.rows is None else np.unique(order.rows)
        if visited is None or len(visited) == data.n:
            return data.remember(("obstacle", learner), lambda: learner.obstacle(data))
        return learner.obstacle(data.take(visited))

    cap = None if max_epochs is None else check_whole(max_epochs, "max_epochs", least=1)
    work = budget if budget is BUDGET else min(max(int(positive(budget, "budget")), 1), FOREVER)
    return Stops(cap, int(work), obstacle)
