"""Metrics, losses, splits and derived features, held to scikit-learn, pandas and onnxruntime."""

import json
import pickle

import numpy as np
import onnxruntime
import pandas as pd
import pytest
import sklearn
from sklearn import ensemble, linear_model, metrics, model_selection, neural_network
from sklearn.feature_extraction.text import TfidfVectorizer

import workings as w

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def positives(rows=1500, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 3)).round(2), columns=["a", "b", "c"])
    return X, random.gamma(3, np.exp(0.5 * X.a - 0.3 * X.b) / 3)


@pytest.mark.parametrize("kind", ["forest", "svm"])
@pytest.mark.parametrize("positive", ["no", "yes"])
def test_metrics_of_two_classes(workings, tmp_path, kind, positive):
    X, y = positives()
    table = X.assign(y=np.where(y > 2, "yes", "no"))
    table[:1000].to_csv(tmp_path / "train.csv", index=False)
    table[1000:].to_csv(tmp_path / "test.csv", index=False)
    options = ["--model", kind, "--positive", positive, "--test", "test.csv", "-o", "m"]
    found = workings("train", "train.csv", *options)["metrics"]
    answers = workings("predict", "m", "test.csv", "--proba" if kind == "forest" else "--scores")
    truth, predicted = table.y[1000:], answers["predictions"]
    second = np.array(answers.get("probabilities") or answers["scores"])[:, -1]
    strength = second if positive == "yes" else -second
    wanted = {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
        "f1": metrics.f1_score(truth, predicted, pos_label=positive),
        "auc": metrics.roc_auc_score(truth == positive, strength),
        "average_precision": metrics.average_precision_score(truth == positive, strength),
    }
    if kind == "forest":
        wanted["log_loss"] = metrics.log_loss(truth, np.clip(second, 1e-15, 1 - 1e-15))
    assert found == pytest.approx(wanted, rel=1e-5)


def test_metrics_of_several_classes_and_of_values(workings, tmp_path):
    X, y = positives()
    X.assign(y=np.array(list("pqrs"))[np.digitize(y, [0.5, 1, 4])]).to_csv(
        tmp_path / "t.csv", index=False
    )
    workings("train", "t.csv", "--model", "logistic", "-o", "m")
    truth = pd.read_csv(tmp_path / "t.csv").y
    f1 = metrics.f1_score(truth, workings("predict", "m", "t.csv")["predictions"], average="macro")
    assert workings("eval", "m", "t.csv")["metrics"]["f1"] == pytest.approx(f1)

    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    workings("train", "t.csv", "--model", "boost", "--quantile", 0.8, "-o", "m")
    predicted = workings("predict", "m", "t.csv")["predictions"]
    assert workings("eval", "m", "t.csv")["metrics"] == pytest.approx(
        {
            "r2": metrics.r2_score(y, predicted),
            "rmse": metrics.root_mean_squared_error(y, predicted),
            "mae": metrics.mean_absolute_error(y, predicted),
            "poisson_deviance": metrics.mean_poisson_deviance(y, predicted),
            "pinball_loss": metrics.mean_pinball_loss(y, predicted, alpha=0.8),
        }
    )
    scores = {
        name: workings("train", "t.csv", "--model", "tree", "--cv", 3, "--metric", name)
        for name in ("rmse", "mae", "r2", "poisson_deviance")
    }
    for name, result in scores.items():
        assert result["cv"]["score"] == pytest.approx(result["metrics"][name])


@pytest.mark.parametrize(
    ("loss", "peer"),
    [("poisson", linear_model.PoissonRegressor), ("gamma", linear_model.GammaRegressor)],
)
def test_generalized_linear_models(loss, peer):
    X, y = positives()
    weights = np.arange(len(y)) % 3 + 1
    ours = w.Ridge(alpha=0.05 * weights.sum(), loss=loss, tol=1e-8).fit(X, y, weights)
    theirs = peer(alpha=0.05, tol=1e-10).fit(X, y, weights)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-5)
    assert ours.predict(X) == pytest.approx(theirs.predict(X), rel=1e-4)


@pytest.mark.parametrize("quantile", [None, 0.1, 0.9])
def test_quantile_regression(quantile):
    X, y = positives(500)
    ours = w.LinearRegression(loss="quantile" if quantile else "absolute_error", quantile=quantile)
    theirs = linear_model.QuantileRegressor(quantile=quantile or 0.5, alpha=0)
    assert ours.fit(X, 1e6 * y).predict(X) / 1e6 == pytest.approx(
        theirs.fit(X, y).predict(X), abs=5e-3
    )


@pytest.mark.parametrize("loss", ["poisson", "gamma", "absolute_error", "quantile"])
def test_boosting_takes_the_steps_of_scikit_learn(loss):
    X, y = positives()
    X = X.round(1)  # so that both have a bin for each value
    options = {"loss": loss, "max_iter": 5, "max_leaf_nodes": 4}
    options["quantile"] = 0.8 if loss == "quantile" else None
    ours = w.HistGradientBoostingRegressor(**options).fit(X, y)
    theirs = ensemble.HistGradientBoostingRegressor(**options).fit(X, y)
    # A sample's quantile may lie anywhere between two of its values.
    is_exact = loss in ("poisson", "gamma")
    assert np.abs(ours.predict(X) / theirs.predict(X) - 1).mean() < (1e-6 if is_exact else 0.02)


