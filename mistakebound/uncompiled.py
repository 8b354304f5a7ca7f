"""The engine's state for a model that has no compiled kernels: it is asked about every visit."""

import copy
from collections.abc import Callable

import numpy as np

from mistakebound.engine.state import RIGHT, UNSURE, Halt, Kernels, Rounding, State, row_by_row
from mistakebound.model import ExactRun

MICROSECOND = 6_000  # in units of work
_TRIALS = 20  # clean passes by which a randomised model shows that its first was no luck


class ModelState(State):
    """Its memory is a hash of the weights, whose return suggests a cycle."""

    kernels = Kernels(
        row_by_row(lambda state, _, row: UNSURE if state.halt else state.run.judge(row)),
        lambda state, _, row: state.learn(row),
    )
    compilable = batchable = reversible = False

    def __init__(self, start_run: Callable[[], ExactRun]) -> None:
        self.start_run, self.run, self.given = start_run, start_run(), self
        model = self.run.model
        self.width = MICROSECOND * model.count_microseconds(self.run.data.d)
        self.hidden, self.coins = model.list_hidden_state(), model.list_coins()
        self.halt, self.memory, self.trials = "", np.zeros(1), 0
        self.watched = int(self._watch())

    def learn(self, row: int) -> None:
        self.run.learn(row)
        self.halt = self.run.model.explain_halt(self.run.w)
        self._watch()

    def decide(self, row: int, learned: np.ndarray) -> int:
        raise Halt(self.halt)

    def decision_cost(self) -> int:
        return self.trials * self.width

    def rests(self, sequence: np.ndarray) -> bool:
        """Unless a pass draws no random numbers, every row must be right again and again."""
        model, self.trials = self.run.model, 0
        if model.list_coins() == self.coins:
            return True
        trial = ExactRun(copy.deepcopy(model), self.run.data, copy.deepcopy(self.run.w))
        for _ in range(_TRIALS):
            coins = trial.model.list_coins()
            for row in sequence.tolist():
                self.trials += 1
                if trial.judge(row) != RIGHT:
                    return False
            if trial.model.list_coins() == coins:
                return True
        data = trial.data.take(sequence)
        return bool((trial.classifier.decide(data.matrix) == data.y).all())

    def returns(self, rows: np.ndarray, first: int, last: int) -> bool:
        if self.hidden is None or self.run.model.list_hidden_state() != self.hidden:
            return False  # it keeps some state outside its weights
        again, seen = self.start_run(), []
        for made in first, last:
            again.catch_up(rows[:made])
            seen.append((again.model.take_snapshot(again.w), again.model.list_hidden_state()))
        return seen[0] == seen[1]

    def rounding(self, codes: np.ndarray) -> Rounding | None:
        """A rule that works in floats is judged as it ran, but is not called exact."""
        in_floats = self.run.model.works_in_floats(self.run.w)
        return Rounding(0, len(codes), len(codes)) if in_floats else None

    def _watch(self) -> bool:
        snapshot = self.run.model.take_snapshot(self.run.w)
        self.memory[0] = np.nan if snapshot is None else hash(snapshot) % 2**32
        return snapshot is not None
