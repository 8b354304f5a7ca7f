"""A user's own learner at work, with its work charged at the speed of Python."""

from __future__ import annotations

import copy
import pickle
import random
from fractions import Fraction
from itertools import chain
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from mistakebound import limits
from mistakebound.core.learner import Initial
from mistakebound.data.dataset import Dataset
from mistakebound.engine.state import (
    OWN_RULE,
    RIGHT,
    UNSURE,
    Halt,
    Kernels,
    Rounding,
    State,
    row_by_row,
)
from mistakebound.errors import InputError, quote
from mistakebound.exact.matrix import Matrix

if TYPE_CHECKING:
    from mistakebound.families.custom.learner import CustomLearner

_MICROSECOND = 6_000  # in units of work
_KEPT_VALUES = 1_000_000  # rows are turned into Fractions once, as far as this allows


class CustomState(State):
    """Works on a copy of the learner, so that nothing it stores on itself reaches another run."""

    kernels = Kernels(
        row_by_row(lambda state, _, row: state.judge(row)),
        lambda state, _, row: state.learn(row),
    )
    compilable = batchable = False
    trouble = ""  # why the run cannot go on

    def __init__(self, learner: CustomLearner, data: Dataset, initial: Initial) -> None:
        self.arguments, self.learner = (learner, data, initial), copy.deepcopy(learner)
        self.w = self.learner.start(data.d)
        if initial.w is not None:
            self.w = np.array(initial.w.fractions()) if learner.exact else initial.w.floats()
        self.given, self.labels, self.learned = self, data.y, list[int]()
        self.row = data.remember(("rows", learner.exact), lambda: _Rows(data, learner.exact))
        self.width = _MICROSECOND * (4 + 4 * data.d if learner.exact else 5 + data.d // 500)
        vector = float_vector(self.w)
        self.memory = np.zeros(0) if vector is None else vector
        self.watched, self._settings = len(self.memory), _attributes(self.learner)

    def judge(self, row: int) -> int:
        return UNSURE if self.trouble else OWN_RULE if self.errs(row) else RIGHT

    def decide(self, row: int, learned: np.ndarray) -> int:
        raise Halt(self.trouble)

    def errs(self, row: int) -> bool:
        answer = self.learner.mistake(self.w, self.row(row), int(self.labels[row]))
        if not isinstance(answer, bool | np.bool_):
            raise InputError(f"mistake must return True or False, not {quote(answer)}")
        return bool(answer)

    def learn(self, row: int) -> None:
        self.w = self.learner.update(self.w, self.row(row), int(self.labels[row]))
        if self.w is None:
            raise InputError("update must return the new weights")
        self.learned.append(int(row))
        if not self.watched:
            return
        vector = float_vector(self.w)
        self.memory[:] = vector if vector is not None and len(vector) == self.watched else np.nan
        if vector is None:
            return
        if not np.isfinite(vector).all():
            self.trouble = "a weight became NaN or infinite"
        elif len(self.learned) % 8 == 0 and _too_long(self.w):
            length = f"{limits.NUMBER_LENGTH:,} digits"
            self.trouble = f"the exact weights grew past {length}; set exact = False to use floats"

    def rounding(self, codes: np.ndarray) -> Rounding | None:
        """A rule that works in floats is judged as it ran, but is not called exact."""
        in_floats = not self.learner.exact or _holds_floats(self.w)
        return Rounding(0, len(codes), len(codes)) if in_floats else None

    def cancels(self, rows: np.ndarray) -> bool:
        """Whether the weights have repeated for as long as the updates have."""
        if self._settings is None or _attributes(self.learner) != self._settings:
            return False  # it keeps some state outside its weights
        learned, period = self.learned, len(rows)
        first = len(learned) - period
        while first and learned[first - 1] == learned[first - 1 + period]:
            first -= 1
        again, seen = CustomState(*self.arguments), []
        for part in learned[:first], learned[first : first + period]:
            for row in part:
                again.learn(row)
            seen.append((list(again.w), _attributes(again.learner)))
        return seen[0] == seen[1]


class _Rows:
    def __init__(self, data: Dataset, exact: bool) -> None:
        self.matrix, self.exact = data.matrix, exact
        self.kept: dict[int, np.ndarray] = {}

    def __call__(self, row: int) -> np.ndarray:
        x = self.kept.get(row)
        if x is None:
            x = given_row(self.matrix, row, self.exact)
            if len(self.kept) * len(x) < _KEPT_VALUES:
                self.kept[row] = x
        return x.copy()  # the learner may change it


def given_row(matrix: Matrix, row: int, exact: bool) -> np.ndarray:
    if exact:
        return np.array(matrix.rows([row]).fractions()[0])
    return matrix.floats[[row]].toarray()[0] if matrix.sparse else matrix.floats[row]


def float_vector(w: Any) -> np.ndarray | None:
    """The weights in floats, if they are a flat list of numbers."""
    try:
        vector = np.array(w, float)
    except (TypeError, ValueError, OverflowError):
        return None
    return vector if vector.ndim == 1 else None


def _attributes(learner: CustomLearner) -> bytes | None:
    """All else that its answers may hang on, if that can be seen. A repr would hide some."""
    owners = [learner, *(kind for kind in type(learner).__mro__ if hasattr(kind, "mistake"))]
    stored: list[Any] = [random.getstate(), np.random.get_state()]
    for name, value in chain.from_iterable(vars(owner).items() for owner in owners):
        if isinstance(value, FunctionType):
            cells = (cell.cell_contents for cell in value.__closure__ or ())
            stored += [content for content in cells if not callable(content)]
        elif not (name.startswith("__") or hasattr(value, "__get__")):
            stored.append(value)
    try:
        return pickle.dumps(stored)
    except (pickle.PicklingError, TypeError, AttributeError):
        return None


def _holds_floats(w: Any, depth: int = 4) -> bool:
    if isinstance(w, np.ndarray) and w.dtype != object:
        return w.dtype.kind == "f"
    parts = w.values() if isinstance(w, dict) else getattr(w, "__dict__", {}).values()
    if isinstance(w, list | tuple | np.ndarray):
        parts = w
    within = depth > 0 and any(_holds_floats(part, depth - 1) for part in parts)
    return within or isinstance(w, float | np.floating)


def _too_long(w: Any) -> bool:
    bits = (value.denominator.bit_length() for value in w if isinstance(value, Fraction))
    return max(bits, default=0) > 3.33 * limits.NUMBER_LENGTH
