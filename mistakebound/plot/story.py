"""A run as a sequence of frames, for the animation and the page alike. Rows count from 1 here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from mistakebound.core.trace import Trace
from mistakebound.engine.record import arrays_of
from mistakebound.engine.state import KINDS
from mistakebound.exact.dense import densify
from mistakebound.exact.numbers import nearest
from mistakebound.families.linear.trace import LinearTrace
from mistakebound.plot.classes import Group, groups
from mistakebound.plot.history import (
    EXACT_VALUES,
    History,
    history,
    is_linear,
    lengths,
    moments,
)
from mistakebound.plot.plane import Plane, Window, plane_of
from mistakebound.plot.regions import predictions
from mistakebound.plot.style import brief, in_units, number
from mistakebound.text.words import format_number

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
    line: np.ndarray | None = None  # as `Plane.line` gives it
    everywhere: int = 0  # the prediction when there is no line
    across: np.ndarray | None = None  # where the drawn rows lie, if they move
    regions: np.ndarray | None = None  # the prediction on a grid over the window


@dataclass(frozen=True, eq=False)
class Story:
    """`points` has a place for every row; `drawn` lists those that the frames show, in order."""

    plane: Plane
    window: Window
    groups: list[Group]
    drawn: np.ndarray
    frames: list[Frame]


def story_of(trace: Trace, most: int) -> Story:
    """Up to `most` frames, the first and last included.

    A flat view cannot hold the many hyperplanes of a run on three or more features. There the
    boundary stays put, and the points move to their true distances from it.
    """
    data, plane = trace.data, plane_of(trace.data, {})
    moving = is_linear(trace) and data.d > 2
    if moving:
        most = min(most, _MOVING_VALUES // min(data.n, _POINTS))
    elif not is_linear(trace):
        most = min(most, _REGION_FRAMES if data.d <= 2 else _REPLAYED_FRAMES)
    past = history(trace, most) if is_linear(trace) else None
    frames = _frames(trace, past.k if past else moments(trace, most))
    classes = groups(data, _POINTS, keep=np.concatenate([frame.rows for frame in frames]))
    drawn = np.concatenate([group.rows for group in classes])
    window = plane.frame(origin=bool(past and not moving and not trace.learner.rule.bias))
    if past and is_linear(trace):
        frames = [
            replace(
                f, details=[*f.details, words], line=plane.line(w, b), everywhere=int(np.sign(b))
            )
            for f, words, w, b in zip(frames, _weights(trace, past), past.w, past.b, strict=True)
        ]
        if moving:
            return _with_moving_points(trace, past, Story(plane, window, classes, drawn, frames))
    else:
        frames = [_replayed(_until(trace, frame.k), frame, plane, window) for frame in frames]
    return Story(plane, window, classes, drawn, frames)


def _frames(trace: Trace, counts: np.ndarray) -> list[Frame]:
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
        x = _vector(data.matrix.rows(rows)[0][: _LISTED + 1].fractions())
        y = brief(data.labels.decode(data.y[rows])[0], 30)
        frames.append(Frame(k, rows, heading, [f"x {x}, label {y}"]))
    return frames


def _weights(trace: LinearTrace, past: History) -> list[str]:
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
    offsets = [_vector([initial.b + rule.offset_step * n], "{}") for n in net]
    return [
        f"w {_vector(w)}" + f", b {b}" * bool(rule.bias) for w, b in zip(ws, offsets, strict=True)
    ]


def _vector(values: Sequence[Any], brackets: str = "({})") -> str:
    """An equals sign and exact numbers if they are short to write, or else ≈ and floats."""
    shown = values[:_LISTED]
    rational = [Fraction(v) for v in shown if isinstance(v, Fraction | int)]
    small = [v for v in rational if abs(v) + v.denominator < 1e10]
    words = [format_number(v).replace("-", "−") for v in small]
    exact = len(words) == len(shown) and all(len(word) <= 10 for word in words)
    if not exact:
        words = [number(nearest(v) if isinstance(v, Fraction | int) else v) for v in shown]
    return "≈="[exact] + " " + brackets.format(", ".join(words + ["…"] * (len(values) > _LISTED)))


def _replayed(trace: Trace, frame: Frame, plane: Plane, window: Window) -> Frame:
    """The frame, with what this much of the run has learnt and where it predicts what."""
    learnt = [
        f"{name} {_vector(array.reshape(-1).tolist(), '({})' if array.ndim else '{}')}"
        for name, value in trace.learned().items()
        if (array := np.array(value, object)).ndim <= 1
    ]
    regions = predictions(trace, plane, window, halvings=2)
    return replace(frame, details=[*frame.details, ", ".join(learnt)], regions=regions)


def _with_moving_points(trace: Trace, past: History, story: Story) -> Story:
    data, unit, sizes = trace.data, story.plane.unit, lengths(past.w)
    divisors = np.where(sizes > 0, sizes, np.inf)
    distances = densify((past.w / divisors[:, None]) @ data.X[story.drawn].T / unit)
    distances += (past.b / divisors / unit)[:, None]
    frames = [
        replace(frame, across=across, line=np.array([1.0, 0, 0]) if size else None)
        for frame, across, size in zip(story.frames, distances, sizes, strict=True)
    ]
    points = np.column_stack([np.zeros(data.n), np.arange(1, data.n + 1)])
    names = in_units("signed distance from the boundary", unit), "row"
    half = np.array([1.08 * np.abs(distances).max() or 1, 0.53 * data.n + 0.5])
    window = np.array([0, (data.n + 1) / 2]), half
    plane = replace(story.plane, names=names, points=points)
    return replace(story, plane=plane, window=window, frames=frames)


def _until(trace: Trace, k: int) -> Trace:
    """The run as if stopped after k updates. A trace derives everything from its record."""
    if k == trace.updates:
        return trace
    visits, epochs = (int(trace.steps[k - 1]) + 1, int(trace.passes[k - 1]) + 1) if k else (0, 0)
    if trace.order.batched:
        visits = epochs * trace.order.length(trace.data.n)
    record = {name: array[:k] for name, array in arrays_of(trace).items()}
    return replace(trace, **record, visits=visits, epochs=epochs, status="stopped", cycle=None)
