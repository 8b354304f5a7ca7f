"""Data that forces as many mistakes as a bound allows, from a zero start."""

import math
from array import array
from fractions import Fraction
from typing import Any, Protocol

import numpy as np

from mistakebound import limits
from mistakebound.data.dataset import Dataset
from mistakebound.data.labels import Labels
from mistakebound.errors import InputError, check_choice, check_whole, quote
from mistakebound.exact.matrix import Matrix
from mistakebound.exact.numbers import Number, float_above, fraction, root_bounds
from mistakebound.generators.checks import SLACK, check_margin, check_size, shorten
from mistakebound.learner import Learner
from mistakebound.online import Online

_LOSING_LABEL = {"mistake": 1, "positive": -1, "negative": 1}  # a mistake at score 0, by tie rule
_SIGNS = (-1, 0, 1)
_DENSE_AXES = 1_000
_CLEARANCE = 1e-6  # scores this far from a tie are settled in floats, by any learner
_GRID = 10**15  # multiples of 1/_GRID up to 1 print as themselves
_GRID_ERROR = 4e-15  # covers snapping a unit vector to the grid and a few dozen roundings


class OnlineLearner(Protocol):
    """Anything that predicts −1, +1 or 0 (undecided) for a point, then learns its label."""

    def predict_one(self, x: Any, /) -> Any: ...

    def learn_one(self, x: Any, y: int, /) -> Any: ...


def orthogonal(
    margin: Number,
    radius: Number = 1,
    *,
    against: Learner | OnlineLearner | None = None,
    tie: str = "mistake",
) -> Dataset:
    """⌊R²/γ²⌋ vectors along different axes, each labelled against the learner's prediction.

    Earlier labels say nothing about a new axis, so any deterministic learner errs on them all.
    Lengths lᵢ give the margin (Σ 1/lᵢ²)^(−1/2), so the last vector is shortened to make that γ.
    A lone vector cannot show both γ and R, and is followed by a shorter copy.

    Parameters
    ----------
    margin, radius : number
        γ and R.
    against : learner, or object with predict_one and learn_one, optional
        The learner to defeat. Such an object is trained as the labels are chosen.
    tie : {"mistake", "positive", "negative"}
        Without `against`, the labels lose under this rule for a score of zero.

    Examples
    --------
    >>> orthogonal(0.5).X.diagonal().tolist()
    [1.0, 1.0, 1.0, 1.0]
    """
    gamma, R = check_margin(margin, radius)
    count = (R / gamma) ** 2 // 1
    if count > limits.FEATURES:
        raise InputError(
            f"margin {shorten(gamma)} needs {shorten(count)} axes, "
            f"past the limit of {limits.FEATURES:,}"
        )
    y = _alternate(count, tie) if tie == "mistake" else np.full(count, _pick_losing_label(tie))
    aim = gamma * (1 + SLACK) / R
    last = float_above(root_bounds(1 / max(1 / aim**2 - (count - 1), Fraction(1)))[1])
    lengths = np.ones(count)
    if count > 1:
        lengths[-1] = last
    if against is not None:
        online = Online(against) if isinstance(against, Learner) else against
        _oppose(online, _scale(Matrix(lengths[None]), R).values, y)
    separator = y / lengths
    if count > _DENSE_AXES:
        from scipy.sparse import diags_array

        X = diags_array(lengths, format="csr")
    elif count == 1 and last < 1:
        X, y = np.array([[1], [last]]), np.repeat(y, 2)
    else:
        X = np.diag(lengths)
    origin = f"orthogonal adversary: margin {shorten(gamma)}, radius {shorten(R)}"
    return make_dataset(X, y, separator, origin, R)


def _oppose(learner: OnlineLearner, lengths: np.ndarray, y: np.ndarray) -> None:
    """Play each axis to the learner, turning the labels that it would get right."""
    if not (hasattr(learner, "predict_one") and hasattr(learner, "learn_one")):
        raise InputError(f"against must have predict_one and learn_one; {quote(learner)} does not")
    for axis, length in enumerate(lengths):
        x = np.zeros(len(lengths))
        x[axis] = length
        prediction = learner.predict_one(x)
        # False could mean either −1 or undecided.
        if np.ndim(prediction) or np.asarray(prediction).dtype == bool or prediction not in _SIGNS:
            raise InputError(f"predict_one gave {quote(prediction)} on row {axis}, not -1, 0 or 1")
        y[axis] = -int(prediction) or y[axis]
        learner.learn_one(x, int(y[axis]))


