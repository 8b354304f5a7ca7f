"""Orders proposed by a player who knows the separator and picks each mistake in turn.

These are only proposals, made in floats: the engine counts what each one really costs. Sums go
through sparse products, not BLAS, so that every processor proposes the same orders.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

import numpy as np
from scipy import sparse

from mistakebound.data.dataset import Dataset
from mistakebound.exact.numbers import nearest
from mistakebound.learners.linear_rule import LinearRule

_POOL = 2_000  # rows that the player chooses among
_MOST_MOVES = 100_000
_WIDEST_BEAM = 64
_BEAM_VALUES = 4_000_000  # scores looked at in one game, if that allows more than one line
_GRID = 2.0**24  # the separator's last digits depend on the processor, so they are dropped

# How far from the separator u a move would leave w, from the new u·w and ‖w‖².
Detour = Callable[[np.ndarray, np.ndarray], np.ndarray]
DETOURS: tuple[Detour, ...] = (
    lambda along, square: -along * np.abs(along) / np.maximum(square, 1e-300),  # in angle
    lambda along, square: square - along * along,  # in distance from its line
    lambda along, square: -along,  # in progress along it
)


class Player:
    """Holds the rows z = y·(x, bias), scaled by a power of two to entries of about 1 at most."""

    def __init__(self, rule: LinearRule, data: Dataset, separator: np.ndarray) -> None:
        Z = sparse.csr_array(data.X, copy=True)
        if rule.bias:
            Z = sparse.hstack([Z, np.full((data.n, 1), abs(nearest(rule.bias)))], format="csr")
        exponent = math.frexp(np.abs(Z.data).max(initial=0))[1]
        Z.data = np.ldexp(Z.data, -exponent) * np.repeat(data.y, np.diff(Z.indptr))
        unit = Fraction(2) ** exponent
        self.Z, self.wins_ties = Z, data.y == rule.right_at_zero
        self.slope = nearest(rule.slope / unit)
        zone, threshold = (nearest(v / rule.step / unit**2) for v in (rule.zone, rule.threshold))
        self.levels = zone + threshold * data.y
        self.heights = Z @ (np.rint(separator * _GRID) / _GRID)
        self.squares = Z.multiply(Z) @ np.ones(Z.shape[1])

    def ranking(self) -> np.ndarray:
        """All rows, from the least progress along the separator per unit of ‖z‖² to the most."""
        return np.argsort(self.heights / np.maximum(self.squares, 1e-300), kind="stable")

    def play(self, detour: Detour, sign: int, *, repeats: bool, length: int) -> np.ndarray:
        """Wrong rows, each for the greatest sign·detour, until none is left; then the others.

        As many lines of play are kept as a run of about `length` mistakes can afford. A friendly
        player (sign −1) takes the first that ends, and a hostile one the last.
        """
        ranking = self.ranking()
        pool = np.union1d(ranking[: 3 * _POOL // 4], ranking[-_POOL // 4 :])
        Z, heights, squares = self.Z[pool], self.heights[pool], self.squares[pool]
        levels, wins_ties = self.levels[pool], self.wins_ties[pool]
        beam = min(max(_BEAM_VALUES // (len(pool) * (length + 1)), 1), _WIDEST_BEAM)
        products = cache(lambda row: Z @ _dense_row(Z, row))
        scores, free = np.zeros((1, len(pool))), np.ones((1, len(pool)), bool)
        along, square = np.zeros(1), np.zeros(1)
        history: list[tuple[np.ndarray, np.ndarray]] = []
        while True:
            bar = levels + self.slope * np.sqrt(np.abs(square))[:, None]
            wrong = free & np.where(wins_ties, scores < bar, scores <= bar)
            ended = ~wrong.any(axis=1)
            if (ended.all() if sign > 0 else ended.any()) or len(history) == _MOST_MOVES:
                break
            lines, rows = np.nonzero(wrong)
            along = along[lines] + heights[rows]
            square = square[lines] + 2 * scores[lines, rows] + squares[rows]
            # Equal values are mostly the same weights, reached by the same moves in another order.
            values = (-sign * detour(along, square)).astype(np.float32)
            kept = np.unique(values, return_index=True)[1][:beam]
            lines, rows, along, square = lines[kept], rows[kept], along[kept], square[kept]
            scores, free = scores[lines] + [products(row) for row in rows.tolist()], free[lines]
            free[np.arange(len(rows)), rows] = repeats
            history.append((lines, rows))
        played = pool[_moves(history, int(ended.argmax()))]
        return np.concatenate([played, ranking[~np.isin(ranking, played)]])


def _dense_row(Z: sparse.csr_array, row: int) -> np.ndarray:
    """Far quicker than indexing the sparse array."""
    stored = slice(Z.indptr[row], Z.indptr[row + 1])
    return np.bincount(Z.indices[stored], Z.data[stored], Z.shape[1])


def _moves(history: list[tuple[np.ndarray, np.ndarray]], line: int) -> list[int]:
    """The rows of one line of play, traced back from its end."""
    moves = []
    for parents, rows in reversed(history):
        moves.append(int(rows[line]))
        line = parents[line]
    return moves[::-1]
