"""A run as a sequence of frames, for the animation and the page alike. Rows count from 1 here."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from mistakebound.core.trace import Trace
from mistakebound.engine.record import arrays_of
from mistakebound.engine.state import KINDS
from mistakebound.exact.dense import densify
from mistakebound.families.linear.trace import LinearTrace
from mistakebound.plot.projection import Projection, Window, measure_lengths, project
from mistakebound.plot.scatter import Group, group_classes, predict_grid
from mistakebound.plot.style import append_unit
from mistakebound.plot.traces import EXACT_VALUES, History, choose_moments, history, is_linear
from mistakebound.text.words import cut_text, format_equality

_POINTS = 1_000
_MOVING_VALUES = 400_000  # positions stored for points that move from frame to frame
_REGION_FRAMES, _REPLAYED_FRAMES = 60, 200  # other learners are worked out afresh for each frame
_LISTED = 6


@dataclass(frozen=True, eq=False)
class Frame:
    """The state after k updates, the last having been made on `rows`."""

    k: int
    rows: np.ndarray
    heading: str
    details: list[str]
    line: np.ndarray | None = None  # as `Projection.project_line` gives it
    everywhere: int = 0  # the prediction when there is no line
    across: np.ndarray | None = None  # where the drawn rows lie, if they move
    regions: np.ndarray | None = None  # the prediction on a grid over the window


@dataclass(frozen=True, eq=False)
class Animation:
    """`plane` has a place for every row; `drawn` lists those that the frames show, in order."""

    plane: Projection
    window: Window
    groups: list[Group]
    drawn: np.ndarray
    frames: list[Frame]


def build_animation(trace: Trace, most: int) -> Animation:
    """Up to `most` frames, the first and last included.

    A flat view cannot hold the many hyperplanes of a run on three or more features. There the
    boundary stays put, and the points move to their true distances from it.
    """
    data, plane = trace.data, project(trace.data, {})
    moving = is_linear(trace) and data.d > 2
    if moving:
        most = min(most, _MOVING_VALUES // min(data.n, _POINTS))
    elif not is_linear(trace):
        most = min(most, _REGION_FRAMES if data.d <= 2 else _REPLAYED_FRAMES)
    past = history(trace, most) if is_linear(trace) else None
    frames = _list_frames(trace, past.k if past else choose_moments(trace, most))
    classes = group_classes(data, _POINTS, keep=np.concatenate([frame.rows for frame in frames]))
    drawn = np.concatenate([group.rows for group in classes])
    window = plane.fit_window(origin=bool(past and not moving and not trace.learner.rule.bias))
    if past and is_linear(trace):
        frames = [
            replace(
                f,
                details=[*f.details, words],
                line=plane.project_line(w, b),
                everywhere=int(np.sign(b)),
            )
            for f, words, w, b in zip(
                frames, _describe_weights(trace, past), past.w, past.b, strict=True
            )
        ]
        if moving:
            return _move_points(trace, past, Animation(plane, window, classes, drawn, frames))
    else:
        frames = [_replay(_until(trace, frame.k), frame, plane, window) for frame in frames]
    return Animation(plane, window, classes, drawn, frames)


def _list_frames(trace: Trace, counts: np.ndarray) -> list[Frame]:
    passes, total = trace.passes, f"{trace.updates:,}" + " so far" * (not trace.converged)
    noun = "Mistake" if trace.updates == trace.mistakes else "Update"
    frames = [Frame(0, np.zeros(0, int), "Start", [])]
    for k in counts[1:].tolist():
        first = int(np.searchsorted(passes, passes[k - 1])) if trace.order.batched else k - 1
        rows, where = trace.indices[first:k], f"pass {passes[k - 1] + 1:,}"
        if len(rows) > 1:
            heading = f"{noun}s {first + 1:,} to {k:,} of {total}: {where}, in one update"
            frames.append(Frame(k, rows[:20], heading, []))
            continue
        heading = (
            f"{noun} {k:,} of {total}: {where}, row {rows[0] + 1:,} ({KINDS[trace.codes[k - 1]]})"
        )
        data = trace.data
        x = format_equality("x", data.matrix.rows(rows)[0][: _LISTED + 1].fractions(), _LISTED)
        y = cut_text(data.labels.decode(data.y[rows])[0], 30)
        frames.append(Frame(k, rows, heading, [f"{x}, label {y}"]))
    return frames


def _describe_weights(trace: LinearTrace, past: History) -> list[str]:
    """The weights in each frame, exactly if the run is short."""
    rule, initial, d = trace.learner.rule, trace.initial, trace.data.d
    exact = trace.mistakes * d <= EXACT_VALUES
    ws = past.w[:, : _LISTED + 1].tolist()
    ws[0] = (
        [Fraction(0)] * len(ws[0]) if initial.w is None else initial.w[: _LISTED + 1].fractions()
    )
    if exact and trace.mistakes:
        progression = trace.exact_progression
        ws[1:] = [progression[k - 1] for k in past.k[1:]]
    if trace.data.matrix.values.size <= EXACT_VALUES:
        ws[-1] = trace.weights.w[: _LISTED + 1].fractions()
    net = np.concatenate([[0], np.cumsum(trace.data.y[trace.indices])])[past.k].tolist()
    offsets = [format_equality("b", initial.b + rule.offset_step * n) for n in net]
    return [
        format_equality("w", w, _LISTED) + f", {b}" * bool(rule.bias)
        for w, b in zip(ws, offsets, strict=True)
    ]


def _replay(trace: Trace, frame: Frame, plane: Projection, window: Window) -> Frame:
    """The frame, with what this much of the run has learnt and where it predicts what."""
    learnt = [
        format_equality(name, array.tolist(), _LISTED)
        for name, value in trace.learned().items()
        if (array := np.array(value, object)).ndim <= 1
    ]
    regions = predict_grid(trace, plane, window, halvings=2)
    return replace(frame, details=[*frame.details, ", ".join(learnt)], regions=regions)


def _move_points(trace: Trace, past: History, animation: Animation) -> Animation:
    data, unit, sizes = trace.data, animation.plane.unit, measure_lengths(past.w)
    divisors = np.where(sizes > 0, sizes, np.inf)
    distances = densify((past.w / divisors[:, None]) @ data.X[animation.drawn].T / unit)
    distances += (past.b / divisors / unit)[:, None]
    frames = [
        replace(frame, across=across, line=np.array([1.0, 0, 0]) if size else None)
        for frame, across, size in zip(animation.frames, distances, sizes, strict=True)
    ]
    points = np.column_stack([np.zeros(data.n), np.arange(1, data.n + 1)])
    names = append_unit("signed distance from the boundary", unit), "row"
    half = np.array([1.08 * np.abs(distances).max() or 1, 0.53 * data.n + 0.5])
    window = np.array([0, (data.n + 1) / 2]), half
    plane = replace(animation.plane, names=names, points=points)
    return replace(animation, plane=plane, window=window, frames=frames)


def _until(trace: Trace, k: int) -> Trace:
    """The run as if stopped after k updates. A trace derives everything from its record."""
    if k == trace.updates:
        return trace
    visits, epochs = (int(trace.steps[k - 1]) + 1, int(trace.passes[k - 1]) + 1) if k else (0, 0)
    if trace.order.batched:
        visits = epochs * trace.order.length(trace.data.n)
    record = {name: array[:k] for name, array in arrays_of(trace).items()}
    return replace(trace, **record, visits=visits, epochs=epochs, status="stopped", cycle=None)