def spiral(
    margin: Number,
    *,
    radius: Number = 1,
    threshold: Number = 0,
    tie: str = "mistake",
    bias: Number = 0,
    dead_zone: Number = 0,
) -> Dataset:
    """Points in three dimensions, each an update for the rule y(w·x) < θγ‖w‖, θ = `threshold`.

    Every y·x has height γ and length R, and points as far along w as still causes an update, so
    ‖w‖ grows as fast as the proof allows. θ = 0 costs the perceptron ⌊R²/γ²⌋ mistakes in one
    pass, or one fewer if R²/γ² is whole, since equality needs ties at irrational points. θ = 1/2
    costs Margin Perceptron nearly 2.513·R²/γ². A spiral too short to surround its axis gets one
    more row, which pins the margin.

    Against a `bias` input c, labels alternate so that every second point meets an offset of the
    wrong sign, and can point that much further along w. A `dead_zone` a, at rate 1, lets every
    point do so. The count is then nearly (R² + c² + 2a)/γ².

    Parameters
    ----------
    margin, radius : number
        γ and R.
    threshold : number
        θ, at least 0 and below 1. It goes with neither a bias nor a dead zone.
    tie : {"mistake", "positive", "negative"}
        The learner's rule for a score of zero, under which the first row is a mistake.
    bias : number
        The learner's bias input c, or 0 for none.
    dead_zone : number
        The learner's dead zone a.

    Examples
    --------
    >>> spiral(0.03).n, spiral(0.05, threshold=0.5).n, spiral(0.05, bias=1).n
    (1111, 1003, 798)
    """
    gamma, R = check_margin(margin, radius)
    theta, c = fraction(threshold, "threshold"), fraction(bias, "bias")
    zone = fraction(dead_zone, "dead_zone")
    if not 0 <= theta < 1:
        raise InputError(f"threshold must be at least 0 and below 1, not {shorten(theta)}")
    if zone < 0:
        raise InputError(f"dead_zone must not be negative, not {shorten(zone)}")
    if theta and (c or zone):
        raise InputError("a threshold goes with neither a bias nor a dead zone")
    _pick_losing_label(tie)
    unit, gap, leeways = gamma / R, 1 - theta, (zone / R**2, (zone + c**2) / R**2)
    # A little above the bound on updates: (1 + ln(1/ε))/(εγ²), where ε = 1 − θ.
    most = Fraction(1 + math.log(gap.denominator) - math.log(gap.numerator)) / gap / unit**2
    check_size(3 * int(most * (1 + sum(leeways))), f"a spiral of margin {shorten(gamma)}")

    # The share of the bound beyond the last whole mistake can be spent on safety for free.
    spare = unit**2 if theta or any(leeways) else 1 - (math.ceil(1 / unit**2) - 1) * unit**2
    slack = min(SLACK, spare / 16)
    height = min(float_above(unit * (1 + slack)), 1.0)
    width = math.sqrt(max((1 - slack) ** 2 - fraction(height) ** 2, Fraction(0))) - _GRID_ERROR
    clearance = min(float(spare / 8), _CLEARANCE)
    levels = [float(leeway) * (1 - _GRID_ERROR) - clearance for leeway in leeways]
    steps = _wind(max(width, 0), height, float(theta * unit), levels)
    y = _alternate(len(steps), tie)
    groups = [steps[::2], steps[1::2]] if c else [steps]  # a bias lets each class lean its own way
    if (width > 0 or c) and not all(map(_surround_origin, groups)):
        steps, y = np.vstack([steps, -steps[0]]), np.append(y, -y[0] if c else -y[-1])
    X = np.column_stack([steps, np.full(len(steps), height)]) * y[:, None] + 0.0
    settings = {"margin": gamma, "radius": R, "threshold": theta, "bias": c, "dead zone": zone}
    given = ", ".join(f"{name} {shorten(value)}" for name, value in settings.items() if value)
    return make_dataset(X, y, np.array([0, 0, 1.0]), f"spiral adversary: {given}", R)


