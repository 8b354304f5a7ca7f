"""Marking a class's answers against a worksheet."""

import re
import unicodedata
from collections import Counter
from dataclasses import asdict, dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from mistakebound.errors import InputError, check_whole, quote
from mistakebound.homework.answer import Answer, read_answer, read_wholes
from mistakebound.homework.course.roster import Entry, read_entries
from mistakebound.homework.course.worksheets import Worksheet, name_key
from mistakebound.homework.judgement import judge
from mistakebound.homework.marking import WRONG, count_weights
from mistakebound.homework.weights import describe_outcome
from mistakebound.storage import PathLike
from mistakebound.text.blocks import Block, Table
from mistakebound.text.page import FORMATS, Page, get_format
from mistakebound.text.words import format_count

VERDICTS = ("right", "wrong", "incomplete", "unreadable", "unmatched", "missing")


@dataclass(frozen=True)
class Mark:
    """One point for each part asked that is right. `line` is the row's line in the answers."""

    name: str
    problem: int | None
    mark: int
    out_of: int
    verdict: str
    diagnosis: str = ""
    first_wrong_step: str = ""
    expected: str = ""
    line: int | None = None


@dataclass(frozen=True, repr=False)
class Marks(Page):
    """A mark for each row of answers, then one for each problem that has none."""

    rows: list[Mark]

    @property
    def tally(self) -> dict[str, int]:
        counts = Counter(row.verdict for row in self.rows)
        return {verdict: counts[verdict] for verdict in VERDICTS}

    def summary(self) -> str:
        tally = ", ".join(f"{count:,} {verdict}" for verdict, count in self.tally.items() if count)
        times = Counter(row.problem for row in self.rows if row.problem)
        repeated = sum(count > 1 for count in times.values())
        return tally + f"; several rows for {format_count(repeated, 'problem')}" * bool(repeated)

    def to_frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame(map(vars, self.rows)).astype({"problem": "Int64", "line": "Int64"})

    def save(self, path: PathLike) -> None:
        """Write a .csv, .tsv or .xlsx table, or a .txt, .md, .tex or .html page."""
        if get_format(path, dict.fromkeys((".csv", ".tsv", ".xlsx"), "table") | FORMATS) == "table":
            from mistakebound.files import write_table

            write_table(self.to_frame(), path)
        else:
            super().save(path)

    def blocks(self) -> list[Block]:
        def who(row: Mark) -> str:
            name = "".join(filter(str.isprintable, " ".join(row.name.split())))
            return name or (f"line {row.line}" if row.problem is None else f"problem {row.problem}")

        cells = [
            [who(r), str(r.problem or ""), f"{r.mark}/{r.out_of}", r.verdict] for r in self.rows
        ]
        remarks = [f"{who(row)}: {row.diagnosis}" for row in self.rows if row.diagnosis]
        return [Table(["name", "problem", "mark", "verdict"], cells), *remarks, self.summary()]

    def record(self) -> dict[str, Any]:
        return self.tally | {"marks": list(map(asdict, self.rows))}


