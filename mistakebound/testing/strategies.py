"""Hypothesis strategies for perceptron properties. They shrink to cases that can be read."""

from fractions import Fraction
from typing import Any

from mistakebound.adversary import constructions
from mistakebound.data.dataset import Dataset
from mistakebound.engine.orders import ORDERS, Order
from mistakebound.errors import check_choice, check_whole
from mistakebound.exact.numbers import float_above, float_below, root_bounds
from mistakebound.testing.cases import Case, Written, write_literals

try:
    from hypothesis import strategies as st
except ModuleNotFoundError as missing:
    missing.add_note("The strategies need Hypothesis: pip install hypothesis")
    raise

_LABELS = st.sampled_from((1, -1))
_TURNS = [(Fraction(c), Fraction(s)) for c, s in (("0.6", "0.8"), ("0", "1"), ("0.28", "-0.96"))]


class Separable(Written):
    """Data that is separable through the origin, with γ and R known from its construction.

    `margin` is never above the largest margin, nor `radius` below the true one, and both are right
    to 1e-9. `bound` is R²/γ² as a Fraction, rounded up if at all.

    Parameters
    ----------
    case : Case
        The points and their labels.
    margin_squared : Fraction
        γ².

    Examples
    --------
    >>> data = Separable(Case.of([[3, 4], [-3, 4]], [1, -1]), Fraction(9))
    >>> data.margin, data.radius, data.bound
    (3.0, 5.0, Fraction(25, 9))
    """

    def __init__(self, case: Case, margin_squared: Fraction) -> None:
        super().__init__(write_literals(case.X), list(case.y))
        self.margin = float_below(root_bounds(margin_squared)[0])
        self.radius = float_above(root_bounds(case.radius_squared)[1])
        self.bound = case.radius_squared / margin_squared


def separable_data(
    *, max_rows: int = 12, max_features: int = 4, adversarial: bool = True
) -> st.SearchStrategy[Separable]:
    """Short decimals with a planted margin and, unless turned off, the adversaries.

    Parameters
    ----------
    max_rows, max_features : int
        Limits on the planted data. An adversary is as large as it needs to be.
    adversarial : bool, default True
        Whether to draw from `adversarial_data` too.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(separable_data(max_features=1, adversarial=False), lambda data: True)
    Dataset([[1]], [1])
    """
    sizes = (
        check_whole(max_rows, "max_rows", least=2),
        check_whole(max_features, "max_features", least=1),
    )
    return (
        st.one_of(_plant_margin(*sizes), adversarial_data())
        if adversarial
        else _plant_margin(*sizes)
    )


def adversarial_data() -> st.SearchStrategy[Separable]:
    """Data on which the perceptron or Margin Perceptron meets, or nearly meets, its bound.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(adversarial_data(), lambda data: True).bound >= 1
    True
    """
    margins = st.sampled_from([Fraction(k, 100) for k in (90, 70, 55, 45, 35, 30, 22, 15)])
    thresholds = st.sampled_from([Fraction(0), Fraction(1, 2)])
    return st.one_of(
        st.lists(_LABELS, min_size=1, max_size=12).map(_make_axes),
        st.integers(1, 5).map(
            lambda d: _attach_margin(constructions.triangular(d), Fraction(3, 4**d - 1))
        ),
        st.integers(1, 4).map(_make_highest_bit),
        st.tuples(margins, thresholds).map(
            lambda pair: _attach_margin(
                constructions.spiral(pair[0], threshold=pair[1]), pair[0] ** 2
            )
        ),
    )


def tie_heavy_data(*, max_rows: int = 8, max_features: int = 3) -> st.SearchStrategy[Dataset]:
    """Small whole numbers, tenths or thirds with any labels: many scores are exactly zero.

    Zero rows, duplicates and contradictions all occur, so the data is often not separable.

    Parameters
    ----------
    max_rows, max_features : int
        Limits on its size.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(tie_heavy_data(), lambda data: True)
    Dataset([[0]], [1])
    """
    rows = check_whole(max_rows, "max_rows", least=1)

    def draw_examples(d: int) -> st.SearchStrategy[Any]:
        point = st.lists(st.integers(-3, 3), min_size=d, max_size=d)
        return st.lists(st.tuples(point, _LABELS), min_size=1, max_size=rows)

    drawn = st.integers(1, check_whole(max_features, "max_features", least=1)).flatmap(
        draw_examples
    )
    units = st.sampled_from([Fraction(1), Fraction(1, 10), Fraction(1, 3)])
    return st.tuples(drawn, units).map(
        lambda pair: Case.of(*zip(*pair[0], strict=True)).scaled(pair[1]).dataset()
    )


