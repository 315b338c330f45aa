"""Parameters and attributes that programs written for scikit-learn use, beside its own results."""

import pickle
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import cluster, ensemble, linear_model, svm, tree
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import make_blobs, make_classification
from sklearn.inspection import partial_dependence
from sklearn.metrics import check_scoring, f1_score, log_loss
from sklearn.model_selection import GridSearchCV

import workings as w
from conftest import PENGUINS

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 4)).astype(np.float32).astype(np.float64)
COUNTS = np.exp(X[:, 0] + X[:, 1] * X[:, 2] / 2) * RANDOM.uniform(0.5, 1.5, 200)
LABELS = np.digitize(COUNTS, [0.5, 2])
WEIGHTS = RANDOM.uniform(0.5, 2, 200)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("classes", "parameters"),
    [
        (2, {"l1_ratio": 1, "solver": "saga"}),
        (3, {"l1_ratio": 0.5, "solver": "saga"}),
        (2, {"l1_ratio": 1, "solver": "liblinear"}),
        (2, {"solver": "liblinear", "intercept_scaling": 0.3}),
    ],
)
def test_logistic_regression_finds_the_same_optimum(classes, parameters, layout):
    x, y = make_classification(300, 12, n_informative=4, n_classes=classes, random_state=0)
    x = np.where(np.abs(x) > 1.5, x + 0.5, 0) if layout is sparse.csr_array else x + 0.5
    settings = parameters | {"C": 0.1, "tol": 1e-9, "max_iter": 50_000, "random_state": 0}
    ours = w.LogisticRegression(**settings).fit(layout(x), y)
    theirs = linear_model.LogisticRegression(**settings).fit(x, y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    assert_array_equal(ours.coef_ == 0, theirs.coef_ == 0)
    assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-4)


def test_a_warm_start_goes_on_from_the_weights():
    model = w.LogisticRegression(warm_start=True, tol=1e-6).fit(X + 3, LABELS)
    weights = model.coef_
    assert model.fit(X + 3, LABELS).n_iter_[0] <= 1
    assert_allclose(model.coef_, weights, atol=1e-5)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("limit", [{"max_depth": 3}, {"max_leaf_nodes": 7}, {"ccp_alpha": 0.02}])
@pytest.mark.parametrize(
    "criterion", ["gini", "entropy", "squared_error", "absolute_error", "poisson"]
)
def test_a_tree_has_the_same_nodes(criterion, limit, weights):
    is_classifier = criterion in ("gini", "entropy")
    name = "DecisionTreeClassifier" if is_classifier else "DecisionTreeRegressor"
    y = LABELS if is_classifier else COUNTS
    # One feature and large leaves leave no tie between splits.
    x = X[:, :1]
    settings = limit | {"criterion": criterion, "min_samples_leaf": 9}
    ours, theirs = (getattr(own, name)(**settings).fit(x, y, weights) for own in (w, tree))
    for attribute in ("impurity", "weighted_n_node_samples", "value"):
        one, other = (np.sort(np.ravel(getattr(own.tree_, attribute))) for own in (ours, theirs))
        if criterion != "absolute_error" or attribute == "impurity" or weights is not None:
            assert_allclose(one, other, rtol=1e-5, atol=1e-6)
    assert ours.decision_path(x).sum() == theirs.decision_path(x).sum()


def test_scikit_learns_own_tools_take_a_tree():
    ours, theirs = (own.DecisionTreeRegressor(max_depth=3).fit(X, COUNTS) for own in (w, tree))
    assert tree.export_text(ours) == tree.export_text(theirs)
    assert tree.export_graphviz(ours, filled=True) == tree.export_graphviz(theirs, filled=True)
    assert_array_equal(ours.decision_path(X).toarray(), theirs.decision_path(X).toarray())
    curves = (partial_dependence(own, X, [0, 1], grid_resolution=5) for own in (ours, theirs))
    assert_allclose(*(curve["average"] for curve in curves), rtol=1e-6)
    paths = [own.cost_complexity_pruning_path(X, COUNTS) for own in (ours, theirs)]
    assert_allclose(paths[0].ccp_alphas, paths[1].ccp_alphas)
    assert_allclose(paths[0].impurities, paths[1].impurities)
    sizes = [
        ours.set_params(ccp_alpha=alpha).fit(X, COUNTS).get_n_leaves()
        for alpha in paths[0].ccp_alphas
    ]
    assert sizes[-1] == 1 and all(np.diff(sizes) < 0)


