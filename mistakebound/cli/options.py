"""The options that several commands share, and what they stand for."""

import dataclasses
import functools
from collections.abc import Callable, Iterable
from typing import Any

import click

from mistakebound.core.learner import Learner
from mistakebound.data.dataset import Dataset
from mistakebound.data.typed import parse_labels, parse_points
from mistakebound.errors import InputError, check_choice
from mistakebound.exact.numbers import fraction
from mistakebound.families.linear.rule import TIES
from mistakebound.learners import catalogue
from mistakebound.learners.kernel import KERNELS
from mistakebound.learners.multiclass import DEMOTIONS
from mistakebound.learners.passive_aggressive import VARIANTS

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


_SECTIONS: dict[click.Parameter, str] = {}


class Sectioned(click.Command):
    """A command whose help lists its own options first, then each shared group under a title."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (entry := parameter.get_help_record(ctx)):
                sections.setdefault(_SECTIONS.get(parameter, "Options"), []).append(entry)
        for title, entries in sections.items():
            with formatter.section(title):
                formatter.write_dl(entries, col_max=22)


def titled(title: str, *parameters: click.Parameter) -> tuple[click.Parameter, ...]:
    """The parameters, marked as one section of the help."""
    _SECTIONS.update(dict.fromkeys(parameters, title))
    return parameters


def gathered(name: str, build: Callable[..., Any], *parameters: click.Parameter) -> Decorator:
    """Add the parameters to a command, which receives `name=build(**those that were given)`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def gathering(**values: Any) -> Any:
            given = {str(p.name): values.pop(str(p.name)) for p in parameters}
            given = {key: value for key, value in given.items() if value is not None}
            return command(**values, **{name: build(**given)})

        earlier = getattr(command, "__click_params__", [])
        gathering.__dict__["__click_params__"] = [*earlier, *reversed(parameters)]
        return gathering

    return decorate


class DataSource:
    """Where the data comes from: a file with its reading options, or --x and --y."""

    def __init__(
        self, file: str | None = None, x: str | None = None, y: str | None = None, **reading: Any
    ) -> None:
        self.file, self.x, self.y, self.reading = file, x, y, reading

    @property
    def given(self) -> bool:
        return (self.file, self.x, self.y) != (None, None, None) or bool(self.reading)

    def load(self, *, multiclass: bool = False) -> Dataset:
        if self.file is not None:
            if self.x is not None or self.y is not None:
                raise InputError("give the data either as a file or with --x and --y, not both")
            from mistakebound.files import read

            return read(self.file, multiclass=multiclass, **self.reading)
        if self.x is None or self.y is None:
            raise InputError(
                'give a data file, or points and labels: --x "[[1,2],[3,4]]" --y "[1,-1]"'
            )
        if stray := set(self.reading) - {"positive"}:
            raise InputError(f"--{min(stray)} is for a file, not for typed points")
        y = parse_labels(self.y, "--y")
        X = parse_points(self.x, len(y), "--x")
        _check_points(X, len(y))
        return Dataset(X, y, multiclass=multiclass, **self.reading)


def _check_points(points: list[Any], labels: int) -> None:
    """Name a slip in typed points by the flags, counting from 1. A Dataset would count from 0."""
    if len(points) != labels:
        raise InputError(f"lengths differ: --x has {len(points):,} and --y has {labels:,}")
    rows = [point if isinstance(point, list) else [point] for point in points]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"the points of --x differ in length: point {number} has length {len(row)}, "
                f"and point 1 has length {len(rows[0])}"
            )
        for value in row:
            fraction(value, f"a value in point {number} of --x")


_DATA = titled(
    "Data",
    click.Argument(["file"], required=False),
    click.Option(["--x"], metavar="POINTS", help='Typed points, such as "[[-1,-1],[1,0]]".'),
    click.Option(["--y"], metavar="LABELS", help='Their labels, such as "[1,-1]".'),
    click.Option(
        ["--label"], metavar="COLUMN", help="The label column: a name, or a number from 1."
    ),
    click.Option(["--positive"], metavar="CLASS", help="The class to set against the rest."),
    click.Option(["--features"], metavar="COLUMNS", help="The feature columns: FL,RW or 2-5."),
    click.Option(["--header/--no-header"], default=None, help="Whether the file has a header."),
    click.Option(["--decimal"], type=click.Choice([".", ","]), help="The file's decimal mark."),
    click.Option(["--sheet"], help="The sheet of an xlsx file."),
)
data_options = gathered("source", DataSource, *_DATA)


