"""Writing data so that it reads back exactly, and tables of results that are safe to open."""

import csv
import io
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from mistakebound import limits
from mistakebound.data.dataset import Dataset
from mistakebound.data.labels import encode, meaning, unlike
from mistakebound.errors import InputError
from mistakebound.exact.matrix import Matrix
from mistakebound.files import bulk, libsvm, npz, xlsx
from mistakebound.files.cells import is_numeric, is_word, number
from mistakebound.files.columns import COUNTER, IDENTIFIER, UNNAMED
from mistakebound.storage import PathLike, replacing
from mistakebound.text.words import format_number

_LIBSVM = {".libsvm", ".svm", ".svmlight"}
_TABS = {".tsv", ".tab"}
_UNWRITTEN = {".xls", ".ods", ".npy", ".json", ".parquet", ".gz", ".bz2", ".xz", ".zip"}
_WIDE = 256  # past this, blocks keep their number of rows, since Arrow pays for each column
_BLOCK = 1 << 16  # values turned into text at a time


def write(data: Dataset, path: PathLike) -> None:
    """Save data as CSV or, by the path's suffix, as .tsv, .xlsx, .npz or .libsvm."""
    suffix = _suffix(path)
    with replacing(path) as scratch:
        if suffix == ".npz":
            matrix = data.matrix
            exact = matrix.source and _cells(matrix, np.arange(matrix.values.size))
            npz.write(data, scratch, exact)
        elif suffix == ".xlsx":
            xlsx.write(scratch, _sheet(data), (data.n + 1, data.d + 1))
        else:
            separator = "\t" if suffix in _TABS else ","
            with scratch.open("w", encoding="utf-8", newline="") as stream:
                stream.writelines(_sparse(data) if suffix in _LIBSVM else _dense(data, separator))


def as_csv(data: Dataset) -> str:
    """The text that `write` puts in a CSV file.

    >>> print(as_csv(Dataset([[0.1, "1/3"], [2, 0]], ["cat", "dog"])), end="")
    x1,x2,label
    0.1,1/3,cat
    2,0,dog
    """
    return "".join(_dense(data, ","))


def write_table(frame: Any, path: PathLike) -> None:
    """Save a pandas table without its index, as CSV or, by suffix, as .tsv or .xlsx."""
    suffix = _suffix(path)
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            rows = [frame.columns, *frame.astype(object).where(frame.notna(), None).to_numpy()]
            xlsx.write(scratch, (map(_stored, row) for row in rows), (len(rows), frame.shape[1]))
            return
        safe = frame.copy(deep=False)
        for j, kind in enumerate(frame.dtypes):
            if kind.kind not in "biufmM":
                safe.isetitem(j, frame.iloc[:, j].astype(object).map(_inert))
        safe.to_csv(
            scratch,
            sep="\t" if suffix in _TABS else ",",
            header=[_inert(str(name)) for name in frame.columns],
            index=False,
            lineterminator="\n",
        )


def csv_lines(rows: Iterable[Iterable[Any]], separator: str = ",") -> str:
    """Rows as CSV in which no text is a formula, with no line end after the last.

    >>> print(csv_lines([["=A1", "-1/3", "a,b"]]))
    '=A1,-1/3,"a,b"
    """
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in rows)
    return stream.getvalue().removesuffix("\n")


def _suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix in _UNWRITTEN:
        raise InputError(f"{path}: {suffix} files are not written; use .csv or .xlsx")
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder, not a file")
    return suffix


def _inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if not isinstance(value, str):
        return value
    value = value.replace("\r\n", "\n").replace("\r", "\n")
    bare = value.strip()
    runs = len(bare) > 1 and bare[0] in "=+-@" and not is_numeric(bare)
    return "'" + value if runs else value


def _stored(value: Any) -> Any:
    """A value as a workbook should hold it, with no digit lost."""
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return xlsx.Numeral(value)
    return _numeral(format_number(value)) if isinstance(value, int | Fraction) else str(value)


def _numeral(cell: str) -> str:
    """A number if the workbook's float would print as it, and text otherwise."""
    try:
        rounded = repr(float(cell))
        return xlsx.Numeral(cell) if cell == rounded or number(rounded) == number(cell) else cell
    except ValueError:
        return cell


