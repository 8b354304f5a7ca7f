"""Estimators take their points as a Dataset does."""

import numpy as np
import pandas as pd
import pytest

from mistakebound.estimators import OriginPerceptronClassifier

X, Y = pd.DataFrame([[0.9, -0.3], [0.6, -0.6], [-0.3, 0.3], [0.2, -0.6]]), [1, -1, 1, -1]


@pytest.mark.parametrize("points", [X.to_numpy(np.float32), X.astype({0: "float32"})])
def test_float32_means_the_decimal_that_it_prints_as(points):
    assert OriginPerceptronClassifier().fit(points, Y).mistakes_.tolist() == [7]


def test_rows_and_labels_in_different_orders_are_refused():
    with pytest.raises(ValueError, match="different orders"):
        OriginPerceptronClassifier().fit(X, pd.Series(Y)[::-1])


def test_dates_are_refused():
    with pytest.raises(ValueError, match="dates"):
        OriginPerceptronClassifier().fit(np.arange(4).astype("datetime64[ns]")[:, None], Y)
