"""What the engine hands back: when and where each mistake fell, and how the run ended."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from mistakebound.engine.orders import Order
from mistakebound.engine.state import LOSS, Rounding
from mistakebound.exact.matrix import freeze


@dataclass(frozen=True)
class Cycle:
    """After `start` passes, the run repeats every `period` passes.

    The witness: `counts[k]` updates on each row `rows[k]` add up to nothing, exactly.
    """

    start: int
    period: int
    rows: tuple[int, ...]
    counts: tuple[int, ...]

    @property
    def mistakes(self) -> int:
        """The mistakes in one period."""
        return sum(self.counts)


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """The bare facts of a run. Steps and rows count from 0.

    The arrays have an entry per update. For most learners, every update is a mistake.
    """

    steps: np.ndarray  # the visit at which each mistake fell
    indices: np.ndarray  # its row
    codes: np.ndarray  # its kind, as an index into KINDS
    epochs: int  # passes begun, the final clean one included
    visits: int
    work: int
    status: str  # "converged", "cycled" or "stopped"
    reason: str
    cycle: Cycle | None
    _: KW_ONLY
    notes: np.ndarray | None = None  # what else the learner must know to repeat each update
    rounding: Rounding | None = None  # None if the run is the one that exact arithmetic makes

    def __post_init__(self) -> None:
        for array in (self.steps, self.indices, self.codes, self.notes):
            if array is not None:
                freeze(array)

    @property
    def updates(self) -> int:
        """The number of updates, whether or not they followed a mistake."""
        return len(self.indices)

    @property
    def mistakes(self) -> int:
        return int(np.count_nonzero(self.codes != LOSS))


def earliest_cycle(
    rows: np.ndarray, notes: np.ndarray | None, epochs: np.ndarray, start: int, period: int
) -> Cycle:
    """The cycle found at pass `start`, traced back to where it was entered.

    Passes with equal updates that end in equal states began in equal states.
    """
    edges = np.searchsorted(epochs, np.arange(start + period + 1)).tolist()

    def updates(epoch: int) -> bytes:
        span = slice(edges[epoch], edges[epoch + 1])
        return rows[span].tobytes() + (b"" if notes is None else notes[span].tobytes())

    while start and updates(start - 1) == updates(start - 1 + period):
        start -= 1
    used, counts = np.unique(rows[edges[start] : edges[start + period]], return_counts=True)
    return Cycle(start, period, tuple(used.tolist()), tuple(counts.tolist()))


def cut_at_repeat(record: Record, cycle: Cycle, order: Order, n: int) -> Record:
    """The record up to the pass at which its state first comes back."""
    epochs = cycle.start + cycle.period
    kept = int(np.searchsorted(order.epochs_of(record.steps, n), epochs))
    visits = int(record.steps[kept - 1]) + 1 if order.restarts else epochs * order.length(n)
    arrays = {name: array[:kept] for name, array in arrays_of(record).items()}
    return replace(record, **arrays, epochs=epochs, visits=visits)


def arrays_of(record: Record) -> dict[str, Any]:
    """The record's arrays, by name."""
    arrays = {name: getattr(record, name) for name in ("steps", "indices", "codes", "notes")}
    return {name: array for name, array in arrays.items() if array is not None}
