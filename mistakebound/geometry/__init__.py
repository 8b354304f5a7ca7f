"""Radius, largest margin and separability, each with a certificate.

Floats propose (`active_set`, `descent`), proved error bounds or exact arithmetic decide
(`bracket`, `witness`, `wolfe`), and `search` chooses among them.
"""

from mistakebound.geometry.measurement import Measurement
from mistakebound.geometry.spaces.euclidean import Geometry, find_witness, measure
from mistakebound.geometry.witness import Witness

__all__ = ["Geometry", "Measurement", "Witness", "find_witness", "measure"]
