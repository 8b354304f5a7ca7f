"""From a file to a Dataset."""

from typing import Any

import numpy as np

from mistakebound.data.dataset import Dataset
from mistakebound.data.labels import listing
from mistakebound.errors import InputError, check_choice, quote
from mistakebound.exact.matrix import Matrix, Taken
from mistakebound.files import libsvm, lines, npz
from mistakebound.files.classes import labels
from mistakebound.files.columns import Column, Columns, choose, described, select
from mistakebound.files.content import Readable
from mistakebound.files.grid import parse
from mistakebound.files.layout import data_table
from mistakebound.files.opening import opened
from mistakebound.files.table import Table, counted


def read(
    source: Readable,
    *,
    label: Column | None = None,
    positive: Any = None,
    features: Columns | None = None,
    multiclass: bool = False,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
) -> Dataset:
    """Labelled points from a path, an open file, or "-" for standard input.

    Columns are given by name, by int from 0, or by text such as "2-5,7" that counts from 1.
    `header`, `decimal` and `sheet` settle what a file leaves in doubt. The result's `origin` says
    what was used and what was skipped.

    >>> import io
    >>> read(io.StringIO("a;b;ill\\n0,5;1;yes\\n2;3;no")).X.tolist()
    [[0.5, 1.0], [2.0, 3.0]]
    """
    if decimal is not None:
        check_choice(decimal, "decimal", (".", ","))
    coding = {"positive": positive, "multiclass": multiclass}
    with opened(source, sheet) as file:
        if file.arrays or libsvm.recognised(file.text):
            if file.arrays:
                matrix, y, names, used = npz.read(file.arrays, label=label, **coding)
            elif label not in (None, 0, "1", "label"):
                raise InputError(f"in a LIBSVM file the label comes first, not in {quote(label)}")
            else:
                (matrix, y), names = libsvm.read(file.text, **coding), None
                used = "LIBSVM, with the label first"
            notes = [used]
            if features is not None:
                chosen = select(features, names, matrix.shape[1])
                matrix, names = _columns(matrix, chosen), names and [names[j] for j in chosen]
                notes.append(f"only {counted('feature', [j + 1 for j in chosen])}")
        else:
            table = data_table(lines.from_text(file.text, file.separator or lines.ANY), header)
            grid = parse(table, decimal)
            target, chosen, row_names = choose(grid, label, features, positive, multiclass)
            matrix, y = Matrix(*grid.numbers(chosen)), labels(grid, target, **coding)
            names = table.header and [table.name(j) or f"x{j + 1}" for j in chosen]
            roles = {"features": chosen, "label": [target], "row names": row_names}
            notes = [_role(table, role, columns) for role, columns in roles.items() if columns]
            notes += table.notes + ["decimal commas"] * (grid.decimal == ",")
        notes.append(
            f"classes {listing(y.classes)}"
            if multiclass
            else f"positive class {quote(y.classes[1])}"
        )
        return Dataset(matrix, y, features=names, origin=f"{file.name}: {'; '.join(notes)}")


def _role(table: Table, role: str, columns: list[int]) -> str:
    return f"{role} in {counted('column', [j + 1 for j in columns])}{described(table, columns)}"


def _columns(matrix: Matrix, chosen: list[int]) -> Matrix:
    """The matrix of some columns, found by selecting from a matrix of positions."""
    positions = matrix.with_values(np.arange(1.0, matrix.values.size + 1)).floats[:, chosen]
    if matrix.sparse:
        positions.sort_indices()
    layout = Matrix(positions if matrix.sparse else np.ascontiguousarray(positions))
    kept = layout.values.astype(int) - 1
    return layout.with_values(matrix.values[kept], matrix.source and Taken(matrix, kept))
