"""NumPy archives. Nothing is ever unpickled."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.data.labels import Labels, encode, folded
from mistakebound.errors import InputError, quote
from mistakebound.exact.convert import as_matrix
from mistakebound.exact.matrix import Matrix
from mistakebound.files.cells import LABEL_NAMES, number
from mistakebound.files.content import unpacking
from mistakebound.files.precision import Written
from mistakebound.files.spans import Spans

VERSION = 1
_POINTS = {"x", "data", "features"}


def load(raw: bytes) -> dict[str, np.ndarray]:
    with unpacking("NumPy file"):
        stored = np.load(io.BytesIO(raw), allow_pickle=False)
        if isinstance(stored, np.ndarray):
            return {"X": stored}
        return {name: array for name in stored if isinstance(array := stored[name], np.ndarray)}


def as_text(array: np.ndarray) -> str:
    """A lone array as a comma-separated table, in which one column is the label."""
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InputError("its one array is not a table of numbers; save two arrays, X and y")
    return "\n".join(",".join(map(str, row)) for row in array.tolist())


def read(
    arrays: dict[str, np.ndarray], *, label: Any, positive: Any, multiclass: bool
) -> tuple[Matrix, Labels, list[str] | None, str]:
    """The points, their labels, the features' names, and which arrays were used."""
    own = "mistakebound" in arrays
    if own and arrays["mistakebound"].tolist() != VERSION:
        raise InputError(f"its format is version {quote(arrays['mistakebound'])}, not {VERSION}")
    with unpacking("NumPy file"):
        if "indptr" in arrays:
            from scipy.sparse import csr_array

            if arrays.get("format", np.array("csr")).astype(str) != "csr":
                raise InputError("sparse points must be stored as CSR")
            parts = arrays["data"], arrays["indices"], arrays["indptr"]
            points, stored = "data", csr_array(parts, shape=tuple(arrays["shape"]))
            stored.check_format()
            matrix = as_matrix(stored)
        else:
            points = _pick(arrays, _POINTS, "points", [a for a in arrays if arrays[a].ndim == 2])
            matrix = as_matrix(arrays[points])
        n = matrix.shape[0]
        flat = [name for name in arrays if arrays[name].shape in ((n,), (n, 1)) and name != points]
        if label is None:
            target = _pick(arrays, LABEL_NAMES | {"y"}, "labels", [] if points == "data" else flat)
        else:
            target = _pick(arrays, {str(label).lower()}, f"labels {quote(label)}", [])
        y = arrays[target].astype(str) if arrays[target].dtype.kind == "S" else arrays[target]
        if y.dtype.kind == "U" and not own:
            y = np.array(folded(np.strings.strip(y).reshape(-1).tolist()))
        if own and "exact" in arrays:
            matrix = _exact(matrix, arrays["exact"].tobytes().decode().split("\n"))
        if own and "positive" in arrays and positive is None and not multiclass and target == "y":
            positive = arrays["positive"].item()
        names = arrays["names"].tolist() if own and "names" in arrays else None
        if names is not None and len(names) != matrix.shape[1]:
            raise InputError("its feature names do not match its points")
        labels = encode(y, positive=positive, multiclass=multiclass)
    return matrix, labels, names, f"features in array {points}; label in array {target}"


def _pick(arrays: dict[str, np.ndarray], usual: set[str], role: str, fitting: list[str]) -> str:
    found = [name for name in arrays if name.lower() in usual] or fitting
    if len(found) != 1:
        listed = quote(", ".join(arrays), 100)
        raise InputError(f"no one array holds the {role} among {listed}; save them as X and y")
    return found[0]


def _exact(matrix: Matrix, cells: list[str]) -> Matrix:
    if [float(number(cell)) for cell in cells] != matrix.values.tolist():
        raise InputError("its exact values do not match its floats")
    return Matrix(matrix.floats, Written(Spans.of(cells), ",", [0], "."))


def write(data: Dataset, path: Path, exact: list[str] | None) -> None:
    """`exact` is the text of each stored value, if the floats do not print as them."""
    matrix, y = data.matrix, data.labels.decode(data.y)
    both_signs = data.y.min() < 0 < data.y.max()
    if not both_signs and not data.labels.multiclass:
        y = data.y  # a lone name does not say which side it is on
    arrays: dict[str, Any] = {
        "mistakebound": VERSION,
        "y": y.astype(str) if y.dtype == object else y,
    }
    values = matrix.values
    if exact is not None:
        values = np.array([float(number(cell)) for cell in exact])
        arrays["exact"] = np.frombuffer("\n".join(exact).encode(), np.uint8)
    if matrix.sparse:
        X = data.X
        arrays |= {"data": values, "indices": X.indices, "indptr": X.indptr}
        arrays |= {"shape": X.shape, "format": "csr"}
    else:
        arrays["X"] = values.reshape(matrix.shape)
    if data.features:
        arrays["names"] = data.features
    if both_signs:
        arrays["positive"] = np.array(data.positive).astype(arrays["y"].dtype)
    with path.open("wb") as stream:
        np.savez(stream, **arrays)
