"""Someone's perceptron function set against the exact one."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, product
from typing import Any

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.engine.state import MARGIN
from mistakebound.errors import InputError, check_whole, quote
from mistakebound.exact.numbers import nearest
from mistakebound.learners.linear import LinearLearner
from mistakebound.learners.linear_rule import LinearRule
from mistakebound.runs import run
from mistakebound.testing import student
from mistakebound.testing.cases import Case, draw_case, write_literals
from mistakebound.testing.shrink import shrink
from mistakebound.trace import Trace

_PASSES = 50  # so that code with a cap of its own is not blamed for it
_CLOSE = 1e-4  # relative: a score this near to a threshold could round to either side in float32
_ENUMERATED = 700  # inputs of one shape that are all tried


@dataclass(frozen=True, eq=False, repr=False)
class Difference:
    """On the input (X, y), the function gave `got` for `what`, and the reference `expected`.

    Parameters
    ----------
    X, y : list
        The input.
    what : str
        Which of the function's values differs, such as "w".
    expected, got
        That value in the reference's run, and the function's, or what it did instead.
    trace : Trace
        The reference's run.

    Examples
    --------
    >>> import mistakebound as mb
    >>> difference = compare(lambda X, y: 0, mb.OriginPerceptron(), returns="mistakes")
    >>> difference.what, difference.expected, difference.got
    ('mistakes', 1, 0)
    """

    X: list[list[Any]]
    y: list[Any]
    what: str
    expected: Any
    got: Any
    trace: Trace

    @property
    def data(self) -> Dataset:
        return self.trace.data

    def __repr__(self) -> str:
        failed = isinstance(self.got, student.Failure)
        did = self.got.words if failed else f"gave {_write_value(self.got)}"
        conventions = "; ".join(f"{k}: {v}" for k, v in self.trace.conventions().items())
        return (
            f"On X = {self.X}, y = {self.y}, {self.what} should be {_write_value(self.expected)}, "
            f"but the function {did}\n({conventions})"
        )


def compare(
    function: Callable[..., Any],
    learner: LinearLearner,
    *,
    returns: str | None = None,
    order: str = "cyclic",
    epochs: int | None = None,
    labels: tuple[Any, Any] = (-1, 1),
    features: int | None = None,
    trials: int = 300,
    seed: int = 0,
) -> Difference | None:
    """Find the smallest input on which `function(X, y)` differs from `learner`.

    Inputs on which rounding could turn a decision are never used, and weights are compared to five
    digits.

    Parameters
    ----------
    function : callable
        It is given X, an array of small whole floats, and y, an array of `labels`.
    learner : Perceptron, OriginPerceptron or MarginPerceptron
        What the function should do.
    returns : str, optional
        Names for its values, as in "w, b"; needed unless their keys or shapes leave one reading.
    order : {"cyclic", "once", "restart", "batch"}
        How the function visits the rows.
    epochs : int, optional
        The passes that it makes; by default, it runs until a clean one.
    labels : tuple, default (-1, 1)
        The negative and the positive label.
    features : int, optional
        A fixed width for X.
    trials, seed : int
        How many random inputs to try, and what fixes them.

    Returns
    -------
    Difference or None
        None if no input tells the two apart.

    Examples
    --------
    >>> import mistakebound as mb
    >>> def strict(X, y):
    ...     w = np.zeros(X.shape[1])
    ...     for x, label in zip(X, y):
    ...         if label * (w @ x) < 0:
    ...             w += label * x
    ...     return w
    >>> difference = compare(strict, mb.OriginPerceptron(), epochs=1)
    >>> difference.X, difference.y, difference.expected, difference.got
    ([[1]], [1], array([1.]), array([0.]))
    """
    if not callable(function) or not isinstance(learner, LinearLearner):
        raise InputError("expected a function, and then the linear perceptron that it should be")
    if order not in ("cyclic", "once", "restart", "batch"):
        raise InputError(f"order must be cyclic, once, restart or batch, not {quote(order)}")
    if np.shape(labels) != (2,):
        raise InputError(f"labels must be (negative, positive), not {quote(labels)}")
    features = None if features is None else check_whole(features, "features", least=1, most=1_000)
    trials, rng = (
        check_whole(trials, "trials", most=10**7),
        random.Random(check_whole(seed, "seed")),
    )
    trial = _Trial(function, learner, order, epochs, labels, features)
    if returns is None:
        # On these an endless loop costs least to see.
        for case in islice(_list_tiny_cases(features), 10):
            if failure := trial(case):
                return failure
        samples = filter(None, map(trial.run_both, _draw_cases(rng, 600, trial)))
        trial.names = student.find_readings(samples)
    else:
        trial.names = student.parse_readings(returns)
    for case in chain(
        _list_tiny_cases(features), _list_margin_cases(trial), _draw_cases(rng, trials, trial)
    ):
        if difference := trial(case):
            return shrink(case, difference, trial)[1]
    if not trial.compared:
        raise InputError(f"nothing could be compared: {learner!r} converged on no small input")
    if (learner.rule.slope or learner.rule.zone) and not trial.met_margin:
        raise InputError(f"no input of whole numbers made {learner!r} update inside its margin")
    return None


@dataclass
class _Trial:
    function: Callable[..., Any]
    learner: LinearLearner
    order: str
    epochs: int | None
    labels: tuple[Any, Any]
    features: int | None
    names: list[str] | None = None
    compared: bool = False
    met_margin: bool = False

    def run_both(self, case: Case) -> tuple[Any, Trace] | None:
        """The function's and the reference's, if this is a fair input."""
        whole_numbers = all(value.denominator == 1 for x in case.X for value in x)
        if not whole_numbers or self.features not in (None, len(case.X[0])):
            return None
        endless = self.epochs is None and self.order != "once"
        data, cap = case.dataset(), _PASSES if endless else None
        trace = run(self.learner, data, order=self.order, epochs=self.epochs, max_epochs=cap)
        if (endless and not trace.converged) or _has_close_call(trace, self.learner.rule):
            return None
        # Enough for code that makes ten thousand passes whether it needs them or not.
        lines = (10_000 * data.n + 10 * trace.visits) * (12 + 3 * data.d)
        y = np.array(self.labels)[(data.y > 0).astype(int)]
        return student.call(self.function, data.X.copy(), y, lines), trace

    def __call__(self, case: Case) -> Difference | None:
        if not (results := self.run_both(case)):
            return None
        (result, trace), self.compared = results, True
        self.met_margin |= bool((trace.codes == MARGIN).any())
        if not (self.names or isinstance(result, student.Failure)):
            return None  # it failed too often for its results to be recognised
        names = self.names or ["w"]
        for name, value in zip(names, student.pick_values(result, names), strict=True):
            if name == student.IGNORED:
                continue
            if not student.agrees(value, expected := student.READINGS[name](trace)):
                y = [self.labels[label > 0] for label in case.y]
                return Difference(write_literals(case.X), y, name, expected, value, trace)
        return None


def _has_close_call(trace: Trace, rule: LinearRule) -> bool:
    """Whether float rounding could turn a decision of this run.

    A tie is safe before any update. After one it is safe on three values of size 0, 1 or 2: every
    term is then the rate times a power of two, so at any rate they cancel without rounding.
    A threshold or dead zone is met exactly if it and the step are multiples of a power of two.
    """
    data = trace.data
    w = np.vstack([np.zeros(data.d), trace.progression])
    b = np.append(0, trace.b_progression) - nearest(rule.threshold)
    norms = np.linalg.norm(w, axis=1)
    edge = nearest(rule.zone) + nearest(rule.slope) * norms
    constants = rule.step, rule.step * rule.bias**2, rule.zone, rule.threshold
    binary = all(1024 % constant.denominator == 0 for constant in constants)
    tiny = data.d + bool(rule.bias) <= 3 and data.matrix.largest <= 2 and abs(rule.bias) in (0, 1)
    exact_ties = bool(rule.zone or rule.threshold) and binary
    sizes = (norms.max() + nearest(rule.step)) * (abs(data.X).max(axis=1) + 1) + abs(b).max()
    made = state = current = 0
    for epoch, row, mistake in islice(trace.visited(), trace.needed):
        if epoch != current or not trace.order.batched:
            state, current = made, epoch
        signed, size = data.y[row] * (w[state] @ data.X[row] + b[state]), sizes[row]
        safe = exact_ties or not state or (state == 1 and tiny and not rule.threshold)
        if abs(signed) < _CLOSE * size and not (safe or edge[state]):
            return True
        if edge[state] and abs(signed - edge[state]) < _CLOSE * size and not exact_ties:
            return True
        made += mistake is not None
    return False


def _list_tiny_cases(features: int | None) -> Iterator[Case]:
    """Every input of the smallest shapes, the simplest first."""
    for n, d in product((1, 2, 3), [features] if features else (1, 2)):
        for values in (0, 1, -1, 2, -2), (0, 1, -1):
            if (2 * len(values) ** d) ** n <= _ENUMERATED:
                rows = sorted(product(values, repeat=d), key=lambda x: sum(map(abs, x)))
                for X, y in product(product(rows, repeat=n), product((1, -1), repeat=n)):
                    yield Case.of(X, y)
                break


def _list_margin_cases(trial: _Trial) -> Iterator[Case]:
    """After w = (k, 1), the point (0, 1) is about 1/k from the boundary: outside, then inside."""
    slope, zeros = trial.learner.rule.slope, [0] * ((trial.features or 2) - 2)
    for share in (0.7, 1.3) if slope > 1e-6 else ():
        yield Case.of([[round(share / slope), 1, *zeros], [0, 1, *zeros]], [1, 1])


def _draw_cases(rng: random.Random, count: int, trial: _Trial) -> Iterator[Case]:
    for k in range(count):
        n, d = rng.randint(2, 12 if k % 5 else 40), trial.features or rng.randint(2, 5)
        case = draw_case(rng, n, d, rng.choice((2, 5, 9, 20)), offset=bool(trial.learner.bias))
        if trial.epochs and k % 2:  # a fixed number of passes needs no separator
            case = Case(case.X, tuple(rng.choice((-1, 1)) for _ in case.y))
        yield case


def _write_value(value: Any) -> str:
    return quote(value.tolist() if isinstance(value, np.ndarray | np.generic) else value, 200)
