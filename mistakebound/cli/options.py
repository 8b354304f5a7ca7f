"""The options that several commands share, and what they stand for."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import click

from mistakebound.cli.data import DataSource
from mistakebound.cli.sections import gathered, titled
from mistakebound.core.learner import Learner
from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError, check_choice
from mistakebound.families.linear.rule import TIES
from mistakebound.learners import catalogue
from mistakebound.learners.kernel import KERNELS
from mistakebound.learners.multiclass import DEMOTIONS
from mistakebound.learners.passive_aggressive import VARIANTS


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
