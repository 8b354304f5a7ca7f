"""The decimals that floats print as, for whole arrays: `repr` takes a microsecond a value."""

import numpy as np

from mistakebound.threads import in_parts

# Two decimals of at most 15 digits never share a float, so one that rounds to x is what x prints.
_SHORT = 1e15
_MOST_PLACES = 22  # 10**22 is the last power of ten that a float holds exactly
_CHUNK = 1 << 15
_POWERS = np.array([float(10**places) for places in range(_MOST_PLACES + 1)])
_CLOSE = 1e-9  # far above the 2⁻⁴⁶ by which a distance in `shortest` can be off
# By a float32's exponent bits: the power of ten for `widen`, if it is exact, and the scaled reach.
_SPACINGS = 2.0 ** (np.arange(256) - 150)
_PLACES = np.ceil(-np.log10(_SPACINGS)).astype(int)
_SCALES = np.where(
    _PLACES.clip(0, _MOST_PLACES) == _PLACES, _POWERS.take(_PLACES, mode="clip"), np.nan
)
_REACHES = _SPACINGS * _SCALES / 2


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


def widen(floats: np.ndarray) -> np.ndarray:
    """For each float32 or float16, the float64 that prints as the same decimal.

    >>> widen(np.array([0.9, 1 / 3], np.float32)).tolist()
    [0.9, 0.33333334]
    """
    flat = floats.reshape(-1)
    wide, sure = np.empty(len(flat)), np.zeros(len(flat), bool)

    def part(start: int, stop: int) -> None:
        for first in range(start, stop, _CHUNK // 4):
            piece = slice(first, min(first + _CHUNK // 4, stop))
            with np.errstate(invalid="ignore"):
                wide[piece], sure[piece] = _widen_singles(flat[piece])

    if flat.dtype == np.float32:
        in_parts(part, len(flat), len(flat))
    distinct, codes = np.unique(flat[~sure], return_inverse=True)
    wide[~sure] = np.array([np.format_float_scientific(value) for value in distinct], float)[codes]
    return wide.reshape(floats.shape)


def _widen_singles(singles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What `widen` gives for float32, and where that is sure.

    Scaled so that its spacing is from 1 to 10, a float prints as the nearest multiple of 10 if that
    is within half the spacing, and otherwise as the nearest whole number. Not sure are: close
    calls, powers of two that need rounding, and sizes outside 1e-15 to 1e8.
    """
    if (whole := np.rint(singles).clip(-1e7, 1e7) == singles).all():
        return singles, whole
    bits = singles.view(np.uint32)
    exponents = (bits >> 23 & 255).astype(np.intp)
    scale, reach = _SCALES.take(exponents), _REACHES.take(exponents)
    scaled = singles * scale
    tens, ones = np.rint(scaled * 0.1) * 10, np.rint(scaled)
    distance = np.abs(scaled - tens)
    wide = (ones + (distance < reach) * (tens - ones)) / scale
    sure = (np.abs(distance - reach) > 1e-6) & (np.abs(scaled - ones) < 0.5 - 1e-6)
    np.copyto(wide, singles, where=whole)
    return wide, whole | sure & ((bits << 9 != 0) | (distance == 0))


def _exact_product(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rounded product and what it lost, by Dekker's method: halves multiply exactly."""
    (a_high, a_low), (b_high, b_low), product = _halves(a), _halves(b), a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _halves(a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    spread = a * (2**27 + 1)
    high = spread - (spread - a)
    return high, a - high
