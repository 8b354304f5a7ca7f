import itertools

import numpy as np
import pytest
from scipy import sparse

import mistakebound as mb
from mistakebound.learners import catalogue
from tests import reference

SEARCHES = [mb.adversarial_order, mb.friendly_order]


@pytest.fixture(scope="module")
def data():
    X = np.random.default_rng(1).integers(-20, 21, (400, 12))
    scores = X @ np.arange(1, 13)
    return mb.Dataset(X[abs(scores) > 30] / 10, np.sign(scores[abs(scores) > 30]))


@pytest.mark.parametrize(
    "learner", [mb.OriginPerceptron(), mb.Perceptron(tie="positive"), mb.MarginPerceptron(0.1)]
)
def test_searched_orders_lie_beyond_random_ones(learner, data):
    shuffled = mb.sweep(learner, data, orders=300).mistakes
    easy, hard = (search(learner, data, tries=256) for search in reversed(SEARCHES))
    assert sorted(easy) == sorted(hard) == list(range(data.n))
    free = mb.adversarial_order(learner, data, tries=256, repeats=True)
    assert set(free) == set(range(data.n))
    table = mb.sweep(learner, data, orders=[easy, hard, free])
    least, most, with_repeats = table.mistakes
    assert least < shuffled.min() and shuffled.max() < most < with_repeats
    assert set(table.outcome) == {"holds"}


def test_few_rows_get_the_very_best_and_worst():
    X, y = [[1, 2], [3, -1], [-2, 1], [4, 9], [1, 1]], [1, -1, 1, 1, -1]
    counts = [
        len(reference.perceptron(X, y, itertools.repeat(order)).rows)
        for order in itertools.permutations(range(5))
    ]
    learner, data = mb.OriginPerceptron(), mb.Dataset(X, y)
    found = [mb.run(learner, data, order=search(learner, data)).mistakes for search in SEARCHES]
    assert found == [max(counts), min(counts)]


def test_the_given_order_is_never_lost():
    learner = mb.Perceptron()
    data = mb.worst_case(learner, margin=0.1)
    assert mb.run(learner, data, order=mb.adversarial_order(learner, data, tries=0)).mistakes >= 198


@pytest.mark.parametrize("search", SEARCHES)
def test_the_seed_fixes_the_order_for_dense_and_sparse_rows(search, data):
    thin = mb.Dataset(sparse.csr_array(data.X), data.y)
    orders = [search(mb.Perceptron(), rows, tries=128, seed=3).tolist() for rows in (data, thin)]
    assert orders[0] == orders[1]


@pytest.mark.parametrize("scale", ["1e-100", "1e100"])
def test_extreme_scales_are_searched_as_well(scale, data):
    learner, scaled = mb.OriginPerceptron(), data.scaled(scale)
    order = mb.adversarial_order(learner, scaled, tries=0, repeats=True)
    assert mb.run(learner, data, order=order).mistakes > 1.5 * mb.run(learner, data).mistakes


def test_inseparable_data_needs_a_number_of_passes():
    learner, noisy = mb.Perceptron(), mb.separable(60, 2, noise=0.2)
    with pytest.raises(mb.InputError, match="give max_epochs"):
        mb.adversarial_order(learner, noisy)
    orders = [search(learner, noisy, max_epochs=2, tries=256) for search in SEARCHES]
    most, least = mb.sweep(learner, noisy, orders=orders, max_epochs=2).mistakes
    assert least < mb.run(learner, noisy, max_epochs=2).mistakes < most


@pytest.mark.parametrize("options", [{"tries": -1}, {"seed": 0.5}, {"max_epochs": 0}])
def test_bad_options_are_named(options, data):
    with pytest.raises(mb.InputError, match=next(iter(options))):
        mb.friendly_order(mb.Perceptron(), data, **options)


@pytest.mark.parametrize("name", catalogue())
def test_every_learner_can_be_searched(name):
    learner = catalogue()[name].examples()[0]
    data = learner.sample(0).take(range(12))
    orders = [search(learner, data, tries=8, max_epochs=2) for search in SEARCHES]
    most, least = (mb.run(learner, data, order=order, max_epochs=2).mistakes for order in orders)
    assert least <= mb.run(learner, data, max_epochs=2).mistakes <= most
