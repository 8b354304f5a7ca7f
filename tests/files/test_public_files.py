"""Public data sets, byte for byte as they are passed around."""

import pytest

import mistakebound as mb

CRABS = {"label": "sp", "features": "FL,RW,CL,CW,BD"}


@pytest.mark.parametrize(
    ("name", "options", "shape", "geometry"),
    [
        ("iris.data", {"positive": "Iris-setosa"}, (150, 4), (0.7491, 11.16)),
        ("sonar.all-data", {}, (208, 60), (0.001079, 4.053)),
        ("crabs.csv", CRABS, (200, 5), (0.3071, 79.38)),
        ("data_banknote_authentication.txt", {}, (1372, 4), None),
        ("2d-r16-n10000.txt", {}, (10_000, 2), (3.2014, 16.031)),
        (
            "breast-cancer-wisconsin.data",
            {"features": "2-10", "drop_missing": True},
            (683, 9),
            None,
        ),
        ("heart_scale", {}, (270, 13), None),
        ("SomervilleHappinessSurvey2015.csv", {}, (143, 6), None),
    ],
)
def test_known_results(shared, name, options, shape, geometry):
    data = mb.read(shared / "files" / name, **options)
    measured = mb.measure(data, bias=True)
    assert (data.X.shape, measured.separable) == (shape, geometry is not None)
    if geometry:
        assert (measured.margin, measured.radius) == pytest.approx(geometry, rel=5e-4)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("iris.data", "Iris-setosa.*Iris-versicolor.*Iris-virginica"),
        ("crabs.csv", "'sp'.*'sex'"),
        ("house-votes-84.data", "--label 1 or.*--one-hot"),
    ],
)
def test_known_doubts(shared, name, message):
    with pytest.raises(mb.InputError, match=message):
        mb.read(shared / "files" / name)


def test_penguins(shared):
    path = shared / "files" / "penguins.csv"
    data = mb.read(path, positive="Gentoo", features="3-6", drop_missing=True)
    assert data.X.shape == (342, 4)
    assert mb.measure(data, bias=True).margin == pytest.approx(1.274, rel=5e-4)
