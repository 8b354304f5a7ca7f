"""Each learner gets what its classifier and its geometry allow, whoever wrote it."""

import numpy as np
import pytest

import mistakebound as mb
from mistakebound.plot.frames import build_animation
from tests.plot.drawn import artists, legend, words, xy

PAIR = mb.Dataset([[3, 4], [-3, 4]], [1, -1])  # γ = 3 along the first axis, and R = 5
VOTES = mb.Dataset([[1, 0], [0, 1]], [0, 1])


class Biased(mb.CustomLearner):
    bias = True


class Cubic(mb.CustomLearner):
    def score(self, w, x):
        return w @ x**3


class Elsewhere(mb.CustomLearner):
    """A hyperplane, with a margin that is measured in a feature space."""

    def measure(self, data):
        return mb.KernelPerceptron("poly", degree=2).measure(data)


class Nearest(mb.CustomLearner):
    """Its state is a growing list of examples."""

    def start(self, d):
        return []

    def score(self, w, x):
        return min(w, key=lambda kept: sum((kept[0] - x) ** 2), default=(x, 0))[1]

    def update(self, w, x, y):
        return [*w, (x, y)]


class Cutoff(mb.CustomLearner):
    """Its state is one float."""

    exact = False

    def start(self, d):
        return 0.0

    def score(self, w, x):
        return x[0] - w

    def update(self, w, x, y):
        return w - y


def captions(trace):
    return [frame.details[frame.k > 0 :] for frame in build_animation(trace, 50).frames]


def test_passive_aggressive_gets_lines(ax):
    trace = mb.run(mb.PassiveAggressive(), mb.Dataset([[2, 0], [1, 1]], [1, 1]))
    assert xy(mb.plot.boundary(trace, ax=ax), "boundary") @ [3, 1] == pytest.approx([0, 0])
    (earlier,) = artists(ax, "earlier")[0].get_segments()
    assert earlier[:, 0] == pytest.approx([0, 0])
    assert captions(trace) == [["w = (0, 0)"], ["w = (0.5, 0)"], ["w = (0.75, 0.25)"]]


@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize("plot", [mb.plot.boundary, mb.plot.weight_path])
def test_a_users_perceptron_is_drawn_like_the_classic_one(plot, d, ax):
    data = mb.Dataset(np.arange(1, 2 * d + 1).reshape(2, d), [1, -1])
    other = ax.figure.add_subplot()
    plot(mb.run(Biased(), data), ax=ax)
    plot(mb.run(mb.Perceptron(), data), ax=other)
    assert legend(ax) == legend(other)
    for own, classic in zip(ax.lines, other.lines, strict=True):
        assert own.get_xydata() == pytest.approx(classic.get_xydata(), nan_ok=True)


def test_regions_come_with_the_euclidean_margin_and_radius(ax):
    mb.plot.boundary(mb.run(Cubic(), PAIR), ax=ax)
    assert len(artists(ax, "region")) == 2 and not artists(ax, "boundary")
    assert np.abs(artists(ax, "margin")[0].get_xy()[:, 0]) == pytest.approx(3)
    assert np.hypot(*xy(ax, "radius").T) == pytest.approx(5)


@pytest.mark.parametrize(
    "learner",
    [Elsewhere(), mb.KernelPerceptron(), mb.MulticlassPerceptron(), mb.Winnow(), mb.Halving()],
)
def test_a_margin_in_another_space_is_not_drawn_as_euclidean(learner):
    sheet = words(mb.plot.run_figure(mb.run(learner, VOTES)))
    assert not any(label in sheet for label in ("γ =", "radius", "separator"))


@pytest.mark.parametrize(
    ("learner", "path"),
    [
        (mb.Winnow(), [[1, 1], [1, 2]]),
        (mb.Halving(), [[1, 1], [0, 1]]),
        (mb.KernelPerceptron("linear"), [[0, 0], [-1, 0], [-1, 1]]),
        (Cubic(), [[0, 0], [-1, 0], [-1, 1]]),
    ],
)
def test_a_path_runs_from_the_start(learner, path, ax):
    trace = mb.run(learner, VOTES)
    assert xy(mb.plot.weight_path(trace, ax=ax), "path").tolist() == path
    assert len(mb.plot.run_figure(trace).axes) == 4


@pytest.mark.parametrize("learner", [Nearest(), Cutoff(), mb.KernelPerceptron("rbf")])
def test_other_state_has_regions_but_no_path(learner, ax):
    trace = mb.run(learner, mb.Dataset([[1], [4]], [0, 1]))
    with pytest.raises(mb.InputError, match="no path of weights"):
        mb.plot.weight_path(trace, ax=ax)
    assert len(mb.plot.run_figure(trace).axes) == 3
    regions = build_animation(trace, 9).frames[-1].regions
    assert (regions[0, 0], regions[0, -1]) == (-1, 1)


def test_frames_give_a_row_of_weights_for_each_class():
    data = mb.Dataset([[1, 0], [0, 1], [-1, -1]], ["a", "b", "c"], multiclass=True)
    first = captions(mb.run(mb.MulticlassPerceptron(), data))[1]
    assert first == ["a: w = (1, 0)", "b: w = (−1, 0)", "c: w = (0, 0)"]


def test_frames_give_a_users_weights():
    assert captions(mb.run(Biased(), PAIR))[1] == ["w = (3, 4), b = 1"]
    assert captions(mb.run(Cubic(), PAIR))[1] == ["w = (3, 4)"]
