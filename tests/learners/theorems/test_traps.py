"""The usual ways to see a violation that is not there, or a pass that means nothing."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import mistakebound as mb
from mistakebound.model import Initial
from mistakebound.theorem import Bound, Setting, Theorem, judge

ORIGIN = mb.OriginPerceptron()
XOR = mb.Dataset([[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1])


def verdicts(learner, data, **options):
    return {v.theorem: v for v in mb.bounds(mb.run(learner, data, **options))}


@pytest.mark.parametrize("n", [3, 6, 7, 12, 50])
def test_an_exactly_tight_bound_is_not_rounded_into_a_violation(n):
    verdict = verdicts(ORIGIN, mb.Dataset(np.eye(n), [1] * n))["Novikoff"]
    assert (verdict.observed, verdict.outcome) == (n, "holds")


@pytest.mark.parametrize(("count", "outcome"), [(4, "holds"), (5, "undecided"), (6, "violated")])
def test_only_a_count_above_the_whole_bracket_violates(count, outcome):
    theorem = Theorem("Bracketed", lambda _: Bound(Fraction(9, 2), Fraction(11, 2), ""))
    assert judge(theorem, Setting(ORIGIN, XOR, Initial(), mb.Order()), count).outcome == outcome


def test_the_affine_form_needs_both_classes():
    found = verdicts(mb.Perceptron(), mb.Dataset([[1], [2]], [1, 1]))
    assert found["Affine margin"].outcome == "not applicable"
    assert found["Novikoff with a bias"].outcome == "holds"


@pytest.mark.parametrize("start", [{"w0": [-50]}, {"b0": -50}])
def test_a_start_is_not_ignored(start):
    data = mb.Dataset([[1], [-1]], [1, -1])
    found = verdicts(mb.Perceptron(), data, **start)
    verdict = found["Novikoff with initial weights"]
    assert found["Novikoff with a bias"].bound is None
    assert mb.measure(data, bias=True).bound < verdict.observed <= verdict.bound


def test_losses_are_counted_once_for_each_pass():
    data = mb.separable(100, 2, noise=0.1)
    one, many = (verdicts(ORIGIN, data, epochs=e)["Hinge loss"] for e in (1, 30))
    assert one.bound < many.observed <= many.bound


def test_margin_updates_are_not_set_against_novikoff():
    data = mb.Dataset([[1, 0], [0, 1], [-0.6, 0.8]], [1, 1, 1])
    geometry = mb.measure(data, bias=False)
    found = verdicts(mb.MarginPerceptron(geometry.margin, epsilon=0.01), data)
    assert not any("Novikoff" in name for name in found)
    assert {verdict.outcome for verdict in found.values()} == {"holds"}


def test_the_clean_pass_is_allowed_for():
    verdict = verdicts(ORIGIN, mb.Dataset([[1]], [1]))["Epoch bound"]
    assert (verdict.observed, verdict.bound, verdict.outcome) == (2, 2, "holds")


def test_passes_asked_for_after_convergence_do_not_count():
    assert verdicts(ORIGIN, mb.Dataset([[1]], [1]), epochs=9)["Epoch bound"].outcome == "holds"


def test_margin_perceptron_reads_the_raw_radius():
    data = mb.Dataset([[30, 40], [-30, 40]], [1, -1])
    found = verdicts(mb.MarginPerceptron(30), data)
    assert found["Margin Perceptron"].bound == pytest.approx(8 * 50**2 / 30**2)


def test_an_update_that_floats_absorb_is_no_cycle():
    trace = mb.run(ORIGIN, mb.Dataset([[1]], [1]), w0=[-1e20], max_epochs=200)
    assert (trace.status, trace.cycle) == ("stopped", None)
    assert mb.bounds(trace)[1].outcome == "holds"


def test_a_zero_comparator_is_vacuous_and_never_tight():
    trace = mb.run(ORIGIN, mb.separable(100, 2, noise=0.05), epochs=3)
    hinge = next(v for v in mb.bounds(trace, comparator=[0, 0]) if v.theorem == "Hinge loss")
    assert (hinge.bound, hinge.vacuous) == (300, True)
    assert hinge.observed < 150
    assert "vacuous" in hinge.reason


def test_the_first_visit_from_zero_is_an_update():
    assert mb.run(mb.MarginPerceptron(1), mb.Dataset([[1]], [1])).mistakes == 1


def test_inseparable_data_gets_no_novikoff_bound():
    found = verdicts(mb.Perceptron(), XOR)
    for name in "Novikoff with a bias", "Affine margin", "Epoch bound":
        assert (found[name].bound, found[name].outcome) == (None, "not applicable")
        assert "not separable" in found[name].reason
    assert found["Hinge loss"].vacuous


def test_a_clean_pass_on_ties_is_not_a_margin():
    trace = mb.run(mb.OriginPerceptron(tie="positive"), mb.Dataset([[1], [-1]], [1, 1]))
    assert (trace.status, trace.mistakes) == ("converged", 0)
    assert mb.bounds(trace)[0].outcome == "not applicable"


def test_a_cap_is_not_inseparability():
    verdict = mb.bounds(mb.run(mb.Perceptron(), mb.Dataset([[0.1], [0.2]], [1, -1]), max_epochs=2))[
        0
    ]
    assert (verdict.outcome, verdict.vacuous) == ("holds", True)


def test_mistakes_on_a_zero_row_count_in_every_pass():
    found = verdicts(ORIGIN, mb.Dataset([[0], [1]], [1, 1]), epochs=5)
    assert found["Hinge loss"].observed == 6


def test_a_loose_constant_hides_what_the_sharp_one_catches():
    trace = mb.run(mb.MarginPerceptron(1), mb.Dataset([[1]], [1]))
    tripled = {k: np.repeat(getattr(trace, k), 3) for k in ("steps", "indices", "codes")}
    textbook, sharp, _ = mb.bounds(replace(trace, **tripled))
    assert (textbook.outcome, sharp.outcome) == ("holds", "violated")


def test_a_cycle_has_a_period_and_a_witness():
    trace = mb.run(mb.Perceptron(), XOR)
    cycle, z = trace.cycle, np.column_stack([XOR.X, np.ones(4)]) * XOR.y[:, None]
    assert (trace.status, cycle.period, cycle.mistakes) == ("cycled", 1, 4)
    assert not (np.array(cycle.counts) @ z[list(cycle.rows)]).any()
