"""Printing and writing, as all commands do it."""

import json
import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from mistakebound.data.dataset import Dataset
from mistakebound.errors import InputError
from mistakebound.text.page import Page
from mistakebound.text.words import format_count, format_number


def format_json(record: dict[str, Any]) -> str:
    """One strict JSON object: exact numbers become strings, and NaN or infinity null."""
    return json.dumps(_drop_nonfinite(record), default=format_number, allow_nan=False)


def print_json(record: dict[str, Any]) -> None:
    click.echo(format_json(record))


def print_page(page: Page, as_json: bool, data: Dataset | None = None) -> None:
    """Print a page, after a line on what was read if the data came from a file."""
    if as_json:
        print_json(page.record())
        return
    read = [describe_data(data)] if data is not None and data.origin else []
    click.echo("\n".join([*read, page.render()]))


def _drop_nonfinite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _drop_nonfinite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_drop_nonfinite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def spare_input(source: str | None, *outputs: str | Path | None) -> None:
    """Refuse, before any work, to write over a file that the command reads."""
    if source is None:
        return
    for target in filter(None, outputs):
        with suppress(OSError):  # one of the two is not there
            read = os.stat(0 if source == "-" else os.path.expanduser(source))
            if os.path.samestat(read, os.stat(target)):
                raise InputError(f"{target} is the input; choose another place for the output")


def spare_worksheet(*outputs: str | None) -> None:
    """Refuse to write over the sheet, key or answers in a worksheet's folder."""
    for target in (Path(os.path.realpath(name)) for name in outputs if name):
        kept = target.stem in ("sheet", "key", "answers") and target.is_file()
        if kept and target.with_name("key.json").exists():
            raise InputError(f"{target} belongs to a worksheet; choose another name for the output")


def describe_data(data: Dataset) -> str:
    """The data's size, and which columns and positive class were used."""
    size = f"{format_count(data.n, 'row')} x {format_count(data.d, 'feature')}"
    origin = data.origin or ("" if data.positive is None else f"positive class {data.positive}")
    return f"Data: {size}" + (f"; {origin}" if origin else "")
