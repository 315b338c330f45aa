"""Untidy data must give right answers with no parameter set."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import cluster, linear_model, svm
from sklearn.preprocessing import StandardScaler

import workings as w
from conftest import ROOT

pytestmark = [
    pytest.mark.filterwarnings("error::UserWarning"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]
RANDOM = np.random.default_rng(0)
SECONDS = RANDOM.uniform(0, 60, 200)
TIMES = np.column_stack([1.7e9 + SECONDS, RANDOM.normal(size=200)])


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize("name", ["LinearRegression", "Ridge", "Lasso"])
def test_unix_times_give_scikit_learns_line(name, as_frame):
    x = pd.DataFrame(TIMES, columns=["at", "noise"]) if as_frame else TIMES
    y = 3 * SECONDS + 5 * TIMES[:, 1]
    ours, theirs = (getattr(library, name)().fit(x, y) for library in (w, linear_model))
    assert_allclose(ours.coef_, theirs.coef_, rtol=1e-3)
    assert_allclose(ours.predict(x), theirs.predict(x), atol=1e-2)
    assert_allclose(TIMES @ ours.coef_ + ours.intercept_, ours.predict(x), atol=1e-3)


def test_a_column_of_datetimes_is_not_blurred_either():
    x = pd.DataFrame({"at": pd.to_datetime(TIMES[:, 0], unit="s").round("s")})
    with pytest.warns(UserWarning, match="holds dates"):
        line = w.LinearRegression().fit(x, SECONDS)
    assert line.score(x, SECONDS) > 0.999


def test_attributes_are_in_the_units_of_unix_times():
    late = SECONDS > 30
    for model in (w.LogisticRegression(), w.SVC(kernel="linear"), w.Perceptron()):
        assert model.fit(TIMES, late).score(TIMES, late) > 0.95
        scores = TIMES @ model.coef_[0] + model.intercept_
        assert_allclose(scores, model.decision_function(TIMES), atol=1e-2)
    ours = w.SVC(gamma=0.1).fit(TIMES, late)
    assert_allclose(ours.support_vectors_, TIMES[ours.support_], rtol=0, atol=1e-5)
    theirs = svm.SVC(gamma=0.1).fit(TIMES - [1.7e9, 0], late)  # LIBSVM loses these digits too
    assert_allclose(
        ours.decision_function(TIMES), theirs.decision_function(TIMES - [1.7e9, 0]), atol=1e-2
    )
    network = w.MLPClassifier((5,), random_state=0).fit(TIMES, late)
    hidden = np.maximum(0, TIMES @ network.coefs_[0] + network.intercepts_[0])
    logits = hidden @ network.coefs_[1][:, 0] + network.intercepts_[1]
    assert_allclose(1 / (1 + np.exp(-logits)), network.predict_proba(TIMES)[:, 1], atol=1e-4)
    ours, theirs = (own.KMeans(2, init=TIMES[:2], tol=0).fit(TIMES) for own in (w, cluster))
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, rtol=0, atol=1e-4)


def test_a_model_that_centring_would_change_names_the_blurred_column():
    with pytest.warns(UserWarning, match="blurs the values of column 0"):
        w.LinearRegression(fit_intercept=False).fit(TIMES, SECONDS)


@pytest.mark.parametrize("rows", [200, 4])
def test_collinear_columns_get_numpys_least_norm(rows):
    parts = np.random.default_rng(1).integers(100, 2000, (rows, 4)).astype(float)
    x = np.column_stack([parts, parts.sum(axis=1), parts[:, 0] * 0.1])
    y = parts @ [90, 60, 20, 0] + np.random.default_rng(2).normal(0, 2e4, rows)
    scaler = StandardScaler().fit(x)
    wanted = np.linalg.lstsq(scaler.transform(x), y - y.mean(), rcond=1e-10)[0]
    assert_allclose(w.LinearRegression(scale="zscore").fit(x, y).coef_, wanted, rtol=1e-4)
    assert_allclose(w.LinearRegression().fit(x, y).coef_, wanted / scaler.scale_, rtol=1e-4)


def test_a_wide_table_gets_numpys_least_norm():
    x = np.random.default_rng(3).normal(size=(40, 1200))
    standardised = StandardScaler().fit_transform(x)
    wanted = np.linalg.pinv(standardised, rcond=1e-10) @ x[:, 0]
    assert_allclose(w.LinearRegression(scale="zscore").fit(x, x[:, 0]).coef_, wanted, atol=1e-5)


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize("cls", [w.KANRegressor, w.MoERegressor])
def test_our_own_estimators_resist_wild_and_constant_values(cls, as_frame):
    def table(values):
        return pd.DataFrame(values, columns=["x", "same"]) if as_frame else np.array(values)

    x = np.column_stack([np.linspace(0, 100, 400), np.full(400, 50_000)])
    y = 3 * x[:, 0]
    x[7, 0], y[90] = -9_999_999, 9_999_999
    with pytest.warns(UserWarning, match="except for") as caught:
        model = cls(random_state=0).fit(table(x), y)
    assert [str(own.message).count("9999999 in row") for own in caught] == [1, 1]
    assert model.predict(table([[75.0, 50_000.0]])) == pytest.approx(225, abs=10)
    far = table([[75.0, 51_000.0], [1e6, 50_000.0]])
    if as_frame:
        with pytest.warns(UserWarning, match="far outside its training range"):
            answers = model.predict(far)
    else:
        answers = model.predict(far)
    assert answers == pytest.approx([225, 330], rel=0.1)  # the second is clipped to x = 110
    with pytest.warns(UserWarning, match="except for"):
        replayed = cls(random_state=0, max_iter=2).fit(table(x), y)
    assert "Note:" not in replayed.explain_step(table(x), y, step=1).to_dict()["summary"]


def test_a_string_in_a_frame_is_text(workings, tmp_path):
    frame = pd.DataFrame({"region": ["NA", None, "EU", "?"] * 5})
    y = np.tile([50.0, -50, 0, 7], 5)
    for model in (w.LinearRegression(), w.DecisionTreeRegressor()):
        assert_allclose(model.fit(frame, y).predict(frame), y, atol=1e-4)
        grids = model.explain(["NA"]).to_dict()["grids"]
        assert next(own for own in grids if own["id"] in ("raw", "x"))["values"][0] == ["NA"]
        model.save(tmp_path / "m")
        (tmp_path / "t.csv").write_text("region,x\nNA,1\n,1\n")
        assert workings("predict", "m", "t.csv")["predictions"] == pytest.approx([50, -50])


def test_a_model_of_booleans_predicts_their_file(workings, tmp_path):
    (tmp_path / "t.csv").write_text("paid,y\n" + "True,9.5\nFalse,2.5\n" * 3)
    frame = pd.read_csv(tmp_path / "t.csv")
    for model in (w.LinearRegression(), w.DecisionTreeRegressor()):
        model.fit(frame[["paid"]], frame["y"]).save(tmp_path / "m")
        assert workings("predict", "m", "t.csv")["predictions"] == pytest.approx([9.5, 2.5] * 3)
    workings("train", "t.csv", "--model=linear", "-o", "m")
    assert w.load(tmp_path / "m").predict(frame) == pytest.approx([9.5, 2.5] * 3)


def test_copies_do_not_flatter_early_stopping():
    random = np.random.default_rng(4)
    x, y = np.tile(random.normal(size=(300, 8)), (5, 1)), np.tile(random.integers(0, 2, 300), 5)
    network = w.MLPClassifier(early_stopping=True, learning_rate_init=0.02, random_state=0)
    assert network.fit(x, y).best_validation_score_ < 0.75
    assert "Note:" not in network.explain_step(x, y, step=1).to_dict()["summary"]
    assert w.HistGradientBoostingClassifier(early_stopping=True).fit(x, y).n_iter_ < 30


def test_long_codes_in_an_array_stay_different(workings, tmp_path):
    np.save(tmp_path / "x.npy", np.arange(12.0) % 3)
    np.save(tmp_path / "y.npy", 2**62 + np.arange(12) % 3)
    classes = workings("train", "x.npy", "--labels=y.npy", "--model=tree")["classes"]
    assert classes == [str(2**62 + i) for i in range(3)]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_pickles_of_format_1_give_their_answers():
    stored = pickle.loads((ROOT / "tests/formats/archive/v1/estimators.pickle").read_bytes())
    frame = pd.DataFrame(stored["frame"])
    for model, answers in stored["answers"]:
        assert_allclose(model.predict(frame), answers, rtol=1e-5)
    assert stored["answers"][0][0].scale == "zscore"  # a KAN's default in that release