def test_a_forests_tree_and_a_loaded_one_can_be_plotted(tmp_path):
    first = w.RandomForestClassifier(3, max_depth=2, random_state=0).fit(X, LABELS)[0]
    assert first.tree_.weighted_n_node_samples[0] == 200
    own = w.DecisionTreeClassifier(max_depth=2).fit(X, LABELS)
    own.save(tmp_path / "tree")
    loaded = w.load(tmp_path / "tree")
    assert_allclose(loaded.tree_.impurity, own.tree_.impurity, atol=1e-6)
    for model in (first, loaded):
        boxes = tree.plot_tree(model, filled=True, ax=FigureCanvasAgg(Figure()).figure.subplots())
        assert sum("gini" in box.get_text() for box in boxes) == model.tree_.node_count


def test_a_pruned_forest_warns_of_rows_that_are_never_out_of_bag():
    def macro_f1(truth, predictions):
        return f1_score(truth, predictions, average="macro")

    forest = w.RandomForestClassifier(3, max_leaf_nodes=5, oob_score=macro_f1, random_state=0)
    with pytest.warns(UserWarning, match="no out-of-bag prediction"):
        scores = forest.fit(X, LABELS).oob_decision_function_
    known = ~np.isnan(scores[:, 0])
    assert forest.oob_score_ == macro_f1(LABELS[known], scores[known].argmax(1))
    assert [own.get_n_leaves() for own in forest] == [5, 5, 5]


def test_an_svms_attributes_are_sparse_after_a_sparse_fit_and_never_writable():
    x = sparse.csr_array(X * (X > 0))
    ours, theirs = (own.SVC(kernel="linear", tol=1e-6).fit(x, LABELS > 0) for own in (w, svm))
    assert_allclose(ours.coef_.toarray(), theirs.coef_.toarray(), atol=1e-3)
    assert sparse.issparse(ours.support_vectors_) and sparse.issparse(ours.dual_coef_)
    dense = w.SVC(kernel="linear").fit(X, LABELS)
    for name in ("coef_", "intercept_", "dual_coef_", "support_vectors_"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(dense, name)[0] = 0


def test_boosting_takes_coded_categories_and_infinities_and_shows_its_stages():
    codes = RANDOM.integers(0, 8, 200)
    x = np.column_stack([codes, np.where(np.abs(X[:, 0]) > 1, np.inf * X[:, 0], X[:, 0])])
    y = 5.0 * (codes % 2) + np.clip(X[:, 0], -1, 1)
    settings = {"categorical_features": [0], "max_depth": 2, "max_iter": 30}
    ours, theirs = (
        own.HistGradientBoostingRegressor(**settings).fit(x, y) for own in (w, ensemble)
    )
    assert ours.is_categorical_.tolist() == [True, False]
    assert_allclose(ours.predict(x), theirs.predict(x), atol=0.3)
    tenth = list(ours.staged_predict(x))[9]
    assert_allclose(tenth, ours.set_params(max_iter=10).fit(x, y).predict(x))


def test_k_means_from_random_rows_keeps_its_best_run():
    x = make_blobs(200, centers=5, cluster_std=0.4, random_state=1)[0]
    ours, theirs = (
        own.KMeans(5, init="random", n_init=30, algorithm="elkan", random_state=0).fit(x)
        for own in (w, cluster)
    )
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-5)
    assert (ours.init, ours.n_init) == ("random", 30)


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_another_librarys_frame_gives_the_same_model(convert):
    birds = pd.read_csv(PENGUINS).astype({"island": "category"})
    birds["day"] = [date(2020, 1, 1) + timedelta(7 * row % 400) for row in range(len(birds))]
    birds["count"] = pd.array([None, *range(len(birds) - 1)], "Int64")
    y = birds.pop("species")
    wanted = w.LogisticRegression(scale="zscore").fit(birds, y)
    model = w.LogisticRegression(scale="zscore").fit(convert(birds), y)
    assert_array_equal(model.coef_, wanted.coef_)
    reordered = convert(birds[birds.columns[::-1]])
    assert_array_equal(model.predict_proba(reordered), wanted.predict_proba(birds))
    assert str(model.explain(convert(birds[:1]))) == str(wanted.explain(birds[:1]))


