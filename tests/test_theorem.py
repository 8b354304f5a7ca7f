"""What a verdict makes of the way in which its run ended."""

from fractions import Fraction

import numpy as np
import pytest

import mistakebound as mb

ORIGIN = mb.OriginPerceptron()
FAR = mb.Dataset([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1])
WIDE = mb.Dataset([[3, 4], [-3, 4]], [1, -1])


class Last(mb.CustomLearner):
    def update(self, w, x, y):
        return y * x

    def bound(self, geometry):
        return 10**6


def test_a_run_that_errs_for_ever_violates_any_claim():
    data = mb.Dataset([[1, 3], [1, -3]], [1, 1])
    verdict = mb.bounds(mb.run(Last(), data))[0]
    assert (verdict.outcome, "for ever" in verdict.reason) == ("violated", True)
    assert set(mb.sweep(Last(), data, starts="all")["outcome"]) == {"violated"}
    assert mb.bounds(mb.run(Last(), data, epochs=9))[0].outcome == "holds"


def test_a_cycle_of_updates_that_are_no_mistakes_violates_nothing():
    class Restless(Last):
        margin_mistakes = False

        def mistake(self, w, x, y):
            return True

    trace = mb.run(Restless(), mb.Dataset([[1]], [1]))
    assert (trace.status, mb.bounds(trace)[0].outcome) == ("cycled", "holds")


def test_a_run_that_the_budget_cut_short_is_unfinished(tmp_path):
    trace = mb.run(ORIGIN, FAR, budget=500)
    assert trace.reason.endswith("is spent; the data is separable through the origin")
    trace.save(tmp_path / "run.npz")
    for each in trace, mb.load(tmp_path / "run.npz", FAR), mb.run(ORIGIN, FAR).until(2):
        assert {verdict.outcome for verdict in mb.bounds(each)} == {"unfinished"}
    assert mb.bounds(trace, claim=lambda n: 1)[0].outcome == "violated"
    table = mb.sweep(ORIGIN, FAR, starts="all", budget=500)
    assert table["outcome"].tolist() == ["unfinished", "holds", "unfinished"]
    assert table["finished"].tolist() == [False, True, False]
    assert mb.bounds(mb.replay(ORIGIN, FAR, table.iloc[0]))[0].outcome == "unfinished"


def test_a_run_that_the_digit_limit_cut_short_is_unfinished():
    class Growing(Last):
        def update(self, w, x, y):
            return (w - y * x) * Fraction(1, 3**200)

    trace = mb.run(Growing(), FAR)
    assert ("is separable" in trace.reason, mb.bounds(trace)[0].outcome) == (True, "unfinished")


@pytest.mark.parametrize("passes", [{"order": "once"}, {"epochs": 2}, {"max_epochs": 2}])
def test_chosen_passes_make_a_complete_run(passes):
    trace = mb.run(ORIGIN, FAR, **passes)
    verdict = mb.bounds(trace)[0]
    assert (verdict.outcome, verdict.vacuous) == ("holds", True)  # 101 against at most 6 rounds
    assert "so far" not in trace.summary() + verdict.reason


def test_a_margin_bound_is_vacuous_only_beside_the_rounds_allowed():
    assert not mb.bounds(mb.run(ORIGIN, FAR))[0].vacuous
    assert [mb.bounds(mb.run(ORIGIN, FAR, max_epochs=e))[0].vacuous for e in (33, 34)] == [
        True,
        False,
    ]
    assert mb.sweep(ORIGIN, FAR, order="once")["vacuous"].all()


@pytest.mark.parametrize(
    ("gamma", "textbook", "sharp"),
    [(0.1, 20_000, 2.84), (3, 200 / 9, 6.98), (4, None, 11.9), (6, None, None)],
)
def test_the_sharp_margin_bound_uses_the_datas_margin(gamma, textbook, sharp):
    verdicts = mb.bounds(mb.run(mb.MarginPerceptron(gamma), WIDE, max_epochs=100))
    for verdict, bound in zip(verdicts, (textbook, sharp), strict=False):
        assert verdict.bound == (bound and pytest.approx(bound, rel=4e-3))


@pytest.mark.parametrize("theta", [0.05, 0.3, 0.7, 0.9])
def test_the_spiral_nearly_meets_the_sharp_bound_at_any_threshold(theta):
    data = mb.spiral(0.1, threshold=theta)
    verdict = mb.bounds(mb.run(mb.MarginPerceptron(np.round(0.2 * theta, 9)), data))[1]
    assert (verdict.outcome, verdict.observed > 0.97 * verdict.bound) == ("holds", True)
