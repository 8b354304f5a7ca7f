"""A set of problems: its sheet, its worked key, and the file that grading reads."""

from __future__ import annotations

import json
import re
import unicodedata
import zlib
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from mistakebound.errors import InputError, check_choice, name_option
from mistakebound.homework.problem import Problem
from mistakebound.homework.solution import solve
from mistakebound.storage import PathLike, replacing, write_text
from mistakebound.text.blocks import Block, Heading, Table
from mistakebound.text.page import FORMATS, Blocks, Page
from mistakebound.text.words import format_vector

FORMAT, VERSION = "mistakebound worksheet", 1
ASKABLE = {
    "mistakes": "the number of mistakes",
    "weights": "the final weights, as {form}",
    "progression": "the weights after each update, as a list of {form}",
    "counts": "the number of mistakes on each point, as a list",
}
_BUDGET = 10**9  # ample for any problem that was set, and soon spent on a damaged key
_SUFFIXES = {form: suffix for suffix, form in FORMATS.items()}


def name_key(name: str) -> str:
    """A name without the differences of case, spacing and encoding that retyping brings."""
    spaced = " ".join(unicodedata.normalize("NFKC", name).casefold().replace("’", "'").split())
    return "".join(filter(str.isprintable, spaced)).lstrip("' ")


@dataclass(frozen=True)
class Exercise:
    """One student's numbers. `name` may be empty."""

    name: str
    X: list[list[int]]
    y: list[int]
    w0: list[int]
    b0: int

    def problem(self, learner: str, tie: str, **options: Any) -> Problem:
        options |= {"order": "cyclic", "w0": self.w0, "b0": self.b0}
        return Problem(self.X, self.y, learner=learner, tie=tie, **options)