@st.composite
def orderings(draw: st.DrawFn, n: int, *, names: Any = None) -> Order:
    """Orders that visit each of n rows, from any start.

    Parameters
    ----------
    n : int
        The number of rows.
    names : list of str, optional
        The orders to draw from; by default, all but "batch".

    Examples
    --------
    >>> from hypothesis import find
    >>> find(orderings(3, names=["restart"]), lambda order: True).name
    'restart'
    """
    names = [name for name in ORDERS if name != "batch"] if names is None else names
    name = draw(st.sampled_from([check_choice(name, "order", ORDERS) for name in names]))
    if Order(name).seeded:
        return Order(name, seed=draw(st.integers(0, 2**32)))
    rows = draw(st.none() | st.permutations(range(n)))
    return Order(name, rows, start=draw(st.integers(0, n - 1)))


def starts(d: int) -> st.SearchStrategy[list[Any]]:
    """Initial weights for d features, from a tenth to hundreds in size. They shrink to zero.

    Parameters
    ----------
    d : int
        The number of weights.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(starts(2), lambda w0: True)
    [0, 0]
    """
    vectors = st.lists(st.integers(-9, 9), min_size=check_whole(d, "d", least=1), max_size=d)
    units = st.sampled_from([Fraction(1), Fraction(1, 10), Fraction(20)])
    return st.tuples(vectors, units).map(lambda p: write_literals([[v * p[1] for v in p[0]]])[0])


def scalings() -> st.SearchStrategy[Fraction]:
    """Factors for `Dataset.scaled`. Most of them would round if floats did the scaling.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(scalings(), lambda factor: factor > 1)
    Fraction(2, 1)
    """
    return st.sampled_from([Fraction(s) for s in ("1", "2", "10", "0.1", "1/3", "100", "0.01")])


@st.composite
def _plant_margin(draw: st.DrawFn, max_rows: int, max_features: int) -> Separable:
    """Points y·x of height at least γ on the first axis, with γ·e₁ in their hull; turned."""
    d, gamma = draw(st.integers(1, max_features)), draw(st.integers(1, 3))
    across = st.lists(st.integers(-6, 6), min_size=d - 1, max_size=d - 1)
    side = draw(across)
    points: list[list[Any]] = [[gamma, *side]]
    if any(side):
        points.append([gamma, *(-value for value in side)])
    others = st.lists(st.tuples(st.integers(0, 5), across), max_size=max_rows - len(points))
    points += [[gamma + height, *rest] for height, rest in draw(others)]
    points = draw(st.permutations(points))
    for axis in range(d - 1):
        if turn := draw(st.none() | st.sampled_from(_TURNS)):
            cosine, sine = turn
            for z in points:
                p, q = z[axis : axis + 2]
                z[axis : axis + 2] = cosine * p - sine * q, sine * p + cosine * q
    y = [draw(_LABELS) for _ in points]
    X = [[label * value for value in z] for z, label in zip(points, y, strict=True)]
    unit = draw(st.sampled_from([Fraction(1), Fraction(1, 10)]))
    return Separable(Case.of(X, y).scaled(unit), (gamma * unit) ** 2)


def _make_axes(y: list[int]) -> Separable:
    X = [[int(i == j) for j in range(len(y))] for i in range(len(y))]
    return Separable(Case.of(X, y), Fraction(1, len(y)))


def _make_highest_bit(d: int) -> Separable:
    weights = (1, 2, 3, 5)[:d]
    return _attach_margin(constructions.highest_bit(d), Fraction(1, sum(w * w for w in weights)))


def _attach_margin(data: Dataset, margin_squared: Fraction) -> Separable:
    return Separable(Case.read(data), margin_squared)
