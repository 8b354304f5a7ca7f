"""The convergence proof as a picture: the weights are squeezed between a line and a root."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mistakebound.errors import InputError
from mistakebound.exact.numbers import nearest
from mistakebound.learners import margin, perceptron
from mistakebound.plot import style
from mistakebound.plot.projection import measure_lengths
from mistakebound.plot.style import BLUE, GREEN, GREY, INK, RED
from mistakebound.plot.traces import describe_run, sample_path
from mistakebound.runs import check_trace
from mistakebound.text.words import cut_text, format_number, format_rounded
from mistakebound.theorem import Declined
from mistakebound.trace import Trace


@dataclass(frozen=True, eq=False)
class ProofTerms:
    """along[0] + k·gamma ≤ along ≤ norm ≤ the ceiling, after k mistakes; lengths in units of R.

    An update raises norm² by at most growth + 2·slope·norm.
    """

    radius: float
    gamma: float
    growth: float
    slope: float
    k: np.ndarray
    along: np.ndarray
    norm: np.ndarray

    def count_mistakes(self, norm: Any) -> Any:
        """The fewest mistakes that can bring the weights to this length: the ceiling, inverted."""
        return self._integrate(norm) - self._integrate(self.norm[0])

    def find_meeting(self) -> tuple[float, float]:
        """The mistakes and the length at which the floor meets the ceiling."""

        def has_room(norm: float) -> bool:
            return bool(self.count_mistakes(norm) * self.gamma <= norm - self.along[0])

        low, high = self.norm[0], self.norm[0] + 1
        while has_room(high):
            low, high = high, 2 * high
        for _ in range(60):
            middle = (low + high) / 2
            low, high = (middle, high) if has_room(middle) else (low, middle)
        return (low - self.along[0]) / self.gamma, low

    def _integrate(self, norm: Any) -> Any:
        """∫dq/(growth + 2·slope·√q) from 0 to norm², by its series where that would cancel."""
        x = 2 * self.slope * norm / self.growth
        large = np.maximum(x, 1e-5)
        factor = np.where(x < 1e-5, 1 - 2 * x / 3, 2 * (large - np.log1p(large)) / large**2)
        return norm**2 / self.growth * factor


def has_proof(trace: Trace) -> bool:
    """Whether the learner's theorems include one that this picture proves."""
    return _cites(trace, perceptron.novikoff) or _cites(trace, margin.sharp)


def _cites(trace: Trace, bound: object) -> bool:
    return any(theorem.bound is bound for theorem in trace.setting.theorems())


def compute_terms(trace: Trace) -> ProofTerms:
    """The terms of the proof for this run. Raises InputError, with the reason, if it has none."""
    if not has_proof(check_trace(trace)):
        raise InputError(f"no proof to draw: this one does not cover the {trace.learner.title}")
    setting, by_margin = trace.setting, _cites(trace, margin.sharp)
    rule, by_own_gamma = setting.learner.rule, by_margin and trace.initial.given
    bound = margin.from_start if by_own_gamma else margin.sharp if by_margin else perceptron.general
    try:
        bound(setting)
    except Declined as declined:
        raise InputError(f"no proof to draw: {declined}") from None
    geometry, past = setting.measure(), sample_path(trace, 1_500)
    R, u = geometry.radius, geometry.separator
    gamma = nearest(setting.learner.gamma) if by_own_gamma else geometry.margin
    v = (
        np.column_stack([past.w, past.intercepts / nearest(abs(rule.bias))])
        if rule.bias
        else past.w
    )
    growth = nearest(perceptron.Potential.of(setting).growth[1] / geometry.radius_squared[1])
    with np.errstate(all="ignore"):
        v = v / R / nearest(rule.step)
        if not max(np.abs(v).max(), growth, np.divide(R, gamma)) < 1e70:
            raise InputError("no proof to draw: its bound is past the range of floats")
    return ProofTerms(
        R, gamma / R, growth, nearest(rule.slope) / R, past.k, v @ u, measure_lengths(v)
    )


