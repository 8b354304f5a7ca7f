"""Learners from the literature, written as a user would write them."""

import numpy as np

import mistakebound as mb


class Plain(mb.CustomLearner):
    pass


class Biased(mb.CustomLearner):
    bias, exact = True, False


class DeadZone(mb.CustomLearner):
    exact = False

    def mistake(self, w, x, y):
        return y * (w @ x) <= 1


class HalfMargin(mb.CustomLearner):
    exact = False
    gamma: float = 0.1

    def mistake(self, w, x, y):
        return y * (w @ x) <= self.gamma / 2 * np.linalg.norm(w)


class Decaying(mb.CustomLearner):
    exact = False
    power: float = 0.5

    def start(self, d):
        return np.zeros(d), 1

    def score(self, w, x):
        return w[0] @ x

    def update(self, w, x, y):
        return w[0] + y * x / w[1] ** self.power, w[1] + 1


class FourNorm(mb.CustomLearner):
    exact = False

    def score(self, w, x):
        return w**3 @ x


class Romma(mb.CustomLearner):
    exact = False

    def update(self, w, x, y):
        ww, xx, lead = w @ w, x @ x, y * (w @ x)
        if ww * xx - lead**2 <= 1e-12 * ww * xx:
            return y * x / (xx or 1)
        return ((xx * ww - lead) * w + ww * (1 - lead) * y * x) / (xx * ww - lead**2)


class Last(mb.CustomLearner):
    def update(self, w, x, y):
        return y * x


class Coin(mb.CustomLearner):
    """The perceptron, but it learns from only half of its mistakes."""

    exact = False

    def update(self, w, x, y):
        return w + y * x * (self.rng.random() < 0.5)
