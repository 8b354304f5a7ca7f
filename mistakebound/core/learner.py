"""A learner: an unchanging description of a rule, with the theorems that cover it."""

from __future__ import annotations

import pkgutil
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, dataclass_transform

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.engine.state import State
from mistakebound.errors import InputError, quote
from mistakebound.exact.convert import as_vector
from mistakebound.exact.numbers import fraction
from mistakebound.exact.rationals import Rationals
from mistakebound.text.words import format_number

if TYPE_CHECKING:
    from mistakebound.core.theorem import Setting, Theorem
    from mistakebound.core.trace import Trace

TraceT = TypeVar("TraceT", bound="Trace", covariant=True)


@dataclass(frozen=True, eq=False)
class Initial:
    """The weights and offset that a run starts from. `w` is None for the learner's own start."""

    w: Rationals | None = None
    b: Fraction = Fraction(0)


class Imported:
    """A class attribute written "module:name", imported on first use to keep start-up quick."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else pkgutil.resolve_name(self.name)


@dataclass_transform(frozen_default=True, eq_default=False)
class Learner(Generic[TraceT]):
    """Subclasses are frozen dataclasses whose fields are the learner's options."""

    name: ClassVar[str]  # on the command line and in saved traces
    title: ClassVar[str]  # in a sentence
    trace_type: ClassVar[Any]  # a subclass of Trace
    state_type: ClassVar[Any]  # a subclass of State, made from (learner, data, initial)
    multiclass: ClassVar[bool] = False  # whether it takes more than two classes
    scalable: ClassVar[bool] = True  # whether it makes sense to scale its data

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(cls, frozen=True, eq=False, repr=False)

    def initial(self, data: Dataset, w0: Any, b0: Any) -> Initial:
        """Check the data and the user's initial weights against this learner."""
        if data.labels.multiclass and not self.multiclass:
            raise InputError(f"the {self.title} needs two classes; name the positive one")
        if b0 is not None and fraction(b0, "b0"):
            raise InputError(f"the {self.title} takes no b0")
        if w0 is not None and not self.weight_count(data):
            raise InputError(f"the {self.title} takes no initial weights")
        return Initial(None if w0 is None else as_vector(w0, "w0", self.weight_count(data)))

    def weight_count(self, data: Dataset) -> int:
        """The length of `w0`, or 0 if the learner always starts in the same way."""
        return data.d

    def as_start(self, vectors: np.ndarray) -> np.ndarray:
        """Valid initial weights made from arbitrary ones, for sweeps that draw them at random."""
        return vectors

    def begin(self, data: Dataset, initial: Initial) -> State:
        """The state in which a run starts."""
        state: State = self.state_type(self, data, initial)
        return state

    def theorems(self, setting: Setting) -> list[Theorem]:
        """The theorems known for this learner, the best known first."""
        return []

    def geometry(self, setting: Setting) -> Any:
        """The R and γ that a user's own bound is a function of. It may raise Declined."""
        from mistakebound.core.margins import separated

        return separated(setting)

    def measure(self, data: Dataset) -> Any:
        """The radius and the largest margin of the data, in the sense that the theorems need."""
        raise InputError(f"the bounds of the {self.title} do not rest on a margin")

    def obstacle(self, data: Dataset) -> str | None:
        """Why no run on this data can converge, if that can be proved."""
        return None

    def scaled(self, factor: Fraction) -> Self:
        """The learner for data scaled by `factor`: options that describe the data scale too."""
        return self

    def conventions(self) -> dict[str, str]:
        """The choices that a result depends on, in words."""
        return {option.replace("_", " "): str(value) for option, value in self.options().items()}

    @classmethod
    def examples(cls) -> list[Self]:
        """Instances for the tests that all learners share."""
        return [cls()]

    def sample(self, seed: int) -> Dataset:
        """Generated data that meets the conditions of the learner's first theorem."""
        from mistakebound.generators.planted import separable

        return separable(seed=seed)

    @classmethod
    def suited(cls, data: Dataset, **options: Any) -> Self:
        """The learner with these options. One that it needs and lacks is tuned to the data."""
        return cls(**options)

    def options(self) -> dict[str, Any]:
        """The fields, with numbers as exact text. The learner's class rebuilds it from them."""
        return {field.name: _written(getattr(self, field.name)) for field in fields(self)}  # type: ignore[arg-type]

    def _check_switch(self, option: str) -> None:
        """Make an option a plain bool. Saved as the text "0", it would come back true."""
        value = getattr(self, option)
        if not (isinstance(value, int | np.bool_ | np.integer) and value in (0, 1)):
            raise InputError(f"{option} must be True or False, not {quote(value)}")
        object.__setattr__(self, option, bool(value))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.options() == other.options()

    def __hash__(self) -> int:
        return hash((type(self), repr(self)))

    def __repr__(self) -> str:
        defaults = {field.name: _written(field.default) for field in fields(self)}  # type: ignore[arg-type]
        chosen = [
            f"{option}={_literal(value)}"
            for option, value in self.options().items()
            if value != defaults[option]
        ]
        return f"{type(self).__name__}({', '.join(chosen)})"


def bias_input(bias: Any) -> Fraction:
    """The size of the constant input that a `bias` option stands for: True is 1, and False none."""
    constant = abs(fraction(bias, "bias"))
    if constant and not 1e-100 <= constant <= 1e100:
        raise InputError("bias must be 0, or from 1e-100 to 1e100")
    return constant


def _written(value: Any) -> Any:
    try:
        return (
            value if isinstance(value, bool) or callable(value) else format_number(fraction(value))
        )
    except InputError:
        return value


def _literal(value: Any) -> str:
    """Python for an option: a bare number only if a float keeps its value."""
    try:
        return value if isinstance(value, str) and _written(float(value)) == value else repr(value)
    except ValueError:
        return repr(value)