def _cells(matrix: Matrix, positions: np.ndarray) -> list[str]:
    """The exact text of the values at these positions."""
    if matrix.source is not None:
        return [format_number(value) for value in matrix.exact(positions).fractions()]
    values = matrix.values[positions]
    if matrix.largest < 2.0**53 and (values == np.rint(values)).all():
        return list(map(str, values.astype(np.int64).tolist()))
    return list(map(repr, values.tolist()))


def _blocks(data: Dataset, width: int) -> Iterator[np.ndarray]:
    step = _BLOCK // (width + 1) + 1
    return (np.arange(first, min(first + step, data.n)) for first in range(0, data.n, step))


def _rows(data: Dataset, names: list[str]) -> Iterator[Iterable[tuple[str, ...]]]:
    """Blocks of rows of cells, each row ending in its label."""
    if data.matrix.sparse and data.n * data.d > limits.GENERATED_VALUES:
        raise InputError("this sparse data is too large for a table; write .libsvm or .npz")
    for rows in _blocks(data, data.d):
        positions, owners, columns = data.matrix.entries(rows)
        cells = _cells(data.matrix, positions)
        if data.matrix.sparse:
            block = np.full(len(rows) * data.d, "0", object)
            block[owners * data.d + columns] = cells
            cells = block.tolist()
        yield zip(*[iter(cells)] * data.d, _labelled(data, rows, names), strict=True)


def _dense(data: Dataset, separator: str) -> Iterator[str]:
    yield csv_lines([_header(data)], separator) + "\n"
    names = [csv_lines([[name]], separator) for name in _class_names(data)]
    blocks = _rows(data, names)
    if data.matrix.source is None and not data.matrix.sparse and data.X.size > 2 * _BLOCK:
        blocks = (
            zip(bulk.printed(data.X[rows], separator), _labelled(data, rows, names), strict=True)
            for rows in _blocks(data, min(data.d, _WIDE))
        )
    for block in blocks:
        yield "\n".join(map(separator.join, block)) + "\n"


def _sheet(data: Dataset) -> Iterator[Iterable[str]]:
    yield _header(data)
    for block in _rows(data, _class_names(data)):
        yield from (map(_numeral, row) for row in block)


def _sparse(data: Dataset) -> Iterator[str]:
    names = _class_names(data)
    if any(isinstance(meaning(name), str) for name in names):  # other programs expect numbers
        names = _codes(data)
    for rows in _blocks(data, data.matrix.width):
        cells = _cells(data.matrix, data.matrix.entries(rows)[0])
        yield from libsvm.lines(data.matrix, rows, cells, _labelled(data, rows, names))


def _header(data: Dataset) -> list[str]:
    """The features' names, except those that would not be read back as naming a feature."""
    names = [" ".join(name.split()) for name in data.features or [""] * data.d]
    return [name if _names_feature(name) else f"x{j}" for j, name in enumerate(names, 1)] + [
        "label"
    ]


def _names_feature(name: str) -> bool:
    of_rows = any(known.fullmatch(name) for known in (UNNAMED, IDENTIFIER, COUNTER)) or name == "X"
    return name[:1].isalpha() and name.isprintable() and is_word(name) and not of_rows


def _codes(data: Dataset) -> list[str]:
    return [str(k) for k in range(len(data.classes))] if data.labels.multiclass else ["-1", "1"]


def _class_names(data: Dataset) -> list[str]:
    """The classes as given if they read back with the same codes, and else the codes."""
    names = [" ".join(str(label).split()) for label in data.classes]
    if not all(map(_names_class, names)):
        return _codes(data)
    distinct = len(set(map(meaning, names))) == len(names)
    in_order = encode(names, multiclass=True).y.tolist() == list(range(len(names)))
    both = data.labels.multiclass or data.y.min() < data.y.max()
    return names if distinct and in_order and both and not unlike(names) else _codes(data)


def _names_class(name: str) -> bool:
    if is_numeric(name):
        return "," not in name and " " not in name
    plain = name.isprintable() and "#" not in name and _inert(name) == name
    return plain and is_word(name) and name.lower() != "label"


def _labelled(data: Dataset, rows: np.ndarray, names: list[str]) -> list[str]:
    return np.array(names, object)[np.maximum(data.y[rows], 0)].tolist()
