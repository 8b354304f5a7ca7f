"""Radius, largest margin and separability, each with a certificate.

The `solvers` propose, the `certificates` decide by proved error bounds or exact arithmetic, and
each of the `spaces` reports the result as a `Measurement`.
"""

from mistakebound.geometry.certificates import Witness
from mistakebound.geometry.measurement import Measurement
from mistakebound.geometry.spaces.euclidean import Geometry, find_witness, measure

__all__ = ["Geometry", "Measurement", "Witness", "find_witness", "measure"]
