"""The class that users subclass."""

from __future__ import annotations

import copy
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from mistakebound.core.claim import claimed
from mistakebound.core.learner import Learner
from mistakebound.core.theorem import Setting, Theorem
from mistakebound.data.dataset import Dataset
from mistakebound.errors import quote
from mistakebound.families.custom.state import CustomState, float_vector
from mistakebound.families.custom.trace import CustomTrace
from mistakebound.geometry import Geometry, find_witness, measure


class CustomLearner(Learner[CustomTrace]):
    """Subclass this and override what differs from the perceptron through the origin.

    x is an array of Fractions, so runs are exact; set `exact = False` to be given floats. y is −1
    or +1, and w is whatever `start` and `update` return. Add a method `bound(self, geometry)` to
    claim a bound, and set `bias = True` if it is about the rows with 1 appended.

    >>> import mistakebound as mb
    >>> class Cautious(CustomLearner):
    ...     def mistake(self, w, x, y):
    ...         return y * (w @ x) <= 1
    ...     def bound(self, geometry):
    ...         return (geometry.radius**2 + 2) / geometry.margin**2
    >>> trace = mb.run(Cautious(), mb.Dataset([[1, 0], [0, 1]], [1, -1]))
    >>> print(mb.bounds(trace)[0])
    Claim: holds (4 mistakes ≤ 6 = the claim, with R = 1 and γ = 0.7071068)
    """

    exact: ClassVar[bool] = True
    bias: ClassVar[Any] = False
    trace_type: ClassVar = CustomTrace
    state_type: ClassVar = CustomState

    def __init_subclass__(cls) -> None:
        if vars(cls).get("__annotations__") and "__init__" not in vars(cls):
            super().__init_subclass__()  # the annotated attributes become its options
            cls.__setattr__ = object.__setattr__  # type: ignore[method-assign]
        cls.name = vars(cls).get("name", cls.__name__)
        cls.title = vars(cls).get("title", f"learner {cls.name}")

    def start(self, d: int) -> Any:
        """The weights to begin with, for points with d features."""
        return np.full(d, Fraction(0) if self.exact else 0.0)

    def mistake(self, w: Any, x: np.ndarray, y: int) -> bool:
        """Whether this example calls for an update."""
        return not y * (w @ x) > 0  # so that NaN is no way to be right

    def update(self, w: Any, x: np.ndarray, y: int) -> Any:
        """The weights after a mistake."""
        return w + y * x

    def weight_count(self, data: Dataset) -> int:
        vector = float_vector(copy.deepcopy(self).start(data.d))
        return 0 if vector is None else len(vector)

    def theorems(self, setting: Setting) -> list[Theorem]:
        return list(claimed(getattr(self, "bound", None)))

    def measure(self, data: Dataset) -> Geometry:
        return measure(data, bias=self.bias)

    def geometry(self, setting: Setting) -> Geometry:
        return setting.geometry(self.bias)

    def obstacle(self, data: Dataset) -> str | None:
        plain = type(self).mistake is CustomLearner.mistake and self.weight_count(data) == data.d
        if plain and find_witness(data, bias=False):
            return "the data is not separable through the origin"
        return None

    def conventions(self) -> dict[str, str]:
        return super().conventions() | {"inputs": "exact" if self.exact else "floating point"}

    def options(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __eq__(self, other: object) -> bool:
        return self is other

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={quote(value)}" for name, value in self.options().items())
        return f"{type(self).__name__}({options})"
