"""Random multiclass data whose true margin and radius are the ones asked for."""

import math

import numpy as np

from mistakebound import limits
from mistakebound.data.dataset import Dataset
from mistakebound.data.labels import Labels
from mistakebound.errors import InputError, check_whole
from mistakebound.exact.matrix import Matrix
from mistakebound.exact.numbers import Number, nearest
from mistakebound.generators.checks import SLACK, check_margin, check_size, shorten


def separable_classes(
    n: int = 200,
    d: int = 2,
    classes: int = 3,
    margin: Number = 0.1,
    radius: Number = 1,
    seed: int = 0,
) -> Dataset:
    """n points in d dimensions whose multiclass margin is `margin` and radius is `radius`.

    Both hold to 1e-9 relative. The classes lie around the corners of a regular simplex, or of a
    regular polygon if d is too small for one. One point of each sits on its axis at the margin,
    and by symmetry those fix it. `data.separator` holds the weights, a row for each class.

    Parameters
    ----------
    n, d : int
        The rows and the features.
    classes : int
        How many. Each has at least one row, and n must exceed this.
    margin, radius : number
        γ and R.
    seed : int
        The same seed gives the same data.

    Examples
    --------
    >>> data = separable_classes(100, 3, classes=4)
    >>> bool(((data.X @ data.separator.T).argmax(axis=1) == data.y).all())
    True
    """
    k = check_whole(classes, "classes", least=2, most=limits.CLASSES)
    seed, n = check_whole(seed, "seed"), check_whole(n, "n", least=k + 1)
    d = check_whole(d, "d", least=min(k - 1, 2), most=limits.FEATURES)
    check_size(n * max(d, k), f"{shorten(n)} x {shorten(d)}")
    gamma, R = check_margin(margin, radius)
    rng = np.random.default_rng(seed)
    corners = _spread_corners(k, d)
    axes = corners @ np.linalg.qr(rng.standard_normal((d, corners.shape[1])))[0].T
    widest = (1 - corners[0] @ corners[1]) / math.sqrt(k)  # the margin of a point on its axis
    inner, outer = nearest(gamma / R * (1 + SLACK)) / widest, nearest(1 - SLACK)
    if not 1e-5 <= inner <= outer:
        span = f"{1e-5 * widest:.3g} to just below {widest:.6g}"
        raise InputError(f"with {k} classes, margin/radius must be from {span}")

    X = rng.standard_normal((n, d))
    X *= (rng.random(n) ** (1 / d) * (outer - inner) / np.linalg.norm(X, axis=1))[:, None]
    y = (X @ axes.T).argmax(axis=1)
    planted = rng.choice(n, k + 1, replace=False)
    y[planted], X[planted] = np.arange(k + 1) % k, 0
    X[planted[k]] = (outer - inner) * axes[0]
    X += inner * axes[y]
    return Dataset(
        Matrix(X) if R == 1 else Matrix(X).scaled(R),
        Labels(y, tuple(range(k)), multiclass=True),
        separator=axes / math.sqrt(k),
        origin=f"generated: {k} classes, margin {shorten(gamma)}, radius {shorten(R)}, seed {seed}",
    )


def _spread_corners(k: int, d: int) -> np.ndarray:
    """k evenly spread unit vectors, of which the first two are neighbours."""
    if d < k - 1:
        angles = 2 * np.pi * np.arange(k) / k
        return np.column_stack([np.cos(angles), np.sin(angles)])
    cosines = np.cos(np.pi * np.outer(np.arange(k) + 0.5, np.arange(1, k)) / k)
    return cosines * math.sqrt(2 / (k - 1))