def test_monotonic_constraints_match_scikit_learn():
    X, y = positives()
    X, y = X.round(1), y + np.sin(4 * X.a)
    options = {"max_iter": 10, "max_leaf_nodes": 8, "monotonic_cst": {"a": 1, "b": -1}}
    ours = w.HistGradientBoostingRegressor(**options).fit(X, y)
    theirs = ensemble.HistGradientBoostingRegressor(**options).fit(X, y)
    # The two rank the splits of a bounded leaf a little differently.
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y), abs=0.002)
    assert np.abs(ours.predict(X) - theirs.predict(X)).mean() < 0.01
    rare = w.HistGradientBoostingClassifier(monotonic_cst=[1, 0, 0]).fit(X.to_numpy(), y > 0)
    line = np.column_stack([np.linspace(-3, 3, 99), np.zeros((99, 2))])
    assert (np.diff(rare.predict_proba(line)[:, 1]) >= 0).all()
    with pytest.raises(ValueError, match="monotonic_cst"):
        w.HistGradientBoostingRegressor(monotonic_cst=[1]).fit(X, y)


def test_a_network_reaches_the_optimum_of_the_poisson_loss():
    X, y = positives()
    options = {
        "hidden_layer_sizes": (),
        "loss": "poisson",
        "solver": "lbfgs",
        "alpha": 0,
        "tol": 1e-9,
    }
    theirs = neural_network.MLPRegressor(**options).fit(X, y)
    assert w.MLPRegressor(**options).fit(X, y).predict(X) == pytest.approx(
        theirs.predict(X), rel=1e-3
    )


def test_the_score_by_group_is_that_of_group_k_fold(workings, tmp_path):
    random = np.random.default_rng(0)
    people = np.repeat(np.arange(300), 6)
    X = pd.DataFrame(random.normal(size=(300, 2))[people], columns=["a", "b"])
    y = X.a + random.normal(size=300)[people] + 0.1 * random.normal(size=len(X))
    X.assign(id=people, y=y).to_csv(tmp_path / "t.csv", index=False)
    result = workings("train", "t.csv", "--model", "boost", "--l2", 0, "--cv", 5)
    assert result["split"] == {"kind": "group", "column": "id"}
    boost = ensemble.HistGradientBoostingRegressor()
    theirs = model_selection.cross_val_predict(
        boost, X, y, groups=people, cv=model_selection.GroupKFold()
    )
    assert result["metrics"]["r2"] == pytest.approx(metrics.r2_score(y, theirs), abs=0.08)


def test_fit_takes_groups_and_times():
    random = np.random.default_rng(0)
    people = np.repeat(np.arange(200), 6)
    X = random.normal(size=(200, 3))[people] + 1e-3 * random.normal(size=(1200, 3))
    y = random.normal(size=200)[people]
    model = w.HistGradientBoostingRegressor(early_stopping=True, random_state=0)
    # Only a model that is validated on people it has met seems to go on learning.
    assert model.fit(X, y).n_iter_ > 50
    assert model.fit(X, y, groups=[f"p{person}" for person in people]).n_iter_ < 30
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(people, unit="D")
    assert model.fit(X, y, time=days.strftime("%Y-%m-%d")).n_iter_ < 30
    with pytest.raises(ValueError, match=r"groups\.shape"):
        model.fit(X, y, groups=[1, 2])
    with sklearn.config_context(enable_metadata_routing=True):
        model_selection.cross_validate(
            w.Ridge(), X, y, cv=model_selection.GroupKFold(), params={"groups": people}
        )


def reviews(rows=300):
    random = np.random.default_rng(0)
    words = np.array(["Good", "bad", "the", "room,", "was", "NOT", "a", "café", "#1", "staff!"])
    texts = [" ".join(random.choice(words, 7)) for _ in range(rows)]
    y = [text.count("Good") - text.count("bad") + random.normal() / 9 for text in texts]
    return pd.DataFrame({"review": texts}), np.array(y)


def their_tf_idf(texts):
    shared = {"min_df": 2, "sublinear_tf": True}
    words = TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), **shared)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), **shared)
    return np.hstack([own.fit_transform(texts).toarray() for own in (words, letters)])


def test_text_is_the_tf_idf_of_scikit_learn():
    X, y = reviews()
    features = their_tf_idf(X.review)
    ours = w.Ridge(tol=1e-10).fit(X, y)
    assert len(ours.coef_) == features.shape[1]
    theirs = linear_model.Ridge().fit(features, y)
    assert ours.predict(X) == pytest.approx(theirs.predict(features), abs=1e-3)


