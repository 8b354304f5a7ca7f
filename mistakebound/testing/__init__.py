"""Test your own bound, learner or perceptron code. Only `strategies` needs Hypothesis."""

from mistakebound.learners.custom import CustomLearner
from mistakebound.testing.comparison import Difference, compare
from mistakebound.testing.refutation import Counterexample, falsify

__all__ = ["Counterexample", "CustomLearner", "Difference", "compare", "falsify"]