@dataclass(frozen=True, repr=False)
class Worksheet(Page):
    """Problems under one set of rules. It displays as the sheet; `key` is the worked key."""

    title: str
    learner: str
    tie: str
    ask: list[str]
    exercises: list[Exercise]

    @cached_property
    def problems(self) -> list[Problem]:
        return [
            exercise.problem(self.learner, self.tie, budget=_BUDGET) for exercise in self.exercises
        ]

    @cached_property
    def stamp(self) -> str:
        """A mark on sheet and key, by which a key is known to belong to these problems."""
        return f"Set {zlib.crc32(json.dumps(self.record()).encode()):08x}"

    @property
    def key(self) -> Page:
        blocks: list[Block] = [Heading(f"{self.title}: key"), f"{self.stamp}.", *self._rules()]
        for number, problem in enumerate(self.problems, 1):
            working = solve(problem, rows=None, bounds=False, notes=False).working()
            blocks += [Heading(self._heading(number)), self._start(number), *working]
        return Blocks(blocks)

    def blocks(self) -> list[Block]:
        """Each problem has its own page, with the rules, so that pages can be handed out."""
        d = len(self.exercises[0].w0)
        names = [f"w{j}" for j in range(1, d + 1)] + ["b"] * (self.learner == "classic")
        asked = [ASKABLE[part].format(form=f"({', '.join(names)})") for part in self.ask]
        blocks: list[Block] = []
        for number, exercise in enumerate(self.exercises, 1):
            labelled = enumerate(zip(exercise.X, exercise.y, strict=True), 1)
            rows = [[str(k), format_vector(x), f"{y:+d}"] for k, (x, y) in labelled]
            blocks += [
                Heading(self._heading(number), new_page=True),
                f"{self.title}. {self.stamp}.",
            ]
            blocks += [Table(["point", "x", "y"], rows), self._start(number), *self._rules()]
            blocks += [f"({'abcd'[k]}) Give {words}." for k, words in enumerate(asked)]
        return blocks

    def record(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION} | asdict(self)

    def write(self, folder: PathLike, *, form: str = "markdown", force: bool = False) -> list[Path]:
        """Write the sheet, the worked key, key.json and a blank answers.csv; return their paths.

        A sheet or key that differs is replaced only with `force`, and answers.csv never is.
        """
        from mistakebound.files.writing import csv_lines

        suffix = _SUFFIXES[check_choice(form, "the format", _SUFFIXES)]
        saved, answers = Path(folder, "key.json"), Path(folder, "answers.csv")
        pages = {
            path: page
            for name, page in (("sheet", self), ("key", self.key))
            for path in (Path(folder, name + end) for end in FORMATS)
            if path.suffix == suffix or self._outdates(path)
        }
        paths = [*pages, saved]
        with ExitStack() as together:  # no file is replaced until all are written
            drafts = {path: together.enter_context(replacing(path)) for path in paths}
            for path, page in pages.items():
                page.save(drafts[path])
            write_text(drafts[saved], json.dumps(self.record()) + "\n")
            for path, draft in drafts.items():
                if not force and path.exists() and path.read_bytes() != draft.read_bytes():
                    cause = "belongs to another set, or was edited"
                    raise InputError(
                        f"{path} {cause}; choose a new folder, or use {name_option('force')}"
                    )
        if answers.exists():
            return paths
        blank = [[e.name, k, *[""] * len(self.ask)] for k, e in enumerate(self.exercises, 1)]
        write_text(answers, csv_lines([["name", "problem", *self.ask], *blank]) + "\n")
        return [*paths, answers]

    def _outdates(self, path: Path) -> bool:
        """Whether this is a page of another set, which key.json would no longer fit."""
        stamp = path.is_file() and re.search(rb"Set [0-9a-f]{8}", path.read_bytes())
        return bool(stamp and stamp[0].decode() != self.stamp)

    @classmethod
    def load(cls, path: PathLike) -> Worksheet:
        """Read key.json, given it, its folder, or the worked key beside it."""
        given = Path(path)
        saved = given / "key.json" if given.is_dir() else given
        worked = given.read_bytes() if given.suffix in FORMATS and not given.is_dir() else None
        if worked is not None:
            saved = given.with_name("key.json")
            if not saved.exists():
                raise InputError(f"grading needs {saved}, which was written with {given}")
        try:
            record = json.loads(saved.read_bytes())
            if record.pop("format") != FORMAT:
                raise ValueError
            if record.pop("version") > VERSION:
                raise InputError(f"{saved} was made by a newer mistakebound; upgrade to open it")
            sheet = cls(**record | {"exercises": [Exercise(**e) for e in record["exercises"]]})
            names = [name_key(exercise.name) for exercise in sheet.exercises]
            if not (names and sheet.problems and sheet.ask and set(sheet.ask) <= set(ASKABLE)):
                raise ValueError
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise InputError(f"{saved} is not the key of a worksheet, or is damaged") from None
        if worked is not None and sheet.stamp.encode() not in worked:
            raise InputError(f"{given} and {saved} are the keys of different sets")
        return sheet

    def _heading(self, number: int) -> str:
        name = self.exercises[number - 1].name
        return f"Problem {number}" + (f": {name}" if name else "")

    def _start(self, number: int) -> str:
        exercise = self.exercises[number - 1]
        offset = f" and b = {exercise.b0}" * (self.learner == "classic")
        return f"Start from w = {format_vector(exercise.w0)}{offset}."

    def _rules(self) -> list[str]:
        biased = self.learner == "classic"
        score = "w·x + b" if biased else "w·x"
        mistake = {
            "mistake": f"A point is a mistake if y({score}) ≤ 0.",
            "positive": f"Predict +1 if {score} ≥ 0, and otherwise -1.",
            "negative": f"Predict +1 if {score} > 0, and otherwise -1.",
        }[self.tie]
        update = "add y·x to w and y to b" if biased else "add y·x to w (there is no bias)"
        return [
            "Run the perceptron on the points in order, pass after pass, until a whole pass makes "
            f"no mistake. {mistake} On a mistake, {update}, and go on to the next point."
        ]
