"""Novikoff's bound and its relatives, for rules that update only while y·score is small.

All rest on two facts about v = w/step and a unit separator u of margin γ: each update raises u·v
by at least γ, and raises ‖v‖² by at most a constant, which is R² for the plain perceptron.
A bias input c is one more feature, so R and γ are then those of the rows (x, c).
"""

import math
from collections.abc import Callable
from fractions import Fraction

from mistakebound.core.theorem import Bound, Declined, Setting, Theorem
from mistakebound.exact.numbers import fraction, root_bounds
from mistakebound.exact.rationals import Rationals
from mistakebound.families.linear.potential import Potential, departures, require_plain
from mistakebound.geometry import Geometry
from mistakebound.text.words import format_number


def novikoff_theorems(setting: Setting) -> list[Theorem]:
    """Novikoff's theorem, the form of it that this run needs, and their corollaries."""
    bias = setting.learner.rule.bias
    theorems = [Theorem("Novikoff with a bias" if bias else "Novikoff", novikoff)]
    if found := departures(setting):
        theorems.append(Theorem(f"Novikoff with {' and '.join(found)}", general))
    if bias:
        theorems.append(Theorem("Affine margin", affine, corollary=True))
    return [*theorems, epoch_theorem(general)]


def novikoff(setting: Setting) -> Bound:
    """M ≤ R²/γ² from zero weights, under any order, rate and tie rule (Block; Novikoff 1962)."""
    require_plain(setting)
    return general(setting)


def general(setting: Setting) -> Bound:
    """The bound from any start v, with a growth K of ‖v‖² per update in place of R².

    With p = u·v, solving p + Mγ ≤ √(‖v‖² + MK) gives M ≤ (k + √(k² + 4γ²(‖v‖² − p²)))/(2γ²),
    where k = K − 2pγ. From zero that is K/γ².
    """
    geometry, potential = setting.geometry(setting.learner.rule.bias), Potential.of(setting)
    v, (low, high) = potential.start, potential.growth
    basis = f"{potential.formula}/γ²{potential.adjusted}{measured(geometry)}"
    if v is None:
        least, most = geometry.margin_squared
        return Bound(low / most, high / least, basis)
    return Bound(_from_start(low, v, geometry)[0], _from_start(high, v, geometry)[1], basis)


def affine(setting: Setting) -> Bound:
    """M ≤ R⁴/(cρ)², where R² = r² + c² for the plain rows' radius r and affine margin ρ.

    With both classes present the best hyperplane has |b| ≤ r. At c = r this is (2r/ρ)².
    """
    require_plain(setting)
    c = setting.learner.rule.bias
    geometry = setting.geometry(c)
    if setting.data.y.min() == setting.data.y.max():
        raise Declined("it needs both classes")
    least, most = (fraction(margin) ** 2 for margin in geometry.affine_margin_bounds or ())
    if not least:
        raise Declined("the affine margin is too small to certify")
    low, high = (square**2 / c**2 for square in geometry.radius_squared)
    basis = f"R⁴/(cρ)² with affine margin ρ = {geometry.affine_margin:.7g}, c = {format_number(c)}"
    return Bound(low / most, high / least, basis)


def epoch_theorem(mistake_bound: Callable[[Setting], Bound]) -> Theorem:
    """Every pass but the last holds a mistake, so there are at most ⌊bound⌋ + 1 passes."""

    def epochs(setting: Setting) -> Bound:
        bound = mistake_bound(setting)
        low, high = (Fraction(math.floor(value) + 1) for value in (bound.low, bound.high))
        return Bound(low, high, "⌊mistake bound⌋ + 1")

    return Theorem("Epoch bound", epochs, counts="passes", corollary=True)


def measured(geometry: Geometry) -> str:
    rows = f" for rows with {format_number(geometry.bias)} appended" if geometry.bias else ""
    return f", with R = {geometry.radius:.7g} and γ = {geometry.margin:.7g}{rows}"


def _from_start(growth: Fraction, v: Rationals, geometry: Geometry) -> tuple[Fraction, Fraction]:
    """The root for the certified separator. Any separator gives a true bound."""
    direction = geometry.direction
    assert direction is not None
    length_squared, overlap = direction.dot(direction), direction.dot(v)
    least_score = root_bounds(geometry.margin_squared[0] * length_squared)[0]
    margin_squared = least_score**2 / length_squared
    k = growth - 2 * overlap * least_score / length_squared
    low, high = root_bounds(k**2 + 4 * margin_squared * (v.dot(v) - overlap**2 / length_squared))
    return (k + low) / (2 * margin_squared), (k + high) / (2 * margin_squared)
