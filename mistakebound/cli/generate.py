"""`mistakebound generate`."""

import inspect
from collections.abc import Callable
from typing import Any

import click

from mistakebound.cli.options import json_option
from mistakebound.cli.output import describe_data, print_json, spare_worksheet
from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError
from mistakebound.generators.boolean import advice, disjunction, majority
from mistakebound.generators.multiclass import separable_classes
from mistakebound.generators.planted import SHAPES, separable

KINDS: dict[str, Callable[..., Dataset]] = {
    "separable": separable,
    "classes": separable_classes,
    "disjunction": disjunction,
    "majority": majority,
    "advice": advice,
}


@click.command("generate", context_settings={"show_default": True})
@click.option("--n", "-n", "--rows", "n", default=200, help="The number of points.")
@click.option(
    "--d", "-d", "--features", "d", type=int, help="Their dimension.  [default: 2, or 50 for bits]"
)
@click.option(
    "--margin", "--gamma", "margin", default="0.1", metavar="NUMBER", help="The margin γ."
)
@click.option("--radius", default="1", metavar="NUMBER", help="The radius R.")
@click.option("--seed", default=0, help="The same seed gives the same data.")
@click.option("--shape", type=click.Choice(SHAPES), default="ball", help="Where the points lie.")
@click.option("--crowding", default="0", metavar="SHARE", help="The share on the margin itself.")
@click.option("--balance", default="0.5", metavar="SHARE", help="The share of positive points.")
@click.option("--offset", default="0", metavar="NUMBER", help="The separator's offset b.")
@click.option("--noise", default="0", metavar="SHARE", help="The share of labels to flip.")
@click.option("--kind", type=click.Choice(list(KINDS)), default="separable", help="What data.")
@click.option("--classes", default=3, help="classes: how many.")
@click.option("--k", "-k", "k", default=3, help="disjunction, majority: the variables that matter.")
@click.option("--errors", default=0, help="advice: the planted expert's errors, of d experts.")
@click.option("--out", metavar="FILE", help="A .csv, .tsv, .xlsx, .npz or .libsvm file to write.")
@json_option
def command(out: str | None, as_json: bool, kind: str, **request: Any) -> None:
    """Write separable data with a chosen margin and radius; without --out, print it as CSV.

    \b
    Examples:
      mistakebound generate --n 500 --d 3 --margin 0.05 --out points.csv
      mistakebound generate --kind disjunction --d 100 --k 4 --out spam.csv
    """
    from mistakebound.files import as_csv, write

    if as_json and out is None:
        raise InputError("--json describes the file that --out names; give --out too")
    spare_worksheet(out)
    source = click.get_current_context().get_parameter_source
    given = {k: v for k, v in request.items() if source(k) != click.core.ParameterSource.DEFAULT}
    if stray := set(given) - set(inspect.signature(KINDS[kind]).parameters):
        raise InputError(f"--{min(stray)} is not an option of --kind {kind}")
    data = KINDS[kind](**given)
    if out is None:
        click.echo(as_csv(data), nl=False)
        return
    write(data, out)
    if as_json:
        assert data.separator is not None
        plane = {"separator": data.separator.tolist(), "offset": data.offset}
        print_json({"file": out, "rows": data.n, "features": data.d} | plane)
    else:
        click.echo(f"{describe_data(data)}\nWrote {out}")
