"""Telling a file's kind from its content, not from its name."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from mistakebound.errors import InputError, quote
from mistakebound.files import content, npz, xlsx


@dataclass(frozen=True, eq=False)
class File:
    """UTF-8 text, with its separator if that is known, or else named arrays."""

    name: str
    text: bytes = b""
    separator: str | None = None
    arrays: dict[str, np.ndarray] | None = None


@contextmanager
def opened(source: content.Readable, sheet: str | int | None) -> Iterator[File]:
    """A file's content. Any bad input met while it is open gets the file's name in front."""
    name = content.name_of(source)
    try:
        file = _file(name, content.load(source), sheet)
        name = file.name
        yield file
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except MemoryError:
        raise InputError(f"{name}: it does not fit in memory") from None


def _file(name: str, raw: bytes, sheet: str | int | None) -> File:
    members = _members(raw)
    if any(member.startswith("xl/") for member in members):
        title, text = xlsx.read(raw, sheet)
        return File(f"{name}, sheet {quote(title)}", text.encode(), ",")
    if sheet is not None:
        raise InputError("it is not an xlsx workbook, so it has no sheets")
    if raw.startswith(b"\x93NUMPY") or any(member.endswith(".npy") for member in members):
        arrays = npz.load(raw)
        if len(arrays) == 1:
            return File(name, npz.as_text(*arrays.values()).encode(), ",")
        return File(name, arrays=arrays)
    if members or raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this kind of archive or workbook is not read; save it as xlsx or CSV")
    utf8, encoding = content.as_utf8(raw)
    guessed = not encoding.lower().startswith("utf")  # no file states its code page
    return File(f"{name}, read as {encoding}" if guessed else name, utf8)


def _members(raw: bytes) -> list[str]:
    """The names in a zip archive, and none for any other file."""
    if not raw.startswith(b"PK\x03\x04"):
        return []
    import zipfile

    with content.unpacking("archive"), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        content.check_size(sum(member.file_size for member in archive.infolist()))
        return archive.namelist()
