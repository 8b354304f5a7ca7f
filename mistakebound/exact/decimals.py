"""The decimals that floats print as, for whole arrays: `repr` takes a microsecond a value."""

import numpy as np

from mistakebound.threads import in_parts

# Two decimals of at most 15 digits never share a float, so one that rounds to x is what x prints.
_SHORT = 1e15
_MOST_PLACES = 22  # 10**22 is the last power of ten that a float holds exactly
_CHUNK = 1 << 15
_POWERS = np.array([float(10**places) for places in range(_MOST_PLACES + 1)])
_CLOSE = 1e-9  # far above the 2⁻⁴⁶ by which a distance in `shortest` can be off
# By a float32's exponent bits: the power of ten that scales its spacing to between 0.1 and 1.
_PLACES = np.ceil(-np.log10(2.0 ** (np.arange(256) - 150))).astype(int) - 1
_SCALES = np.where((_PLACES >= 0) & (_PLACES < _MOST_PLACES), 10.0 ** _PLACES.clip(0), np.nan)
_SCALES[0] = 1  # for zero


def decimal_places(floats: np.ndarray, largest: float | None = None) -> int | None:
    """The decimal places that write every float of a vector within 15 digits, if any do.

    >>> decimal_places(np.array([3.0, 0.25])), decimal_places(np.array([1 / 3]))
    (2, None)
    """
    if any(float(f"{value:.15g}") != value for value in floats[:4].tolist()):
        return None  # the usual end for measured or random doubles
    size = float(np.abs(floats).max(initial=0)) if largest is None else largest

    def part(start: int, stop: int) -> int:
        places, space = 0, np.empty(min(_CHUNK, stop - start))
        while start < stop and places <= _MOST_PLACES and size * 10.0**places < _SHORT:
            chunk = floats[start : min(start + _CHUNK, stop)]
            rounded = np.multiply(chunk, 10.0**places, out=space[: len(chunk)])
            np.divide(np.rint(rounded, out=rounded), 10.0**places, out=rounded)
            if (rounded == chunk).all():
                start += _CHUNK
            else:
                places += 1
        return places if start >= stop else _MOST_PLACES + 1

    places = max(in_parts(part, len(floats), len(floats)))
    return places if places <= _MOST_PLACES else None


def shortest(floats: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Digits and places such that a float prints as digits/10**places, and where that is sure.

    A float prints as the shortest decimal within half its spacing, and the nearest of those.
    Scaled to 17 whole digits, that reach is from 0.55 to 11.2. So the decimal is the nearest
    multiple of 100, of 10 or of 1, whichever is first within reach. Not sure are: close calls,
    powers of two (whose reach is shorter downwards), and sizes outside 1e-6 to 1e17.

    >>> [part.tolist() for part in shortest(np.array([-1 / 3, 0.1 + 0.2]))]
    [[-33333333333333330, 30000000000000004], [17, 17], [True, True]]
    """
    size = np.abs(floats).clip(1e-9, 2e17)
    places = (16 - np.floor(np.log10(size))).clip(0, _MOST_PLACES).astype(int)
    high, low = _exact_product(size, _POWERS[places])
    whole, reach = high.astype(np.int64), np.spacing(size) / 2 * _POWERS[places]
    sure = (high > 1e16) & (high < 1e17) & (np.frexp(size)[0] != 0.5)
    digits = whole
    for unit in 1, 10, 100:
        below = whole // unit * unit
        rest = whole - below + low
        step = np.rint(rest / unit) * unit
        distance = np.abs(rest - step)
        sure &= np.abs(distance - np.minimum(reach, unit / 2)) > _CLOSE
        digits = np.where(distance < reach, below + step.astype(np.int64), digits)
    return digits * np.sign(floats).astype(np.int64), places * sure, sure | (floats == 0)


def spell(table: np.ndarray, separator: str = ",") -> list[str]:
    """A line for each row of floats, with the `repr` of each.

    >>> spell(np.array([[-1 / 3, 120], [0.0005, 1e-9]]))
    ['-0.3333333333333333,120.0', '0.0005,1e-09']
    """
    floats = table.reshape(-1)
    digits, places, sure = shortest(floats)
    rest = np.abs(digits)
    sure &= (places > 0) & (places <= 20) & (rest < 10**17)  # others have an exponent
    # A row for each character: a sign, four zeros, 17 digits, room for the point, a separator.
    figures, rows = np.zeros((24, len(floats)), np.uint8), np.arange(24, dtype=np.uint8)[:, None]
    for row in range(21, 4, -1):
        rest, whole = rest // 10, rest
        figures[row] = whole - 10 * rest
    point, last = (22 - places * sure).astype(np.uint8), ((figures > 0) * rows).max(axis=0)
    figures += ord("0")
    figures *= (rows >= np.minimum(point - 1, 5)) & (rows <= np.maximum(point, last))
    text = figures * (rows < point) + np.roll(figures, 1, axis=0) * (rows > point)
    text += (rows == point) * np.uint8(ord("."))
    text *= sure
    text[0] = np.where(sure, (floats < 0) * ord("-"), ord("%"))
    text[1, ~sure], text[-1] = ord("r"), ord(separator)
    text[-1, table.shape[1] - 1 :: table.shape[1]] = ord("\n")
    form = text.T.tobytes().translate(None, b"\0").decode()
    return (form % tuple(floats[~sure].tolist())).splitlines()


def widen(floats: np.ndarray) -> np.ndarray:
    """For each float32 or float16, the float64 that prints as the same decimal.

    >>> widen(np.array([0.9, 1 / 3], np.float32)).tolist()
    [0.9, 0.33333334]
    """
    flat = floats.reshape(-1)
    wide, sure = np.empty(len(flat)), np.zeros(len(flat), bool)

    def part(start: int, stop: int) -> None:
        with np.errstate(invalid="ignore"):
            for first in range(start, stop, _CHUNK):
                piece = slice(first, min(first + _CHUNK, stop))
                sure[piece] = _widen_singles(flat[piece], wide[piece])

    if flat.dtype == np.float32:
        in_parts(part, len(flat), len(flat))
    if len(others := np.flatnonzero(~sure)):
        distinct, codes = np.unique(flat[others], return_inverse=True)
        wide[others] = np.array(list(map(np.format_float_scientific, distinct)), float)[codes]
    return wide.reshape(floats.shape)


def _widen_singles(singles: np.ndarray, wide: np.ndarray) -> np.ndarray:
    """Put in `wide` what `widen` gives for float32, and say where that is sure.

    Scaled so that its spacing is from 0.1 to 1, a float prints as the nearest whole number if that
    rounds back to it, and otherwise with one more digit. Sizes outside 1e-15 to 8e6 are not sure.
    """
    scale = _SCALES.take((singles.view(np.uint32) >> 23).astype(np.uint8))

    def round_to_scale() -> np.ndarray:
        wide[:] = singles
        np.divide(np.rint(np.multiply(wide, scale, out=wide), out=wide), scale, out=wide)
        return wide.astype(np.float32) == singles

    if (sure := round_to_scale()).all():
        return sure
    scale *= ~sure * np.uint8(9) + np.uint8(1)
    return round_to_scale()


def _exact_product(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rounded product and what it lost, by Dekker's method: halves multiply exactly."""
    (a_high, a_low), (b_high, b_low), product = _halves(a), _halves(b), a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _halves(a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    spread = a * (2**27 + 1)
    high = spread - (spread - a)
    return high, a - high
