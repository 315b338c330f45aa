"""A target of several columns, beside scikit-learn's results."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model, tree
from sklearn.inspection import partial_dependence
from sklearn.metrics import r2_score
from sklearn.utils.class_weight import compute_sample_weight

import workings as w

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 4)).astype(np.float32).astype(np.float64)
VALUES = np.exp(X[:, :3] / 2 + X[:, 3:] / 3) * RANDOM.uniform(0.8, 1.2, (300, 3))
LABELS = np.column_stack([VALUES[:, 0] > 1, np.digitize(VALUES[:, 1], [0.7, 1.3])])
WEIGHTS = RANDOM.uniform(0.5, 2, 300)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("limit", [{"max_depth": 3}, {"max_leaf_nodes": 9}])
@pytest.mark.parametrize(
    "criterion", ["gini", "entropy", "squared_error", "absolute_error", "poisson"]
)
def test_a_tree_makes_the_same_splits_for_all_its_outputs(criterion, limit, weights):
    classifies = criterion in ("gini", "entropy")
    name, y = (
        ("DecisionTreeClassifier", LABELS) if classifies else ("DecisionTreeRegressor", VALUES)
    )
    ours, theirs = (
        getattr(library, name)(criterion=criterion, min_samples_leaf=8, **limit).fit(X, y, weights)
        for library in (w, tree)
    )
    assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-5)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-5)
    for part in ("value", "impurity"):
        found, wanted = (getattr(own.tree_, part)[own.apply(X)] for own in (ours, theirs))
        assert_allclose(found, wanted, atol=1e-5)
    assert tree.export_text(ours).count("\n") == tree.export_text(theirs).count("\n")


def test_missing_values_and_class_weights_count_for_every_output():
    x = np.where(RANDOM.random(X.shape) < 0.1, np.nan, X)
    settings = {"max_depth": 3, "class_weight": [{0: 3, 1: 1}, {0: 1, 1: 2, 2: 5}]}
    ours = w.DecisionTreeClassifier(**settings).fit(x, LABELS).predict_proba(x)
    theirs = tree.DecisionTreeClassifier(**settings).fit(x, LABELS).predict_proba(x)
    assert_allclose(np.hstack(ours), np.hstack(theirs), atol=1e-5)


def test_a_category_is_split_for_an_output_that_is_not_the_first():
    town = np.arange(240) % 12
    x = pd.DataFrame({"town": [f"t{own}" for own in town]})
    y = pd.DataFrame({"same": "yes", "third": town % 3})
    model = pickle.loads(pickle.dumps(w.DecisionTreeClassifier(max_depth=2).fit(x, y)))
    assert model.predict(x).tolist() == y.to_numpy().tolist()


@pytest.mark.parametrize(
    "cells", [[f"t{n}" for n in range(300)], pd.date_range("2024", periods=300)]
)
def test_a_tree_refuses_features_that_would_be_chosen_for_one_output(cells):
    with pytest.raises(ValueError, match=r"'key'.*MultiOutput"):
        w.DecisionTreeRegressor().fit(pd.DataFrame({"key": cells}), VALUES)


def test_a_forest_scores_every_output_out_of_bag():
    forest = w.RandomForestRegressor(oob_score=True, random_state=0).fit(X, VALUES)
    assert forest.oob_score_ == pytest.approx(r2_score(VALUES, forest.oob_prediction_))
    assert 0.6 < forest.oob_score_ < forest.score(X, VALUES) - 0.05
    mean = np.mean([own.predict(X) for own in forest.estimators_], axis=0)
    assert_allclose(mean, forest.predict(X), rtol=1e-5)


@pytest.mark.parametrize("name", ["LinearRegression", "Ridge", "Lasso"])
def test_a_linear_model_has_a_row_of_weights_for_each_output(name):
    settings = {"alpha": 0.05, "tol": 1e-9} if name == "Lasso" else {}
    ours, theirs = (getattr(own, name)(**settings).fit(X, VALUES) for own in (w, linear_model))
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-5)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-5)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-5)
    assert ours.fit(X, VALUES[:, 0]).predict(X).shape == (300,)


def test_a_network_learns_several_labels_a_few_rows_at_a_time():
    y = np.column_stack([X[:, 0] > 0, X[:, 1] > 0, np.zeros(300)]).astype(int)
    model = w.MLPClassifier(learning_rate_init=0.03, random_state=0)
    for _ in range(30):
        model.partial_fit(X, y, classes=[0, 1, 2])
    assert model.score(X, y) > 0.95
    assert_array_equal(model.predict_proba(X) > 0.5, model.predict(X))
    with pytest.raises(ValueError, match="as many columns"):
        model.partial_fit(X, y[:, 0])
    with pytest.raises(ValueError, match="0 or 1"):
        w.MLPClassifier().fit(X, LABELS)


@pytest.mark.parametrize("cls", [w.Ridge, w.DecisionTreeRegressor, w.RandomForestRegressor])
def test_a_file_or_a_worksheet_is_about_one_output(cls, tmp_path):
    model = cls().fit(X, VALUES)
    with pytest.raises(ValueError, match="outputs_"):
        model.save(tmp_path / "all.safetensors")
    last = model.outputs_[2]
    last.save(tmp_path / "last.safetensors")
    assert_array_equal(w.load(tmp_path / "last.safetensors").predict(X), model.predict(X)[:, 2])
    assert_allclose(last.contributions(X[:3]).explained, model.predict(X[:3])[:, 2], rtol=1e-5)
    assert "by hand" in str(last.explain(X[0]))


def test_each_output_is_balanced_by_its_own_classes():
    settings = {"bootstrap": False, "max_features": None, "max_depth": 2}
    ours = w.RandomForestClassifier(1, class_weight="balanced", **settings).fit(X, LABELS)
    weights = compute_sample_weight("balanced", LABELS)
    theirs = tree.DecisionTreeClassifier(max_depth=2).fit(X, LABELS, weights)
    assert_allclose(np.hstack(ours.predict_proba(X)), np.hstack(theirs.predict_proba(X)), atol=1e-5)


def test_the_weights_of_several_outputs_can_be_assigned():
    theirs = linear_model.LinearRegression().fit(X, VALUES)
    for model in (w.Ridge(), w.Ridge().fit(X, -VALUES)):
        model.coef_, model.intercept_ = theirs.coef_, theirs.intercept_
        assert_allclose(model.predict(X), theirs.predict(X), atol=1e-5)
        with pytest.raises(ValueError, match="shape"):
            model.coef_ = theirs.coef_[0]


def test_partial_dependence_is_about_every_output():
    model = w.DecisionTreeRegressor(max_depth=1).fit(X, VALUES)
    feature = [model.tree_.feature[0]]
    found, wanted = (partial_dependence(model, X, feature, method=own) for own in ("auto", "brute"))
    assert_allclose(found["average"], wanted["average"], rtol=1e-5)
