"""Mehrotra's interior-point method, for dense problems whose answer rests on hundreds of rows.

On those it is several times faster than SciPy's `nnls` and `linprog`.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from mistakebound.geometry.blas import single_threaded

Map = Callable[[np.ndarray], np.ndarray]

_STEPS = 60
_GAP = 1e-13  # x·s, as a share of Σx, at which to stop


def solve_nearest(K: np.ndarray) -> np.ndarray:
    """Weights on the support of the point nearest the origin, in the hull of points with Gram K.

    They are proportional to the q ≥ 0 that minimises qᵀ(K + 11ᵀ)q/2 − Σq.
    """
    lifted = K / K.diagonal().max() + 1
    q, s = _solve_complementarity(
        len(K), lambda q: lifted @ q - 1, lambda ridge: _factorize(lifted, ridge)
    )
    return np.where(q > s * 1e-3, q, 0)


def solve_game(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Optimal probabilities on the rows and on the columns, for payoffs from −1 to 1.

    With A = Z + 2, they are proportional to the solutions of min Σv, Av ≥ 1 and of its dual.
    """
    A, n = Z + 2, len(Z)

    def slacks(x: np.ndarray) -> np.ndarray:
        return np.concatenate([A @ x[n:] - 1, 1 - x[:n] @ A])

    def newton(ridge: np.ndarray) -> Map:
        scaled = A / np.sqrt(ridge[:n, None])
        solve = _factorize(scaled.T @ scaled, ridge[n:])

        def step(r: np.ndarray) -> np.ndarray:
            v = solve(r[n:] + (r[:n] / ridge[:n]) @ A)
            return np.concatenate([(r[:n] - A @ v) / ridge[:n], v])

        return step

    x, _ = _solve_complementarity(sum(Z.shape), slacks, newton)
    return x[:n] / x[:n].sum(), x[n:] / x[n:].sum()


def _solve_complementarity(
    size: int, slacks: Map, newton: Callable[[np.ndarray], Map]
) -> tuple[np.ndarray, np.ndarray]:
    """x ≥ 0 and s = slacks(x) ≥ 0 with x·s = 0, where slacks(x) = Mx + c for a monotone M.

    newton(ridge) gives the function that solves (M + diag(ridge))·step = r.
    """
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which must be loaded to be limited)

    with single_threaded():
        return _iterate(np.full(size, 1 / size), np.ones(size), slacks, newton)


def _iterate(
    x: np.ndarray, s: np.ndarray, slacks: Map, newton: Callable[[np.ndarray], Map]
) -> tuple[np.ndarray, np.ndarray]:
    for _ in range(_STEPS):
        target = slacks(x)
        if x @ s < _GAP * x.sum():
            break
        try:
            solve = newton(s / x)
        except np.linalg.LinAlgError:  # floats can come no closer
            break
        dx = solve(-target)
        ds = -s - s / x * dx
        reach = _reach(x, dx, s, ds)
        centre = ((x + reach * dx) @ (s + reach * ds) / (x @ s)) ** 3 * (x @ s) / len(x)
        push = (centre - dx * ds) / x
        dx = solve(push - target)
        ds = push - s - s / x * dx
        reach = 0.995 * _reach(x, dx, s, ds)
        x, s = x + reach * dx, s + reach * ds
    return x, s


def _reach(x: np.ndarray, dx: np.ndarray, s: np.ndarray, ds: np.ndarray) -> float:
    """The longest step, up to 1, that leaves x and s non-negative."""
    return float(1 / max(1, (-dx / x).max(), (-ds / s).max()))


def _factorize(matrix: np.ndarray, ridge: np.ndarray) -> Map:
    from scipy.linalg import cho_factor, cho_solve

    ridged = matrix.copy()
    ridged[np.diag_indices(len(ridge))] += ridge + 1e-15 * matrix.diagonal()
    factor = cho_factor(ridged.T, overwrite_a=True, check_finite=False)
    return partial(cho_solve, factor, check_finite=False)
