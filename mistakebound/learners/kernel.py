"""The kernel perceptron."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from mistakebound import limits
from mistakebound.core.learner import Imported, Learner, bias_input
from mistakebound.core.margins import margin_bound
from mistakebound.core.theorem import Setting, Theorem
from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError, check_choice, check_whole
from mistakebound.exact.matrix import Matrix
from mistakebound.exact.numbers import Number, fraction, positive
from mistakebound.families.linear.rule import TIES, tie_in_words
from mistakebound.text.words import format_number

if TYPE_CHECKING:
    from mistakebound.families.dual.expansion import DualTrace, Expansion  # noqa: F401
    from mistakebound.geometry.gram import Gram
    from mistakebound.geometry.spaces.kernel import FeatureGeometry

# The named kernels, and the options that each reads.
KERNELS = {
    "linear": (),
    "poly": ("degree", "gamma", "coef0"),
    "rbf": ("gamma",),
    "precomputed": (),
}


class KernelPerceptron(Learner["DualTrace"]):
    """Score f(x) = Σ αᵢ·yᵢ·(K(xᵢ, x) + bias²). A mistake on row i adds 1 to αᵢ.

    `kernel` is "linear", "poly" for (gamma·x·z + coef0)^degree, "rbf" for exp(−gamma·‖x − z‖²),
    "precomputed" if X is the Gram matrix, or a function of two points.

    >>> import mistakebound as mb
    >>> xor = mb.Dataset([[1, 1], [1, -1], [-1, 1], [-1, -1]], [-1, 1, 1, -1])
    >>> trace = mb.run(KernelPerceptron("poly"), xor)
    >>> trace.alpha.tolist(), mb.bounds(trace)[0].outcome
    ([1, 1, 1, 1], 'holds')
    """

    kernel: str | Callable[[np.ndarray, np.ndarray], Any] = "rbf"
    _: KW_ONLY
    degree: Number = 2
    gamma: Number = 1
    coef0: Number = 1
    bias: Number = 0
    tie: str = "mistake"

    name: ClassVar = "kernel"
    title: ClassVar = "kernel perceptron"
    state_type: ClassVar = Imported("mistakebound.families.dual.state:DualState")
    trace_type: ClassVar = Imported("mistakebound.families.dual.expansion:DualTrace")

    def __post_init__(self) -> None:
        if not (callable(self.kernel) or isinstance(self.kernel, str)):
            raise InputError('give a Gram matrix as X, with kernel="precomputed"')
        if self.kernel == "polynomial":
            object.__setattr__(self, "kernel", "poly")
        for option in KERNELS["poly"]:
            value = fraction(getattr(self, option), option)
            if option not in self._parameters and value != getattr(KernelPerceptron, option):
                raise InputError(f"{option} is not an option of the {self._kernel_name} kernel")
        _ = self._degree, self.constant, self.tie_winner
        if not 1e-100 <= positive(self.gamma, "gamma") <= 1e100:
            raise InputError("gamma must be from 1e-100 to 1e100")

    @property
    def constant(self) -> Fraction:
        """The bias input, or 0 for none."""
        return bias_input(self.bias)

    @property
    def tie_winner(self) -> int:
        return TIES[check_choice(self.tie, "tie", TIES)]

    def gram(self, data: Dataset, points: Matrix | None = None) -> Gram:
        """The kernel between the data and other points, or the data itself."""
        from mistakebound.geometry import gram

        if points is None:
            return data.remember(("gram", self), lambda: self.gram(data, data.matrix))
        pair, gamma = (data.matrix, points), fraction(self.gamma)
        match self.kernel:
            case "linear":
                return gram.Polynomial(*pair, gamma, Fraction(0), 1)
            case "poly":
                return gram.Polynomial(*pair, gamma, fraction(self.coef0), self._degree)
            case "rbf":
                return gram.Radial(*pair, gamma)
            case str():
                return gram.Precomputed(*pair)
        return gram.Function(*pair, self.kernel)

    def measure(self, data: Dataset) -> FeatureGeometry:
        """The radius and the largest margin in the kernel's feature space."""
        from mistakebound.geometry.spaces.kernel import measure_features

        self.initial(data, None, None)
        return data.remember(
            ("feature space", replace(self, tie="mistake")),
            lambda: measure_features(self.gram(data), data, self.constant),
        )

    def expansion(self, data: Dataset, counts: Any) -> Expansion:
        """The function learned by a run with these mistakes per row."""
        from mistakebound.families.dual.expansion import Expansion

        alpha = np.array([check_whole(count, "a count", most=2**53) for count in counts])
        if len(alpha) != data.n:
            raise InputError(f"there are {len(alpha):,} counts for {data.n:,} rows")
        return Expansion(self, data, alpha)

    def theorems(self, setting: Setting) -> list[Theorem]:
        """Novikoff's proof uses only inner products, so M ≤ max K(x, x)/γ² in feature space."""
        return [Theorem("Novikoff in feature space", margin_bound)]

    def obstacle(self, data: Dataset) -> str | None:
        if self.kernel == "precomputed" and data.n != data.d:  # only some rows are visited
            return None
        from mistakebound.geometry.spaces.kernel import find_contradiction

        if self.kernel == "rbf":
            rows = find_contradiction(data)
        else:
            geometry = self.measure(data)
            rows = geometry.support if geometry.separable is False else None
        if rows is None or (data.y[rows] == self.tie_winner).all():
            return None
        return "the data is not separable in the kernel's feature space"

    def weight_count(self, data: Dataset) -> int:
        return 0

    def scaled(self, factor: Fraction) -> Self:
        if "gamma" not in self._parameters:
            return self
        return replace(self, gamma=fraction(self.gamma) / factor**2)

    def conventions(self) -> dict[str, str]:
        return {
            "kernel": self._kernel_name,
            **{
                option: format_number(fraction(getattr(self, option)))
                for option in self._parameters
            },
            "bias": f"learned, input {format_number(self.constant)}" if self.constant else "none",
            "tie": tie_in_words(self.tie),
        }

    @classmethod
    def examples(cls) -> list[Self]:
        quadratic = cls("poly", coef0=0.5, bias=True, tie="positive")
        return [cls(), cls("linear"), quadratic, cls(gamma="1/3", bias=2, tie="negative")]

    @property
    def _degree(self) -> int:
        degree = fraction(self.degree, "degree")
        given = int(degree) if degree.denominator == 1 else self.degree
        return check_whole(given, "degree", least=1, most=limits.DEGREE)

    @property
    def _parameters(self) -> tuple[str, ...]:
        return (
            () if callable(self.kernel) else KERNELS[check_choice(self.kernel, "kernel", KERNELS)]
        )

    @property
    def _kernel_name(self) -> str:
        return str(getattr(self.kernel, "__name__", self.kernel))
