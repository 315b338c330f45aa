"""The estimators beside scikit-learn's: the same parameters must mean the same."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale
from sklearn.utils import all_estimators

import workings

THEIRS = dict(all_estimators())
WINE = scale(datasets.load_wine().data), datasets.load_wine().target
CANCER = scale(datasets.load_breast_cancer().data), datasets.load_breast_cancer().target
DIABETES = scale(datasets.load_diabetes().data) + 0.5, scale(datasets.load_diabetes().target) + 1
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def both(name, data, weights=None, **parameters):
    return [
        cls(**parameters).fit(*data, sample_weight=weights)
        for cls in (getattr(workings, name), THEIRS[name])
    ]


def assert_alike(ours, theirs, *names, tolerance):
    for name in names:
        assert np.shape(getattr(ours, name)) == np.shape(getattr(theirs, name)), name
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=tolerance, err_msg=name)


@pytest.mark.parametrize(
    ("name", "data", "parameters"),
    [
        ("SVC", WINE, {"kernel": "linear", "C": 0.05}),
        ("SVC", WINE, {"kernel": "poly", "degree": 2, "coef0": 1, "class_weight": "balanced"}),
        ("SVC", CANCER, {"kernel": "linear", "C": 0.01, "class_weight": {0: 3}}),
        ("SVC", CANCER, {"gamma": "auto", "shrinking": False}),
        ("NuSVC", WINE, {"nu": 0.3, "decision_function_shape": "ovo"}),
        ("SVR", DIABETES, {"epsilon": 0.4, "C": 2}),
        ("NuSVR", DIABETES, {"nu": 0.2}),
        ("OneClassSVM", (WINE[0], None), {"nu": 0.2}),
    ],
)
def test_svms_find_the_same_vectors(name, data, parameters):
    ours, theirs = both(name, data, tol=1e-6, **parameters)
    assert_alike(ours, theirs, "support_", "n_support_", "shape_fit_", tolerance=0)
    names = ["dual_coef_", "intercept_", "support_vectors_", "coef_", "offset_", "class_weight_"]
    assert_alike(ours, theirs, *(own for own in names if hasattr(theirs, own)), tolerance=2e-3)
    method = "predict" if name.endswith("R") else "decision_function"
    assert_allclose(getattr(ours, method)(data[0]), getattr(theirs, method)(data[0]), atol=1e-3)


def test_sparse_rows_give_sparse_support_vectors():
    rows = sparse.csr_array(np.where(CANCER[0] > 1.5, CANCER[0], 0))
    model = workings.SVC().fit(rows, CANCER[1])
    assert_allclose(model.support_vectors_.toarray(), rows[model.support_].toarray(), rtol=1e-6)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    ("name", "data", "parameters"),
    [
        ("LogisticRegression", WINE, {"C": 0.1, "class_weight": "balanced"}),
        ("LogisticRegression", CANCER, {"max_iter": 1000}),
        ("LogisticRegression", (CANCER[0][:, :3] + 1, CANCER[1]), {"C": np.inf, "max_iter": 1000}),
        ("LinearRegression", DIABETES, {}),
        ("Ridge", DIABETES, {"alpha": 30}),
        ("Lasso", DIABETES, {"alpha": 0.05}),
        ("ElasticNet", DIABETES, {"alpha": 0.1, "l1_ratio": 0.3}),
    ],
)
def test_linear_models_find_the_same_weights(name, data, parameters, intercept):
    weights = np.arange(len(data[1])) % 3 + 0.5
    ours, theirs = both(name, data, weights, tol=1e-9, fit_intercept=intercept, **parameters)
    assert_alike(ours, theirs, "coef_", "intercept_", tolerance=2e-3)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("SVC", {"tol": 1e-6, "C": 0.1}),
        ("LogisticRegression", {"tol": 1e-9}),
        ("Perceptron", {"shuffle": False, "max_iter": 2, "tol": None}),
        ("DecisionTreeClassifier", {"max_depth": 1}),
        ("HistGradientBoostingClassifier", {"max_iter": 3, "l2_regularization": 30}),
    ],
)
def test_class_weights_and_sample_weights_combine_the_same_way(name, parameters):
    x, y = np.round(CANCER[0][:, :2], 1), CANCER[1]
    weights = 1 + 7 * y + np.arange(len(y)) % 3
    ours, theirs = both(name, (x, y), weights, class_weight="balanced", **parameters)
    method = "predict_proba" if "Tree" in name else "decision_function"
    assert_allclose(getattr(ours, method)(x), getattr(theirs, method)(x), atol=1e-3, rtol=1e-4)


def test_an_infinite_c_gives_the_hard_margin():
    x, y = WINE[0], WINE[1] == 0
    for kernel in ("linear", "rbf"):
        ours, theirs = both("SVC", (x, y), C=np.inf, kernel=kernel, tol=1e-6)
        assert_allclose(ours.decision_function(x), theirs.decision_function(x), atol=1e-3)


def test_an_svms_probabilities_heed_the_class_weights():
    x, y = datasets.make_classification(600, weights=[0.9], class_sep=0.3, random_state=0)
    plain, balanced = (
        workings.SVC(C=0.3, probability=True, class_weight=own).fit(x, y).predict(x)[y == 1].mean()
        for own in (None, "balanced")
    )
    assert plain + 0.2 < balanced


def test_the_perceptron_makes_the_same_updates_and_stops_at_the_same_epoch():
    for parameters in ({"tol": None, "max_iter": 4, "eta0": 0.5}, {}, {"n_iter_no_change": 2}):
        ours, theirs = both("Perceptron", CANCER, shuffle=False, **parameters)
        assert_alike(ours, theirs, "coef_", "intercept_", "n_iter_", "t_", tolerance=1e-4)
    x, y = [[1], [2], [3], [4]], [0, 0, 0, 1]
    assert workings.Perceptron().fit(x, y).score(x, y) == 1


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5, 2: 0.25}, {1: 0}])
def test_each_unit_of_a_multiclass_perceptron_weights_only_its_own_class(class_weight):
    x, y = WINE[0][:, :3], WINE[1]
    settings = {"shuffle": False, "tol": None, "max_iter": 3, "class_weight": class_weight}
    ours, theirs = both("Perceptron", (x, y), 1 + np.arange(len(y)) % 3, **settings)
    assert_alike(ours, theirs, "coef_", "intercept_", tolerance=1e-3)
    if class_weight != "balanced":  # a batch may lack a class
        for model in (ours, theirs):
            model.partial_fit(x[y > 0], y[y > 0])
        assert_alike(ours, theirs, "coef_", "intercept_", tolerance=1e-3)


@pytest.mark.parametrize("hidden", [(), (6,)])
@pytest.mark.parametrize("solver", ["lbfgs", "adam"])
def test_a_binary_network_finds_the_same_penalised_optimum(hidden, solver):
    x, y = CANCER
    settings = {"hidden_layer_sizes": hidden, "alpha": 60, "activation": "tanh", "random_state": 0}
    theirs = THEIRS["MLPClassifier"](solver="lbfgs", tol=1e-9, max_iter=999, **settings).fit(x, y)
    ours = workings.MLPClassifier(
        solver=solver, tol=1e-9, max_iter=999, batch_size=569, learning_rate_init=0.01, **settings
    ).fit(x, y)
    assert ours.loss_ == pytest.approx(theirs.loss_, rel=2e-3)
    assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=0.01)


def started_alike(name, data, **parameters):
    """Both networks, ready to go on from the same weights."""
    ours, theirs = both(name, data, hidden_layer_sizes=(8, 5), max_iter=1, random_state=0)
    theirs.coefs_ = [weights.astype(float) for weights in ours.coefs_]
    theirs.intercepts_ = [bias.astype(float) for bias in ours.intercepts_]
    theirs.best_loss_ = np.inf
    return [
        network.set_params(warm_start=True, shuffle=False, batch_size=50, **parameters)
        for network in (ours, theirs)
    ]


@pytest.mark.parametrize(("name", "data"), [("MLPClassifier", WINE), ("MLPRegressor", DIABETES)])
@pytest.mark.parametrize(
    "parameters",
    [
        {"alpha": 0.5},
        {"beta_1": 0.5, "beta_2": 0.9, "learning_rate_init": 0.01},
        {"solver": "sgd", "learning_rate_init": 0.02, "alpha": 2},
        {"solver": "sgd", "learning_rate_init": 0.05, "nesterovs_momentum": False, "momentum": 0.6},
        {
            "solver": "sgd",
            "learning_rate_init": 0.05,
            "learning_rate": "invscaling",
            "power_t": 0.2,
        },
    ],
)
def test_networks_take_the_same_steps(name, data, parameters):
    ours, theirs = (own.fit(*data) for own in started_alike(name, data, max_iter=4, **parameters))
    for mine, wanted in zip(
        ours.coefs_ + ours.intercepts_, theirs.coefs_ + theirs.intercepts_, strict=True
    ):
        assert_allclose(mine, wanted, atol=1e-5)
    # Ours counts the penalty at the epoch's end, so a strong one shows.
    slack = 0.05 if "alpha" in parameters else 1e-4
    assert_allclose(ours.loss_curve_[1:], theirs.loss_curve_[1:], rtol=slack)
    assert (ours.n_iter_, ours.t_, ours.n_layers_) == (theirs.n_iter_, theirs.t_, theirs.n_layers_)


@pytest.mark.parametrize("schedule", ["constant", "adaptive"])
def test_networks_stop_at_the_same_epoch(schedule):
    settings = {"solver": "sgd", "learning_rate_init": 0.01, "tol": 0.01, "n_iter_no_change": 3}
    pair = started_alike("MLPClassifier", WINE, max_iter=500, learning_rate=schedule, **settings)
    ours, theirs = (own.fit(*WINE) for own in pair)
    assert ours.n_iter_ == theirs.n_iter_ < 500


def test_early_stopping_keeps_the_best_epoch():
    settings = {"early_stopping": True, "learning_rate_init": 0.01, "random_state": 0}
    stopped = workings.MLPRegressor(**settings).fit(*DIABETES)
    best = int(np.argmax(stopped.validation_scores_)) + 1
    assert best < stopped.n_iter_ < 200
    assert_array_equal(
        workings.MLPRegressor(max_iter=best, **settings).fit(*DIABETES).coefs_[0], stopped.coefs_[0]
    )


@pytest.mark.parametrize("cls", [workings.MLPClassifier, workings.MoEClassifier])
def test_partial_fits_add_up_to_a_fit_and_keep_every_class(cls):
    x, y = WINE
    stepped = cls(random_state=3)
    for _ in range(5):
        stepped.partial_fit(x, y, classes=[0, 1, 2])
    assert_array_equal(
        stepped.predict_proba(x), cls(random_state=3, max_iter=5).fit(x, y).predict_proba(x)
    )
    assert cls().partial_fit(x[:9], y[:9], classes=[2, 0, 1]).predict_proba(x).shape == (178, 3)
    with pytest.raises(ValueError, match=r"\[7\]"):
        stepped.partial_fit(x[:2], [0, 7])


@pytest.mark.parametrize(
    ("cls", "change"),
    [
        (workings.MLPClassifier, {"dropout": 0.5}),
        (workings.MLPClassifier, {"activation": "tanh"}),
        (workings.MLPRegressor, {"hidden_layer_sizes": (7,)}),
        (workings.MoEClassifier, {"top_k": 1}),
        (workings.KANRegressor, {"order": 2}),
        (workings.Perceptron, {"scale": "zscore"}),
    ],
)
def test_further_training_refuses_to_reshape_the_model(cls, change):
    model = cls(warm_start=True, max_iter=1).fit(*WINE).set_params(**change)
    for go_on in (model.fit, model.partial_fit):
        with pytest.raises(ValueError, match=f"{next(iter(change))}.*its fitted model"):
            go_on(*WINE)
    model.set_params(warm_start=False).fit(*WINE)


@pytest.mark.parametrize("change", [{"solver": "sgd"}, {"learning_rate_init": 0.1}, {"grid": 9}])
def test_partial_fit_heeds_a_change_of_settings(change):
    stepped, warm = (
        workings.KANRegressor(2, shuffle=False, random_state=0).partial_fit(*DIABETES)
        for _ in range(2)
    )
    stepped.set_params(**change).partial_fit(*DIABETES)
    warm.set_params(warm_start=True, max_iter=1, **change).fit(*DIABETES)
    assert_array_equal(stepped.predict(DIABETES[0]), warm.predict(DIABETES[0]))


def test_what_cannot_be_honoured_is_refused(tmp_path):
    for name, value in (("prune", 0.1), ("grid", (3, 9)), ("hidden_layer_sizes", (0,))):
        with pytest.raises(ValueError, match=name):
            workings.KANRegressor(**{name: value}).partial_fit(*DIABETES)
    with pytest.raises(ValueError, match="break_ties"):
        workings.SVC(break_ties=True).fit(*WINE).save(tmp_path / "m.onnx")


@pytest.mark.parametrize("batch_norm", [False, True])
def test_a_networks_attributes_give_its_probabilities(batch_norm):
    ours = workings.MLPClassifier(6, batch_norm=batch_norm, max_iter=9).fit(*CANCER)
    (w1, w2), (b1, b2) = ours.coefs_, ours.intercepts_
    logits = np.maximum(CANCER[0] @ w1 + b1, 0) @ w2 + b2
    assert_allclose(ours.predict_proba(CANCER[0])[:, 1:], 1 / (1 + np.exp(-logits)), atol=1e-5)
    with pytest.raises(ValueError, match="read-only"):
        workings.Ridge().fit(*DIABETES).coef_[0] = 0
    with pytest.raises(ValueError, match="read-only"):
        w2[0] = 0
    with pytest.raises(TypeError, match="assignment"):
        ours.coefs_[0] = w1


def test_a_fit_that_is_cut_short_warns():
    for short in (workings.MLPClassifier, workings.LogisticRegression, workings.SVC):
        with pytest.warns(ConvergenceWarning):
            short(max_iter=2).fit(*CANCER)
    with pytest.warns(ConvergenceWarning, match="only 1 of the 3"):
        workings.KMeans(3).fit(np.ones((9, 2)))


@pytest.mark.parametrize(
    "parameters",
    [
        {"max_depth": 3},
        {"min_samples_split": 0.2},
        {"min_samples_leaf": 0.05},
        {"min_impurity_decrease": 0.01},
        {"min_weight_fraction_leaf": 0.04},
    ],
)
def test_trees_are_the_same(parameters):
    x, y = datasets.make_friedman1(400, random_state=0)
    ours, theirs = both("DecisionTreeRegressor", (x, y / 5), np.arange(400) % 4 + 1, **parameters)
    assert_alike(ours, theirs, "feature_importances_", tolerance=1e-6)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())
    assert_allclose(ours.tree_.value[ours.apply(x), 0, 0], theirs.predict(x))


def test_a_forest_is_the_mean_of_its_trees_and_scores_as_theirs_does():
    ours, theirs = both("RandomForestClassifier", WINE, oob_score=True, n_estimators=300)
    votes = [tree.predict_proba(WINE[0]) for tree in ours.estimators_]
    assert_allclose(np.mean(votes, axis=0), ours.predict_proba(WINE[0]), atol=1e-6)
    assert_alike(ours, theirs, "oob_score_", "feature_importances_", tolerance=0.08)
    assert np.abs(ours.oob_decision_function_ - theirs.oob_decision_function_).mean() < 0.04
    few = workings.RandomForestRegressor(3, max_samples=20).fit(*DIABETES)
    assert 15 < few.estimators_[0].tree_.n_node_samples[0] <= 20
    whole = workings.RandomForestRegressor(2, bootstrap=False).fit(*DIABETES)
    assert whole.score(*DIABETES) == pytest.approx(1)


@pytest.mark.filterwarnings("ignore:no split was found")
@pytest.mark.parametrize("max_samples", [None, 100, 0.05, 1.5])
@pytest.mark.parametrize("class_weight", [None, {0: 3}])
def test_a_forest_draws_as_many_rows_as_theirs_in_proportion_to_weight(max_samples, class_weight):
    y = np.arange(300) % 2
    weights = np.where(np.arange(300) < 100, 0, 1 + 8 * y * (np.arange(300) > 250))
    settings = {"max_samples": max_samples, "class_weight": class_weight, "random_state": 0}
    ours, theirs = both("RandomForestClassifier", (np.zeros((300, 1)), y), weights, **settings)
    # No tree can split, so its root tells how many different rows it drew, and of which classes.
    drawn = [
        np.mean([tree.tree_.n_node_samples[0] for tree in forest.estimators_])
        for forest in (ours, theirs)
    ]
    assert drawn[0] == pytest.approx(drawn[1], rel=0.04)
    assert_allclose(ours.predict_proba([[0]]), theirs.predict_proba([[0]]), atol=0.04)


@pytest.mark.filterwarnings("ignore:no split was found")
def test_a_forest_warns_if_small_weights_leave_it_few_rows():
    with pytest.warns(UserWarning, match="bootstrap sample of only 1"):
        workings.RandomForestRegressor(2, max_samples=0.5).fit(*DIABETES, sample_weight=1e-3)


def test_boosting_grows_the_same_trees_and_stops_by_the_same_rule():
    x = np.round(DIABETES[0], 1)
    settings = {"max_iter": 5, "max_leaf_nodes": 6, "l2_regularization": 3, "learning_rate": 0.3}
    ours, theirs = both("HistGradientBoostingRegressor", (x, DIABETES[1]), **settings)
    assert_allclose(ours.predict(x), theirs.predict(x), atol=1e-5)
    ours = workings.HistGradientBoostingClassifier(
        early_stopping=True, n_iter_no_change=3, tol=0.01, random_state=0
    ).fit(*CANCER)
    assert len(ours.validation_score_) == len(ours.train_score_) == ours.n_iter_ + 1 < 50
    assert ours.validation_score_[-3:].max() <= ours.validation_score_[-4] + 0.01


def test_kmeans_moves_given_centres_the_same_way():
    for count, steps in ((3, 300), (4, 2), (1, 300)):
        settings = {"n_clusters": count, "init": WINE[0][::40][:count], "max_iter": steps}
        ours, theirs = both("KMeans", (WINE[0], None), **settings)
        assert_alike(ours, theirs, "cluster_centers_", "labels_", "inertia_", tolerance=1e-3)
        assert_allclose(ours.transform(WINE[0]), theirs.transform(WINE[0]), atol=1e-4)


def test_a_kan_goes_through_all_its_grids(tmp_path):
    x = np.random.default_rng(0).uniform(-1, 1, (500, 2))
    y = np.exp(np.sin(np.pi * x[:, 0]) + x[:, 1] ** 2)
    kan = workings.KANRegressor(1, grid=(3, 10), solver="lbfgs", alpha=0, random_state=0).fit(x, y)
    assert kan.score(x, y) > 0.9999
    kan.save(tmp_path / "kan.json")
    first = json.loads((tmp_path / "kan.json").read_text())["layers"][0]
    assert len(first["weights"][0]) == 2 * (10 + 3 + 1)


@pytest.mark.parametrize("kind", [workings.MLPRegressor, workings.SVR])
def test_a_device_that_is_not_there_is_an_error(kind):
    script = f"""
