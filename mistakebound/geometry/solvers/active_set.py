"""The shortest w with every z·w ≥ 1, in floats, by Goldfarb and Idnani's dual active-set method."""

import math

import numpy as np

from mistakebound.exact.numbers import ROUNDOFF
from mistakebound.geometry.points import Points, Proposal

_SLACK = 1e-12  # a score this close to 1 counts as 1
_NOISE = 8 * ROUNDOFF  # a length this small beside the radius is taken for rounding error
_POOL = 100  # the fewest rows brought in by one pass over the data
_STEP_WORK = 20_000  # the interpreter's share of one step, in multiplications
_CACHED = 1 << 15  # values in a slice that stays in the processor's cache


def propose(
    points: Points, work: float, hint: np.ndarray | None, *, any_separator: bool = False
) -> Proposal:
    """Solve on a pool of low-scoring rows, renew the pool by a pass over all rows, and repeat.

    `work` limits the multiplications, and the rows with the lowest `hint` form the first pool.
    Weights with w = 0 propose that the origin lies in the hull.
    """
    active = _ActiveSet(points, work)
    scores = points.scores(points.total(np.ones(points.n))) if hint is None else hint
    while active.improve(points.lowest(scores, max(_POOL, 2 * active.capacity))):
        scores = points.scores(active.w)
        active.work -= points.size
        least = points.least(scores)
        if least >= 1 - active.slack() or (any_separator and least > active.slack()):
            break
    kept = np.flatnonzero(active.weights > 0)
    return Proposal(active.w, np.array(active.corners)[kept], active.weights[kept])


class _ActiveSet:
    """Independent corners with z·w = 1, and the positive weights that sum them to w."""

    def __init__(self, points: Points, work: float) -> None:
        self.points, self.work = points, work
        self.capacity = min(points.n, points.d, max(1, int(math.sqrt(work / points.d))))
        self.noise = _NOISE * points.reach
        self.basis = _Basis(self.capacity, points.d)
        self.vectors = np.zeros((self.capacity, points.d))
        self.corners: list[list[int]] = []
        self.weights = np.zeros(0)
        self.w = np.zeros(points.d)

    def slack(self) -> float:
        return _SLACK + self.noise * math.sqrt(self.w @ self.w)

    def improve(self, pool: list[np.ndarray]) -> bool:
        """Satisfy every corner of the pool. False if nothing more can be done."""
        blocks = [self.points.block(rows) / len(pool) for rows in pool]
        moved = False
        while True:
            corner, z = [], np.zeros(self.points.d)
            for rows, block in zip(pool, blocks, strict=True):
                lowest = (block @ self.w).argmin()
                corner.append(rows[lowest])
                z += block[lowest]
                self.work -= block.size
            if self.corners and (z @ self.w >= 1 - self.slack() or corner in self.corners):
                self._refine()
                return moved
            if not self._enter(corner, z) or self.work < 0:
                return False
            moved = True

    def _enter(self, corner: list[int], z: np.ndarray) -> bool:
        """Raise the weight of z until z·w = 1, dropping each corner whose weight runs out."""
        weight = 0.0
        while True:
            self.work -= _STEP_WORK + 8 * self.basis.Q.size
            u, r = self.basis.split(z)
            square = float(r @ r)
            independent = square > self.noise**2 and len(u) < self.points.d
            full = (1 - float(z @ self.w)) / square if independent else math.inf
            rates = u / np.maximum(self.weights, 1e-200)
            leaving = int(rates.argmax()) if len(u) else 0
            partial = 1 / float(rates[leaving]) if len(u) and u[leaving] > _NOISE else math.inf
            step = min(full, partial)
            if step == math.inf:  # z = Aᵀu with u ≤ 0, so the origin is in the hull
                self.corners.append(corner)
                self.weights, self.w = np.append(-u, 1.0), np.zeros_like(z)
                return False
            if full <= partial and len(u) == self.capacity:
                return False
            weight += step
            self.weights -= step * u
            if independent:
                self.w += step * r
            if full <= partial:
                self.vectors[len(u)] = z
                self.basis.add(u, r)
                self.corners.append(corner)
                self.weights = np.concatenate((self.weights, (weight,)))
                return True
            self._leave(leaving)

    def _leave(self, j: int) -> None:
        self.basis.remove(j)
        last = self.basis.size
        self.vectors[j], self.corners[j] = self.vectors[last], self.corners[last]
        self.weights[j] = self.weights[last]
        self.corners.pop()
        self.weights = self.weights[:last]

    def _refine(self) -> None:
        """Take out the rounding errors that the steps have left in w."""
        self.w += self.basis.solve(1 - self.vectors[: self.basis.size] @ self.w)


class _Basis:
    """A factorisation of independent vectors that is cheap to update as they come and go.

    For vectors stacked as the rows of A, it has orthonormal rows Q and a square T with Q = Tᵀ·A.
    T is the inverse of a QR factor, except that it need not stay triangular. So a vector leaves
    by one reflection, and every step is a matrix-vector product or a rank-one update.
    """

    def __init__(self, capacity: int, d: int) -> None:
        self._Q, self._T = np.zeros((capacity, d)), np.zeros((capacity, capacity))
        self._resize(0)

    def split(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients u and the remainder r in z = Aᵀu + r, with r orthogonal to A."""
        along = self.Q @ z
        r = z - along @ self.Q
        again = self.Q @ r  # the second pass removes what rounding left of the first
        r -= again @ self.Q
        return self.T @ (along + again), r

    def solve(self, scores: np.ndarray) -> np.ndarray:
        """The shortest w with A·w = scores."""
        return scores @ self.T @ self.Q

    def add(self, u: np.ndarray, r: np.ndarray) -> None:
        """Append the vector that `split` took apart."""
        k, length = self.size, math.sqrt(r @ r)
        self._Q[k] = r / length
        self._T[k, :k] = 0
        self._T[:k, k] = u / -length
        self._T[k, k] = 1 / length
        self._resize(k + 1)

    def remove(self, j: int) -> None:
        """Drop vector j, and give its place to the last one."""
        # Reflect so that only the last row of Q draws on vector j.
        mirror = self.T[j].copy()
        mirror[-1] += math.copysign(math.sqrt(mirror @ mirror), mirror[-1])
        mirror *= math.sqrt(2 / (mirror @ mirror))
        _subtract_outer(self.Q, mirror, mirror @ self.Q)
        _subtract_outer(self.T, self.T @ mirror, mirror)
        self.T[j] = self.T[-1]
        self._resize(self.size - 1)

    def _resize(self, size: int) -> None:
        self.size, self.Q, self.T = size, self._Q[:size], self._T[:size, :size]


def _subtract_outer(matrix: np.ndarray, column: np.ndarray, row: np.ndarray) -> None:
    step = _CACHED // len(row) + 1
    for start in range(0, len(column), step):
        matrix[start : start + step] -= column[start : start + step, None] * row
