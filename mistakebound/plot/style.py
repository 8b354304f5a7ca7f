"""Colours, axes and text. Every setting is made on an artist, never on matplotlib's defaults."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from mistakebound.errors import InputError, quote

# Okabe and Ito's colours. Shape or dashes always carry the same distinction.
BLUE, RED, GREEN, PINK, ORANGE = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"
INK, GREY = "#222222", "#808080"
COLOURS = (BLUE, RED, GREEN, PINK, ORANGE, "#56B4E9", INK)
MARKERS = ("o", "s", "D", "P", "v", "*", "p", "h")
DASHES = ("-", "--", "-.", ":")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
AS_WRITTEN: dict[str, Any] = {"usetex": False, "parse_math": True}  # what `plain` escapes for


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.4)) -> Axes:
    """`ax`, or the axes of a new pyplot figure."""
    if ax is None:
        import matplotlib.pyplot as plt

        return plt.subplots(figsize=size, layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not {quote(ax)}")
    return ax


def look(k: int) -> tuple[str, str]:
    """The colour and marker of the k-th group."""
    return COLOURS[k % len(COLOURS)], MARKERS[k % len(MARKERS)]


def brief(value: object, width: int = 60) -> str:
    """A user's value on one short line."""
    words = " ".join("".join(c if c.isprintable() else " " for c in str(value)).split())
    return words if len(words) <= width else words[: width - 1] + "…"


def plain(value: object, width: int = 60) -> str:
    """A user's value, escaped: matplotlib reads $...$ as a formula and hides labels like _this."""
    words = brief(value, width).replace("$", r"\$")
    return " " * words.startswith("_") + words


def number(value: float, digits: int = 4) -> str:
    """A number for a label.

    >>> number(2.51286), number(12345.6), number(-3.2e-9)
    ('2.513', '12,346', '−3.2×10⁻⁹')
    """
    if 10 ** (digits - 1) <= abs(value) < 1e7:
        return f"{value:,.0f}".replace("-", "−")
    mantissa, _, power = f"{value + 0.0:.{digits}g}".partition("e")
    if power:
        mantissa = f"{mantissa}×10{str(int(power)).translate(_RAISED)}"
        mantissa = mantissa.replace("1×", "") if mantissa.lstrip("-").startswith("1×") else mantissa
    return mantissa.replace("-", "−")


def unit_for(size: float) -> float:
    """1, or a power of ten to measure in if numbers of this size are too extreme to draw."""
    return (
        1.0 if size == 0 or 1e-6 < size < 1e9 else 10.0 ** max(math.floor(math.log10(size)), -307)
    )


def in_units(name: str, unit: float) -> str:
    return name if unit == 1 else f"{name} (in units of {number(unit)})"


def count_scale(axis: Any) -> None:
    """Whole-number ticks, fewer if they are long. Call it after drawing."""
    most = 6 if axis.get_view_interval()[1] < 1e5 else 4
    axis.set_major_locator(MaxNLocator(most, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(lambda v, _: f"{round(v):,}" if abs(v) < 1e10 else number(v))


def few_ticks(ax: Axes) -> None:
    ax.locator_params(nbins=6, steps=[1, 2, 5, 10])


def log_scale(ax: Axes, which: str, linear_below: float | None = None, limits: Any = None) -> None:
    """A logarithmic axis, linear near zero if it has to show zero. Call it after drawing."""
    rescale, axis = getattr(ax, f"set_{which}scale"), getattr(ax, f"{which}axis")
    if linear_below is None:
        rescale("log")
    else:
        rescale("symlog", linthresh=linear_below, linscale=0.6)
    ax.autoscale_view()
    low, high = getattr(ax, f"set_{which}lim")(limits or axis.get_view_interval())
    if linear_below is None:
        steps = range(1, 10) if high < 5 * low else (1, 2, 5) if high < 200 * low else (1,)
        axis.set_major_locator(LogLocator(subs=tuple(steps)))
    axis.get_major_locator().set_params(numticks=6 if which == "x" else 9)
    label = _power if high > 2e6 and (linear_below or low) < high / 200 else number
    axis.set_major_formatter(FuncFormatter(lambda value, _: label(value)))
    axis.set_minor_locator(NullLocator())


def _power(value: float) -> str:
    if abs(value) in (0, 1, 10):
        return number(value)
    return "−" * int(value < 0) + "10" + str(round(math.log10(abs(value)))).translate(_RAISED)


def finish(ax: Axes, x: str, y: str, title: str | None = None, *, legend: str = "best") -> Axes:
    """Label the axes. `legend` is a location, or "below"."""
    ax.set_xlabel(x, **AS_WRITTEN)
    ax.set_ylabel(y, **AS_WRITTEN)
    if title is not None:
        ax.set_title(_lines(title, _room(ax)), fontsize="medium", y=1, **AS_WRITTEN)
    ax.spines[["top", "right"]].set_visible(False)
    handles, labels = ax.get_legend_handles_labels()
    if handles:
        add_legend(ax, handles, labels, legend)
    return ax


def add_legend(ax: Axes, handles: Sequence[Any], labels: Sequence[str], where: str) -> None:
    place: dict[str, Any] = {"loc": where, "framealpha": 0.85, "edgecolor": "none"}
    if where == "below":
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4.6}
        place |= {"ncols": 2, "frameon": False, "columnspacing": 1.2}
    for words in ax.legend(handles, labels, fontsize="small", **place).get_texts():
        words.update(AS_WRITTEN)


def heading(figure: Figure, title: str, footnote: str = "") -> None:
    """Words above and below a whole figure. Neither needs escaping."""
    inches = figure.get_figwidth()
    figure.suptitle(_lines(title, 10 * inches), **AS_WRITTEN)
    if footnote:
        figure.supxlabel(
            _lines(footnote, 15 * inches), fontsize="small", color="#555555", **AS_WRITTEN
        )


def note(ax: Axes, words: str) -> None:
    """A line of the legend with no symbol."""
    ax.plot([], [], linestyle="none", label=words)


def explain(ax: Axes, words: str) -> Axes:
    """Fill the axes with the reason that there is nothing to draw."""
    lines = _lines(words[:1].upper() + words[1:], _room(ax))
    ax.text(0.5, 0.5, lines, ha="center", va="center", transform=ax.transAxes, **AS_WRITTEN)
    ax.set_axis_off()
    return ax


def _room(ax: Axes) -> float:
    """About how many letters fit across the axes."""
    return 13 * ax.get_position(original=True).width * ax.figure.bbox.width / ax.figure.dpi


def _lines(words: str, width: float) -> str:
    """Text wrapped and escaped."""
    wrapped = (textwrap.wrap(line, max(int(width), 30)) for line in words.splitlines())
    return "\n".join(plain(line, 400) for lines in wrapped for line in lines)
