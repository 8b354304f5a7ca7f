"""The search for a run that breaks a claimed bound."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, islice
from typing import Any

from mistakebound.adversary import constructions
from mistakebound.claim import Claim, wrap_claim
from mistakebound.data.dataset import Dataset
from mistakebound.engine.orders import Order
from mistakebound.errors import InputError, check_whole, quote
from mistakebound.exact.numbers import Number, fraction, nearest, positive, root_bounds
from mistakebound.geometry import measure
from mistakebound.learner import Learner
from mistakebound.learners.margin import MarginPerceptron
from mistakebound.model import Initial
from mistakebound.options import TIES
from mistakebound.runs import bounds, run
from mistakebound.testing.cases import Case, draw_case
from mistakebound.testing.shrink import measure_size, shrink
from mistakebound.theorem import VIOLATED, Declined, Setting, Verdict
from mistakebound.trace import Trace

_BUDGET = 500_000_000  # for one run: about a twentieth of a second
_PASSES = 3_000
_CLEARLY = 1.003
_PRINTED = 1_000  # characters of code
_SPIRAL_MARGINS = ("0.7", "0.6", "0.5", "0.45", "0.4", "0.35", "0.3", "0.2", "0.14", "0.07")
_LEAST_MARGIN = Fraction(1, 100)  # of a spiral made for the learner's own γ, against its radius


@dataclass(frozen=True, eq=False, repr=False)
class Counterexample:
    """A run whose count is certainly above the bound, whatever the rounding.

    Parameters
    ----------
    learner, data, trace
        What ran, on what, and the run.
    verdict : Verdict
        The bound that it violates.

    Examples
    --------
    >>> import mistakebound as mb
    >>> falsify(mb.OriginPerceptron(), lambda R, gamma: 0.5).code
    'run(OriginPerceptron(), Dataset([[1]], [1]))'
    """

    learner: Learner
    data: Dataset
    trace: Trace
    verdict: Verdict

    @property
    def code(self) -> str:
        """Python that makes the run again, given the names that `mistakebound` exports."""
        order = self.trace.order.name
        options = "" if order == "cyclic" else f", order={order!r}"
        options += "" if self.trace.converged else f", max_epochs={self.trace.epochs}"
        return f"run({self.learner!r}, {self.data!r}{options})"

    def __repr__(self) -> str:
        if len(code := self.code) > _PRINTED:
            code = f"{self.learner!r} on {self.data.n:,} rows of {self.data.d:,}; `code` replays it"
        return f"{self.verdict}\n{code}"


def falsify(
    learner: Any,
    claim: Claim | None = None,
    *,
    radius: Number | None = None,
    order: str = "cyclic",
    trials: int = 400,
    seed: int = 0,
) -> Counterexample | None:
    """Try to break `claim`, or else the learner's own bounds. None is evidence, not proof.

    It tries `trials` random separable datasets and the adversaries, then shrinks what it finds.

    Parameters
    ----------
    learner : Learner
        Or the class `MarginPerceptron`, to give it each dataset's γ.
    claim : callable, optional
        A bound, such as `lambda R, gamma: R / gamma`.
    radius : number, optional
        The greatest length of a point. By default it is 1 for a bound that ignores R, as 1/γ²
        does, and unlimited otherwise.
    order : str, default "cyclic"
        The name of the order.
    trials, seed : int
        How many random datasets to try, and what fixes them.

    Returns
    -------
    Counterexample or None

    Examples
    --------
    >>> import mistakebound as mb
    >>> falsify(mb.OriginPerceptron(), lambda R, gamma: R**2 / (2 * gamma**2))
    Claim: violated (1 mistake > 0.5 = the claim, with R = 1 and γ = 1)
    run(OriginPerceptron(), Dataset([[1]], [1]))
    """
    if isinstance(learner, type) and issubclass(learner, Learner):
        learner = learner if learner is MarginPerceptron else learner()
    elif not isinstance(learner, Learner):
        raise InputError(f"expected a learner and then a claim, not {quote(learner)} first")
    trials, rng = (
        check_whole(trials, "trials", most=10**7),
        random.Random(check_whole(seed, "seed")),
    )
    trial = _Trial(learner, claim, Order(order), radius)
    small, large = _draw_cases(rng, trials), _list_adversaries(trial)
    cases = chain(islice(small, trials // 2), large, _list_samples(learner), small)
    fitted = (fit for case in cases for fit in trial.rescale(case, rng))
    failures = ((case, found) for case in fitted if (found := trial.find_clear(case)))
    first = sorted(islice(failures, 4), key=lambda failure: measure_size(failure[0]))
    shrunk = [shrink(*failure, trial.find_clear) for failure in first[:1] + first[1:][-1:]]
    if shrunk:
        return min(shrunk, key=lambda failure: len(failure[1].code))[1]
    if trial.narrow:
        return shrink(*trial.narrow, trial)[1]
    if not trial.judged:
        raise InputError(f"nothing could be tested, as {trial.excuse}")
    return None


class _Trial:
    """Sets one case against the bound."""

    def __init__(
        self, learner: Any, claim: Claim | None, order: Order, radius: Number | None
    ) -> None:
        self.learner, self.claim, self.order = learner, claim, order
        self.judged, self.excuse = False, "the learner has no bound; give a claim"
        self.narrow: tuple[Case, Counterexample] | None = None
        self.gamma = learner.gamma if isinstance(learner, MarginPerceptron) else None
        if radius is not None:
            self.radius: Fraction | None = positive(radius, "radius")
        else:
            self.radius = Fraction(1) if learner.scalable and self._ignores_radius() else None

    def __call__(self, case: Case) -> Counterexample | None:
        if self.radius and case.radius_squared > self.radius**2:
            return None
        data = case.dataset()
        try:
            setting = self._make_setting(data)
            if self.claim is not None:
                setting.learner.require_margin(setting)  # no run is needed where it declines
        except (Declined, InputError) as refusal:
            self.excuse = str(refusal)
            return None
        learner = setting.learner
        trace = run(learner, data, order=self.order, max_epochs=_PASSES, budget=_BUDGET)
        verdict = self._find_violation(trace)
        # Cut a run that does not end at the first pass that breaks the bound, or soon after.
        passes = 1
        while verdict and not trace.converged and passes < trace.epochs:
            shorter = run(learner, data, order=self.order, max_epochs=passes)
            if early := self._find_violation(shorter):
                return Counterexample(learner, data, shorter, early)
            passes = min(2 * passes, trace.epochs)
        return Counterexample(learner, data, trace, verdict) if verdict else None

    def find_clear(self, case: Case) -> Counterexample | None:
        """Only a violation that a reader would not take for rounding. The first other is kept."""
        found = self(case)
        if found and found.verdict.observed < _CLEARLY * (found.verdict.bound or 0):
            self.narrow = self.narrow or (case, found)
            return None
        return found

    def rescale(self, case: Case, rng: random.Random) -> Iterator[Case]:
        """The case at the sizes where it is most likely to break the bound."""
        if not self.learner.scalable:
            yield case
            return
        if self.gamma and (margin := measure(case.dataset(), bias=False).margin):
            yield case.scaled(_shorten(self.gamma / fraction(margin) * Fraction(1011, 1000)))
        if self.radius:
            yield case.scaled(_shorten(self.radius / root_bounds(case.radius_squared)[1]))
        else:
            yield case.scaled(Fraction(10) ** rng.choice((0, 0, 0, -1, 1, -2)))

    def _find_violation(self, trace: Trace) -> Verdict | None:
        verdicts = bounds(trace, claim=self.claim)[: 1 if self.claim else None]
        for verdict in verdicts:
            if verdict.bound is None:
                self.excuse = verdict.reason
            else:
                self.judged = True
        return next((verdict for verdict in verdicts if verdict.outcome == VIOLATED), None)

    def _make_setting(self, data: Dataset) -> Setting:
        learner = self.learner
        if learner is MarginPerceptron:
            learner = learner(
                Setting(learner(1), data, Initial(), self.order).require_margin().margin
            )
        return Setting(learner, data, learner.check_start(data), self.order, passes=1)

    def _ignores_radius(self) -> bool:
        """Whether the bound stays the same when a point moves further out."""
        values, claims = [], wrap_claim(self.claim)
        for far in 2, 7:
            case = Case.of([[1], [-1], [far]], [1, -1, 1]).scaled(self.gamma or Fraction(1))
            try:
                setting = replace(self._make_setting(case.dataset()), claims=claims)
            except InputError:
                return False
            try:
                values.append([theorem.bound(setting).high for theorem in setting.theorems()[:1]])
            except Declined:
                return False
        return values[0] == values[1]


def _shorten(factor: Fraction) -> Fraction:
    """A factor rounded down to three digits."""
    unit = Fraction(10) ** (int(f"{nearest(factor):e}".partition("e")[2]) - 2)
    return factor // unit * unit


def _draw_cases(rng: random.Random, count: int) -> Iterator[Case]:
    """From tiny to a few dozen values."""
    for k in range(count):
        n, d = rng.randint(1, 2 + 10 * k // count), rng.randint(1, 2 + 3 * k // count)
        case = draw_case(rng, n, d, rng.choice((1, 2, 3, 5, 10)), offset=k % 4 == 3)
        if case.radius_squared:
            yield case


def _list_samples(learner: Any) -> Iterator[Case]:
    """The learner's own kind of data, for those that random integers do not suit."""
    if isinstance(learner, Learner) and type(learner).sample is not Learner.sample:
        samples = (learner.sample(seed) for seed in range(3))
        yield from (Case.of(s.exact_X, s.y) for s in samples if not s.labels.multiclass)


def _list_adversaries(trial: _Trial) -> Iterator[Case]:
    """Data that meets the known bounds, the smallest first."""
    tie = trial.learner.tie if trial.learner.tie in TIES else "mistake"
    epsilon = trial.learner.epsilon if trial.gamma else Fraction(1, 2)
    thresholds = Fraction(0), 1 - max(epsilon, Fraction(1, 20))
    margins = [fraction(margin) for margin in _SPIRAL_MARGINS]
    if trial.gamma and _LEAST_MARGIN <= (own := trial.gamma / (trial.radius or 1)) < 1:
        margins.append(own)
    families = chain(
        (constructions.orthogonal(Fraction(1, k), tie=tie) for k in (1, 2, 3, 5)),
        (
            make(d)
            for d in range(2, 7)
            for make in (constructions.triangular, constructions.highest_bit)
        ),
        (constructions.spiral(g, threshold=t, tie=tie) for g in margins for t in thresholds),
    )
    return (Case.of(data.exact_X, data.y) for data in families)
