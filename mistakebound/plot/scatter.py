"""The points of each class, and the regions where a learner of any kind predicts each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D

from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError
from mistakebound.plot import style
from mistakebound.plot.projection import Projection, Window, clip_sides
from mistakebound.readouts import Readout
from mistakebound.text.words import cut_text
from mistakebound.trace import Trace

_NAMED_CLASSES = 12
TINT = 0.09
_COARSE = 33


@dataclass(frozen=True, eq=False)
class Group:
    """The rows of one class that are drawn, and how."""

    code: int
    name: str
    rows: np.ndarray
    colour: str
    marker: str


def group_classes(data: Dataset, most: int = 4_000, keep: Any = ()) -> list[Group]:
    """The classes present, sampled evenly down to about `most` rows plus those to `keep`."""
    found, multiclass = [], data.labels.multiclass
    codes = np.unique(data.y).tolist()
    for code in codes if multiclass else codes[::-1]:
        rows = np.flatnonzero(data.y == code)
        sample = rows if data.n <= most else rows[:: -(-len(rows) * len(codes) // most)]
        sample = np.union1d(sample, [row for row in keep if data.y[row] == code]).astype(int)
        name = cut_text(data.classes[code if multiclass else int(code > 0)], 30)
        if not multiclass:
            sign = "+1" if code > 0 else "−1"
            name = f"y = {sign}" if data.classes == (-1, 1) else f"{name} ({sign})"
        if len(sample) < len(rows):
            name += f", {len(sample):,} of {len(rows):,}"
        found.append(
            Group(code, name, sample, *style.get_look(code if multiclass else int(code < 0)))
        )
    return found


def draw_points(ax: Axes, classes: list[Group], plane: Projection, window: Window) -> list[Line2D]:
    """Draw the classes, and fix the axes on the window."""
    n = len(plane.points)
    size = 7 if n <= 30 else 4.5 if n <= 400 else 2.5
    marks: dict[str, Any] = {"ms": size, "mec": "white", "mew": size / 14, "zorder": 3}
    if n > 400:  # so that no class buries another, or the boundary
        marks |= {"mew": 0, "alpha": 0.5, "zorder": 1.5}
    lines = []
    for k, group in enumerate(classes):
        label = style.escape(group.name, 70) if k < _NAMED_CLASSES else None
        xs, ys = plane.points[group.rows].T
        lines += ax.plot(
            xs, ys, group.marker, color=group.colour, label=label, gid="points", **marks
        )
    (x, y), (across, up) = window
    ax.set(xlim=(x - across, x + across), ylim=(y - up, y + up))
    style.thin_ticks(ax)
    if not plane.names[1]:
        ax.set_yticks([])
    elif across == up:
        ax.set_aspect("equal")
    return lines


def draw_sides(ax: Axes, line: np.ndarray | None, everywhere: float, window: Window) -> Artist:
    """Tint each side of the line with the class that it predicts."""
    tints = [to_rgba(style.get_look(k)[0], TINT) for k in (0, 1)]
    parts = clip_sides(line, everywhere, window)
    tinted = PolyCollection(parts, facecolors=tints, edgecolors="none", zorder=0, gid="sides")
    return ax.add_collection(tinted, autolim=False)


def draw_regions(
    ax: Axes, classes: list[Group], predicted: np.ndarray, window: Window
) -> list[Artist]:
    """Tint and outline where a grid of predictions has each class."""
    (xs, ys), drawn = lay_grid(window, len(predicted)), []
    for group in classes:
        inside = (predicted == group.code).astype(float)
        if inside.any():
            tint = [to_rgba(group.colour, 1.5 * TINT)]
            drawn.append(ax.contourf(xs, ys, inside, [0.5, 1.5], colors=tint, zorder=0))
            drawn[-1].set_gid("region")
        if 0 < inside.mean() < 1:
            drawn.append(ax.contour(xs, ys, inside, [0.5], colors=style.INK, linewidths=1))
    return list(drawn)


def lay_grid(window: Window, size: int) -> list[np.ndarray]:
    """The xs and ys of a grid on a window, as short decimals: those are quick to score exactly."""
    return [
        np.round(np.linspace(centre - half, centre + half, size), 4 - int(np.log10(half)))
        for centre, half in zip(*window, strict=True)
    ]


def predict_grid(
    trace: Trace, made: int, plane: Projection, window: Window, halvings: int
) -> np.ndarray | None:
    """The prediction over a grid once this many updates are made, a row for each y.

    None if there are over two features, or the learner takes only certain points, such as votes.
    """
    try:
        return _refine_grid(trace, made, plane, window, halvings) if trace.data.d <= 2 else None
    except InputError:
        return None


def _refine_grid(
    trace: Trace, made: int, plane: Projection, window: Window, halvings: int
) -> np.ndarray:
    """Halve a coarse grid again and again. Exact predictions are costly, so new places are asked
    about only beside a change of class or a row that was learnt from.
    """
    predict = Readout(trace.data, trace.history.find_classifier(made)).predict
    size = (_COARSE - 1) * 2**halvings + 1
    xs, ys = lay_grid(window, size)
    if trace.data.d == 1:
        return np.tile(predict(xs[:, None] * plane.unit), (size, 1))
    learnt = (plane.points[np.unique(trace.indices[:made])] - window[0]) / window[1] / 2 + 0.5
    known = np.zeros((_COARSE, _COARSE), int)
    doubtful: Any = np.ones(known.shape, bool)
    for stride in 2 ** np.arange(halvings, -1, -1):
        rows, columns = np.nonzero(doubtful)
        if len(rows):
            places = np.column_stack([xs[columns * stride], ys[rows * stride]])
            known[rows, columns] = predict(places * plane.unit)
        if stride > 1:
            doubtful = _find_changes(known)
            doubtful[tuple(np.rint(learnt[:, ::-1].T * (len(known) - 1)).astype(int))] = True
            known, doubtful = _double(known), _shift_around(_double(doubtful)).any(axis=0)
            doubtful[::2, ::2] = False
    return known


def _shift_around(grid: np.ndarray) -> np.ndarray:
    """The grid shifted to each of its nine neighbouring places."""
    padded, size = np.pad(grid, 1, "edge"), len(grid)
    return np.array([padded[i : i + size, j : j + size] for i in range(3) for j in range(3)])


def _find_changes(grid: np.ndarray) -> np.ndarray:
    return (_shift_around(grid) != grid).any(axis=0)


def _double(grid: np.ndarray) -> np.ndarray:
    return grid.repeat(2, axis=0).repeat(2, axis=1)[:-1, :-1]
