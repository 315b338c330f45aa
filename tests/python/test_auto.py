"""AutoClassifier and AutoRegressor."""

import pickle
import re

import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import log_loss

import workings as w
from conftest import PENGUINS

X, Y = make_friedman1(1300, noise=1, random_state=0)
BIRDS = pd.read_csv(PENGUINS)
MEASURES, ISLANDS = BIRDS.drop(columns="island"), BIRDS["island"]
QUICK = ("tree", "linear", "svm", "forest", "ensemble")


@pytest.fixture(scope="module")
def regressor():
    return w.AutoRegressor().fit(X[:300], Y[:300])


@pytest.fixture(scope="module")
def classifier():
    return w.AutoClassifier(models=["logistic", "mlp", "forest", "ensemble"]).fit(MEASURES, ISLANDS)


def test_it_beats_scikit_learns_boosting_and_knows_its_own_score(regressor):
    score = regressor.score(X[300:], Y[300:])
    theirs = HistGradientBoostingRegressor().fit(X[:300], Y[:300]).score(X[300:], Y[300:])
    assert score > theirs + 0.02
    assert regressor.leaderboard_.score[0] == pytest.approx(score, abs=0.04)


def test_the_leaderboard_lists_the_saved_model_and_then_each_candidate(regressor):
    board = regressor.leaderboard_
    assert board.model[0] == "ensemble"
    assert {"mlp", "boost", "linear"} <= set(board.model)
    assert board.score[1:].is_monotonic_decreasing
    assert board.weight[1:].sum() == pytest.approx(1)


def test_the_command_line_a_file_and_a_pickle_give_the_same_answers(classifier, workings, tmp_path):
    wanted = classifier.predict_proba(MEASURES)
    assert list(classifier.classes_) == sorted(set(ISLANDS))
    assert log_loss(ISLANDS, wanted) < 0.55
    classifier.save(tmp_path / "m.safetensors")
    printed = workings("predict", "m.safetensors", PENGUINS, "--proba")
    assert_allclose(printed["probabilities"], wanted, atol=1e-6)
    for copy in (w.load(tmp_path / "m.safetensors"), pickle.loads(pickle.dumps(classifier))):
        assert type(copy) is w.AutoClassifier
        assert_array_equal(copy.predict_proba(MEASURES), wanted)
        assert_array_equal(copy.predict(MEASURES), printed["predictions"])
        assert len(copy.leaderboard_) > 1


@pytest.mark.parametrize("command", ["train", "train --model=boost", "compare --budget=2"])
def test_python_loads_what_the_command_line_saves_by_default(command, workings, tmp_path):
    workings(*command.split(), PENGUINS, "--target=body_mass_g", "-o", "m")
    wanted = workings("predict", "m", PENGUINS)["predictions"]
    assert_allclose(w.load(tmp_path / "m").predict(BIRDS), wanted, rtol=1e-6)


def test_classes_keep_pythons_order_and_type():
    x, y = load_iris(return_X_y=True)
    labels = np.array(["9", "10", "x"])[y]
    model = w.AutoClassifier(models=["tree", "logistic", "ensemble"]).fit(x, labels)
    assert list(model.classes_) == ["10", "9", "x"]
    assert model.score(x, labels) > 0.93
    assert_array_equal(model.classes_[model.predict_proba(x).argmax(axis=1)], model.predict(x))


def test_balanced_classes_change_the_answers_and_not_the_probabilities():
    is_rare = np.quantile(Y, 0.9) < Y + np.random.default_rng(0).normal(0, 4, len(Y)) - 2
    plain, balanced = (
        w.AutoClassifier(models=["logistic"], class_weight=own).fit(X, is_rare)
        for own in (None, "balanced")
    )
    assert balanced.predict(X).mean() > 2 * plain.predict(X).mean()
    assert balanced.predict_proba(X)[:, 1].mean() == pytest.approx(is_rare.mean(), abs=0.02)


def test_a_dict_of_class_weights_answers_the_class_of_the_highest_weighted_probability():
    labels = np.where(np.median(Y) < Y + np.random.default_rng(0).normal(0, 4, len(Y)), "9", "10")
    model = w.AutoClassifier(models=["logistic"], class_weight={9: 4, 10: 1}).fit(X, labels)
    weighted = model.predict_proba(X) * [1, 4]
    assert_array_equal(model.predict(X), model.classes_[weighted.argmax(axis=1)])
    assert (weighted.argmax(axis=1) != model.predict_proba(X).argmax(axis=1)).any()


def headline_of(model, x, y):
    page = model.report(x, y)._page
    return re.search(
        r"It is right ([\d.]+)% of the time. That was measured on ([^.]+)", page
    ).groups()


@pytest.mark.filterwarnings("ignore:.*training range")
@pytest.mark.parametrize("kind", ["mlp", "moe", "svm", "forest"])
def test_a_single_model_has_a_report_on_its_own_rows_and_on_new_ones(kind):
    y = np.median(Y) < Y
    model = w.AutoClassifier(1, models=[kind], cv=2).fit(X[:100], y[:100])
    assert headline_of(model, X[:100], y[:100])[1].endswith("by the other folds")
    accuracy, rows = headline_of(model, X[100:], y[100:])
    assert float(accuracy) == pytest.approx(100 * model.score(X[100:], y[100:]), abs=0.06)
    assert rows.endswith("test rows")


@pytest.mark.parametrize("split", ["groups", "time"])
def test_a_report_remembers_how_the_rows_were_split(split):
    y = np.median(Y) < Y
    model = w.AutoClassifier(models=["tree"]).fit(X, y, **{split: np.arange(len(y)) // 4})
    assert "each predicted" in headline_of(model, X, y)[1]
    assert headline_of(model, X[:50], y[:50])[1] == "50 test rows"


def test_a_report_follows_the_class_weights():
    y = np.median(Y) < Y + np.random.default_rng(0).normal(0, 4, len(Y))
    model = w.AutoClassifier(models=["logistic"], class_weight={False: 1, True: 20}).fit(X, y)
    assert float(headline_of(model, X, y)[0]) == pytest.approx(100 * model.score(X, y), abs=5)


def test_a_worksheet_ends_in_the_prediction_and_has_the_members_own(regressor):
    sheet = regressor.explain(X[0]).to_dict()
    grids = {grid["id"]: np.ravel(grid["values"]) for grid in sheet["grids"]}
    assert grids["members"] @ grids["weights"] == pytest.approx(regressor.predict(X[:1])[0])
    assert len(sheet["parts"]) == len(grids["weights"])


def test_the_report_has_the_ranking_and_the_columns(classifier, browser, tmp_path):
    classifier.report(MEASURES, ISLANDS).save(tmp_path / "report.html")
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    text = page.inner_text("body")
    page.close()
    for words in ("logistic", "forest", "bill_length_mm", "Torgersen"):
        assert words in text


def test_workers_give_the_model_that_one_process_gives():
    def fitted():
        return w.AutoRegressor(1000, models=QUICK).fit(X[:200], Y[:200])

    alone = fitted()
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        with joblib.parallel_config(backend="dask", n_jobs=-1):
            spread = fitted()
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(tasks.values()) > 0

    def scores(model):
        board = model.leaderboard_[1:]
        return dict(zip(board.model + board.options.astype(str), board.score, strict=True))

    # Workers may try a candidate that one process would already know to be needless.
    assert scores(alone).items() <= scores(spread).items()
    assert spread.score(X[200:], Y[200:]) == pytest.approx(alone.score(X[200:], Y[200:]), abs=0.01)
