"""Making a sweep's runs on threads. Compiled loops release the interpreter lock."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import astuple, dataclass

import numpy as np

from mistakebound.engine import batch, loop
from mistakebound.engine.driver import Driver
from mistakebound.engine.record import STATUSES
from mistakebound.engine.state import Rounding
from mistakebound.errors import check_whole
from mistakebound.exact.numbers import Number
from mistakebound.runs import make_stops
from mistakebound.sweeps.axes import Orderings
from mistakebound.theorem import Setting
from mistakebound.threads import cores, wait_for

# What a sweep keeps of each run. `status` indexes STATUSES, and the last three are a `Rounding`.
_FIELDS = "status", "ending", "mistakes", "epochs", "full_epochs", "close_calls", "fewest", "most"
RESULT = np.dtype([(name, np.int64) for name in _FIELDS])


@dataclass(frozen=True, eq=False)
class Block:
    """Runs that share a setting, and so their bounds."""

    setting: Setting
    orderings: Orderings


def make_runs(
    blocks: list[Block],
    *,
    max_epochs: int | None,
    budget: Number,
    n_jobs: int | None,
    progress: Callable[[int], object] | None,
) -> np.ndarray:
    """A RESULT for each run."""
    threads = cores() if n_jobs in (None, -1) else check_whole(n_jobs, "n_jobs", least=1)
    abandoned = threading.Event()

    def heed(_: int) -> None:
        if abandoned.is_set():
            raise CancelledError

    def work(part: Block) -> np.ndarray:
        return _make_block(part, max_epochs, budget, heed, progress or heed)

    # Several parts to a thread, since runs differ in length.
    size = -(-sum(len(block.orderings) for block in blocks) // (4 * threads))
    parts = [
        Block(block.setting, block.orderings[first : first + size])
        for block in blocks
        for first in range(0, len(block.orderings), size)
    ]
    if threads == 1 or len(parts) == 1:
        return np.concatenate([work(part) for part in parts])
    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(work, part) for part in parts]
        return np.concatenate([wait_for(future) for future in futures])
    finally:
        abandoned.set()  # after Ctrl-C, each thread gives up at the end of its slice
        pool.shutdown(wait=False, cancel_futures=True)


def _make_block(
    block: Block,
    max_epochs: int | None,
    budget: Number,
    heed: Callable[[int], None],
    finished: Callable[[int], object],
) -> np.ndarray:
    setting, runs = block.setting, block.orderings
    learner, data, initial = setting.learner, setting.data, setting.initial
    stops = make_stops(learner, data, runs.kind, max_epochs, budget)
    state = learner.make_state(data, initial, runs.kind)
    quick = batch.run_batch(
        state, runs.kind, data.n, stops, runs.listed, runs.seeds, runs.starts, heed
    )
    events, results = quick[:, batch.EVENT], np.zeros(len(runs), RESULT)
    results["status"][events == loop.CAPPED] = STATUSES.index("stopped")
    results["mistakes"] = quick[:, batch.MISTAKES]
    results["epochs"] = results["full_epochs"] = quick[:, batch.EPOCHS]
    unfinished = np.flatnonzero((events != loop.CONVERGED) & (events != loop.CAPPED))
    finished(len(runs) - len(unfinished))
    for k in unfinished.tolist():
        order = runs.order(k)
        stops = make_stops(learner, data, order, max_epochs, budget)
        record = Driver(learner.make_state(data, initial, order), order, data.n, stops).run(heed)
        counts = record.mistakes, record.epochs, record.full_epochs
        results[k] = (
            STATUSES.index(record.status),
            record.ending,
            *counts,
            *astuple(record.rounding or Rounding(0, 0, 0)),
        )
        finished(1)
    return results