def test_explain_looks_inside_wrappers():
    search = GridSearchCV(w.SVC(), {"C": [1, 10]}, cv=2).fit(X, LABELS)
    assert str(w.explain(search, X[0])) == str(search.best_estimator_.explain(X[0]))
    calibrated = CalibratedClassifierCV(w.SVC(), ensemble=False).fit(X, LABELS)
    with pytest.warns(UserWarning, match="before calibration"):
        assert str(w.explain(calibrated, X[0])) == str(w.SVC().fit(X, LABELS).explain(X[0]))
    logged = TransformedTargetRegressor(w.Ridge(), func=np.log, inverse_func=np.exp).fit(X, COUNTS)
    with pytest.warns(UserWarning, match="transformed target"):
        sheet = w.explain(logged, X[0])
    assert str(sheet) == str(w.Ridge().fit(X, np.log(COUNTS)).explain(X[0]))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"loss": "hinge", "intercept_scaling": 3},
        {"penalty": "l1", "C": 0.02},
        {"fit_intercept": False},
        {"class_weight": {0: 4}, "intercept_scaling": 0.2},
    ],
)
def test_a_linear_svm_finds_liblinears_optimum(parameters, classes, layout, tmp_path):
    x, y = np.where(np.abs(X) > 1.4, X + 0.5, 0), LABELS % classes
    settings = {"C": 0.3, "tol": 1e-8, "max_iter": 100_000} | parameters
    ours = w.LinearSVC(**settings).fit(layout(x), y, WEIGHTS)
    theirs = svm.LinearSVC(**settings).fit(x, y, WEIGHTS)
    assert_allclose(ours.decision_function(x), theirs.decision_function(x), atol=1e-4)
    ours.save(tmp_path / "model.json")
    assert_array_equal(w.load(tmp_path / "model.json").predict(x), ours.predict(x))


def laplacian(first, second):
    return np.exp(-np.abs(first[:, np.newaxis] - second).sum(axis=2) / 4)


@pytest.mark.parametrize(("name", "y"), [("SVC", LABELS), ("SVR", COUNTS), ("OneClassSVM", None)])
def test_an_svm_takes_a_kernel_matrix_or_a_function(name, y, tmp_path):
    new = X[:30] + 0.3
    theirs = getattr(svm, name)(kernel=laplacian, tol=1e-6).fit(X, y)
    method = "predict" if name == "SVR" else "decision_function"
    by_function = getattr(w, name)(kernel=laplacian, tol=1e-6).fit(X, y)
    by_matrix = getattr(w, name)(kernel="precomputed", tol=1e-6).fit(laplacian(X, X), y)
    for model, given in ((by_function, new), (by_matrix, laplacian(new, X))):
        again = pickle.loads(pickle.dumps(model))
        assert_allclose(getattr(again, method)(given), getattr(theirs, method)(new), atol=1e-4)
        with pytest.raises(ValueError, match="built-in kernel"):
            model.save(tmp_path / "model.json")
    with pytest.raises(ValueError, match="200 training rows"):
        by_matrix.predict(np.ones((3, 201)))


def test_a_search_cuts_a_kernel_matrix_both_ways():
    ours, theirs = (
        GridSearchCV(own.SVC(kernel="precomputed"), {"C": [1, 9]}).fit(laplacian(X, X), LABELS)
        for own in (w, svm)
    )
    assert ours.best_score_ == pytest.approx(theirs.best_score_)


def test_sparse_and_dense_rows_have_the_same_duplicates():
    x, y = np.vstack([X, X[:5]]), np.hstack([LABELS, LABELS[:5]])
    dense, packed = (
        w.SVC(probability=True, random_state=0).fit(own, y) for own in (x, sparse.csr_array(x))
    )
    assert_allclose(dense.predict_proba(x), packed.predict_proba(x), atol=1e-4)


