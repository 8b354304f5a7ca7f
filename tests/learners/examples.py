"""Every built-in learner's examples, some of a user's, and data for each."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

import mistakebound as mb
from mistakebound.learners import catalogue


class Biased(mb.CustomLearner):
    bias = True

    def bound(self, geometry):
        return geometry.radius**2 / geometry.margin**2


class Cautious(mb.CustomLearner):
    zone = mb.option(Fraction(1, 2), scales=2)

    def score(self, w, x):
        return w @ x

    def mistake(self, w, x, y):
        return y * self.score(w, x) <= self.zone

    def bound(self, geometry):
        return (geometry.radius**2 + 2 * self.zone) / geometry.margin**2


BUILT_IN = [learner for kind in catalogue().values() for learner in kind.examples()]
OWN = [Biased(), Cautious()]


@cache
def sample(learner):
    return learner.sample(seed=1).take(np.arange(40))


def noisy(learner):
    """The sample with some rows repeated under other rows' labels."""
    data = sample(learner)
    rows = np.append(np.arange(12), np.arange(6))
    return mb.Dataset(data.X[rows], replace(data.labels, y=data.y[:18]))
