"""Making up problems in small whole numbers."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from mistakebound import limits
from mistakebound.engine.state import TIE
from mistakebound.errors import InputError, check_choice, check_whole, quote
from mistakebound.families.linear.rule import TIES
from mistakebound.homework.course.key import ASKABLE, Exercise, Worksheet, name_key

_TRIES = 4_000  # for one problem


def worksheet(
    students: int | Sequence[str],
    *,
    seed: int = 0,
    points: int = 4,
    dimensions: int = 2,
    largest: int = 5,
    mistakes: int | tuple[int, int] = (3, 8),
    learner: str = "classic",
    tie: str = "mistake",
    tie_proof: bool = False,
    ask: Sequence[str] = ("mistakes", "weights"),
    title: str = "Perceptron worksheet",
) -> Worksheet:
    """A different problem for each of a number of students, or of a list of names.

    Coordinates lie within ±`largest`, and each run converges with `mistakes` in the given range.
    With `tie_proof` no score is ever 0, which takes initial weights other than zero. Adding
    students at the end leaves the earlier problems as they were.

    >>> sheet = worksheet(["Ada", "Alan"], seed=1, mistakes=(4, 4))
    >>> [problem.trace.mistakes for problem in sheet.problems]
    [4, 4]
    """
    names = _names(students)
    fewest, most = mistakes if isinstance(mistakes, Sequence) else (mistakes, mistakes)
    recipe = _Recipe(
        check_whole(points, "points", least=2, most=50),
        check_whole(dimensions, "dimensions", least=1, most=6),
        check_whole(largest, "largest", least=1, most=99),
        check_whole(fewest, "the fewest mistakes", most=200),
        check_whole(most, "the most mistakes", least=fewest, most=200),
        check_choice(learner, "learner", ("classic", "origin")),
        check_choice(tie, "tie", TIES),
        tie_proof,
    )
    if points > (2 * largest + 1) ** dimensions - 1:
        raise InputError(f"there are not {points} different points within ±{largest}")
    asked = [check_choice(part, "each part asked", ASKABLE) for part in dict.fromkeys(ask)]
    if not asked:
        raise InputError(f"ask for at least one of {', '.join(ASKABLE)}")
    taken: set[Any] = set()
    exercises = [
        recipe.exercise(name, np.random.default_rng([check_whole(seed, "seed"), k]), taken)
        for k, name in enumerate(names)
    ]
    return Worksheet(title, learner, tie, asked, exercises)


def _names(students: int | Sequence[str]) -> list[str]:
    if isinstance(students, str) or hasattr(students, "columns"):
        raise InputError(f"give a number of students or a list of names, not {quote(students)}")
    count = len(students) if isinstance(students, Sized) else students
    count = check_whole(count, "the number of problems", least=1, most=limits.PROBLEMS)
    if not isinstance(students, Sized):
        return [""] * count
    names, seen = [" ".join(str(name).split()) for name in students], set()
    for place, name in enumerate(names, 1):
        if not name:
            raise InputError(f"name {place} is empty")
        if name_key(name) in seen:
            raise InputError(f"{quote(name)} is listed twice; add something to tell the two apart")
        seen.add(name_key(name))
    return names


@dataclass(frozen=True)
class _Recipe:
    points: int
    dimensions: int
    largest: int
    fewest: int
    most: int
    learner: str
    tie: str
    tie_proof: bool

    def exercise(self, name: str, rng: np.random.Generator, taken: set[Any]) -> Exercise:
        for _ in range(_TRIES):
            exercise = self._draw(name, rng)
            if exercise and (content := repr((exercise.X, exercise.y))) not in taken:
                # When ties are mistakes, every score of 0 is on record.
                tie = "mistake" if self.tie_proof else self.tie
                trace = exercise.problem(self.learner, tie, max_epochs=self.most + 1).trace
                tied = self.tie_proof and (trace.codes == TIE).any()
                if trace.converged and self.fewest <= trace.mistakes <= self.most and not tied:
                    taken.add(content)
                    return exercise
        raise InputError(
            f"problem {len(taken) + 1:,} was not found in {_TRIES:,} tries; widen the range of "
            "mistakes, or change the number of points or their size"
        )

    def _draw(self, name: str, rng: np.random.Generator) -> Exercise | None:
        """Different points, labelled by a random plane that passes through none and splits them."""
        d, biased = self.dimensions, self.learner == "classic"
        plane = rng.integers(-self.largest - 2, self.largest + 3, d + 1)
        drawn = rng.integers(-self.largest, self.largest + 1, (4 * self.points, d))
        scores = drawn @ plane[:d] + plane[d] * biased
        sides = dict(zip(map(tuple, drawn.tolist()), np.sign(scores).tolist(), strict=True))
        chosen = [(list(x), y) for x, y in sides.items() if y][: self.points]
        X, y = [x for x, _ in chosen], [y for _, y in chosen]
        if len(X) < self.points or len(set(y)) < 2:
            return None
        start = rng.integers(-2, 3, d + 1) * (self.tie_proof or not self.most)
        return Exercise(name, X, y, start[:d].tolist(), int(start[d]) * biased)
