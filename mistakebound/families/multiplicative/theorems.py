"""Winnow's two theorems, and the proof that a multiplicative learner cannot converge."""

import math
from fractions import Fraction

import numpy as np

from mistakebound.core.margins import figures, inseparability, require_online, separated
from mistakebound.core.theorem import Bound, Declined, Setting
from mistakebound.data.dataset import Dataset
from mistakebound.data.labels import Labels
from mistakebound.exact.numbers import nearest
from mistakebound.exact.powers import floor_log, log_bounds
from mistakebound.geometry import find_witness
from mistakebound.geometry.disjunction import find_disjunction, is_boolean
from mistakebound.text.words import format_number

_WITNESS_VALUES = 200_000


def littlestone(setting: Setting) -> Bound:
    """M ≤ 3k⌈log₂d⌉ + 1 for a disjunction of k of d variables, with the default options.

    In general, with factor α and threshold θ: no negative row holds a variable of the target, so
    its weight never falls, and it is promoted at most p times before it reaches θ alone. That is
    P ≤ kp promotions. Each adds at most (α − 1)θ to the total weight W, each demotion takes at
    least (1 − 1/α)θ off it, and it stays positive: D < αP + αW₀/((α − 1)θ).
    """
    require_online(setting)
    data, w0 = setting.data, setting.initial.w
    rule = setting.learner.rule(data)
    if rule.threshold <= 0:
        raise Declined("it needs a positive threshold")
    if not is_boolean(data.matrix):
        raise Declined("it needs features that are 0 or 1")
    if (variables := find_disjunction(data)) is None:
        raise Declined("no disjunction of the features gives these labels")
    starts = [Fraction(1)] * len(variables) if w0 is None else w0[variables].fractions()
    total = data.d if w0 is None else sum(w0.fractions())
    alpha, theta = rule.base, rule.threshold
    if rule.tie_winner == 1:  # reaching the threshold is enough
        promotions = sum(max(-floor_log(start / theta, alpha), 0) for start in starts)
    else:
        promotions = sum(max(floor_log(theta / start, alpha) + 1, 0) for start in starts)
    value = promotions + math.ceil(alpha * promotions + alpha * total / ((alpha - 1) * theta)) - 1
    basis = f"P + ⌈αP + αW₀/((α − 1)θ)⌉ − 1 for P = {promotions:,} promotions"
    if (alpha, theta, rule.tie_winner, w0) == (2, data.d, 1, None):
        basis = "3k⌈log₂d⌉ + 1"
    sizes = f"k = {len(variables):,} of d = {data.d:,} variables"
    return Bound(Fraction(value), Fraction(value), f"{basis}, with {sizes}")


def entropy(setting: Setting) -> Bound:
    """M ≤ ln d/(ηγ − η²R²/2), for R = max|x| and the margin γ of a probability vector u.

    Scale w to sum to 1. The relative entropy of u to w starts at ln d or less, and is never
    negative. By Hoeffding's lemma a mistake, where y·w·x ≤ 0, lowers it by ηγ − η²R²/2 or more.
    From other weights it starts at ln(Σw₀/min w₀) or less. A signed rule has 2d weights.
    """
    require_online(setting)
    data, w0 = setting.data, setting.initial.w
    rule = setting.learner.rule(data)
    if rule.threshold:
        raise Declined("it needs a threshold of 0")
    geometry = separated(setting)
    spread = data.d if w0 is None else Fraction(w0.numerators.sum(), w0.numerators.min())
    start = log_bounds(spread * (1 + rule.signed))
    slow, fast = (rule.rate,) * 2 if rule.base is None else log_bounds(rule.base)
    (low, high), square = geometry.exact_margin, geometry.radius_squared[1]
    least, most = slow * low - fast**2 * square / 2, fast * high - slow**2 * square / 2
    if least <= 0:
        limit = nearest(2 * low / square)
        raise Declined(f"it needs η below 2γ/R² = {limit:.7g}, and η is {rule.eta:.7g}")
    numerator = f"ln({format_number(spread * (1 + rule.signed))})"
    basis = f"{numerator}/(ηγ − η²R²/2) at η = {rule.eta:.7g}{figures(geometry)}"
    return Bound(start[0] / most, start[1] / least, basis)


def no_positive_weights(data: Dataset, threshold: Fraction, tie_winner: int) -> str | None:
    """Why no positive weights with this threshold classify the data, if that can be proved.

    Positive weights also score the unit vectors as positive, so those join the data as rows.
    """
    d = data.d + bool(threshold)
    if (data.n + d) * d > _WITNESS_VALUES:
        return inseparability(data, bool(threshold), tie_winner)
    rows = [[*row, -threshold][:d] for row in data.exact_X] + np.eye(d, dtype=int).tolist()
    y = np.append(data.y, np.ones(d, np.int64))
    witness = find_witness(Dataset(rows, Labels(y, (-1, 1))), bias=False)
    if witness is None or (witness.rows.max() < data.n and (y[witness.rows] == tie_winner).all()):
        return None
    return "no positive weights separate the data"
