"""`mistakebound margin`."""

from dataclasses import replace
from typing import Any

import click

from mistakebound.cli.data import DataSource, data_options
from mistakebound.cli.options import LearnerChoice, geometry_options, json_option
from mistakebound.cli.output import describe_data, describe_geometry, print_json
from mistakebound.cli.sections import Sectioned
from mistakebound.geometry import Geometry
from mistakebound.text.words import format_number

_LISTED = 12


@click.command("margin", cls=Sectioned)
@data_options
@geometry_options
@json_option
def command(source: DataSource, choice: LearnerChoice, as_json: bool) -> None:
    """Certify separability, the margin γ, the radius R and the bound R²/γ².

    The margin is the one that the learner's bound needs. The default, classic, appends the bias
    input to each row.

    \b
    Examples:
      mistakebound margin iris.data --positive Iris-setosa
      mistakebound margin --x "[[3,4],[-3,4]]" --y "[1,-1]" --learner origin
      mistakebound margin iris.data --positive Iris-versicolor --learner kernel --kernel rbf
    """
    # Any example serves: options that the geometry does not depend on are not offered here.
    learner = replace(choice.kind.examples()[0], **choice.checked())
    data = choice.load(source)
    positive = None if data.positive is None else str(data.positive)
    size = {"rows": data.n, "features": data.d, "positive": positive}
    geometry = learner.measure(data)
    if isinstance(geometry, Geometry):
        lines, certificate = _lines(geometry), _certificate(geometry)
    else:
        lines, certificate = _space_lines(geometry), _space_certificate(geometry)
    if as_json:
        print_json(facts(geometry) | size | certificate | {"source": data.origin})
    else:
        click.echo("\n".join([describe_data(data), describe_geometry(geometry), *lines]))


def facts(geometry: Any) -> dict[str, Any]:
    """The geometry's figures, for JSON."""
    names = ("separable", "radius", "margin", "margin_bounds", "bound", "bias", "definite")
    return {name: getattr(geometry, name) for name in names if hasattr(geometry, name)}


def _space_certificate(geometry: Any) -> dict[str, Any]:
    separator, support = getattr(geometry, "separator", None), getattr(geometry, "support", None)
    return {
        "space": geometry.space,
        "formula": geometry.formula,
        "separator": separator.tolist() if geometry.separable and separator is not None else None,
        "support": None if support is None else (support + 1).tolist(),
    }


def _space_lines(geometry: Any) -> list[str]:
    support = _space_certificate(geometry)["support"]
    if not support or geometry.separable is None:
        return []
    label = "Support points" if geometry.separable else "Witness points"
    return [f"{label}: {_brief([str(point) for point in support])}"]


def _certificate(geometry: Geometry) -> dict[str, Any]:
    separator, witness = geometry.separator, geometry.witness
    return {
        "affine_margin": geometry.affine_margin,
        "separator": None if separator is None else separator.tolist(),
        "support": (geometry.support + 1).tolist(),
        "witness": witness and {"points": (witness.rows + 1).tolist(), "weights": witness.weights},
    }


def _lines(geometry: Geometry) -> list[str]:
    if witness := geometry.witness:
        points = _brief([str(row + 1) for row in witness.rows])
        weights = (
            [format_number(weight) for weight in witness.weights]
            if len(witness.rows) <= _LISTED
            else []
        )
        named = weights and max(map(len, weights)) < 20
        shown = f"the weights {', '.join(weights)}" if named else "positive weights (see --json)"
        return [f"Witness: with {shown} on points {points}, Σ weight·y·x is exactly 0"]
    if geometry.separator is None:
        return []
    separator = _brief([f"{value + 0:.6g}" for value in geometry.separator[: _LISTED + 1]])
    lines = [
        f"Separator (unit length{', bias weight last' if geometry.bias else ''}): {separator}",
        f"Support points: {_brief([str(row + 1) for row in geometry.support])}",
    ]
    if geometry.bias:
        note = "the SVM's, which leaves b out of the norm; not the γ of this bound"
        lines.append(f"Affine margin: {geometry.affine_margin:.7g} ({note})")
    return lines


def _brief(words: list[str]) -> str:
    return ", ".join(words[:_LISTED] + ["..."] * (len(words) > _LISTED))
