"""Reading a sweep's table, or a report's, for drawing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from mistakebound.errors import InputError, check_choice
from mistakebound.plot.style import number, plain

if TYPE_CHECKING:
    import pandas as pd

UNFINISHED = "unfinished: at least this many"
_GROUPS = 24


def table_of(source: Any) -> "pd.DataFrame":
    """The runs, with `final` saying whose counts are. Only `mistakes` must be among the columns."""
    table = getattr(source, "table", source) if not hasattr(source, "columns") else source
    if "mistakes" not in getattr(table, "columns", ()):
        raise InputError("expected a sweep's table or a report, with a column of mistakes")
    converged = table["status"] == "converged" if "status" in table else True
    # A report knows which counts are stated for so many passes; its parts keep that as `final`.
    final = table.get("final", converged) if table is source else source.finished
    bound = table["bound"].astype(float) if "bound" in table else np.nan
    return table.assign(final=final, bound=bound).reset_index(drop=True)


def column(table: "pd.DataFrame", name: str, option: str) -> "pd.Series":
    return table[check_choice(name, option, [str(label) for label in table.columns])]


def grouped(table: "pd.DataFrame", by: str | None) -> Iterator[tuple[str, "pd.DataFrame"]]:
    """Each group's name and runs. Unless `by` names a column, different learners are groups."""
    if by is None and ("learner" not in table or table["learner"].nunique() < 2):
        return iter([("", table)])
    keys = column(table, by or "learner", "by")
    if keys.nunique() > _GROUPS:
        raise InputError(f"{by} has {keys.nunique():,} values; {_GROUPS} can be told apart at most")
    parts = table.groupby(keys, sort=False, dropna=False)
    return ((plain(key if isinstance(key, str) else f"{by} = {key}"), runs) for key, runs in parts)


def span(values: Any) -> str:
    return " to ".join(dict.fromkeys([number(values.min()), number(values.max())]))