def test_text_scores_are_a_ridge_regression():
    X, y = reviews()
    tree = w.DecisionTreeRegressor().fit(X, y)
    features = their_tf_idf(X.review)
    theirs = linear_model.Ridge(alpha=3, fit_intercept=False).fit(
        features, (y - y.mean()) / y.std()
    )
    sheets = [tree.explain(X.iloc[row]).to_dict() for row in range(20)]
    ours = [own["values"][0][0] for sheet in sheets for own in sheet["grids"] if own["id"] == "x"]
    assert ours == pytest.approx(theirs.predict(features[:20]), abs=0.1)


def sales(rows=1500):
    random = np.random.default_rng(0)
    when = pd.Timestamp("1967-06-01") + pd.to_timedelta(np.arange(rows) * 25, unit="h")
    town = random.integers(300, size=rows)
    y = np.arange(rows) / 50 + 4 * (when.weekday > 4) + 3 * np.sin(when.dayofyear / 58) + town % 3
    y += (
        np.cos(when.hour / 3.8) * 3
        + 30 * ((when.month == 12) & (when.day == 25))
        + random.normal(size=rows)
    )
    return pd.DataFrame({"when": when, "town": [f"t{own}" for own in town]}), np.asarray(y + 10)


def test_a_frame_may_hold_its_dates_as_iso_text():
    X, y = sales()
    as_text = X.assign(when=X.when.dt.strftime("%Y-%m-%dT%H:%M:%S"))
    model = w.HistGradientBoostingRegressor(random_state=0).fit(as_text[:1200], y[:1200])
    assert model.score(X[1200:], y[1200:]) > 0.6
    again = w.HistGradientBoostingRegressor(random_state=0).fit(X[:1200], y[:1200])
    assert (pickle.loads(pickle.dumps(again)).predict(as_text) == model.predict(X)).all()
    assert w.RandomForestRegressor(5).fit(X, y).feature_importances_.shape == (2,)


@pytest.mark.parametrize(
    "options",
    [
        "--model mlp",
        "--model boost",
        "--model linear",
        "--model boost --loss poisson",
        "--model mlp --loss gamma",
    ],
)
def test_onnx_has_the_calendar_the_target_encoding_and_the_trend(workings, tmp_path, options):
    X, y = sales()
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    workings("train", "t.csv", *options.split(), "-o", "m.json")
    schema = json.loads((tmp_path / "m.json").read_text())["schema"]
    assert len(schema["inputs"][0]["cycles"]) == 4
    assert "counts" in schema["inputs"][1]
    workings("export", "m.json", "-o", "m.onnx")
    later = pd.concat([X[::7], X.assign(when=X.when + pd.Timedelta(days=1234), town="new")[::7]])
    later.iloc[0] = [pd.NaT, ""]
    later.assign(other=1).to_csv(tmp_path / "new.csv", index=False)
    days = (later.when - pd.Timestamp(0)) / pd.Timedelta(days=1)
    feed = {"when": days.to_numpy()[:, None], "town": later[["town"]].to_numpy(object)}
    (values,) = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, feed)
    assert values[:, 0] == pytest.approx(
        workings("predict", "m.json", "new.csv")["predictions"], rel=1e-4
    )


@pytest.mark.parametrize(
    "options",
    [
        "--model svm --threshold f1",
        "--model forest --calibrate --threshold 0.7 --positive no",
        "--model logistic --class-weight balanced",
        "--model perceptron --calibrate",
    ],
)
def test_onnx_and_python_make_the_same_decisions(workings, tmp_path, options):
    X, y = positives()
    X.assign(y=np.where(y > 2, "yes", "no")).to_csv(tmp_path / "t.csv", index=False)
    result = workings("train", "t.csv", *options.split(), "-o", "m.json")
    workings("export", "m.json", "-o", "m.onnx")
    wanted = workings("predict", "m.json", "t.csv", "--proba")
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    labels, probabilities = session.run(None, {"X": X.to_numpy(np.float32)})
    # Rounding an input to float32 can take a row across a tree's split.
    assert (labels != wanted["predictions"]).mean() < 0.005
    assert np.quantile(np.abs(probabilities - wanted["probabilities"]), 0.7) < 1e-4
    loaded = w.load(tmp_path / "m.json")
    assert list(loaded.predict(X)) == wanted["predictions"]
    assert loaded.predict_proba(X) == pytest.approx(np.array(wanted["probabilities"]), abs=1e-6)
    assert loaded.threshold_ == result.get("threshold")


def test_intervals_in_python():
    (X, y), held_out, (new_X, new_y) = (positives(seed=seed) for seed in range(3))
    model = w.HistGradientBoostingRegressor(loss="gamma", max_iter=30).fit(X, y)
    with pytest.raises(ValueError, match="fit_intervals"):
        model.predict_interval(new_X)
    low, high = model.fit_intervals(*held_out).predict_interval(new_X, 0.8).T
    assert ((low <= new_y) & (new_y <= high)).mean() == pytest.approx(0.8, abs=0.04)
    assert np.corrcoef(high - low, new_X.a)[0, 1] > 0.5
    assert low.min() >= 0
