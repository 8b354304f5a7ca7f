"""`mistakebound worksheet` and `grade`, which set a course's problems and mark the answers."""

import re
from pathlib import Path
from typing import Any

import click

from mistakebound import homework
from mistakebound.cli.options import json_option
from mistakebound.cli.output import print_json, print_page, spare_input, spare_worksheet
from mistakebound.errors import InputError, quote
from mistakebound.homework.course.worksheets import ASKABLE
from mistakebound.options import TIES
from mistakebound.text.page import FORMATS
from mistakebound.text.words import format_count


@click.command("worksheet", context_settings={"show_default": True})
@click.option("--count", "--n", "-n", type=int, metavar="N", help="How many problems.")
@click.option("--names", metavar="FILE", help="A class list: one problem for each name.")
@click.option("--encoding", metavar="NAME", help="The class list's encoding, such as gbk.")
@click.option("--seed", default=0, help="The same seed gives the same problems.")
@click.option("--points", default=4, help="Points in each problem.")
@click.option("--dimensions", default=2, help="Coordinates of each point.")
@click.option("--largest", default=5, help="The largest size of a coordinate.")
@click.option("--mistakes", default="3-8", metavar="RANGE", help="Mistakes in each run.")
@click.option("--learner", type=click.Choice(["classic", "origin"]), default="classic")
@click.option("--tie", type=click.Choice(list(TIES)), default="mistake", help="A score of 0.")
@click.option("--tie-proof", is_flag=True, help="Only answers that no tie rule changes.")
@click.option("--ask", default="mistakes,weights", help=f"Any of {', '.join(ASKABLE)}.")
@click.option("--title", default="Perceptron worksheet")
@click.option("--format", "form", type=click.Choice(list(FORMATS.values())), default="markdown")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default="worksheet", help="A folder."
)
@click.option("--force", is_flag=True, help="Replace another set's sheet and key in the folder.")
@json_option
def worksheet(
    count: int | None,
    names: str | None,
    encoding: str | None,
    mistakes: str,
    ask: str,
    form: str,
    out: Path,
    force: bool,
    as_json: bool,
    **recipe: Any,
) -> None:
    """Set a different problem for each student: a sheet, a worked key and a blank answer table.

    \b
    Examples:
      mistakebound worksheet -n 30 --mistakes 4-6 --tie-proof --out quiz
      mistakebound worksheet --names class.csv --format latex --seed 7 --out quiz
    """
    students: Any = count
    origin = ""
    if (count is None) == (names is None):
        raise InputError("give either a number of problems, as -n 30, or a class list, as --names")
    if names is not None:
        from mistakebound.homework.course.roster import read_names

        spare_input(names, *(out / f"{page}{end}" for page in ("sheet", "key") for end in FORMATS))
        students, origin = read_names(names, encoding)
    span = re.fullmatch(r"(\d{1,9})(?: *(?:-|–|,|:|\.\.) *(\d{1,9}))?", mistakes.strip())
    if not span:
        raise InputError(
            f"--mistakes must be a number or a range such as 3-8, not {quote(mistakes)}"
        )
    limits = int(span[1]), int(span[2] or span[1])
    sheet = homework.worksheet(
        students, mistakes=limits, ask=ask.replace(",", " ").split(), **recipe
    )
    files = [str(path) for path in sheet.write(out, form=form, force=force)]
    if as_json:
        print_json({"problems": len(sheet.exercises), "set": sheet.stamp, "files": files})
        return
    problems = format_count(len(sheet.exercises), "problem") + (
        origin and f", for the names in {origin}"
    )
    click.echo(f"{sheet.stamp}: {problems}\nWrote {', '.join(files)}")
    if str(out / "answers.csv") not in files:
        click.echo(f"Kept {out / 'answers.csv'} as it was")


@click.command("grade")
@click.argument("key")
@click.argument("answers")
@click.option("--sheet", help="The sheet of an xlsx file.")
@click.option("--encoding", metavar="NAME", help="The answers' encoding, such as gbk.")
@click.option("--out", type=click.Path(dir_okay=False), help="A .csv, .xlsx, .md or .tex to write.")
@json_option
def grade(
    key: str, answers: str, sheet: str | None, encoding: str | None, out: str | None, as_json: bool
) -> None:
    """Mark a spreadsheet of ANSWERS against a worksheet's KEY (a key file, or its folder).

    It exits with 0 whatever the marks are.

    \b
    Example:
      mistakebound grade quiz/key.json answers.xlsx --out marks.csv
    """
    spare_input(key, out)
    spare_input(answers, out)
    spare_worksheet(out)
    marks = homework.grade(key, answers, sheet=sheet, encoding=encoding)
    if out:
        marks.save(out)
    if out and not as_json:
        click.echo(f"{marks.summary()}\nWrote {out}")
    else:
        print_page(marks, as_json)
