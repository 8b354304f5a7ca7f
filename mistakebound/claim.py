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

from mistakebound.errors import InputError, quote
from mistakebound.exact.numbers import fraction, root_bounds
from mistakebound.exact.root import Root
from mistakebound.geometry import Measurement
from mistakebound.theorem import Bound, Declined, Setting, Theorem, describe_measures

# Takes the geometry, or else R and γ. Returns a number, or None where it claims nothing.
Claim = Callable[..., Any]

_FLOAT_DOUBT = Fraction(1, 10**12)  # relative, in a result that went through floats
_LOOSER = 1 + _FLOAT_DOUBT
_ROLES = {"r": "radius", "gamma": "margin", "γ": "margin"}  # by the name of a claim's parameter
_ROLES |= {name: name for name in ("radius", "margin", "n", "d")}


@dataclass(frozen=True)
class Measures:
    """What a claim is given: a `Geometry` with the data's size, and one value each for R and γ."""

    radius: Root
    margin: Root
    n: int
    d: int
    geometry: Measurement

    @property
    def bound(self) -> float:
        return (self.radius / self.margin) ** 2

    def __getattr__(self, name: str) -> Any:
        return getattr(self.geometry, name)


def wrap_claim(claim: Claim | None) -> tuple[Theorem, ...]:
    """The claim, if there is one, as a theorem.

    It is evaluated at each corner of the certified brackets of R and γ, so that no rounding of
    theirs can violate it.
    """
    if claim is None:
        return ()
    evaluate = _make_evaluator(claim)

    def bound(setting: Setting) -> Bound:
        geometry, data = setting.learner.require_margin(setting), setting.data
        corners = product(set(geometry.radius_squared), set(geometry.margin_squared))
        values = [
            end
            for R2, gamma2 in corners
            for end in evaluate(Measures(Root(R2), Root(gamma2), data.n, data.d, geometry))
        ]
        return Bound(min(values), max(values), f"the claim, with {describe_measures(geometry)}")

    name = getattr(claim, "__name__", "")
    return (Theorem(name if name.isidentifier() and name != "bound" else "Claim", bound),)


def _make_evaluator(claim: Claim) -> Callable[[Measures], tuple[Fraction, Fraction]]:
    """A function that brackets the claim's value."""
    roles = _match_parameters(claim)

    def value(g: Measures) -> Any:
        given = {p: getattr(g, role) if role else g for p, role in roles.items()}
        keywords = {p.name: given.pop(p) for p in roles if p.kind is p.KEYWORD_ONLY}
        return claim(*given.values(), **keywords)

    def evaluate(g: Measures) -> tuple[Fraction, Fraction]:
        low, high = _bracket(result := value(g))
        if not isinstance(result, Root):
            # Rounding may have carried it down a step, as in floor(2.9999999999999996).
            radius, margin = g.radius.square * _LOOSER, g.margin.square / _LOOSER
            with suppress(Declined):
                looser = value(replace(g, radius=Root(radius), margin=Root(margin)))
                high = max(high, _bracket(looser)[1])
        return low, high

    return evaluate


def _match_parameters(claim: Claim) -> dict[inspect.Parameter, str]:
    """The measure for each parameter that has no default, or "" for the whole geometry."""
    parameters = inspect.signature(claim).parameters.values() if callable(claim) else []
    roles = {p: _ROLES.get(p.name.lower(), "") for p in parameters if p.default is p.empty}
    unknown = [p for p in roles if not roles[p]]
    left = [role for role in ("radius", "margin") if role not in roles.values()]
    if not roles or len(unknown) > len(left):
        raise InputError(
            f"a claim must be a function of the geometry, or of R and γ, not {quote(claim)}"
        )
    return roles | dict(zip(unknown, left, strict=True)) if len(unknown) == len(left) else roles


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