@pytest.mark.parametrize("name", ["LinearRegression", "Ridge", "Lasso"])
def test_weights_can_be_held_positive(name):
    settings = {"positive": True, "tol": 1e-9} | ({"alpha": 0.01} if name == "Lasso" else {})
    y = COUNTS - X[:, 3]
    ours, theirs = (getattr(own, name)(**settings).fit(X, y) for own in (w, linear_model))
    assert ours.coef_[3] == 0
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)


def test_assigned_weights_and_centroids_are_the_ones_that_predict():
    x = X + np.array([0, 0, 0, 1.7e9])  # the last column is centred inside the model
    model = w.LinearRegression().fit(x, COUNTS)
    model.coef_, model.intercept_ = [1, 0, 0, 2], -3.4e9
    assert_allclose(model.predict(x), X[:, 0] + 2 * X[:, 3], atol=1e-4)
    with pytest.raises(ValueError, match="shape"):
        model.coef_ = [1, 2]
    theirs, blank = linear_model.LogisticRegression().fit(X, LABELS), w.LogisticRegression()
    blank.coef_, blank.intercept_ = theirs.coef_, theirs.intercept_
    assert_allclose(blank.predict_proba(X), theirs.predict_proba(X), atol=1e-6)
    clusters = w.KMeans(3).fit(x)
    clusters.cluster_centers_ = x[:3]
    assert clusters.predict(x[:3]).tolist() == [0, 1, 2]


def test_a_warm_start_adds_the_trees_that_one_fit_would_have_grown():
    whole = w.RandomForestClassifier(40, oob_score=True, random_state=1).fit(X, LABELS)
    grown = w.RandomForestClassifier(15, warm_start=True, random_state=1).fit(X, LABELS)
    grown.set_params(n_estimators=40, oob_score=True).fit(X, LABELS)
    for name in ("oob_decision_function_", "feature_importances_"):
        assert_allclose(getattr(grown, name), getattr(whole, name))
    assert_array_equal(grown[20].tree_.impurity, whole[20].tree_.impurity)
    grown.set_params(n_estimators=41).fit(-X, LABELS)
    assert_array_equal(grown.apply(X)[:, :40], whole.apply(X))


def test_each_tree_can_balance_its_own_sample():
    forest = w.RandomForestClassifier(5, class_weight="balanced_subsample").fit(X, LABELS)
    assert_allclose([own.tree_.value[0, 0] for own in forest], 1 / 3, rtol=1e-5)


@pytest.mark.parametrize("scoring", ["loss", "roc_auc", None])
def test_boosting_stops_by_the_score_on_the_given_rows(scoring):
    frame, y = pd.DataFrame(X, columns=list("abcd")), pd.Series(LABELS == 1)
    model = w.HistGradientBoostingClassifier(scoring=scoring, max_iter=900, min_samples_leaf=3)
    model.fit(frame[:140], y[:140], X_val=frame[140:][list("dcba")], y_val=y[140:])
    assert model.n_iter_ == np.argmax(model.validation_score_[1:]) + 11
    scorer = check_scoring(model, "neg_log_loss" if scoring == "loss" else scoring)
    for scores, rows in (
        (model.train_score_, slice(140)),
        (model.validation_score_, slice(140, 200)),
    ):
        assert scores[-1] == pytest.approx(scorer(model, frame[rows], y[rows]), abs=1e-5)
    alone = clone(model).set_params(max_iter=model.n_iter_).fit(frame[:140], y[:140])
    assert_array_equal(alone.predict_proba(frame), model.predict_proba(frame))


def test_boosting_can_stop_by_its_training_loss_and_take_few_bins():
    settings = {"early_stopping": True, "validation_fraction": None, "tol": 0.01, "max_bins": 4}
    model = w.HistGradientBoostingRegressor(**settings).fit(X[:, :1], COUNTS)
    assert 10 < model.n_iter_ < 60
    assert len(model.validation_score_) == 0
    assert len(np.unique(model.predict(X[:, :1]))) == 4


