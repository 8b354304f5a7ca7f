"""The saved form of a trace: a NumPy archive of a few arrays and a JSON header. No pickles."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, astuple
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np

from mistakebound.core.learner import Learner
from mistakebound.core.trace import STATUSES, Trace
from mistakebound.data.dataset import Dataset
from mistakebound.engine.orders import Order
from mistakebound.engine.record import Cycle, arrays_of
from mistakebound.engine.state import LOSS, WRONG, Rounding
from mistakebound.errors import InputError
from mistakebound.storage import PathLike, replacing
from mistakebound.text.words import format_number

FORMAT, VERSION = "mistakebound trace", 1
_FACTS = ("epochs", "visits", "work", "status", "reason")
_CODE = "<function>"  # stands for an option that is code, which is never saved
# What zipfile, NumPy and json raise on bytes that are not what they claim to be.
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, EOFError, OSError),
    *(RuntimeError, MemoryError, SyntaxError, TokenError, zipfile.BadZipFile),
)


def save(trace: Trace, path: PathLike) -> None:
    order, w0 = trace.order, trace.initial.w
    header = {
        "format": FORMAT,
        "version": VERSION,
        "data": trace.data.fingerprint,
        "learner": trace.learner.name,
        "options": trace.learner.options(),
        "order": asdict(order) | {"rows": None if order.rows is None else order.rows.tolist()},
        "w0": None if w0 is None else w0.fractions(),
        "b0": trace.initial.b,
        "cycle": trace.cycle and asdict(trace.cycle),
        "rounding": trace.rounding and asdict(trace.rounding),
        "conventions": trace.conventions(),
    } | {fact: getattr(trace, fact) for fact in _FACTS}
    encoded = np.frombuffer(_encoded(header), np.uint8)
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, header=encoded, **arrays_of(trace))


def load(
    path: PathLike,
    data: Dataset,
    learners: Mapping[str, type[Learner[Any]]],
    learner: Learner[Any] | None = None,
) -> Any:
    with open(path, "rb") as file, _refusing_damage(path):
        header, arrays = _contents(file)
        if header["version"] > VERSION:
            raise InputError(f"{path} was saved by a newer mistakebound; upgrade to open it")
        if (ran_on := data.match_fingerprint(header["data"])) is None:
            raise InputError(f"{path} is the trace of other data: the hashes differ")
        name, options = header["learner"], header["options"]
        if learner is None:
            if name not in learners or _CODE in options.values():
                raise InputError(f"{path} was made with your own code; pass it as learner=")
            learner = learners[name](**options)
        elif [name, options] != json.loads(_encoded([learner.name, learner.options()])):
            raise InputError(f"{path} is the trace of another learner than {learner!r}")
        trace = _rebuild(header, arrays, ran_on, learner)
        if not _well_formed(trace):
            raise ValueError
        return trace


@contextmanager
def _refusing_damage(path: PathLike) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"{path} is not a saved trace, or is damaged") from None


def _contents(file: BinaryIO) -> tuple[Any, dict[str, np.ndarray]]:
    with np.load(file, allow_pickle=False) as archive:
        # Traces are saved uncompressed, so none unpacks to more than its file's size.
        if any(member.compress_type for member in archive.zip.infolist()):
            raise ValueError
        arrays = dict(archive)
    header = json.loads(arrays.pop("header").tobytes())
    if header["format"] != FORMAT:
        raise ValueError
    return header, arrays


def _encoded(header: Any) -> bytes:
    return json.dumps(
        header, default=lambda item: _CODE if callable(item) else format_number(item)
    ).encode()


def _rebuild(header: Any, arrays: Any, data: Dataset, learner: Learner[Any]) -> Any:
    cycle = header["cycle"] and Cycle(
        **header["cycle"] | {name: tuple(header["cycle"][name]) for name in ("rows", "counts")}
    )
    return learner.trace_type(
        **arrays,
        **{fact: header[fact] for fact in _FACTS},
        cycle=cycle,
        rounding=header["rounding"] and Rounding(**header["rounding"]),
        learner=learner,
        data=data,
        order=Order.of(Order(**header["order"]), data.n),
        initial=learner.initial(data, header["w0"], header["b0"]),
    )


def _well_formed(trace: Trace) -> bool:
    """Whether every number is in range. Compiled code indexes by them without a check."""
    n, steps, order = trace.data.n, trace.steps, trace.order
    ranges = {"steps": (0, trace.visits), "indices": (0, n), "codes": (WRONG, LOSS + 1)}
    if trace.learner.multiclass:
        ranges["notes"] = 0, len(trace.data.classes)
    arrays, counts = arrays_of(trace), [trace.epochs, trace.visits, trace.work]
    counts += astuple(trace.rounding) if trace.rounding else ()
    if cycle := trace.cycle:
        counts += cycle.start, cycle.period, *cycle.rows, *cycle.counts
    return (
        arrays.keys() == ranges.keys()
        and all(type(count) is int and 0 <= count < 2**63 for count in counts)
        and all(_within(arrays[name], len(steps), *ranges[name]) for name in arrays)
        and bool((steps[1:] > steps[:-1]).all())
        and trace.epochs <= trace.visits + 1
        and trace.visits <= trace.epochs * order.length(n)
        and not (order.restarts and trace.updates > trace.epochs)
        and trace.status in STATUSES
        and isinstance(trace.reason, str)
        and (trace.status == "cycled") == bool(cycle)
        and not (cycle and (len(cycle.rows) != len(cycle.counts) or max(cycle.rows) >= n))
    )


def _within(array: np.ndarray, size: int, least: int, stop: int) -> bool:
    whole = array.dtype.kind == "i" and array.dtype.isnative and array.shape == (size,)
    return whole and (not size or bool(least <= array.min() and array.max() < stop))
