"""The HTML forms of results."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from scipy import sparse

import mistakebound as mb
from mistakebound.learners import catalogue

DATA = mb.Dataset([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1])


def page(result):
    """The title and the rows of every table. Parsing fails unless the markup is well formed."""
    root = ElementTree.fromstring(result._repr_html_())
    return root.find("p/b").text, [[cell.text for cell in row] for row in root.iter("tr")]


def test_a_trace_shows_its_conventions_and_updates():
    title, rows = page(mb.run(mb.OriginPerceptron(), DATA))
    assert title.startswith("converged with 6 mistakes")
    assert ["tie", "score 0 is a mistake"] in rows
    weights = [",".join(row[-2:]) for row in rows[-7:]]
    assert weights == ["w0,w1", "-1,-1", "-2,9", "-3,8", "-4,7", "-5,6", "-6,5"]


def test_a_long_trace_keeps_its_ends():
    trace = mb.run(mb.OriginPerceptron(), mb.Dataset([[1], [1]], [1, -1]), epochs=5000)
    title, rows = page(trace)
    assert "10,000 mistakes in 5,000 passes" in title
    assert len(rows) < 30
    assert rows[-5][0] == "…"
    assert rows[-1][:2] == ["9999", "4999"]


@pytest.mark.parametrize("name", catalogue())
def test_every_learners_trace_has_a_form(name):
    learner = catalogue()[name].examples()[0]
    trace = mb.run(learner, learner.sample(0))
    title, rows = page(trace)
    assert title == trace.summary()
    assert rows[-1][0] == str(trace.steps[-1])


def test_verdicts_are_a_list_with_a_table_and_lines():
    verdicts = mb.bounds(mb.run(mb.OriginPerceptron(), mb.Dataset([[1, 0], [0, 1]], [1, -1])))
    assert isinstance(verdicts, list)
    assert page(verdicts)[1][1][:4] == ["Novikoff", "holds", "2", "2"]
    assert str(verdicts).splitlines()[0].startswith("Novikoff: holds")


def test_geometry_shows_a_margin_or_a_witness():
    title, rows = page(mb.measure(mb.Dataset([[3, 4], [-3, 4]], [1, -1]), bias=False))
    assert title == "Separable through the origin"
    assert rows[:3] == [["radius R", "5"], ["margin γ", "3"], ["R²/γ²", "2.777778"]]
    title, rows = page(mb.measure(mb.Dataset([[1], [1]], [1, -1]), bias=True))
    assert (title, rows[-1]) == ("Not separable with 1 appended", ["witness rows", "0, 1"])


def test_large_sparse_data_shows_a_corner():
    X = sparse.eye_array(1000, 10**6, format="csr")
    rows = page(mb.Dataset(X, ["a", "b"] * 500))[1]
    assert rows[1] == ["0", "1", *["0"] * 7, "…", "a"]
    assert (len(rows), rows[-1][0]) == (18, "999")


def test_users_text_stays_text():
    odd = "<script>&$x$"
    data = mb.Dataset([[1], [-1]], [odd, "no"], positive=odd, features=[odd], origin=odd)
    assert page(data)[1][:3] == [["origin", odd], ["row", odd, "label"], ["0", "1", odd]]
    assert ["positive label", odd] in page(mb.run(mb.Perceptron(), data))[1]


def test_showing_a_small_run_imports_nothing_heavy():
    script = (
        "import sys, mistakebound as mb\n"
        "data = mb.Dataset([[1, 0], [0, 1]], [1, -1]); trace = mb.run(mb.Perceptron(), data)\n"
        "for result in data, trace, mb.bounds(trace), mb.measure(data, bias=True):\n"
        "    result._repr_html_()\n"
        "print(*{'numba', 'scipy', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
