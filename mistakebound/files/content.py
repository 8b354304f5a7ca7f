"""From a path or a stream to bytes, and from bytes to text."""

import importlib
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from mistakebound import limits
from mistakebound.errors import InputError, quote
from mistakebound.storage import PathLike

Readable = PathLike | IO[Any]

_PACKED = {rb"\x1f\x8b\x08": "gzip", rb"BZh\d1AY": "bz2", rb"\xfd7zXZ": "lzma"}
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS = [*_UNICODE, "cp1252", "cp1250", "cp1251"]
_CHUNK = 1 << 22


def name_of(source: Readable) -> str:
    """What to call a source in messages."""
    if source == "-" or source is sys.stdin:
        return "standard input"
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return " ".join(str(name).splitlines()) if isinstance(name, str | os.PathLike) else "the file"


def load(source: Readable) -> bytes:
    """All that a source holds, unpacked if it is compressed."""
    try:
        if source == "-":
            raw = _drained(getattr(sys.stdin, "buffer", sys.stdin or io.BytesIO()))
        elif isinstance(source, str | os.PathLike):
            with open(os.path.expanduser(source), "rb") as stream:
                check_size(size := os.fstat(stream.fileno()).st_size)
                raw = stream.read() if size else _drained(stream)  # a pipe has no size
        elif hasattr(source, "read"):
            raw = _drained(source)
        else:
            raise InputError(f"expected a path or an open file, not {quote(source)}")
    except (OSError, ValueError) as error:
        raise InputError(getattr(error, "strerror", None) or str(error)) from None
    for signature, module in _PACKED.items():
        if re.match(signature, raw):
            with unpacking("compressed file"):
                return _drained(importlib.import_module(module).open(io.BytesIO(raw)))
    return raw


def _drained(stream: IO[Any]) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(_CHUNK):
        chunks.append(chunk.encode() if isinstance(chunk, str) else chunk)
        size += len(chunk)
        check_size(size)
    return b"".join(chunks)


def check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"it holds more than the limit of {limits.FILE_BYTES:,} bytes")


@contextmanager
def unpacking(kind: str) -> Iterator[None]:
    """Report a library's failure on a damaged file, which may be any exception, as bad input."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"it is not a readable {kind} ({quote(error, 80)})") from None


def as_utf8(raw: bytes) -> tuple[bytes, str]:
    """A text file in UTF-8, with lines that end in a line feed, and the encoding that it had."""
    encoding = "utf-8"
    if b"\0" in raw or not raw.isascii():  # plain ASCII is UTF-8 already, and may be vast
        from chardet import detect

        try:
            encoding = str(
                detect(raw, max_bytes=len(raw), include_encodings=_ENCODINGS)["encoding"]
            )
            raw = raw.decode(encoding).replace("\ufeff", "").replace("．", ".").encode()
        except (LookupError, UnicodeError):
            raise InputError(
                "it is not text in a known encoding; save it as UTF-8 or xlsx"
            ) from None
    if re.search(rb"\r[^\n]", raw[: 1 << 16]):  # as old Macs end lines
        raw = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return raw, encoding
