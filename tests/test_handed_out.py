"""What a trace hands out, and what it is handed."""

import numpy as np
import pandas as pd
import pytest

import mistakebound as mb
from mistakebound.estimators import OriginPerceptronClassifier
from mistakebound.learners import catalogue


@pytest.mark.parametrize("kind", catalogue().values())
def test_editing_a_result_leaves_the_trace_alone(kind):
    learner = kind.examples()[0]
    trace = mb.run(learner, learner.sample(0), max_epochs=5)
    for name in "w", "support", "penalties", "counts", "notes", "made_after":
        if isinstance(array := getattr(trace, name, None), np.ndarray) and array.flags.writeable:
            before = array.copy()
            array += 1
            assert np.array_equal(getattr(trace, name), before), name


def test_a_tables_columns_are_matched_by_name():
    table = pd.DataFrame({"a": [1, -1], "b": [-1, 1]})
    trace = mb.run(mb.OriginPerceptron(), mb.Dataset(table, [1, -1]))
    assert trace.predict(table[["b", "a"]]).tolist() == [1, -1]
    with pytest.raises(ValueError, match="another order"):
        trace.predict(mb.Dataset(table[["b", "a"]], [1, -1]))


def test_an_estimator_keeps_large_integers_beside_floats():
    table = pd.DataFrame({"a": [2**53 + 1, -1], "b": [0.5, 0]})
    assert OriginPerceptronClassifier().fit(table, [1, 0]).trace_.exact_w[0] == 2**53 + 1


def test_masked_labels_and_too_few_names_are_refused():
    with pytest.raises(ValueError, match="masked"):
        mb.Dataset([[1], [2]], np.ma.array([1, 0], mask=[0, 1]))
    with pytest.raises(ValueError, match="names for 2 columns"):
        mb.Dataset([[1, 2]], [1], features=["a"])


def test_classes_that_mix_numbers_and_names_read_back(tmp_path):
    mb.write(mb.Dataset([[1], [2], [3]], ["1", "2", "3+"], multiclass=True), tmp_path / "a.csv")
    assert mb.read(tmp_path / "a.csv", multiclass=True).y.tolist() == [0, 1, 2]