def grade(
    key: Worksheet | PathLike,
    answers: Any,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> Marks:
    """Mark a spreadsheet, a DataFrame or a list of dictionaries. A bad row spoils no other.

    Parameters
    ----------
    key
        A `Worksheet`, or the path of its key.json, its folder or its worked key.
    answers
        A table with a column `name` or `problem`, and one for each part asked.
    sheet
        The sheet of an xlsx file.
    encoding
        The text encoding of a CSV file, if it is not to be detected.

    Examples
    --------
    >>> from mistakebound.homework import worksheet
    >>> sheet = worksheet(["Ada", "Alan"], mistakes=4, ask=["mistakes"])
    >>> grade(sheet, [{"name": "ada", "mistakes": 4}, {"name": "Alan", "mistakes": "?"}]).summary()
    '1 right, 1 unreadable'
    """
    marker = _Marker(key if isinstance(key, Worksheet) else Worksheet.load(key))
    ask, exercises = marker.sheet.ask, marker.sheet.exercises
    roles, entries = read_entries(answers, sheet, encoding)
    if absent := [part for part in ask if part not in roles]:
        raise InputError(f"the answers have no column called {absent[0]}, which the sheet asks for")
    if "problem" not in roles and not marker.numbers:
        raise InputError("the answers need a column called problem, as the key has no names")
    rows = list(map(marker.mark, entries))
    times = Counter(row.problem for row in rows)
    for k, row in enumerate(rows):
        if row.problem and times[row.problem] > 1:
            repeated = f"one of {times[row.problem]} rows for problem {row.problem}"
            rows[k] = replace(row, diagnosis=_joined([row.diagnosis, repeated]))
    for number, exercise in enumerate(exercises, 1):
        if number not in times:
            rows.append(Mark(exercise.name, number, 0, len(ask), "missing"))
    return Marks(rows)


@dataclass(frozen=True)
class _Marker:
    sheet: Worksheet

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name_key(e.name): k for k, e in enumerate(self.sheet.exercises, 1) if e.name}

    @cached_property
    def outlines(self) -> dict[str, int]:
        """Problem numbers by the outlines that fit one name only."""
        times = Counter(map(_outline, self.numbers))
        return {_outline(name): k for name, k in self.numbers.items() if times[_outline(name)] == 1}

    def mark(self, entry: Entry) -> Mark:
        cells = entry.cells
        row = Mark(cells.get("name", ""), None, 0, len(self.sheet.ask), "", line=entry.line)
        try:
            number = self._number(cells)
        except InputError as error:
            return replace(row, verdict="unmatched", diagnosis=entry.fault or str(error))
        problem, owner = self.sheet.problems[number - 1], self.sheet.exercises[number - 1].name
        row = replace(
            row, name=owner or row.name, problem=number, expected=describe_outcome(problem.trace)
        )
        if entry.fault:
            return replace(row, verdict="unreadable", diagnosis=entry.fault)
        if not set(cells) & set(self.sheet.ask):
            return replace(row, verdict="missing")
        answer, faults, gaps = self._read(number, cells)
        judgement = judge(problem, answer)
        right = [
            part for part, mark in judgement.marks.items() if mark != WRONG and part not in gaps
        ]
        verdict = "wrong" if not judgement.right else "incomplete" if gaps else "right"
        remarks = [*faults, *gaps.values(), judgement.diagnosis]
        remarks += ["right as rounded"] * judgement.rounded
        if name_key(cells.get("name", row.name)) != name_key(row.name):
            remarks.append(f"handed in as {quote(cells['name'])}")
        return replace(
            row,
            mark=len(right),
            verdict="unreadable" if faults else verdict,
            diagnosis=_joined(remarks),
            first_wrong_step=" ".join(line.strip() for line in judgement.first_wrong[1]),
        )

    def _number(self, cells: dict[str, str]) -> int:
        name = name_key(cells.get("name", ""))
        named = self.numbers.get(name) or self.outlines.get(_outline(name))
        if "problem" not in cells:
            if named is None:
                raise InputError(
                    f"no problem is given, and none was set for {quote(cells.get('name', ''))}"
                )
            return named
        numbers = read_wholes(cells["problem"], "the problem column")
        given = numbers[0] if len(numbers) == 1 else cells["problem"]
        number = check_whole(given, "the problem", least=1, most=len(self.sheet.exercises))
        if named not in (None, number):
            raise InputError(f"the row says problem {number}, but this student was set {named}")
        owner = self.sheet.exercises[number - 1].name
        if name and owner and not named and not _resembles(name, name_key(owner)):
            raise InputError(f"problem {number} was set for {owner}, not {quote(cells['name'])}")
        return number

    def _read(self, number: int, cells: dict[str, str]) -> tuple[Answer, list[str], dict[str, str]]:
        """The parts that can be read, why the others cannot, and what each part lacks."""
        problem, answer, faults, gaps = self.sheet.problems[number - 1], Answer(), [], {}
        data, sizes = problem.data, count_weights(problem)
        for part in self.sheet.ask:
            if part not in cells:
                gaps[part] = f"no {part} given"
                continue
            given: Any = {part: cells[part], "b": cells.get("b") if part == "weights" else None}
            try:
                read = read_answer(data.n, sizes, **given)
            except InputError as error:
                faults.append(str(error))
                continue
            value = getattr(read, part)
            if read.b and len(value) == data.d:
                value = [*value, read.b]
            elif read.b and value[-1].value != read.b.value:
                faults.append("b is given twice, with different values")
                continue
            answer = replace(answer, **{part: value})
            lists = {"weights": [value], "progression": value}.get(part, [])
            if problem.learner.bias and any(len(row) == data.d for row in lists):
                gaps[part] = f"b is missing from the {part}"
        return answer, faults, gaps


def _outline(name: str) -> str:
    """What any code page keeps of a name in Latin letters. Other names are left as they are."""
    outline = re.sub(r"[^ -~]", "?", name)
    return outline if 2 * outline.count("?") < len(outline.replace(" ", "")) else name


def _resembles(name: str, owner: str) -> bool:
    """Whether a name is the owner's but for accents, word order, a part left out or a typo."""
    unaccented = (unicodedata.normalize("NFKD", each) for each in (name, owner))
    ours, theirs = (
        sorted(re.findall(r"\w+", re.sub("[\u0300-\u036f]", "", n))) for n in unaccented
    )
    nested = set(ours) <= set(theirs) or set(theirs) <= set(ours)
    return nested or SequenceMatcher(None, " ".join(ours), " ".join(theirs)).ratio() >= 0.7


def _joined(remarks: list[str]) -> str:
    return "; ".join(filter(None, remarks))
