"""`mistakebound evaluate`."""

from typing import Any

import click

from mistakebound.cli.data import DataSource, data_options
from mistakebound.cli.options import json_option
from mistakebound.cli.output import describe_data
from mistakebound.cli.posing import present
from mistakebound.cli.sections import Sectioned
from mistakebound.families.linear.rule import TIES
from mistakebound.homework.unit import evaluate


@click.command("evaluate", cls=Sectioned)
@data_options
@click.option("--weights", required=True, metavar="LIST", help='The weights w, such as "[1,-2]".')
@click.option("--b", metavar="NUMBER", help="An offset, added to the score.")
@click.option("--threshold", metavar="NUMBER", help="A threshold, taken off the score.")
@click.option("--tie", type=click.Choice(list(TIES)), help="What a score of 0 is.")
@json_option
def command(source: DataSource, as_json: bool, **unit: Any) -> None:
    """Score points with given weights, without training. Typed points need no labels.

    \b
    Example:
      mistakebound evaluate --x "(0,1) (1,1)" --weights "0.3, 0.1" --threshold 0.4 --tie positive
    """
    unlabelled = source.x is not None and source.y is None and not (source.file or source.reading)
    evaluation = evaluate(source.x if unlabelled else source.load(), **unit)
    if source.file and not as_json:
        click.echo(describe_data(evaluation.data))
    present(evaluation, as_json)