import pytest, workings
model = workings.{kind.__name__}().fit([[0.0], [1.0]], [0, 1])
for device, cause in (("cuda", "no GPU|no CUDA"), ("tpu", "takes 'cpu' or 'cuda'")):
    with pytest.raises(ValueError, match=cause):
        model.set_params(device=device).predict([[0.5]])
    with pytest.raises(ValueError, match=cause):
        workings.{kind.__name__}(device=device).fit([[0.0], [1.0]], [0, 1])
"""
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    subprocess.run([sys.executable, "-c", script], env=hidden, check=True)


@pytest.mark.parametrize("kind", ["HistGradientBoostingRegressor", "RandomForestRegressor"])
def test_trees_read_an_array_in_place_as_they_would_a_frame(kind):
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 5)).astype(np.float32)
    y = X[:, 0] * X[:, 1] + X[:, 2]
    X[random.random(X.shape) < 0.1] = np.nan
    untouched = X.copy()
    frame = pd.DataFrame(X).add_prefix("x")
    expected = getattr(workings, kind)(random_state=0).fit(frame, y).predict(frame)
    for array in (X, X.astype(np.float64), np.asfortranarray(X)):
        model = getattr(workings, kind)(random_state=0).fit(array, y)
        np.testing.assert_array_equal(model.predict(array), expected)
        np.testing.assert_array_equal(model.predict(array[:3]), expected[:3])
    np.testing.assert_array_equal(X, untouched)
