"""A run's frames as a GIF, or as one HTML page that needs no network.

The page's script only draws what is worked out here.
"""

import json
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D
from PIL import Image

from mistakebound.plot import style
from mistakebound.plot.frames import Animation, Frame, build_animation
from mistakebound.plot.projection import clip_line, clip_sides
from mistakebound.plot.scatter import Group, draw_points, draw_regions, draw_sides
from mistakebound.plot.style import GREY, INK, escape, get_look
from mistakebound.plot.traces import describe_bound, describe_conventions, describe_run, name_update
from mistakebound.text.words import format_rounded
from mistakebound.trace import Trace

_GIF_FRAMES = 80
_PAGE_FRAMES = 2_000
_SIZE = 1_000  # of the window, in the units of the page's SVG


def write_gif(trace: Trace, path: Path) -> None:
    animation = build_animation(trace, _GIF_FRAMES)
    figure = Figure((6.4, 7.2), dpi=90, layout="constrained", facecolor="white")
    canvas, ax = FigureCanvasAgg(figure), figure.subplots()
    style.label_figure(figure, describe_run(trace))
    points = draw_points(ax, animation.groups, animation.plane, animation.window)
    ax.plot([], [], "o", markersize=9, label=f"the {name_update(trace)}", **style.RING)
    if any(frame.line is not None for frame in animation.frames):
        ax.plot([], [], color=INK, label="boundary after it")
        if animation.frames[0].across is None:
            ax.plot([], [], "--", color=GREY, label="in the frame before")
    style.label_axes(ax, *animation.plane.names, legend="below")
    height = max(2, *(len(frame.details) for frame in animation.frames))
    room = "Start\nx" + "\nw" * (height - 1)
    caption = ax.set_title(room, fontsize="medium", loc="left", **style.AS_WRITTEN)

    # The axes are laid out and drawn once; each frame adds only what changes.
    caption.set_alpha(0)
    for line in points:
        line.set_animated(True)
    canvas.draw()
    caption.set_alpha(1)
    background, images = canvas.copy_from_bbox(figure.bbox), []
    for before, frame in pairwise([animation.frames[0], *animation.frames]):
        canvas.restore_region(background)
        lines = [frame.heading, *frame.details, *[""] * (height - len(frame.details))]
        caption.set_text("\n".join(escape(words, 72) for words in lines))
        places = animation.plane.points
        if frame.across is not None:
            places[animation.drawn, 0] = frame.across
        for line, group in zip(points, animation.groups, strict=True):
            line.set_data(*places[group.rows].T)
        passing = [
            *_draw_boundaries(ax, animation, frame, before),
            *ax.plot(*places[frame.rows].T, "o", markersize=15, markeredgewidth=1.6, **style.RING),
        ]
        for artist in [*passing, *points, caption]:
            ax.draw_artist(artist)
        for artist in passing:
            artist.remove()
        images.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    _save_gif(images, path)


def _draw_boundaries(ax: Axes, animation: Animation, frame: Frame, before: Frame) -> list[Artist]:
    if frame.regions is not None:
        return draw_regions(ax, animation.groups, frame.regions, animation.window)
    return [
        draw_sides(ax, frame.line, frame.everywhere, animation.window),
        *ax.plot(*clip_line(before.line, animation.window).T, "--", color=GREY, linewidth=1.2),
        *ax.plot(*clip_line(frame.line, animation.window).T, color=INK, linewidth=1.8),
    ]


