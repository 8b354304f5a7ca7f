"""`mistakebound check`."""

from typing import Any

import click

from mistakebound.cli.data import DataSource
from mistakebound.cli.options import json_option
from mistakebound.cli.posing import point_rows, present, problem_options
from mistakebound.cli.sections import Sectioned
from mistakebound.errors import InputError
from mistakebound.homework.judgement import check
from mistakebound.homework.problem import Problem


@click.command("check", cls=Sectioned)
@problem_options
@click.option("--mistakes", metavar="COUNT", help="The claimed number of mistakes.")
@click.option("--progression", metavar="LISTS", help='Weights after each update: "[[1,0],[2,1]]".')
@click.option("--weights", metavar="LIST", help="The final w, with b last if you like.")
@click.option("--b", metavar="NUMBER", help="The final offset.")
@click.option("--counts", metavar="LIST", help="The mistakes on each point.")
@click.option("--sequence", metavar="POINTS", help="The point of each mistake, in turn.")
@click.option("--bias-first", is_flag=True, help="The lists of weights begin with the bias.")
@json_option
def command(
    problem: Problem, source: DataSource, sequence: str | None, as_json: bool, **answer: Any
) -> int:
    """Judge an answer and explain a wrong one. Exits with 1 if it is wrong.

    \b
    Example:
      mistakebound check --x "[[-1,-1],[1,0],[-1,10]]" --y "[1,-1,1]" --learner origin \\
        --mistakes 2 --progression "[[-1,-1],[-2,9]]"
    """
    if sequence is None and not any(isinstance(part, str) for part in answer.values()):
        raise InputError(
            "give an answer: --mistakes, --progression, --weights, --b, --counts or --sequence"
        )
    rows = None if sequence is None else point_rows(sequence, problem.data.n, "--sequence")
    judgement = check(problem, sequence=rows, **answer)
    present(judgement, as_json, problem)
    return int(not judgement.right)