def proof(trace: Trace, *, ax: Axes | None = None, log: bool | None = None) -> Axes:
    """Draw kγ ≤ w·u ≤ ‖w‖ ≤ R√k after k mistakes, up to the bound, where the outer two meet.

    These are the steps of Novikoff's proof. w is divided by the rate and has the bias weight
    appended. Initial weights move both limits, and other update rules raise the upper one.

    Parameters
    ----------
    trace : Trace
        The run. One that the proof does not cover raises InputError, with the reason.
    ax : matplotlib Axes, optional
        Where to draw; by default, a new pyplot figure.
    log : bool, optional
        Whether the axes are logarithmic; by default, if the run ends far short of the bound.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import mistakebound as mb
    >>> from matplotlib.figure import Figure
    >>> data = mb.Dataset([[1, 0], [0, 1]], [1, -1])
    >>> trace = mb.run(mb.OriginPerceptron(), data)
    >>> mb.plot.proof(trace, ax=Figure().subplots()).get_legend_handles_labels()[1]
    ['R√k', '‖w‖', 'w·u', 'kγ', 'they meet at k = 2', 'γ = 0.7071, R = 1']
    """
    terms = compute_terms(trace)
    bound, top = terms.find_meeting()
    log = bound > 6 * max(trace.mistakes, 1) if log is None else log
    started = bool(terms.norm[0])
    first = int(log and not started and trace.mistakes > 0)  # a logarithmic axis has no zero
    unit = style.choose_unit(terms.radius)
    scale = terms.radius / unit

    rise = np.union1d(np.linspace(0, 1, 200), np.geomspace(min(1e-3 / max(bound, 1), 1e-3), 1, 400))
    ceiling = terms.norm[0] + rise * (top - terms.norm[0])
    k = terms.count_mistakes(ceiling)
    if first:
        ceiling, k = np.append(np.interp(1, k, ceiling), ceiling[k > 1]), np.append(1, k[k > 1])
    floor = terms.along[0] + k * terms.gamma

    ax = style.get_axes(ax)
    upper, lower, legend = _name_curves(trace, terms)
    dots: dict[str, Any] = {"markersize": 4 if len(terms.k) <= 60 else 0, "linewidth": 1.3}
    made, along, norm = terms.k[first:], scale * terms.along[first:], scale * terms.norm[first:]
    ax.fill_between(k, scale * floor, scale * ceiling, color=GREY, alpha=0.1, linewidth=0)
    ax.plot(k, scale * ceiling, "--", color=RED, label=upper, gid="ceiling")
    ax.plot(made, norm, "o-", color=INK, label="‖w‖", gid="norm", **dots)
    ax.plot(made, along, "s-", color=BLUE, label="w·u", gid="along", **dots)
    ax.plot(k, scale * floor, "-.", color=GREEN, label=lower, gid="floor")
    if not trace.converged:
        ax.plot(
            made[-1],
            norm[-1],
            ">",
            color=INK,
            markerfacecolor="white",
            label=f"{trace.status} here",
        )
    meeting = f"they meet at k = {format_rounded(bound)}"
    ax.plot(bound, scale * top, "*", color=INK, markersize=11, label=meeting, gid="bound")
    for words in legend:
        style.add_note(ax, words)
    if log:
        style.set_log_scale(ax, "x", None if first else 1)
        least = 10 ** np.ceil(np.log10(scale * max(terms.gamma, terms.norm[0])))
        positive = first or floor[0] > 0
        style.set_log_scale(ax, "y", None if positive else least)
    else:
        style.tick_counts(ax.xaxis)
    return style.label_axes(
        ax,
        "mistakes, k",
        style.append_unit("length", unit),
        describe_run(trace),
        legend="best" if started else "lower right",
    )


def _name_curves(trace: Trace, terms: ProofTerms) -> tuple[str, str, list[str]]:
    """The formulas of the ceiling and the floor, and what their letters stand for."""
    rule, started = trace.setting.learner.rule, bool(terms.norm[0])
    growth = "R²" if terms.growth == 1 else f"{format_rounded(terms.growth)}R²"
    upper = (
        f"√(‖w₀‖² + k·{growth})" if started else "R√k" if terms.growth == 1 else f"√(k·{growth})"
    )
    if terms.slope:
        factor = format_rounded(2 * terms.slope / terms.gamma)
        upper = f"ceiling from Δ‖w‖² ≤ R² + {'' if factor == '1' else factor}γ‖w‖"
    facts = [
        f"γ = {format_rounded(terms.gamma * terms.radius)}, R = {format_rounded(terms.radius)}"
    ]
    if rule.bias:
        facts.append(f"rows with {cut_text(format_number(abs(rule.bias)), 12)} appended")
    if rule.step != 1:
        facts.append(f"w divided by its step, {format_rounded(nearest(rule.step))}")
    return upper, "w₀·u + kγ" if started else "kγ", facts
