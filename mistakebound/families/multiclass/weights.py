"""The multiclass weights in exact arithmetic, from the rows and rivals of the mistakes."""

from typing import Any

import numpy as np

from mistakebound.core.learner import Initial
from mistakebound.data.dataset import Dataset
from mistakebound.exact.rationals import Rationals
from mistakebound.geometry.spaces.multiclass import class_numbers


def start(learner: Any, data: Dataset, initial: Initial) -> list[Rationals]:
    """A vector for each class, with the weight of the bias input last (0 if there is none)."""
    W = np.zeros((len(data.classes), data.d + 1), object)
    if initial.w is not None:
        W[:, : data.d + bool(learner.constant)] = initial.w.numerators.reshape(len(W), -1)
    return [Rationals(w, initial.w.denominator if initial.w else 1) for w in W]


def moves(learner: Any, data: Dataset, rows: np.ndarray, rivals: np.ndarray, k: int) -> np.ndarray:
    """Whether each mistake added its point to class k (1), took it off (−1), or neither (0)."""
    own = (class_numbers(data)[rows] == k).astype(np.int64)
    return 2 * own - 1 if learner.demotes_all else own - (rivals == k)


def after(
    learner: Any, data: Dataset, W: list[Rationals], rows: np.ndarray, rivals: np.ndarray
) -> list[Rationals]:
    """The weights W after mistakes on these rows against these rivals."""
    used, places = np.unique(rows, return_inverse=True)
    W = list(W)
    for k in range(len(W)):
        times = np.bincount(places, moves(learner, data, rows, rivals, k)).astype(np.int64)
        if times.any():
            total = data.matrix.combination(used[times != 0], times[times != 0])
            W[k] += total.appended(learner.constant * int(times.sum())) * learner.step
    return W


def scores(learner: Any, W: list[Rationals], points: Any, row: int) -> list[Any]:
    """Each class's exact score of one row of a matrix."""
    positions, _, columns = points.entries([row])
    x, columns = points.exact(positions).appended(learner.constant), np.append(columns, -1)
    return [x.dot(w[columns]) for w in W]
