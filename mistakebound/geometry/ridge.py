"""The comparators worth trying: minimisers of loss + λ‖u‖²/2, found in floats.

Every hinge bound grows with the loss and with ‖u‖, so its best comparator lies on this path.
Nothing here is trusted. Any vector gives a true bound, and a poor one only a loose bound.
Newton's method is used since L-BFGS-B is slower at the hinge's corner, and would need SciPy.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mistakebound.geometry.points import Points

_STRIDE = 64  # places on the path over which λ falls 16-fold
_LAST = 24 * _STRIDE
_WIDTHS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-6)  # of the rounded corner that stands in for the hinge's
_SMALL = 20_000  # values in data that can afford every width and place
_DIRECT = 200  # features up to which a Newton step is solved for directly


class Candidate(NamedTuple):
    u: np.ndarray  # in the units of `Points`
    loss: float  # over one pass
    square: float  # ‖u‖²


class RidgePath:
    """For the hinge loss (power 1) or its square (power 2), with `weights[i]` visits to row i.

    Each place starts from a fixed earlier one, so no answer depends on what was asked before.
    """

    def __init__(self, points: Points, weights: np.ndarray, power: int) -> None:
        self.points, self.weights, self.power = points, weights.astype(float), power
        self.small = points.size <= _SMALL
        self.widths = (1.0,) if power == 2 else _WIDTHS if self.small else _WIDTHS[:2]
        # At this λ no score is far from 0.
        self.stiffest = 32 * points.reach * float(np.linalg.norm(points.total(self.weights)))
        self.zero = self.candidate(np.zeros(points.d))
        self._solved: dict[int, tuple[np.ndarray, Candidate]] = {}

    def best(self, value: Callable[[Candidate], float]) -> Candidate:
        """The candidate of least value, if that falls and then rises along the path."""
        if not self.stiffest:
            return self.zero

        def at(place: int) -> float:
            return value(self._solve(place)[1])

        place, step = 0, _STRIDE
        while place < _LAST and at(place + step) < at(place) * (1 - 1e-9):
            place += step
        while (step := step // 2) >= (1 if self.small else _STRIDE // 8):
            place = min(place, max(place - step, 0), place + step, key=at)
        return min(self.zero, self._solve(place)[1], key=value)

    def candidate(self, u: np.ndarray) -> Candidate:
        losses = np.maximum(1 - self.points.scores(u), 0) ** self.power
        return Candidate(u, float(self.weights @ losses), float(u @ u))

    def _solve(self, place: int) -> tuple[np.ndarray, Candidate]:
        """The minimiser for the widest corner, which is the best start for others, and the last."""
        if place not in self._solved:
            start = self._solve((place - 1) // _STRIDE * _STRIDE)[0] if place else self.zero.u
            ridge = self.stiffest * 16.0 ** (-place / _STRIDE)
            u = smooth = self._minimise(start, ridge, self.widths[0])
            for width in self.widths[1:]:
                u = self._minimise(u, ridge, width)
            self._solved[place] = smooth, self.candidate(u)
        return self._solved[place]

    def _minimise(self, u: np.ndarray, ridge: float, width: float) -> np.ndarray:
        """Newton's method. The loss has slope r/width at shortfall r, capped at 1 for the hinge."""
        points, weights = self.points, self.weights
        cap = width if self.power == 1 else math.inf
        shortfalls = 1 - points.scores(u)
        for _ in range(min(max(100_000_000 // points.product_work, 3), 60)):
            pull = weights * shortfalls.clip(0, cap)
            downhill = points.total(pull) - ridge * width * u
            curved = weights * ((shortfalls > 0) & (shortfalls < cap))
            step = self._newton_step(curved, ridge * width, downhill)
            gain = float(step @ downhill)
            if not gain > 1e-10 * (pull @ shortfalls + ridge * width * (u @ u)):
                break
            changes = points.scores(step)
            line = ridge * width * float(u @ step), ridge * width * float(step @ step)
            length = _search_line(shortfalls, changes, weights, cap, *line, gain)
            u, shortfalls = u + length * step, shortfalls - length * changes
        return u

    def _newton_step(self, curved: np.ndarray, ridge: float, downhill: np.ndarray) -> np.ndarray:
        """Solve (Zᵀ·diag(curved)·Z + ridge·I)·step = downhill."""
        points = self.points
        if points.d <= _DIRECT:
            rows = np.flatnonzero(curved)
            block = points.block(rows)
            block *= np.sqrt(curved[rows])[:, None]
            hessian = block.T @ block
            hessian[np.diag_indices(points.d)] = hessian.diagonal() * (1 + 1e-12) + ridge
            return np.linalg.solve(hessian, downhill)
        from scipy.sparse.linalg import LinearOperator, cg

        def times(v: np.ndarray) -> np.ndarray:
            return points.total(curved * points.scores(v)) + ridge * v

        operator = LinearOperator((points.d, points.d), times, dtype=float)
        return cg(operator, downhill, rtol=0.05, maxiter=15)[0]


def _search_line(
    shortfalls: np.ndarray,
    changes: np.ndarray,
    weights: np.ndarray,
    cap: float,
    ridge_slope: float,
    ridge_curve: float,
    gain: float,
) -> float:
    """Nearly the best length up to 1: where the slope, −gain at the start, reaches zero."""
    pulls = weights * changes
    low, high, length = 0.0, 1.0, 1.0
    for _ in range(60):
        moved = shortfalls - length * changes
        slope = ridge_slope + length * ridge_curve - float(pulls @ moved.clip(0, cap))
        if abs(slope) < 0.05 * gain or (slope < 0 and length == 1):
            return length
        low, high = (length, high) if slope < 0 else (low, length)
        length = math.sqrt(low * high) if low else high / 16
    return low
