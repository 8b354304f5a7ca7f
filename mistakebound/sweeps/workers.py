"""Making a sweep's runs on threads. Compiled loops release the interpreter lock."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from mistakebound.core.theorem import Setting
from mistakebound.core.trace import STATUSES
from mistakebound.engine import batch, loop
from mistakebound.engine.driver import Driver
from mistakebound.errors import check_whole
from mistakebound.exact.numbers import Number
from mistakebound.runs.run import completed_passes, stops_for
from mistakebound.sweeps.axes import Orderings
from mistakebound.threads import cores, wait_for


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
    """For each run: its index into STATUSES, mistakes, epochs, `Rounding` and completed passes."""
    threads = cores() if n_jobs in (None, -1) else check_whole(n_jobs, "n_jobs", least=1)
    abandoned = threading.Event()

    def heed(_: int) -> None:
        if abandoned.is_set():
            raise CancelledError

    def work(part: Block) -> np.ndarray:
        return _results(part, max_epochs, budget, heed, progress or heed)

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


def _results(
    block: Block,
    max_epochs: int | None,
    budget: Number,
    heed: Callable[[int], None],
    finished: Callable[[int], object],
) -> np.ndarray:
    setting, runs = block.setting, block.orderings
    learner, data, initial = setting.learner, setting.data, setting.initial
    stops = stops_for(learner, data, runs.kind, max_epochs, budget)
    state = learner.begin(data, initial)
    results = batch.run_batch(
        state, runs.kind, data.n, stops, runs.listed, runs.seeds, runs.starts, heed
    )
    events = results[:, batch.EVENT].copy()
    results[:, 0] = events == loop.CAPPED
    results = np.pad(results, ((0, 0), (0, 4)))
    results[:, 6] = results[:, batch.EPOCHS]
    unfinished = np.flatnonzero((events != loop.CONVERGED) & (events != loop.CAPPED))
    finished(len(runs) - len(unfinished))
    for k in unfinished.tolist():
        order = runs.order(k)
        stops = stops_for(learner, data, order, max_epochs, budget)
        record = Driver(learner.begin(data, initial), order, data.n, stops).run(heed)
        results[k, :3] = STATUSES.index(record.status), record.mistakes, record.epochs
        results[k, 6] = completed_passes(record, order, data.n)
        if rounding := record.rounding:
            results[k, 3:6] = rounding.close_calls, rounding.fewest, rounding.most
        finished(1)
    return results
