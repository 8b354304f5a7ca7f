"""Random data for the multiplicative learners: disjunctions, majority votes and experts' advice."""

import numpy as np

from mistakebound import limits
from mistakebound.data.dataset import Dataset
from mistakebound.data.labels import Labels
from mistakebound.errors import InputError, check_whole
from mistakebound.exact.matrix import Matrix
from mistakebound.exact.numbers import Number, nearest
from mistakebound.generators.checks import check_share, check_size, shorten


def disjunction(
    n: int = 200, d: int = 50, k: int = 3, seed: int = 0, *, density: Number = 0.5
) -> Dataset:
    """n points of {0, 1}^d, labelled by the OR of k variables that `data.separator` marks.

    Half the points are positive, each through just one of the k, which is the hardest case.

    Parameters
    ----------
    n, d : int
        The rows and the features.
    k : int
        The variables in the disjunction.
    seed : int
        The same seed gives the same data.
    density : number
        The probability that each other variable is 1.

    Examples
    --------
    >>> data = disjunction(100, 20, 3)
    >>> bool(((data.X @ data.separator > 0) == (data.y > 0)).all())
    True
    """
    rng, n, d, chosen = _plan(n, d, k, seed)
    X = (rng.random((n, d), np.float32) < nearest(check_share(density, "density"))).astype(float)
    positives = rng.permutation(n)[: (n + 1) // 2]
    X[:, chosen] = 0
    X[positives, np.resize(chosen, len(positives))] = 1
    y = np.where(X[:, chosen].any(axis=1), 1, -1)
    return _make_dataset(X, y, chosen, f"a disjunction of {k:,} of {d:,} variables, seed {seed}")


def majority(n: int = 200, d: int = 50, k: int = 3, seed: int = 0) -> Dataset:
    """n points of {−1, 1}^d, labelled by the majority of k variables that `data.separator` marks.

    k is odd, so equal weights on those variables have a margin of at least 1/k for Winnow.

    Parameters
    ----------
    n, d : int
        The rows and the features.
    k : int
        The variables that vote.
    seed : int
        The same seed gives the same data.

    Examples
    --------
    >>> data = majority(100, 20, 3)
    >>> int(min(data.y * (data.X @ data.separator)))
    1
    """
    rng, n, d, chosen = _plan(n, d, k, seed)
    if k % 2 == 0:
        raise InputError(f"k must be odd, so that a majority always exists, not {k}")
    X = rng.integers(2, size=(n, d), dtype=np.int8) * 2.0 - 1
    y = np.where(X[:, chosen].sum(axis=1) > 0, 1, -1)
    return _make_dataset(X, y, chosen, f"a majority of {k:,} of {d:,} variables, seed {seed}")


def advice(
    n: int = 200, d: int = 50, errors: int = 0, seed: int = 0, *, accuracy: Number = 0.5
) -> Dataset:
    """n rounds of predictions ±1, a column for each of d experts.

    Parameters
    ----------
    n, d : int
        The rounds and the experts.
    errors : int
        The expert that `data.separator` marks is wrong in exactly this many rounds.
    seed : int
        The same seed gives the same data.
    accuracy : number
        The probability that each other expert is right.

    Examples
    --------
    >>> data = advice(100, 8, errors=5)
    >>> int((data.X @ data.separator != data.y).sum())
    5
    """
    rng, n, d, chosen = _plan(n, d, 1, seed)
    right = rng.random((n, d), np.float32) < nearest(check_share(accuracy, "accuracy"))
    right[:, chosen[0]] = rng.permutation(n) >= check_whole(errors, "errors", most=n)
    y = rng.integers(2, size=n) * 2 - 1
    X = np.where(right, 1.0, -1.0) * y[:, None]
    return _make_dataset(
        X, y, chosen, f"{d:,} experts, one of them wrong {errors:,} times, seed {seed}"
    )


def _plan(n: int, d: int, k: int, seed: int) -> tuple[np.random.Generator, int, int, np.ndarray]:
    n, d = check_whole(n, "n", least=1), check_whole(d, "d", least=1, most=limits.FEATURES)
    check_size(n * d, f"{shorten(n)} x {shorten(d)}")
    rng = np.random.default_rng(check_whole(seed, "seed"))
    return rng, n, d, rng.choice(d, check_whole(k, "k", least=1, most=d), replace=False)


def _make_dataset(X: np.ndarray, y: np.ndarray, chosen: np.ndarray, what: str) -> Dataset:
    marks = np.bincount(chosen, minlength=X.shape[1]).astype(float)
    return Dataset(Matrix(X), Labels(y, (-1, 1)), separator=marks, origin=f"generated: {what}")
