"""A short disjunction of 0/1 features that gives the labels."""

import heapq
from typing import Any

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.exact.matrix import Matrix


def is_boolean(matrix: Matrix) -> bool:
    """Whether every value is exactly 0 or 1."""
    return takes_only(matrix, 0, 1)


def takes_only(matrix: Matrix, *allowed: int) -> bool:
    """Whether every stored value is exactly one of these integers."""
    if not np.isin(matrix.values, allowed).all():
        return False
    if matrix.source is None:
        return True
    exact = matrix.exact(np.arange(matrix.values.size))
    return bool(
        (exact.numerators == matrix.values.astype(int).astype(object) * exact.denominator).all()
    )


def find_disjunction(data: Dataset) -> np.ndarray | None:
    """Columns whose OR is the label of every row; None proves that there are none.

    The fewest is a set cover, so this is a greedy cover, or the one planted in generated data if
    that is shorter. Any cover gives Winnow a true bound.

    >>> find_disjunction(Dataset([[1, 0, 1], [0, 1, 1], [0, 0, 1]], [1, 1, 0])).tolist()
    [0, 1]
    """
    return data.remember("disjunction", lambda: _cover(data))


def _cover(data: Dataset) -> np.ndarray | None:
    X, positive = data.X, data.y > 0
    allowed = np.flatnonzero((~positive).astype(float) @ X == 0)
    X = X[np.flatnonzero(positive)][:, allowed]
    if not (X @ np.ones(len(allowed)) > 0).all():
        return None
    chosen = _greedy(X)
    if data.separator is not None and len(data.separator) == data.d:
        planted = (data.separator[allowed] > 0).astype(float)
        if planted.sum() < chosen.sum() and (X @ planted > 0).all():
            chosen = planted
    return allowed[chosen > 0]


def _greedy(X: Any) -> np.ndarray:
    """1 for each column of a cover. Gains only fall, so only the leader's needs a recount."""
    columns, rows = X.T.nonzero()
    rows, sizes = rows[np.argsort(columns, kind="stable")], np.bincount(columns, None, X.shape[1])
    ends = np.cumsum(sizes)
    members = {j: rows[ends[j] - sizes[j] : ends[j]] for j in np.flatnonzero(sizes).tolist()}
    queue = sorted((-len(covered), j) for j, covered in members.items())
    chosen, times, left = np.zeros(X.shape[1]), np.zeros(X.shape[0], int), X.shape[0]
    while left:
        promised, j = heapq.heappop(queue)
        gain = int(np.count_nonzero(times[members[j]] == 0))
        if gain == -promised:
            chosen[j], left = 1, left - gain
            times[members[j]] += 1
        elif gain:
            heapq.heappush(queue, (-gain, j))
    for j in np.flatnonzero(chosen).tolist():  # later choices may have made an earlier one needless
        if times[members[j]].min() > 1:
            chosen[j] = 0
            times[members[j]] -= 1
    return chosen
