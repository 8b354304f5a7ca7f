from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_predict
from sklearn.utils.estimator_checks import check_estimator

from mistakebound.estimators import KernelPerceptronClassifier, PerceptronClassifier

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def tie_heavy(classes, seed=0):
    rng = np.random.default_rng(seed)
    return rng.integers(-3, 4, (90, 2)) / 10, rng.integers(0, classes, 90)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("tie", ["mistake", "positive", "negative"])
def test_the_linear_kernel_is_the_classic_perceptron_ties_and_all(classes, tie):
    X, y = tie_heavy(classes)
    dual = KernelPerceptronClassifier(kernel="linear", bias=1, tie=tie, max_iter=3).fit(X, y)
    primal = PerceptronClassifier(tie=tie, max_iter=3).fit(X, y)
    for rows in np.array_split(np.arange(90), 4):
        assert dual.mistakes_.tolist() == primal.mistakes_.tolist()
        assert dual.coef_ == pytest.approx(primal.coef_)
        assert dual.intercept_.tolist() == primal.intercept_.tolist()
        assert dual.predict(X).tolist() == primal.predict(X).tolist()
        dual.partial_fit(X[rows], y[rows])
        primal.partial_fit(X[rows], y[rows])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("options", [{"gamma": 3}, {"kernel": "poly", "gamma": 1, "coef0": 0}])
def test_parts_make_the_same_run_as_one_pass(classes, options):
    X, y = tie_heavy(classes, seed=1)
    whole = KernelPerceptronClassifier(max_iter=1, **options).fit(X, y)
    parts = KernelPerceptronClassifier(**options)
    for k, rows in enumerate(np.array_split(np.arange(90), 9)):
        chunk = sparse.csr_array(X[rows]) if k == 4 else X[rows]
        parts.partial_fit(chunk, y[rows], classes=np.arange(classes))
    assert parts.dual_coef_.tolist() == whole.dual_coef_.tolist()
    assert parts.support_vectors_.toarray().tolist() == whole.support_vectors_.tolist()
    assert [trace.mistakes for trace in parts.traces_] == whole.mistakes_.tolist()
    assert parts.predict(X).tolist() == whole.predict(X).tolist()


def test_fractions_stay_exact_across_calls():
    model = KernelPerceptronClassifier(kernel="linear")
    model.partial_fit([[Fraction(1, 3), 0, 1]], [1], classes=[0, 1])
    model.partial_fit(sparse.csr_array([[0, 1, 0]]), [0])
    model.partial_fit([[3, 0, -1]], [1])  # a tie, so a mistake, only if the third is exact
    assert model.trace_.kinds.tolist() == ["tie"] * 3
    assert model.mistakes_.tolist() == [3]


def test_scores_are_the_expansion_under_scikit_learns_kernel():
    X, y = make_moons(150, noise=0.05, random_state=0)
    model = KernelPerceptronClassifier().fit(X, y)
    gamma = float(model.trace_.learner.gamma)
    assert gamma == pytest.approx(1 / (2 * X.var()), rel=5e-3)
    expected = rbf_kernel(X, model.support_vectors_, gamma=gamma) @ model.dual_coef_[0]
    assert model.decision_function(X) == pytest.approx(expected)
    assert model.score(X, y) == 1
    assert not hasattr(model, "coef_")


def test_far_points_whose_scores_underflow_still_get_the_nearer_class():
    for labels in ([0, 1], [0, 1, 2]):
        model = KernelPerceptronClassifier(gamma=1).fit([[k] for k in labels], labels)
        assert model.predict([[-100], [100]]).tolist() == [0, labels[-1]]


def test_a_gram_matrix_and_a_function_agree_with_the_named_kernel():
    X, y = np.random.default_rng(0).integers(-3, 4, (40, 2)), np.arange(40) % 3
    options = {"gamma": 1, "max_iter": 3}
    named = cross_val_predict(KernelPerceptronClassifier(kernel="poly", **options), X, y, cv=2)
    for kernel, given in ("precomputed", (X @ X.T + 1) ** 2), (lambda x, z: (x @ z + 1) ** 2, X):
        model = KernelPerceptronClassifier(kernel=kernel, **options)
        assert cross_val_predict(model, given, y, cv=2).tolist() == named.tolist()
    check_estimator(KernelPerceptronClassifier(kernel="precomputed", max_iter=50), on_skip=None)


def test_the_kernel_cannot_change_midway():
    model = KernelPerceptronClassifier(gamma=1).fit([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match="must carry on"):
        model.set_params(gamma=2).partial_fit([[2]], [1])
