"""The numbers that tell the classic, origin and margin perceptrons apart."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class LinearRule:
    """Score s = w·x + b − threshold. On a mistake, w += step·y·x and b += step·y·bias².

    It is a mistake when y·s < 0; when s = 0, unless y is the label that wins ties; when
    y·s ≤ zone; and when y·s < slope·‖w‖. No rule has both a zone and a slope.
    """

    step: Fraction
    tie_winner: int = 0
    bias: Fraction = Fraction(0)  # the constant input, or 0 if no offset is learned
    threshold: Fraction = Fraction(0)
    zone: Fraction = Fraction(0)
    slope: Fraction = Fraction(0)

    @property
    def right_at_zero(self) -> int:
        """The label that escapes an update at a score of zero, or 0 for neither."""
        return 0 if self.zone or self.slope else self.tie_winner

    def errs(self, y: int, score: Fraction, squared_norm: Callable[[], Fraction]) -> bool:
        """Whether a visit is a mistake. The margin test compares squares, so it needs no root."""
        signed = y * score
        if signed == 0:
            return y != self.right_at_zero
        return signed <= self.zone or bool(
            self.slope and signed**2 < self.slope**2 * squared_norm()
        )