class LearnerChoice:
    """The learner that --learner names, with the options that were given for it."""

    def __init__(self, learner: str | None = None, **options: Any) -> None:
        self.name, self.options = learner, options

    @property
    def kind(self) -> Any:
        """The learner's class; classic unless named."""
        return catalogue()[check_choice(self.name or "classic", "--learner", catalogue())]

    def load(self, source: DataSource) -> Dataset:
        """The data, with all its classes if the learner takes them."""
        return source.load(multiclass=self.kind.multiclass and "positive" not in source.reading)

    def checked(self) -> dict[str, Any]:
        """The options, provided that the learner has them all."""
        if stray := set(self.options) - {field.name for field in dataclasses.fields(self.kind)}:
            option = min(stray).replace("_", "-")
            raise InputError(f"--{option} is not an option of --learner {self.kind.name}")
        return self.options

    def build(self, data: Dataset) -> Learner[Any]:
        """The learner. Margin Perceptron's γ and Winnow's η default to the best for the data."""
        learner: Learner[Any] = self.kind.suited(data, **self.checked())
        return learner

    def sample(self, seed: int) -> Dataset:
        """Generated data that suits the learner."""
        sample: Dataset = self.kind.examples()[0].sample(seed)
        return sample


def _number(name: str, words: str) -> click.Option:
    return click.Option([f"--{name}", name.replace("-", "_")], metavar="NUMBER", help=words)


def _word(name: str, choices: Iterable[str], words: str) -> click.Option:
    kind = click.Choice(list(choices), case_sensitive=False)
    return click.Option([f"--{name}"], type=kind, help=words)


def _flag(name: str, words: str) -> click.Option:
    return click.Option([f"--{name}"], is_flag=True, default=None, help=words)


_LEARNER = click.Option(["--learner"], metavar="NAME", help=f"{', '.join(sorted(catalogue()))}.")
_BIAS = _number("bias", "The constant bias input.  [default: 1 for classic, else none]")
_GAMMA = _number("gamma", "margin: its γ  [default: the data's].  kernel: its scale  [default: 1]")
_SIGNED = _flag("signed", "margin-winnow: allow negative weights.")
_KERNEL = (
    _word("kernel", KERNELS, "kernel: which one.  [default: rbf]"),
    _number("degree", "kernel: p in (gamma·x·z + coef0)^p.  [default: 2]"),
    _number("coef0", "kernel: the constant in that polynomial.  [default: 1]"),
)

_PERCEPTRONS = titled(
    "Learner",
    _LEARNER,
    _number("rate", "The learning rate.  [default: 1]"),
    _word("tie", [*TIES, "first"], "What a score of 0 is.  [default for perceptrons: mistake]"),
    _BIAS,
    _number("dead-zone", "Update while y·score is at most this."),
    _number("threshold", "A fixed threshold, taken off the score."),
    _flag("doubled", "Step by rate·(target − output)·x, labels ±1."),
)
_OTHERS = titled(
    "Options of one learner",
    _GAMMA,
    _number("epsilon", "margin: update below (1 − ε)γ.  [default: 0.5]"),
    *_KERNEL,
    _word("demote", DEMOTIONS, "multiclass: which rivals lose.  [default: argmax]"),
    _word("variant", VARIANTS, "pa: which one.  [default: PA]"),
    _number("C", "pa: the aggressiveness of PA-I and PA-II.  [default: 1]"),
    _number("factor", "winnow: what weights are multiplied by.  [default: 2]"),
    _number("eta", "margin-winnow: its rate.  [default: the best for the data]"),
    _SIGNED,
    _number("beta", "weighted-majority: a wrong expert's factor.  [default: 0.5]"),
    _flag("always", "halving, weighted-majority: update in every round."),
)

geometry_options = gathered("choice", LearnerChoice, _LEARNER, _BIAS, _GAMMA, *_KERNEL, _SIGNED)
learner_options = gathered("choice", LearnerChoice, *_PERCEPTRONS, *_OTHERS)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
