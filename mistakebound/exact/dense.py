"""Writing out in full what was kept sparse, unless it is too large to hold."""

from typing import Any

import numpy as np

from mistakebound import limits
from mistakebound.errors import InputError


def check_dense(what: str, rows: int, columns: int) -> None:
    if rows * columns > limits.HISTORY_VALUES:
        size = f"{rows:,} x {columns:,}"
        raise InputError(f"{what} of {size} is past {limits.HISTORY_VALUES:,} values")


def densify(X: Any) -> np.ndarray:
    """An array, or a sparse matrix made into one."""
    if isinstance(X, np.ndarray):
        return X
    check_dense("a dense copy", *X.shape)
    return X.toarray()
