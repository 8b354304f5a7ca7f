"""The trace of a run: its record, with the learner, data and conventions that made it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mistakebound.core.learner import Initial
from mistakebound.data.dataset import Dataset
from mistakebound.engine.orders import Order
from mistakebound.engine.record import Record
from mistakebound.engine.state import KINDS, LOSS
from mistakebound.errors import InputError
from mistakebound.exact.convert import as_matrix
from mistakebound.exact.dense import check_dense
from mistakebound.exact.matrix import Matrix, freeze
from mistakebound.storage import PathLike
from mistakebound.text import notebook
from mistakebound.text.words import format_number

if TYPE_CHECKING:
    import pandas as pd

STATUSES = ("converged", "stopped", "cycled")
TABLE_VALUES = 2_000  # updates times features, up to which a step table is worked out exactly


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Record):
    """Every mistake of one run. Each kind of learner derives its weights from these facts.

    Steps, passes and rows count from 0.
    """

    learner: Any
    data: Dataset
    order: Order
    initial: Initial

    @cached_property
    def mistakes(self) -> int:
        """The number of mistakes, margin mistakes included. Final only if the run converged."""
        return super().mistakes

    @property
    def exact(self) -> bool:
        """Whether every decision is the one that exact arithmetic makes."""
        return self.rounding is None

    @property
    def close_calls(self) -> int:
        """The visits of a run in floating point that rounding may have turned."""
        return self.rounding.close_calls if self.rounding else 0

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    @cached_property
    def counts(self) -> np.ndarray:
        """The mistakes on each row."""
        counts = np.zeros(self.data.n, np.int64)
        np.add.at(counts, self.indices[self._erred], 1)
        return freeze(counts)

    @property
    def kinds(self) -> np.ndarray:
        """The cause of each update: "wrong side", "tie", "margin", "no mistake" or "own rule"."""
        return np.array(KINDS, object)[self.codes]

    @property
    def passes(self) -> np.ndarray:
        """The pass of each mistake."""
        return self.order.epochs_of(self.steps, self.data.n)

    @property
    def per_epoch(self) -> np.ndarray:
        """The mistakes in each pass."""
        return np.bincount(self.passes[self._erred], minlength=self.epochs)

    @cached_property
    def made_before(self) -> np.ndarray:
        """For each update, how many had been made when its row was scored."""
        if self.order.batched:
            return freeze(np.searchsorted(self.passes, self.passes))
        return freeze(np.arange(self.updates))

    @cached_property
    def made_after(self) -> np.ndarray:
        """For each update, how many had been made once it, or its whole batch, was."""
        if self.order.batched:
            return freeze(np.searchsorted(self.passes, self.passes, side="right"))
        return freeze(np.arange(1, self.updates + 1))

    def visited(self) -> Iterator[tuple[int, int, int | None]]:
        """Every visit in turn: its pass, its row, and which update it made, if it made one."""
        step = mistake = 0
        for epoch, rows in enumerate(self.order.passes(self.data.n)):
            for row in rows.tolist():
                if step == self.visits:
                    return
                erred = mistake < self.updates and self.steps[mistake] == step
                yield epoch, row, mistake if erred else None
                step, mistake = step + 1, mistake + int(erred)
                if erred and self.order.restarts:
                    break

    def conventions(self, first: int = 0) -> dict[str, str]:
        """Each choice that the result depends on, in words, with rows numbered from `first`."""
        named = {"learner": self.learner.title, **self.learner.conventions()}
        named["order"] = self.order.describe(first)
        w, b = self.initial.w, self.initial.b
        named["w0"] = "default" if w is None else brief_vector(w[:9].fractions())
        if b:
            named["b0"] = format_number(b)
        if self.data.positive is not None:
            named["positive label"] = str(self.data.positive)
        if not self.exact:
            named["arithmetic"] = "floating point"
        return named

    def summary(self) -> str:
        """The count and how the run ended, in one line. A count that is not final says so."""
        count = _counted(self.mistakes, "mistake")
        if self.updates != self.mistakes:
            count += f" and {_counted(self.updates, 'update')}"
        passes = f"{self.epochs:,} pass{'es' * (self.epochs != 1)}"
        if not self.exact:
            passes += f" ({self._inexactness})"
        if self.converged:
            return f"converged with {count} in {passes}"
        return f"{self.status} with {count} so far, in {passes}: {self.reason}"

    def columns(self) -> dict[str, Any]:
        """The columns of `to_frame`."""
        where = {"step": self.steps, "pass": self.passes, "row": self.indices}
        return where | {"y": self.data.y[self.indices], "kind": self.kinds}

    def exact_columns(self) -> dict[str, Any]:
        """Exact values for some of those columns, where they are short enough to print."""
        return {}

    def to_frame(self) -> pd.DataFrame:
        """One row per mistake."""
        import pandas as pd

        return pd.DataFrame(self.columns())

    def learned(self) -> dict[str, Any]:
        """What the learner ends with, by name: numbers or lists of them, exact where possible."""
        return {}

    def predict(self, X: Any) -> np.ndarray:
        """The final prediction for each point, coded like `data.y`; 0 where there is none."""
        raise NotImplementedError

    def save(self, path: PathLike) -> None:
        """Write the run, its conventions and a hash of its data. `mistakebound.load` reads it."""
        from mistakebound.core.archive import save

        save(self, path)

    @property
    def _inexactness(self) -> str:
        return f"floating point, {_counted(self.close_calls, 'close call')}"

    @property
    def _erred(self) -> Any:
        """Picks the mistakes out of the updates."""
        return np.s_[:] if self.updates == self.mistakes else self.codes != LOSS

    def _check_history(self) -> None:
        """Refuse to work out the weights after every update, if they are too many to hold."""
        width = self.learner.weight_count(self.data) or self.data.d
        check_dense("a progression", self.updates, width)

    def _points(self, X: Any) -> Matrix:
        return points_like(self.data, X)

    def _repr_html_(self) -> str:
        # Scores and weights are derived for every update at once, which only a short run affords.
        brief = self.updates <= 2_000 and self.data.d <= notebook.COLUMNS
        shown = notebook.ends(self.updates)
        columns = (self.columns() if brief else Trace.columns(self)).items()
        picked = [(name, [column[k] for k in shown]) for name, column in columns]
        return notebook.panel(self.summary(), self.conventions(), picked, count=self.updates)

    def __repr__(self) -> str:
        conventions = "; ".join(f"{name}: {value}" for name, value in self.conventions().items())
        return f"Trace({self.summary()} | {conventions})"


def weight_columns(scores: Any, progression: Any) -> dict[str, Any]:
    """The columns of the score before each update, and of each weight after it."""
    return {"score": scores} | {f"w{j}": column for j, column in enumerate(progression.T)}


def points_like(data: Dataset, X: Any) -> Matrix:
    """Points to predict on, with the data's columns. A table's are matched by name."""
    given = X.features if isinstance(X, Dataset) else getattr(X, "columns", None)
    names = () if given is None else tuple(map(str, given))
    shuffled = names != data.features and set(names) == set(data.features or ())
    if data.features and shuffled and len(set(names)) == data.d:
        if isinstance(X, Dataset):
            raise InputError("X has the data's features, but in another order")
        places = {name: j for j, name in enumerate(names)}
        X = X[[X.columns[places[name]] for name in data.features]]
    matrix = X.matrix if isinstance(X, Dataset) else as_matrix(X)
    if matrix.shape[1] != data.d:
        raise InputError(f"X has {matrix.shape[1]} columns, but the data has {data.d}")
    return matrix


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def brief_vector(numbers: list[Any]) -> str:
    """Up to eight exact numbers, in brackets."""
    return "[" + ", ".join([*map(format_number, numbers[:8]), *["..."] * (len(numbers) > 8)]) + "]"
