"""Writing a run to a file. Figures made here never meet pyplot, so no screen is needed."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mistakebound.core.trace import Trace
from mistakebound.errors import InputError, quote
from mistakebound.plot import style
from mistakebound.plot.animation import write_gif
from mistakebound.plot.counts import cumulative, per_pass
from mistakebound.plot.history import checked, conventions, headline, is_linear
from mistakebound.plot.page import write_page
from mistakebound.plot.space import boundary
from mistakebound.plot.squeeze import proof
from mistakebound.plot.weights import weight_path
from mistakebound.storage import PathLike, replacing

_FIGURES: dict[str, dict[str, Any]] = {
    ".png": {"pil_kwargs": {"compress_level": 3}},
    ".pdf": {"metadata": {"CreationDate": None}},
    ".svg": {"metadata": {"Date": None}},
}
_WRITERS: dict[str, Callable[[Trace, Path], None]] = {
    ".gif": write_gif,
    ".html": write_page,
    ".htm": write_page,
}


def save_run(trace: Trace, path: PathLike) -> None:
    """Write a run's figure (.png, .pdf, .svg), animation (.gif) or stepping page (.html)."""
    suffix = check_suffix(path)
    if suffix in _FIGURES:
        save_figure(run_figure(trace), path)
        return
    with replacing(path) as scratch:
        _WRITERS[suffix](checked(trace), scratch)


def check_suffix(path: PathLike) -> str:
    """The suffix, if `save_run` can write it. Call this to refuse a name before a long run."""
    suffix = Path(path).suffix.lower()
    if suffix not in _FIGURES | _WRITERS:
        name = quote(Path(path).name)
        raise InputError(f"cannot draw to {name}: end it with .png, .pdf, .svg, .gif or .html")
    return suffix


def run_figure(trace: Trace) -> Figure:
    """Every plot that suits the run, on one sheet, with the conventions that it used."""
    if is_linear(checked(trace)):
        figure = Figure((15, 9), layout="constrained")
        panels = figure.subplot_mosaic("bbwwpp;ccceee", height_ratios=[2, 1])
    else:
        figure = Figure((11.5, 7), layout="constrained")
        panels = figure.subplot_mosaic("bc;be")
    plots: dict[Any, Any] = {
        "b": boundary,
        "w": weight_path,
        "p": proof,
        "c": cumulative,
        "e": per_pass,
    }
    for key, ax in panels.items():
        fill(ax, plots[key], trace)
    style.heading(figure, headline(trace).replace("\n", ": "), conventions(trace))
    return figure


def fill(ax: Axes, plot: Callable[..., Axes], source: object) -> None:
    """Draw one panel of a sheet, or the reason that the plot declines."""
    try:
        plot(source, ax=ax).set_title("")
    except InputError as declined:
        ax.clear()
        style.explain(ax, str(declined))


def save_figure(figure: Figure, path: PathLike) -> None:
    suffix = Path(path).suffix.lower()
    with replacing(path) as scratch:
        figure.savefig(scratch, format=suffix[1:], dpi=110, **_FIGURES[suffix])
