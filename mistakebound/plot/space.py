"""The data in its own space, with the boundaries that a run drew through it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from mistakebound.core.trace import Trace
from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError, check_whole
from mistakebound.exact.numbers import nearest
from mistakebound.geometry import Geometry, measure
from mistakebound.plot import style
from mistakebound.plot.classes import Group, draw_points, draw_regions, draw_sides, groups
from mistakebound.plot.history import headline, history, is_linear, lengths
from mistakebound.plot.plane import Plane, Window, plane_of, segment, side
from mistakebound.plot.regions import predictions
from mistakebound.plot.style import GREEN, GREY, INK, number
from mistakebound.text.words import format_number


def boundary(
    source: Trace | Dataset,
    *,
    ax: Axes | None = None,
    margin: bool = True,
    radius: bool = True,
    earlier: int = 12,
) -> Axes:
    """The points, a run's last boundary and `earlier` ones, the largest margin and the radius.

    With more than two features, the view is the plane that holds the normals of the last boundary
    and the best separator, so both are true lines. Other learners show where they predict what.
    """
    if not isinstance(source, Trace | Dataset):
        raise InputError(f"expected a trace or a Dataset, not {type(source).__name__}")
    trace, data = (source, source.data) if isinstance(source, Trace) else (None, source)
    earlier = check_whole(earlier, "earlier")
    past = history(trace, max(earlier + 2, 4) if data.d <= 2 else 4) if is_linear(trace) else None
    geometry = _geometry(trace, data) if margin else None
    u = None if geometry is None else geometry.separator
    normals = {"w": past and past.w[-1], "the best separator": None if u is None else u[: data.d]}
    plane = plane_of(data, normals)
    reach = _radius(data, plane.unit) if radius and (past or not trace) else 0.0
    through_origin = bool(trace and past and not trace.learner.rule.bias)
    window = plane.frame(reach, origin=through_origin)

    ax = style.axes(ax, (6.0, 6.4))
    classes = groups(data, keep=geometry.support.tolist() if geometry else ())
    draw_points(ax, classes, plane, window)
    if trace and past:
        line = plane.line(past.w[-1], past.b[-1])
        draw_sides(ax, line, past.b[-1], window)
        name = "final boundary" if trace.converged else f"boundary when {trace.status}"
        ends = segment(line, *window)
        if len(ends):
            ax.plot(*ends.T, color=INK, linewidth=1.8, zorder=2.5, label=name, gid="boundary")
        else:
            style.note(ax, "w = 0: no boundary" if line is None else f"{name}: out of view")
        if data.d <= 2 and earlier:
            lines = [plane.line(w, b) for w, b in zip(past.w[:-1], past.b[:-1], strict=True)]
            every = trace.updates <= earlier + (not past.w[0].any())
            _draw_earlier(ax, lines[-earlier:], every, window)
    elif trace:
        _draw_predictions(ax, trace, classes, plane, window)
    if geometry:
        _draw_margin(ax, geometry, plane, window)
    if reach:
        _draw_radius(ax, data, reach, plane.unit, geometry)
    title = headline(trace) if trace else None
    return style.finish(ax, *plane.labels, title, legend="below")


def _draw_predictions(
    ax: Axes, trace: Trace, drawn: list[Group], plane: Plane, window: Window
) -> None:
    data = trace.data
    if (predicted := predictions(trace, plane, window, halvings=4)) is None:
        rows = np.concatenate([group.rows for group in drawn])
        wrong = rows[trace.predict(data.take(rows)) != data.y[rows]]
        ring: dict[str, Any] = {"color": INK, "markersize": 10, "fillstyle": "none"}
        ax.plot(*plane.points[wrong].T, "o", label=f"predicted wrongly: {len(wrong):,}", **ring)
        return
    draw_regions(ax, drawn, predicted, window)
    ax.plot([], [], color=INK, linewidth=1, label="boundary" + " so far" * (not trace.converged))


def _draw_earlier(ax: Axes, lines: list[Any], every: bool, window: Window) -> None:
    segments = [ends for line in lines if len(ends := segment(line, *window))]
    if segments:
        shades = [to_rgba(INK, alpha) for alpha in np.linspace(0.5, 0.12, len(segments))[::-1]]
        collection = LineCollection(segments, colors=shades, linewidths=0.8, gid="earlier")
        ax.add_collection(collection, autolim=False)
        sample = ", a sample" * (not every)
        ax.plot([], [], color=GREY, linewidth=0.8, label=f"earlier ones{sample} (darker is later)")


def _geometry(trace: Trace | None, data: Dataset) -> Geometry | None:
    """The margin that the run's bound uses; for bare data, through the origin if that works."""
    if trace:
        return measure(data, bias=abs(trace.learner.rule.bias)) if is_linear(trace) else None
    if data.labels.multiclass:
        return None
    geometry = measure(data, bias=False)
    return geometry if geometry.separable else measure(data, bias=True)


def _draw_margin(ax: Axes, geometry: Geometry, plane: Plane, window: Window) -> None:
    if (u := geometry.separator) is None:
        how = "" if geometry.bias else " through the origin"
        style.note(ax, f"not separable{how}" if geometry.witness else "margin not certified")
        return
    normal = u[: plane.basis.shape[1]]
    line = plane.line(normal, u[-1] * nearest(geometry.bias))
    label = f"margin γ = {number(geometry.margin)}{_appended(geometry)}"
    if line is None:
        style.note(ax, label)
        return
    width = geometry.margin / float(lengths(normal)) / plane.unit
    band = side(line, *window, -width, width)
    ax.fill(*band.T, color=GREEN, alpha=0.25, linewidth=0, label=label, gid="margin")
    ends = segment(line, *window)
    ax.plot(*ends.T, "--", color=GREEN, linewidth=1.2, label="best separator", gid="separator")


def _radius(data: Dataset, unit: float) -> float:
    rows = data.X / unit
    return float(np.sqrt((rows * rows).sum(axis=1).max()))


def _draw_radius(ax: Axes, data: Dataset, reach: float, unit: float, geometry: Any) -> None:
    label = f"radius R = {number(reach * unit)}"
    if geometry and geometry.bias:
        label = f"radius {number(reach * unit)}; R = {number(geometry.radius)}{_appended(geometry)}"
    corners = np.array([ax.get_xlim(), ax.get_ylim()])[: min(data.d, 2)]
    if np.linalg.norm(np.abs(corners).max(axis=1)) < reach:
        style.note(ax, label)  # the circle passes outside the view
        return
    turn = np.linspace(0, 2 * np.pi, 721)
    outline = reach * np.cos(turn), reach * np.sin(turn)
    if data.d == 1:
        outline = (
            reach * np.array([-1, -1, np.nan, 1, 1]),
            np.array([*ax.get_ylim(), 0, *ax.get_ylim()]),
        )
    else:
        ax.plot(0, 0, "+", color=GREY)
    ax.plot(*outline, ":", color=GREY, linewidth=1.2, label=label, gid="radius")


def _appended(geometry: Geometry) -> str:
    return f" with {format_number(geometry.bias)} appended" if geometry.bias else ""
