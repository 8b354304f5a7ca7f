import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageSequence

import mistakebound as mb
from mistakebound.cli.verify import command
from mistakebound.learners import catalogue
from mistakebound.plot.frames import build_animation
from tests.plot.drawn import artists, legend, words

FEW = {"orders": 6, "scales": [0.5, 2], "starts": 2, "weights": 2}
PLANTED = mb.separable(n=12, margin=0.2)
AWKWARD = {
    "one point": mb.Dataset([[1, 2]], ["a"]),
    "zero rows": mb.Dataset([[0, 0, 0], [0, 0, 0]], [1, -1]),
    "one feature": mb.Dataset([[1], [1]], [1, -1]),
    "huge": PLANTED.scaled("1e300"),
    "tiny": PLANTED.scaled("1e-300"),
}


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_figures(homework, tmp_path, name, start):
    mb.plot.save_run(homework, tmp_path / "new" / name)
    assert (tmp_path / "new" / name).read_bytes().startswith(start)


def test_the_gif_has_a_frame_for_the_start_and_each_mistake(homework, tmp_path):
    mb.plot.save_run(homework, tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as gif:
        pictures = {
            frame.convert("RGB").crop((0, 150, 576, 500)).tobytes()
            for frame in ImageSequence.Iterator(gif)
        }
    assert len(pictures) == 7


def test_an_unknown_suffix_is_refused_and_the_file_kept(homework, tmp_path):
    (path := tmp_path / "data.csv").write_text("mine")
    with pytest.raises(mb.InputError, match=r"\.png, \.pdf, \.svg, \.gif or \.html"):
        mb.plot.save_run(homework, path)
    assert path.read_text() == "mine"


def test_users_text_is_drawn_as_typed(awkward_text, tmp_path):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        mb.plot.save_run(awkward_text, tmp_path / "run.svg")
    texts = " ".join(ElementTree.parse(tmp_path / "run.svg").getroot().itertext())
    for typed in [
        "_$\\nosuch{$ (+1)",
        "</script><script>",
        "weight of cost $^$",
        "<img src=x><!--",
    ]:
        assert typed in texts
    mb.plot.save_run(awkward_text, tmp_path / "run.gif")


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_stays_in_view(name, tmp_path):
    trace = mb.run(mb.OriginPerceptron(), AWKWARD[name], max_epochs=20)
    figure = mb.plot.run_figure(trace)
    figure.draw_without_rendering()
    ax = figure.axes[0]
    points = np.vstack([line.get_xydata() for line in artists(ax, "points")])
    assert len(points) == trace.data.n and all(ax.viewLim.contains(*p) for p in points)
    mb.plot.save_run(trace, tmp_path / "run.html")


@pytest.mark.parametrize("name", catalogue())
@pytest.mark.parametrize("d", [2, 3])
def test_every_learner_can_be_drawn(name, d, tmp_path):
    X = (np.arange(2**d)[:, None] >> np.arange(d)) & 1
    learner = catalogue()[name].examples()[0]
    trace = mb.run(learner, mb.Dataset(X, X[:, 0]), max_epochs=4)
    assert " ".join(trace.summary().split()[:3]) in words(mb.plot.run_figure(trace))
    mb.plot.save_run(trace, tmp_path / "run.html")
    assert build_animation(trace, 100).frames[-1].k == trace.updates


def test_points_move_to_their_distances_when_there_are_many_features():
    trace = mb.run(mb.Perceptron(), mb.separable(n=20, d=5, margin=0.2))
    animation = build_animation(trace, 100)
    for frame, w, b in zip(
        animation.frames[1:], trace.progression, trace.b_progression, strict=True
    ):
        assert frame.across == pytest.approx(
            (trace.data.X[animation.drawn] @ w + b) / np.linalg.norm(w)
        )


def test_saving_leaves_matplotlib_as_it_was(tmp_path):
    script = """
import sys, matplotlib, mistakebound as mb
before = dict(dict.items(matplotlib.rcParams))
trace = mb.run(mb.Perceptron(), mb.Dataset([[1, 2], [2, 1]], [1, -1]))
for name in ("a.png", "a.gif", "a.html"):
    mb.plot.save_run(trace, name)
assert dict(dict.items(matplotlib.rcParams)) == before and "matplotlib.pyplot" not in sys.modules
matplotlib.use("svg")
assert mb.plot.proof(trace).figure is not mb.plot.proof(trace).figure
assert matplotlib.get_backend() == "svg"
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_the_report_shows_the_closest_run(homework):
    figures = mb.plot.report_figures(mb.verify(homework.data, [homework.learner], **FEW))
    assert "0 violations" in words(figures["bounds"])
    assert "bound 101" in words(figures["orderings"])
    assert "converged with 6 mistakes" in words(figures["proof"])


def test_stopped_runs_get_no_median_and_no_final_mark():
    data = mb.separable(n=30, margin=0.01)
    report = mb.verify(data, [mb.Perceptron()], **FEW | {"weights": 0}, budget=2_000)
    figures = mb.plot.report_figures(report)
    shares, runs = figures["bounds"].axes
    assert not artists(shares, "median") and "converged" not in legend(shares)
    assert not any(len(line.get_xydata()) for line in artists(runs, "final"))
    assert not artists(figures["orderings"].axes[0], "final")
    assert "so far" in words(figures["proof"])


def test_a_report_with_no_bound_says_why(homework, tmp_path):
    report = mb.verify(homework.data, [mb.MarginPerceptron(5)], **FEW)
    for figure in mb.plot.report_figures(report).values():
        assert "not below the data's γ" in words(figure)
    assert all(path.exists() for path in mb.plot.save_report(report, tmp_path))


def test_a_violation_is_marked(homework):
    report = mb.verify(homework.data, [homework.learner], **FEW)
    report.table.loc[0, ["mistakes", "outcome"]] = 200, "violated"
    figure = mb.plot.report_figures(replace(report, violations=1))["bounds"]
    assert all("violated" in legend(ax) for ax in figure.axes)


def test_verify_writes_the_figures(tmp_path):
    options = ["--x", "[[0,0],[0,1],[1,0],[1,1]]", "--y", "[0,1,1,0]", "--orders", "3"]
    result = CliRunner().invoke(command, [*options, "--out", str(tmp_path)])
    for name in mb.plot.REPORT_FILES:
        assert name in result.output
        with Image.open(tmp_path / name) as picture:
            assert picture.format == "PNG"


def test_frames_of_other_learners_show_what_was_learnt_by_then():
    data = mb.Dataset([[1, 0], [0, 1]], [1, -1])
    frames = build_animation(mb.run(catalogue()["kernel"]("linear"), data), 100).frames
    assert [frame.details[-1] for frame in frames] == [
        f"alpha = {a}" for a in [(0, 0), (1, 0), (1, 1)]
    ]
