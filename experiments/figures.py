"""The look that the figures share. They are drawn at the width of the paper's text."""

from collections.abc import Callable
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.tables import RESULTS
from mistakebound.plot import style
from mistakebound.storage import replacing

TITLES = {"origin": "Through the origin", "classic": "With a bias", "margin": "Margin Perceptron"}
BOUND: dict[str, Any] = {"color": style.INK, "linestyle": "--", "linewidth": 0.9, "zorder": 3}
_WIDTH = 6.5  # inches
_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
}


def save(name: str, draw: Callable[[Figure], None]) -> None:
    """Write a PDF for the paper and a PNG for the index, neither with a date in it."""
    with mpl.rc_context(_SETTINGS):
        figure = Figure(layout="constrained")
        draw(figure)
        for suffix, metadata in ("pdf", {"CreationDate": None}), ("png", {}):
            with replacing(RESULTS / f"{name}.{suffix}") as scratch:
                figure.savefig(scratch, dpi=200, metadata=metadata)


def panels(
    figure: Figure, height: float, rows: int, columns: int, width: float = 1, **options: Any
) -> Any:
    """A grid of axes, `height` inches tall and a share `width` of the text wide."""
    figure.set_size_inches(width * _WIDTH, height)
    return figure.subplots(rows, columns, **options)


def series(k: int) -> dict[str, Any]:
    """The colour and marker of the k-th line."""
    return dict(zip(("color", "marker"), style.get_look(k), strict=True))


def counts(ax: Axes, x: Any, rows: Any, k: int, name: str) -> None:
    """The mean mistakes of summarised runs, in a band from the least to the most."""
    look = series(k)
    ax.plot(x, rows["mean"], label=name, **look)
    ax.fill_between(x, rows["least"], rows["most"], color=look["color"], alpha=0.15, linewidth=0)


def counts_and_bound(ax: Axes, x: Any, rows: Any, k: int, name: str) -> None:
    counts(ax, x, rows, k, name)
    ax.plot(x, rows["bound"], **BOUND | {"color": series(k)["color"]})


def label(ax: Axes, x: str, y: str = "", title: str = "", *, log: str = "") -> None:
    """Name the axes, and make those in `log` logarithmic."""
    ax.set(xlabel=x, ylabel=y, title=title)
    for which in log:
        getattr(ax, f"set_{which}scale")("log")
        getattr(ax, f"{which}axis").set_minor_locator(mpl.ticker.NullLocator())


def legend_below(figure: Figure, *axes: Axes) -> None:
    """One legend for the labels of several panels."""
    pairs = (zip(*ax.get_legend_handles_labels(), strict=True) for ax in axes)
    handles = {words: handle for pair in pairs for handle, words in pair}
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=min(len(handles), 6))
