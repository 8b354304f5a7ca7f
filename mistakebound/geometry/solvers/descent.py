"""The margin of data too large to factorise, by coordinate descent.

The dual problem is to minimise ½‖Σq·z‖² − Σq over q ≥ 0, and then w = Σq·z. Each step sets one q
to its best value (Hildreth's method), so time and memory follow the non-zeros.
"""

import math
from collections.abc import Iterator

import numpy as np

from mistakebound import jit
from mistakebound.geometry.points import Points, Proposal

_GAP = 1e-11  # the relative width of the bracket at which to stop
_HOPELESS = 1e-7  # below this share of the radius, a margin is beyond a first-order method
_SWEEPS = 5  # over the rows in play, between two passes over all rows
_ROUNDS = 2_000
_CHECKPOINTS = 4, 16, 64, 256  # rounds at which to offer the weights while no separator is known


def descend(points: Points, work: float, *, any_separator: bool = False) -> Iterator[Proposal]:
    """Ever better answers, within `work` multiplications in all.

    Those before the last separate nothing. They are offered because on inseparable data the
    weights of a witness grow without limit, and soon stand out.
    """
    q, w, scores = np.zeros(points.n), np.zeros(points.d), np.zeros(points.n)
    shortest = int(points.squares.argmin())
    if points.squares[shortest] <= (_HOPELESS * points.reach) ** 2:
        yield Proposal(w, np.array([[shortest]]), np.ones(1))
        return
    sweep, stored, random = jit.compiled(_sweep), _flatten(points), np.random.default_rng(0)
    best, low = w.copy(), -math.inf
    before, streak = q.copy(), 0
    for rounds in range(1, _ROUNDS + 1):
        rows = np.flatnonzero((q > 0) | (scores < 1))
        for _ in range(_SWEEPS):
            random.shuffle(rows)
            sweep(*stored, points.constant, points.y, points.squares, rows, q, w)
        scores, length = points.scores(w), math.sqrt(w @ w)
        if length and scores.min() / length > low:
            best, low = w, scores.min() / length
        support = np.flatnonzero(q)
        if len(support):
            proposal = Proposal(best, support[:, None], q[support])
            high = length / q.sum()
        work -= points.product_work * (2 + 2 * _SWEEPS * len(rows) / points.n)
        if low >= (1 - _GAP) * high or high < _HOPELESS * points.reach:
            break
        if work < 0 or (any_separator and low > _HOPELESS * points.reach):
            break
        if low <= 0 and rounds in _CHECKPOINTS:
            yield proposal
        # Nesterov's momentum, restarted whenever the last round's move has begun to lead uphill.
        streak = streak + 1 if (1 - scores) @ (q - before) > 0 else 0
        q, before = np.maximum(q + streak / (streak + 3) * (q - before), 0), q
        w = points.total(q)
    yield proposal


def _flatten(points: Points) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Values, columns and row starts. Unsigned indices spare the compiled loop a sign test."""
    X = points.X
    if points.matrix.sparse:
        return X.data, X.indices.astype(np.uint32), X.indptr.astype(np.uint64)
    starts = np.arange(points.n + 1) * X.shape[1]
    return X.reshape(-1), np.zeros(0, np.uint32), starts.astype(np.uint64)


@jit.summing_kernel
def _sweep(
    values: np.ndarray,
    columns: np.ndarray,  # empty for dense rows
    starts: np.ndarray,
    constant: float,
    y: np.ndarray,
    squares: np.ndarray,
    rows: np.ndarray,
    q: np.ndarray,
    w: np.ndarray,
) -> None:
    for i in rows:
        start, stop = starts[i], starts[i + 1]
        score = constant * w[-1]
        for k in range(start, stop):
            score += values[k] * w[columns[k] if len(columns) else k - start]
        step = max((1 - y[i] * score) / squares[i], -q[i])
        if step:
            q[i] += step
            step *= y[i]
            w[-1] += step * constant
            for k in range(start, stop):
                w[columns[k] if len(columns) else k - start] += step * values[k]