def test_a_perceptron_can_go_without_a_bias():
    settings = {"fit_intercept": False, "shuffle": False, "tol": None, "max_iter": 3}
    ours, theirs = (own.Perceptron(**settings).fit(X, LABELS) for own in (w, linear_model))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)


def test_validation_rows_have_their_own_weights_and_teach_nothing():
    y = np.where(np.arange(200) < 140, LABELS == 1, LABELS > 0)
    rows = {"X_val": X[140:], "y_val": y[140:], "sample_weight_val": WEIGHTS[140:]}
    model = w.HistGradientBoostingClassifier(class_weight="balanced", min_samples_leaf=3)
    model.fit(X[:140], y[:140], **rows)
    loss = log_loss(y[140:], model.predict_proba(X[140:]), sample_weight=WEIGHTS[140:])
    assert model.validation_score_[-1] == pytest.approx(-loss, abs=1e-5)
    alone = clone(model).set_params(max_iter=model.n_iter_).fit(X[:140], y[:140])
    assert_array_equal(alone.predict_proba(X), model.predict_proba(X))
    with pytest.raises(ValueError, match=r"classes \[2\]"):
        model.fit(X, LABELS > 0, X_val=X, y_val=LABELS)


@pytest.mark.parametrize("count", [7, 29, 57, 113])
def test_a_whole_validation_fraction_is_a_number_of_rows(count):
    sizes = []
    model = w.HistGradientBoostingRegressor(
        early_stopping=True,
        validation_fraction=count,
        max_iter=1,
        scoring=lambda _, rows, y: sizes.append(len(rows)) or 0,
    )
    model.fit(X, COUNTS)
    assert set(sizes) == {count, 200 - count}
    assert model.set_params(early_stopping=False).fit(X[:5], COUNTS[:5]).n_iter_ == 1


@pytest.mark.parametrize(("name", "y"), [("SVC", LABELS), ("SVC", LABELS == 1), ("SVR", COUNTS)])
def test_a_large_offset_in_a_kernel_matrix_costs_no_precision(name, y):
    offsets = 1e6 * (1 + X[:, 3] / 100)
    plain = laplacian(X, X)
    shifted = plain + offsets + offsets[:, np.newaxis]
    ours = getattr(w, name)(kernel="precomputed", tol=1e-6).fit(shifted, y)
    theirs = getattr(svm, name)(kernel="precomputed", tol=1e-6).fit(plain, y)
    method = "predict" if name == "SVR" else "decision_function"
    assert_allclose(getattr(ours, method)(shifted), getattr(theirs, method)(plain), atol=1e-4)
    assert_allclose(ours.fit(plain, y).intercept_, theirs.intercept_, atol=1e-4)


def test_a_one_class_svm_on_a_kernel_matrix_has_the_same_offset():
    ours, theirs = (own.OneClassSVM(kernel=laplacian, tol=1e-6).fit(X) for own in (w, svm))
    assert_allclose(ours.offset_, theirs.offset_, atol=1e-4)


def test_a_file_is_refused_if_it_would_answer_with_other_labels(tmp_path):
    renamed = w.LogisticRegression().fit(X, LABELS)
    renamed.classes_ = np.array(["low", "middle", "high"])
    for model in (renamed, w.DecisionTreeClassifier().fit(X, ["same"] * 200)):
        with pytest.raises(ValueError, match="pickle"):
            model.save(tmp_path / "model.json")
        assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


@pytest.mark.parametrize("groups", ["no_interactions", "pairwise", [[0, 1], {1, 2}], [(1, 2)]])
def test_boosting_combines_only_the_columns_that_may_interact(groups):
    x = np.round(X)
    free, ours, theirs = (
        own.HistGradientBoostingRegressor(interaction_cst=allowed, max_iter=5, min_samples_leaf=5)
        .fit(x, COUNTS)
        .predict(x)
        for own, allowed in ((w, None), (w, groups), (ensemble, groups))
    )
    assert_allclose(ours, theirs, atol=1e-3)
    assert np.abs(free - theirs).max() > 0.01
