"""A user's own bound: a function of the geometry, judged as carefully as a theorem."""

import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from numbers import Rational, Real
from typing import Any

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError, quote
from mistakebound.exact.numbers import fraction, nearest, root_bounds
from mistakebound.exact.root import Root
from mistakebound.geometry import Measurement
from mistakebound.theorem import Bound, Declined, Setting, Theorem, describe_measures

# Takes its arguments by name. Returns a number, or None where it claims nothing.
Claim = Callable[..., Any]

_FLOAT_DOUBT = Fraction(1, 10**12)  # relative, in a result that went through floats
_NUDGE = 1 + 2e-13
_ARGUMENTS = {"R": "radius", "gamma": "margin", "γ": "margin"}
_ARGUMENTS |= {name: name for name in ("radius", "margin", "n", "d", "w0", "data", "geometry")}


@dataclass(frozen=True)
class Measures:
    """What a claim is given: the learner's geometry, with one value each for R and γ."""

    radius: Root
    margin: Root
    _measured: Measurement
    _setting: Setting

    @property
    def geometry(self) -> "Measures":
        return self

    @property
    def data(self) -> Dataset:
        return self._setting.data

    @property
    def n(self) -> int:
        return self.data.n

    @property
    def d(self) -> int:
        return self.data.d

    @property
    def bound(self) -> float:
        return (self.radius / self.margin) ** 2

    def __getattr__(self, name: str) -> Any:
        return getattr(self._measured, name)


def wrap_claim(claim: Claim | None) -> tuple[Theorem, ...]:
    """The claim, if there is one, as a theorem.

    It is evaluated at each corner of the certified brackets of R and γ, so that no rounding of
    theirs can violate it.
    """
    if claim is None:
        return ()
    arguments = _match_parameters(claim)

    def bound(setting: Setting) -> Bound:
        geometry, names_start = setting.learner.require_margin(setting), "w0" in arguments.values()
        if setting.initial.given and not names_start:
            raise Declined("a claim that does not name w0 is about the learner's own start")
        w0 = _find_start(setting) if names_start else None

        def evaluate(measures: Measures) -> tuple[Fraction, Fraction]:
            given = {
                parameter: w0 if name == "w0" else getattr(measures, name)
                for parameter, name in arguments.items()
            }
            return _bracket(_call(claim, given))

        values: list[Fraction] = []
        for R2, gamma2 in product(set(geometry.radius_squared), set(geometry.margin_squared)):
            values += evaluate(measures := Measures(Root(R2), Root(gamma2), geometry, setting))
            # Rounding may carry it a step either way, as in floor(2.9999999999999996).
            for nudge in _NUDGE, 1 / _NUDGE:
                with suppress(Declined, ValueError):  # as from the root of R² − γ² where R = γ
                    radius, margin = Root(R2, nudge), Root(gamma2, 1 / nudge)
                    values += evaluate(replace(measures, radius=radius, margin=margin))
        return Bound(min(values), max(values), f"the claim, with {describe_measures(geometry)}")

    name = getattr(claim, "__name__", "")
    return (Theorem(name if name.isidentifier() and name != "bound" else "Claim", bound),)


def _match_parameters(claim: Claim) -> dict[inspect.Parameter, str]:
    """What each parameter without a default is given. A lone one of any other name gets all."""
    if not callable(claim):
        raise InputError(f"a claim must be a function, such as of R and gamma, not {quote(claim)}")
    wanted = [p for p in inspect.signature(claim).parameters.values() if p.default is p.empty]
    unknown = [p.name for p in wanted if p.name not in _ARGUMENTS]
    if not wanted or (unknown and len(wanted) > 1):
        raise InputError(
            f"a claim must call its arguments by some of {', '.join(_ARGUMENTS)}"
            + f", not {' or '.join(unknown)}" * bool(unknown)
        )
    return {p: _ARGUMENTS.get(p.name, "geometry") for p in wanted}


def _call(claim: Claim, given: dict[inspect.Parameter, Any]) -> Any:
    keywords = {p.name: value for p, value in given.items() if p.kind is p.KEYWORD_ONLY}
    try:
        return claim(*(value for p, value in given.items() if p.name not in keywords), **keywords)
    except TypeError as error:
        (first, *others) = given
        if others or first.name in _ARGUMENTS or "Measures" not in str(error):
            raise
        raise InputError(
            f"a claim must call a number R, gamma, n or d; its {first.name} is the whole geometry"
        ) from error


def _find_start(setting: Setting) -> np.ndarray:
    """The initial weights in the geometry's space: that of any bias input comes last."""
    start = setting.learner.start_run(setting.data, setting.initial, setting.order).classifier
    if not hasattr(start, "w"):
        raise Declined(f"the {setting.learner.title} has no weights w0")
    if not start.bias:
        return start.w
    return np.concatenate([start.w, np.expand_dims(start.b, -1) / nearest(abs(start.bias))], -1)


def _bracket(value: Any) -> tuple[Fraction, Fraction]:
    if isinstance(value, Root):
        return root_bounds(value.square)
    if value is None:
        raise Declined("the claim gives no bound for this data")
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputError(f"a claim must return a number of mistakes, not {quote(value)}")
    if isinstance(value, Rational):
        return fraction(value), fraction(value)
    if not math.isfinite(value):
        raise Declined(f"the claim is {value} for this data")
    exact = fraction(value)
    return exact - abs(exact) * _FLOAT_DOUBT, exact + abs(exact) * _FLOAT_DOUBT