def _save_gif(images: list[Image.Image], path: Path) -> None:
    """One palette for all frames keeps colours steady. The last frame lingers."""
    palette = images[-1].quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    pause = min(max(16_000 // len(images), 200), 1_200)
    durations = [pause] * len(rest) + [3_000]
    first.save(
        path, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False
    )


def write_page(trace: Trace, path: Path) -> None:
    animation = build_animation(trace, _PAGE_FRAMES)
    title, summary = describe_run(trace).split("\n", 1)
    place = {row: k for k, row in enumerate(animation.drawn.tolist())}
    sampled = len(animation.frames) <= _count_updates(trace)
    run = {
        "title": title,
        "summary": summary,
        "ring": f"the {name_update(trace)}",
        "notes": [
            *[f"Shown: {len(animation.frames) - 1:,} of the {_count_updates(trace):,} updates."]
            * sampled,
            describe_bound(trace),
            describe_conventions(trace),
        ],
        "axes": [
            {"name": animation.plane.names[k], "ticks": _place_ticks(animation, k)} for k in (0, 1)
        ],
        "classes": [_export_class(group) for group in animation.groups],
        "rows": (animation.drawn + 1).tolist(),
        "points": _scale(animation, animation.plane.points[animation.drawn]),
        "frames": [_export_frame(animation, frame, place) for frame in animation.frames],
    }
    # With no "<" in it, no label can end the script element or open a comment.
    payload = json.dumps(run, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")
    template = files(__package__).joinpath("page.html").read_text("utf-8")
    path.write_text(template.replace("{{run}}", payload), "utf-8", newline="\n")


def _count_updates(trace: Trace) -> int:
    return len(np.unique(trace.passes)) if trace.order.batched else trace.updates


def _scale(animation: Animation, points: np.ndarray) -> list[list[float]]:
    centre, half = animation.window
    return np.round(_SIZE / 2 * (1 + (points - centre) / half * [1, -1]), 1).tolist()


def _place_ticks(animation: Animation, k: int) -> list[tuple[float, str]]:
    name, centre, half = animation.plane.names[k], animation.window[0][k], animation.window[1][k]
    locator = MaxNLocator(6, steps=[1, 2, 5, 10], integer=name == "row")
    values = [
        v for v in locator.tick_values(centre - half, centre + half) if abs(v - centre) <= half
    ]
    digits = 4 + int(np.log10(1 + abs(centre) / half))
    places = _scale(animation, np.column_stack([values, values]))
    return [(p[k], format_rounded(v, digits)) for p, v in zip(places, values, strict=True) if name]


def _export_class(group: Group) -> dict[str, Any]:
    marker = MarkerStyle(group.marker)
    (corners,) = marker.get_path().to_polygons(marker.get_transform() + Affine2D().scale(100))
    outline = np.asarray(corners) / [50, -50]  # curves are flattened to within a unit
    return {
        "name": group.name,
        "colour": group.colour,
        "size": len(group.rows),
        "shape": outline.round(2).tolist(),
    }


def _export_frame(animation: Animation, frame: Frame, place: dict[int, int]) -> dict[str, Any]:
    shown: dict[str, Any] = {
        "heading": frame.heading,
        "details": frame.details,
        "rings": [place[row] for row in frame.rows.tolist()],
        "line": _write_path(animation, clip_line(frame.line, animation.window)),
    }
    if frame.regions is None:
        parts = zip(clip_sides(frame.line, frame.everywhere, animation.window), (0, 1), strict=True)
        shown["regions"] = [
            (get_look(k)[0], _write_path(animation, corners)) for corners, k in parts
        ]
    else:
        shown["regions"] = [
            (g.colour, _write_cells(frame.regions == g.code)) for g in animation.groups
        ]
    if frame.across is not None:
        shown["across"] = [round(x) for x, _ in _scale(animation, np.outer(frame.across, [1, 0]))]
    return shown


def _write_path(animation: Animation, corners: np.ndarray) -> str:
    return "M" * bool(len(corners)) + "L".join(
        f"{x:g} {y:g}" for x, y in _scale(animation, corners)
    )


def _write_cells(inside: np.ndarray) -> str:
    """An SVG path over a grid's true cells, a rectangle for each stretch of a row."""
    cell = _SIZE / (len(inside) - 1)
    rows, edges = np.nonzero(np.diff(inside[::-1], prepend=False, append=False))
    stretches = zip(*(cell * (v - 0.5) for v in (rows[::2], edges[::2], edges[1::2])), strict=True)
    return "".join(f"M{a:.0f} {y:.0f}H{b:.0f}V{y + cell:.0f}H{a:.0f}z" for y, a, b in stretches)
