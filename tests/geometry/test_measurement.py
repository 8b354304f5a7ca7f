"""Every space answers the same questions."""

import pickle
from fractions import Fraction

import pytest

import mistakebound as mb
from mistakebound.geometry import Measurement
from mistakebound.geometry.spaces.multiclass import measure_classes
from mistakebound.geometry.spaces.norms import measure_norm
from mistakebound.geometry.spaces.simplex import measure_simplex

# With the space, γ² and the bound for the points 2 and −2 on a line.
SPACES = [
    (lambda data: mb.measure(data, bias=False), "through the origin", 4, 1),
    (lambda data: mb.measure(data, bias=True), "with a bias", 4, 1.25),
    (lambda data: measure_norm(data, Fraction(4)), "in the 4-norm", 4, 3),
    (lambda data: measure_classes(data, Fraction(0)), "by a weight vector for each class", 8, 1),
    (lambda data: measure_simplex(data, signed=True), "by weights with Σ|u| = 1", 4, 1.3862944),
    (
        mb.KernelPerceptron(kernel="linear", bias=False).measure,
        "in the kernel's feature space",
        4,
        1,
    ),
]
spaces = pytest.mark.parametrize(("measure", "space", "square", "bound"), SPACES)


@spaces
def test_separable_points(measure, space, square, bound):
    geometry = measure(mb.Dataset([[2], [-2]], [1, -1])).tightened()
    assert isinstance(geometry, Measurement)
    assert (geometry.separable, geometry.definite, geometry.witness) == (True, True, None)
    assert (geometry.margin_squared, geometry.bound) == ((square, square), pytest.approx(bound))
    assert geometry.describe().startswith(f"separable {space}, γ = ")
    assert pickle.loads(pickle.dumps(geometry)).summarize() == geometry.summarize()


@spaces
def test_contradictory_points(measure, space, square, bound):
    geometry = measure(mb.Dataset([[2], [2]], [1, -1])).tightened()
    assert (geometry.separable, geometry.bound_range, geometry.separator) == (False, None, None)
    assert geometry.describe() == f"the data is not separable {space}"