def _wind(width: float, height: float, bar: float, levels: list[float]) -> np.ndarray:
    """The sideways parts v of z = (v, height), the k-th with w·z below bar·‖w‖ + levels[k % 2].

    The sideways part p of w is summed in integers, so rounding never builds up along the run.
    """
    width *= _GRID
    across, up = round(width), 0
    steps = array("q", (across, up))
    while across or up:
        made = len(steps) // 2
        rise, p, q = made * height, across / _GRID, up / _GRID
        square = p * p + q * q
        length, reach = math.sqrt(square + rise * rise), math.sqrt(square)
        wanted = (bar * length - rise * height + levels[made % 2] - _GRID_ERROR * length) * _GRID
        if wanted < -reach * width:
            break
        outward = min(wanted / reach, width)
        around = math.sqrt(abs(width * width - outward * outward))
        step = round((outward * p - around * q) / reach), round((outward * q + around * p) / reach)
        steps.extend(step)
        across, up = across + step[0], up + step[1]
    return np.frombuffer(steps, np.int64).reshape(-1, 2) / _GRID


def _surround_origin(points: np.ndarray) -> bool:
    """Whether the origin lies well inside the convex hull of points in the plane."""
    angles = np.sort(np.arctan2(points[:, 1], points[:, 0]))
    gaps = np.diff(angles, append=angles[:1] + 2 * math.pi)
    return len(points) > 2 and bool(gaps.max() < math.pi - 1e-6)


def triangular(d: int) -> Dataset:
    """The d points y·xᵢ = eᵢ − Σ_{j<i} eⱼ: at least (4^d − 1)/3 mistakes, in any order.

    Ties count as mistakes. The shortest w with every y(w·x) ≥ 1 is (1, 2, 4, …), so
    γ² = 3/(4^d − 1), and R² = d.

    Parameters
    ----------
    d : int
        The features, and the rows.

    Examples
    --------
    >>> data = triangular(3)
    >>> (data.X * data.y[:, None]).astype(int).tolist()
    [[1, 0, 0], [-1, 1, 0], [-1, -1, 1]]
    """
    d = check_whole(d, "d", least=1)
    check_size(d * d, f"d = {shorten(d)}")
    y = _alternate(d, "mistake")
    X = (np.eye(d) - np.tri(d, k=-1)) * y[:, None] + 0.0
    return make_dataset(X, y, np.ldexp(1.0, np.arange(d) - d), f"triangular family: d = {d}")


def highest_bit(d: int) -> Dataset:
    """Every non-zero x in {0, 1}^d, labelled by the parity of its highest set bit.

    Ties count as mistakes. The shortest w with every y(w·x) ≥ 1 is (1, −2, 3, −5, 8, …), and
    γ = 1/‖w‖, R² = d. An update moves a weight by at most 1, so any order costs at least the last
    of these Fibonacci numbers.

    Parameters
    ----------
    d : int
        The features. There are 2^d − 1 rows.

    Examples
    --------
    >>> highest_bit(3).y.tolist()
    [1, -1, -1, 1, 1, 1, 1]
    """
    d = check_whole(d, "d", least=1)
    check_size(d << min(d, 64), f"d = {shorten(d)}")
    signs, weights = _alternate(d, "mistake"), [1, 1]
    X, numbers = np.empty((2**d - 1, d)), np.arange(1, 2**d)
    for bit in range(d):
        X[:, bit] = numbers >> bit & 1
        weights.append(weights[-2] + weights[-1])
    y = np.repeat(signs, 2 ** np.arange(d))
    return make_dataset(X, y, signs * weights[1:-1], f"highest-bit family: d = {d}")


def _pick_losing_label(tie: str) -> int:
    return _LOSING_LABEL[check_choice(tie, "tie", _LOSING_LABEL)]


def _alternate(n: int, tie: str) -> np.ndarray:
    """Labels of both classes in turn, the first a mistake at w = 0."""
    return np.where(np.arange(n) % 2, -1, 1) * _pick_losing_label(tie)


def _scale(matrix: Matrix, factor: Fraction | int) -> Matrix:
    return matrix if factor == 1 else matrix.scaled(Fraction(factor))


def make_dataset(
    X: Any, y: np.ndarray, w: np.ndarray | None, origin: str, scale: Fraction | int = 1
) -> Dataset:
    """The scaled rows, with the direction of any w as their separator."""
    separator = None if w is None else w / math.sqrt(math.fsum(w * w))
    return Dataset(_scale(Matrix(X), scale), Labels(y, (-1, 1)), separator=separator, origin=origin)
