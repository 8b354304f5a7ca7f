"""What a grid asks for, cut into batches that any process can run from their description alone."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import MISSING, dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any

import scipy.linalg  # noqa: F401  (its own BLAS must be loaded before it can be limited)

from mistakebound import limits
from mistakebound.errors import InputError, check_choice, check_whole, quote
from mistakebound.exact.numbers import fraction, nearest, positive
from mistakebound.generators import checks
from mistakebound.generators.planted import SHAPES, separable
from mistakebound.geometry.blas import single_threaded
from mistakebound.learner import Learner
from mistakebound.learners import catalogue
from mistakebound.sweeps.sweep import sweep
from mistakebound.text.words import format_number

Cell = dict[str, Any]  # the arguments of `separable` for one dataset
Columns = dict[str, list[Any]]

# The columns taken from a sweep's table, under their names in a grid's.
_RESULTS = (
    "mistakes",
    "epochs",
    "status",
    "finished",
    "theorem",
    "bound",
    "sharpest_theorem",
    "sharpest",
    "vacuous",
    "outcome",
    "reason",
)
_KEPT = {"order": "order", "order_seed": "seed"} | {name: name for name in _RESULTS}

_BATCH_COST = 200_000_000  # a few tenths of a second: long beside a message, short to lose

_CHECKS: dict[str, Any] = {
    "n": lambda value, name: check_whole(value, name, least=1),
    "d": lambda value, name: check_whole(value, name, least=1, most=limits.FEATURES),
    "margin": positive,
    "radius": positive,
    "shape": lambda value, name: check_choice(value, name, SHAPES),
    "crowding": checks.check_share,
    "balance": checks.check_share,
    "offset": fraction,
    "noise": checks.check_share,
    "seed": lambda value, name: check_whole(value, name, most=2**63 - 1),
}


@dataclass(frozen=True)
class Batch:
    """Consecutive datasets of a grid, from number `first`, with all that is to run on them."""

    first: int
    cells: list[Cell]
    learners: list[str | Learner]
    options: dict[str, Any]  # of `sweep`

    @single_threaded()
    def run(self) -> tuple[int, Columns]:
        """`first`, and the batch's rows of the table."""
        columns: Columns = {}
        for cell in self.cells:
            data = separable(**cell)
            for choice in self.learners:
                learner = build_learner(choice, cell["margin"])
                table = sweep(learner, data, seed=cell["seed"], n_jobs=1, **self.options)
                inputs = {"learner": str(choice)} | {
                    name: _simplify_number(cell[name]) for name in cell
                }
                for name, value in inputs.items():
                    columns.setdefault(name, []).extend([value] * len(table))
                for name, source in _KEPT.items():
                    columns.setdefault(name, []).extend(table[source].tolist())
        return self.first, columns


@dataclass(frozen=True)
class Plan:
    """Every learner on the dataset of every combination of `axes`."""

    learners: list[str | Learner]
    axes: dict[str, list[Any]]
    options: dict[str, Any]

    @property
    def runs_per_cell(self) -> int:
        return len(self.learners) * (self.options["orders"] or 1)

    @property
    def runs(self) -> int:
        return self.runs_per_cell * math.prod(map(len, self.axes.values()))

    def cut_batches(self) -> Iterator[Batch]:
        """The batches in the table's order. They depend on the settings, never on the machine."""
        first, cost = 0, 0.0
        cells: list[Cell] = []
        for values in itertools.product(*self.axes.values()):
            cells.append(dict(zip(self.axes, values, strict=True)))
            cost += self._estimate_cost(cells[-1])
            if cost >= _BATCH_COST:
                yield Batch(first, cells, self.learners, self.options)
                first, cost, cells = first + len(cells), 0.0, []
        if cells:
            yield Batch(first, cells, self.learners, self.options)

    def describe_settings(self) -> dict[str, Any]:
        """All that the table depends on, with numbers as exact text."""
        for choice in self.learners:
            if isinstance(choice, Learner) and _holds_code(choice):
                raise InputError(
                    f"the {choice.title} runs code of yours, which may change between calls, "
                    "so it cannot be resumed; leave out `out`"
                )
        axes = {
            name: [_format_setting(value) for value in values] for name, values in self.axes.items()
        }
        options = {name: _format_setting(value) for name, value in self.options.items()}
        return {"learners": [str(choice) for choice in self.learners]} | axes | options

    def _estimate_cost(self, cell: Cell) -> float:
        """A guess in nanoseconds: a margin to certify for each learner, then the passes."""
        one_pass = cell["n"] * (cell["d"] + 20)
        passes = min(nearest(cell["radius"] / cell["margin"]), self.options["max_epochs"] or 1e9)
        return len(self.learners) * (3e6 + 20 * one_pass) + self.runs_per_cell * passes * one_pass


def check_learners(learners: Any) -> list[str | Learner]:
    """A list of names and learners, from one or several."""
    chosen = _list_values(learners, "learners")
    for choice in chosen:
        build_learner(choice, Fraction(1))
    return chosen


def check_axes(given: dict[str, Any], seeds: Any) -> dict[str, list[Any]]:
    """A list of exact values for each argument of `separable`, with the seeds last."""
    if "seed" in given:
        raise InputError("a grid takes seeds: a number of them, or a list such as seeds=[3]")
    for name in given:
        check_choice(name, "an option of the data", [known for known in _CHECKS if known != "seed"])
    if isinstance(seeds, Integral):
        seeds = range(check_whole(seeds, "seeds", least=1, most=limits.RUNS))
    given = given | {"seed": seeds}
    axes = {
        name: [check(value, name) for value in _list_values(given[name], name)]
        for name, check in _CHECKS.items()
        if name in given
    }
    checks.check_margin(max(axes["margin"]), min(axes["radius"]))
    n, d = max(axes["n"]), max(axes["d"])
    checks.check_size(n * d, f"{checks.shorten(n)} x {checks.shorten(d)}")
    return axes


def build_learner(choice: Any, margin: Fraction) -> Learner:
    """The learner itself, or the one so named. One that needs a γ is given the planted margin."""
    if isinstance(choice, Learner):
        return choice
    kind: Any = catalogue()[check_choice(choice, "a learner's name", catalogue())]
    needed = [name for name, declared in kind.declared.items() if declared.default is MISSING]
    if set(needed) - {"gamma"}:
        raise InputError(f"the {kind.title} needs options; give {kind.__name__}(...), not its name")
    return kind(**dict.fromkeys(needed, margin))


def _holds_code(learner: Learner) -> bool:
    return not learner.built_in or any(map(callable, learner.options().values()))


def _list_values(values: Any, name: str) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    if isinstance(values, set | frozenset):  # whose order may differ from one process to the next
        raise InputError(f"{name} must be a list, not the set {quote(values)}")
    items = list(itertools.islice(values, limits.RUNS + 1))
    if not 0 < len(items) <= limits.RUNS:
        raise InputError(f"{name} must hold from 1 to {limits.RUNS:,} values")
    return items


def _format_setting(value: Any) -> Any:
    return format_number(value) if isinstance(value, Fraction) else value


def _simplify_number(value: Any) -> Any:
    """A float if one prints as the number, and its exact text otherwise."""
    if not isinstance(value, Fraction):
        return value
    near = nearest(value)
    return near if math.isfinite(near) and fraction(near) == value else format_number(value)
