from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mistakebound as mb
from mistakebound.engine.state import LOSS
from tests.plot.drawn import artists, legend, xy

TABLE = pd.DataFrame(
    {
        "mistakes": [0, 3, 3, 5, 12],
        "bound": [10, 10, 20, 20, 10],
        "status": ["converged", "converged", "converged", "stopped", "converged"],
        "outcome": ["holds"] * 4 + ["violated"],
    }
)


def bars(ax, gid):
    boxes = [path.get_extents() for path in artists(ax, gid)[0].get_paths()]
    return {round((box.x0 + box.x1) / 2): box.height for box in boxes}


def test_cumulative(homework, ax):
    mb.plot.cumulative(homework, ax=ax)
    steps = [[0, 0], [1, 1], [3, 2], [4, 3], [7, 4], [10, 5], [13, 6], [18, 6]]
    assert xy(ax, "cumulative").tolist() == steps
    assert "bound 101, off the scale" in legend(ax)


def test_a_stopped_run_on_the_same_axes_is_told_apart(homework, ax):
    mb.plot.cumulative(homework, ax=ax, label="whole")
    mb.plot.cumulative(homework.until(3), ax=ax, label="cut")
    assert "whole: 6 |" in legend(ax) and "cut: 3 so far (stopped)" in legend(ax)
    assert len({line.get_linestyle() for line in artists(ax, "cumulative")}) == 2


def test_per_pass(homework, ax):
    assert [bar.get_height() for bar in mb.plot.per_pass(homework, ax=ax).patches] == [
        2,
        1,
        1,
        1,
        1,
        0,
    ]


def test_updates_that_follow_no_mistake_are_not_counted(homework, ax):
    trace = replace(homework, codes=np.where(np.arange(6) == 1, LOSS, homework.codes))
    assert mb.plot.per_pass(trace, ax=ax).patches[0].get_height() == 1
    mb.plot.cumulative(trace, ax=ax, bound=False)
    assert xy(ax, "cumulative")[:3].tolist() == [[0, 0], [1, 1], [4, 2]]


@pytest.mark.parametrize("epochs", [1_000, 10**9])
def test_many_passes_are_binned_without_losing_a_mistake(homework, epochs, ax):
    mb.plot.per_pass(mb.run(homework.learner, homework.data, epochs=epochs), ax=ax)
    (mean, edges, _), (most, _, least) = (patch.get_data() for patch in ax.patches)
    assert mean @ np.diff(edges) == pytest.approx(6)
    assert (most[0], most[-1], least[-1]) == (2, 0, 0)


def test_against_bound_marks_stopped_and_violating_runs(ax):
    mb.plot.against_bound(TABLE, ax=ax)
    assert xy(ax, "final").tolist() == [[10, 0], [10, 3], [10, 12], [20, 3]]
    assert xy(ax, "unfinished").tolist() == [[20, 5]]
    assert xy(ax, "violated").tolist() == [[10, 12]]
    assert ax.get_ylim()[0] <= 0


def test_a_sweep_of_scales_is_drawn_against_the_scale(homework, ax):
    mb.plot.against_bound(mb.sweep(homework.learner, homework.data, scales=[0.1, "1/3", 10]), ax=ax)
    assert xy(ax, "final") == pytest.approx(np.array([[0.1, 6], [1 / 3, 6], [10, 6]]))
    assert xy(ax, "bound")[:, 1] == pytest.approx(101)


def test_runs_without_a_bound_are_counted_in_the_legend(ax):
    mb.plot.against_bound(TABLE.assign(bound=[10, np.nan, 20, np.inf, 30]), ax=ax)
    assert "not shown: 2 with no bound" in legend(ax)


def test_spread_keeps_stopped_runs_apart(ax):
    mb.plot.spread(TABLE, ax=ax)
    assert bars(ax, "final") == {0: 1, 3: 2, 12: 1} and bars(ax, "unfinished") == {5: 1}
    assert not artists(ax, "bound")  # one line would misjudge the runs that have another bound


def test_spread_of_a_sweep(homework, ax):
    mb.plot.spread(mb.sweep(homework.learner, homework.data, starts="all"), ax=ax)
    assert bars(ax, "final") == {1: 1, 6: 2}


@pytest.mark.parametrize(
    ("plot", "source", "options", "message"),
    [
        ("cumulative", TABLE, {}, "expected the trace"),
        ("boundary", [[1, 2]], {}, "expected a trace or a Dataset"),
        ("spread", [1, 2], {}, "column of mistakes"),
        ("spread", TABLE, {"by": "colour"}, "by must be one of mistakes, bound"),
        ("spread", TABLE, {"ax": [1]}, "one matplotlib Axes"),
        ("against_bound", TABLE, {"x": "status"}, "column of numbers"),
    ],
)
def test_bad_input(plot, source, options, message):
    with pytest.raises(mb.InputError, match=message):
        getattr(mb.plot, plot)(source, **options)
