import pickle
import sys

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
import shap
from numpy.testing import assert_allclose, assert_array_equal
from playwright.sync_api import expect
from scipy import sparse

import workings as w
from conftest import PENGUINS

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(400, 12)).astype(np.float32).astype(np.float64)
Y = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2:]).sum(axis=1)


def trees_in_file(model):
    """Rebuilds the trees from the pre-order lists that the manual describes."""
    fitted = model._fitted
    lists = {
        name: iter(fitted.tensor(fitted.document[name]))
        for name in ("kinds", "rows", "features", "thresholds", "outputs", "values")
    }
    scores = len(fitted.document.get("start", [])) or max(1, fitted.document["classes"])

    def add(nodes, kind):
        node = {"left": -1, "right": -1, "feature": -1, "threshold": 0, "value": np.zeros(scores)}
        node["rows"], place = next(lists["rows"]), len(nodes)
        nodes.append(node)
        if kind == 0:
            for _ in range(next(lists["outputs"])):
                node["value"][next(lists["outputs"])] = next(lists["values"])
            return place
        node["feature"], node["threshold"] = next(lists["features"]), next(lists["thresholds"])
        for side in ("left", "right"):
            node[side] = add(nodes, next(lists["kinds"]))
        node["value"] = np.average(
            [nodes[node[side]]["value"] for side in ("left", "right")],
            axis=0,
            weights=[nodes[node[side]]["rows"] for side in ("left", "right")],
        )
        return place

    for kind in lists["kinds"]:
        add(nodes := [], kind)
        yield {key: np.array([node[key] for node in nodes]) for key in nodes[0]}


@pytest.mark.parametrize(
    ("model", "y", "label"),
    [
        (w.DecisionTreeRegressor(), Y, None),
        (w.RandomForestRegressor(5), Y, None),
        (w.RandomForestClassifier(5), np.digitize(Y, [-1, 1]), 2),
        (w.HistGradientBoostingRegressor(max_iter=20), Y, None),
        (w.HistGradientBoostingClassifier(max_iter=20), (Y > 0).astype(int), 1),
        (w.HistGradientBoostingClassifier(max_iter=10), np.digitize(Y, [-1, 1]), 2),
    ],
)
def test_trees_match_the_package_shap(model, y, label):
    ours = model.fit(X, y).contributions(X[:30], label=label)
    trees = list(trees_in_file(model))
    start = model._fitted.document.get("start")
    output = min(label or 0, trees[0]["value"].shape[1] - 1)
    theirs = shap.TreeExplainer(
        {
            "trees": [
                {
                    "children_left": tree["left"],
                    "children_right": tree["right"],
                    "children_default": tree["left"],
                    "features": tree["feature"],
                    "thresholds": tree["threshold"].astype(float),
                    "values": tree["value"][:, [output]] / (1 if start else len(trees)),
                    "node_sample_weight": tree["rows"].astype(float),
                }
                for tree in trees
            ],
            "base_offset": start[output] if start else 0,
        }
    )(X[:30])
    assert_allclose(ours.values, theirs.values, atol=1e-9)
    assert_allclose(ours.base_values, np.ravel(theirs.base_values), atol=1e-9)


def test_a_linear_models_are_its_weights_times_the_distances_from_the_means():
    model = w.LinearRegression().fit(X, Y)
    for rows in (X[:9], sparse.csr_array(X[:9])):
        assert_allclose(
            model.contributions(rows).values, model.coef_ * (X[:9] - X.mean(0)), atol=1e-6
        )


def test_wide_sparse_rows_are_compared_with_zeros():
    x = sparse.random_array((60, 5000), density=0.002, rng=0, format="csr")
    model = w.SVR().fit(x, Y[:60])
    found = model.contributions(x[:3])
    assert_array_equal(found.values != 0, x[:3].toarray() != 0)
    assert_allclose(found.explained, model.predict(x[:3]), atol=1e-6)


@pytest.fixture(scope="module")
def penguins():
    frame = pd.read_csv(PENGUINS)
    return frame.drop(columns="species"), frame["species"]


@pytest.mark.filterwarnings("ignore")
def test_shaps_plots_take_a_frames_contributions(penguins):
    x, y = penguins
    model = w.AutoClassifier(models=["svm"], cv=2).fit(x, y)
    found = pickle.loads(pickle.dumps(model)).contributions(x[::20][x.columns[::-1]])
    assert found.feature_names == list(x.columns)
    assert list(found.display_data[0]) == list(x.iloc[0])
    assert_array_equal(found.labels, model.predict(x[::20]))
    assert_allclose(
        found.values.sum(1) + found.base_values, model.predict_proba(x[::20]).max(1), atol=1e-6
    )
    gentoo = model.contributions(x[::20], label="Gentoo")
    assert_allclose(gentoo.explained, model.predict_proba(x[::20])[:, 2], atol=1e-6)
    mpl.use("agg")
    shap.plots.waterfall(found[0], show=False)
    shap.plots.beeswarm(gentoo, show=False)
    shap.plots.bar(gentoo, show=False)
    shap.plots.violin(gentoo, show=False)
    shap.plots.scatter(gentoo[:, "bill_length_mm"], color=gentoo, show=False)
    shap.plots.scatter(gentoo[:, "sex"], show=False)
    with pytest.raises(ValueError, match="Emperor"):
        model.contributions(x, label="Emperor")


@pytest.mark.parametrize("model", [w.KMeans(3), w.OneClassSVM()])
def test_models_without_a_target_name_their_answers_and_need_no_shap(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    found = model.fit(X[:, :3]).contributions(X[:20, :3])
    assert type(found).__name__ == "Contributions"
    assert_array_equal(found.labels, model.predict(X[:20, :3]))


def test_the_lesson_does_what_its_last_step_promises(open_page):
    page = open_page("lesson", "shapley")
    page.click("#edit")
    values = page.locator('[data-grid="contributions"] span')
    expect(values).to_have_text(["16", "4", "−8"])
    page.locator('[data-grid="v"] input').last.fill("42")
    expect(values).to_have_text(["18", "6", "−6"])
