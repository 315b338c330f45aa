"""What the estimators take, and the files that they share with the command line."""

import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import workings as w
from conftest import PENGUINS, ROOT

BIRDS = pd.read_csv(PENGUINS)
X, Y = BIRDS.drop(columns="species"), BIRDS["species"]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (w.LogisticRegression(scale="zscore", tol=1e-6, max_iter=999), "--model=logistic"),
        (w.SVC(scale="zscore", probability=True, random_state=0), "--model=svm --probability"),
        (w.RandomForestClassifier(10, random_state=5), "--model=forest --trees=10 --seed=5"),
        (
            w.MLPClassifier(
                9, solver="adagrad", alpha=0, max_iter=7, scale="minmax", random_state=0
            ),
            "--hidden=9 --optimizer=adagrad --lr=1e-3 --epochs=7 --batch=200 --scale=minmax",
        ),
    ],
)
def test_a_frame_gives_the_model_that_its_file_does(model, options, workings, tmp_path):
    workings("train", PENGUINS, "--target=species", "--holdout=0", "-o", "cli", *options.split())
    chances = model.fit(X, Y).predict_proba(X)
    loaded = w.load(tmp_path / "cli")
    assert type(loaded) is type(model)
    assert_array_equal(loaded.predict_proba(BIRDS[BIRDS.columns[::-1]]), chances)
    model.save(tmp_path / "python.json")
    answers = workings("predict", "python.json", PENGUINS, "--proba")
    assert answers["predictions"] == list(model.predict(X))
    assert_allclose(answers["probabilities"], chances, atol=1e-6)


@pytest.mark.parametrize("name", [name for name in w.__all__ if hasattr(getattr(w, name), "fit")])
def test_every_estimator_survives_a_file_and_a_pickle(name, tmp_path, workings):
    x = np.random.default_rng(0).normal(size=(60, 3))
    y = (x[:, 0] > 0) + 3 * (x[:, 1] > 0)
    model = getattr(w, name)().fit(x, y)
    model.save(tmp_path / "model")
    loaded = w.load(tmp_path / "model")
    assert type(loaded) is type(model)
    for copy in (loaded, pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.predict(x), model.predict(x), strict=True)
    assert loaded.fit(x, y).predict(x).shape == (60,)
    np.savetxt(tmp_path / "x.csv", x, delimiter=",")
    printed = workings("predict", "model", "x.csv")["predictions"]
    assert_allclose(np.array(printed, float), model.predict(x), rtol=1e-6)


def test_every_archived_model_loads_with_its_parameters():
    for path in (ROOT / "tests/formats/archive").glob("*/*.safetensors"):
        assert w.load(path).n_features_in_ > 0
    svm = w.load(ROOT / "tests/formats/archive/v1/svm_classes.json")
    assert (svm.scale, type(svm.gamma)) == ("zscore", float)
    with pytest.raises(FileNotFoundError):
        w.load("absent")
    with pytest.raises(ValueError, match="not a model file"):
        w.load(PENGUINS)


def test_any_dtype_of_a_column_gives_the_same_model():
    other = X.astype({"island": "category", "sex": object, "year": "Int64", "body_mass_g": object})
    fits = [w.Ridge().fit(own, Y == "Adelie") for own in (X, other, X.convert_dtypes())]
    for fit in fits[1:]:
        assert_array_equal(fit.coef_, fits[0].coef_)
        assert_array_equal(fit.predict(X), fits[0].predict(other))
    with pytest.warns(UserWarning, match="valid feature names"):
        assert_array_equal(fits[0].predict(X.to_numpy()), fits[0].predict(X))


def frame_of_every_layout(rows=3000):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(-400, 400, (rows, 2)) / 8, columns=["narrow", "wide"])
    for name, count in {"few": 4, "many": 200, "encoded": 300}.items():
        # The categories are out of order, one is unused, and code −1 is a missing value.
        levels = [f"level{level}" for level in random.permutation(count + 1)]
        frame[name] = pd.Categorical.from_codes(random.integers(-1, count, rows), levels)
    frame["words"] = random.choice(["red", "green", None], rows)
    y = frame["narrow"] + 20 * (frame["few"].cat.codes % 2) + 30 * (frame["many"].cat.codes > 150)
    y += 20 * (frame["encoded"].cat.codes % 2) + frame["wide"] * (frame["words"] == "red")
    frame.loc[::7, "narrow"] = frame.loc[::11, "wide"] = np.nan
    return frame.astype({"narrow": np.float32}), pd.Series(
        np.where(y > 30, "high", "low"), name="y"
    )


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (w.RandomForestClassifier(5, random_state=0), "--model=forest --trees=5"),
        (
            w.HistGradientBoostingClassifier(max_iter=9, l2_regularization=1, random_state=0),
            "--model=boost --trees=9 --lr=0.1 --leaves=31 --min-leaf=20 --l2=1",
        ),
    ],
)
def test_trees_read_a_frame_in_place_as_they_do_its_file(model, options, workings, tmp_path):
    frame, y = frame_of_every_layout()
    frame.join(y).to_csv(tmp_path / "frame.csv", index=False)
    workings("train", "frame.csv", "--holdout=0", "-o", "cli", *options.split())
    expected = np.array(workings("predict", "cli", "frame.csv", "--proba")["probabilities"])
    model.fit(frame, y)
    for rows in (slice(None), slice(None, None, -2), slice(5, 8)):
        assert_allclose(model.predict_proba(frame[rows]), expected[rows], atol=1e-6)


@pytest.mark.parametrize(
    "levels",
    [
        pd.array([0.1, 0.2, 0.3, 0.4], dtype="Float32"),
        pd.array([1, 2, 3, 4], dtype="Int64"),
        pd.Index([1, 2, 3, 4]),
        pd.interval_range(0, 4),
        pd.Index(["a", "b", "c", "unused, and no UTF-8: \udc80"], dtype=object),
    ],
)
def test_a_category_is_the_same_in_a_long_frame_and_a_short_one(levels):
    frame = pd.DataFrame({"c": pd.Categorical.from_codes([2, 0, 1, -1] * 20, levels)})
    y = np.tile([1.0, 2, 3, 4], 20)
    model = w.DecisionTreeRegressor().fit(frame, y)
    for rows in (80, 2):
        assert_array_equal(model.predict(frame[:rows]), y[:rows])


def test_dates_flags_and_durations_are_numbers():
    days = np.arange(40)
    frame = pd.DataFrame(
        {
            "when": pd.Timestamp("2024-02-20", tz="UTC") + pd.to_timedelta(days, "D"),
            "wait": pd.to_timedelta(days % 5, "s"),
            "paid": days % 2 == 0,
        }
    )
    with pytest.warns(UserWarning, match="counts in days"):
        line = w.LinearRegression().fit(frame, 2 * days + days % 5 - 3 * frame["paid"])
    assert_allclose(line.coef_, [2, 1, -3], atol=1e-6)
    for row in (frame.iloc[9], frame.iloc[9].to_dict() | {"wait": np.timedelta64(4000, "ms")}):
        assert line.explain(row).to_dict()["grids"][-1]["values"] == [[pytest.approx(22, abs=0.01)]]


@pytest.mark.parametrize("labels", [["1.1", "1.10", "1.2"], ["1", "10", "9"], [0.0, 1.0, 5.0]])
def test_labels_come_back_from_a_file_as_they_were(labels, tmp_path):
    x = [[0], [1], [2]]
    w.DecisionTreeClassifier().fit(x, labels).save(tmp_path / "m")
    assert w.load(tmp_path / "m").predict(x).tolist() == labels


def test_trouble_in_a_frame_is_named():
    model = w.SVC().fit(X, Y)
    with pytest.warns(UserWarning, match="never saw: 'Atlantis'"):
        model.predict(X.assign(island="Atlantis"))
    with pytest.raises(ValueError, match="year"):
        model.predict(X.drop(columns="year"))
    with pytest.raises(ValueError, match="'late' is not a number"):
        model.predict(X.assign(year="late"))
    with pytest.raises(ValueError, match="NaN"):
        w.SVC().fit(X, BIRDS["sex"])
    with pytest.raises(ValueError, match=r"lower learning_rate_init, or scale='robust'"):
        w.MLPRegressor(solver="sgd", learning_rate_init=1).fit(X, BIRDS["year"])
    with pytest.raises(ValueError, match=r"^grid needs feed_forward='kan'"):
        w.TransformerClassifier(grid=3).fit(X, Y)


@pytest.mark.parametrize("cls", [w.SVR, w.Lasso, w.MLPRegressor, w.RandomForestRegressor])
def test_sparse_rows_give_what_dense_ones_do(cls):
    matrix = sparse.random_array((80, 40), density=0.1, format="coo", rng=0)
    x, y = matrix.toarray(), matrix @ np.arange(40.0)
    settings = {"random_state": 0} if "random_state" in cls().get_params() else {}
    dense, thin = (cls(**settings).fit(own, y) for own in (x, matrix))
    for model, rows in ((dense, matrix.tocsc()), (thin, x), (thin, np.asfortranarray(x))):
        assert_allclose(model.predict(rows), dense.predict(x), atol=2e-3)


def test_a_libsvm_file_in_its_own_order_of_classes_has_sorted_attributes(tmp_path):
    x = np.random.default_rng(1).normal(size=(90, 2))
    y = np.tile([5, 1, 3], 30)
    x[:, 0] += y
    lines = [f"{label} 1:{a} 2:{b}\n" for label, (a, b) in zip(y, x, strict=True)]
    (tmp_path / "rows").write_text("".join(lines))
    subprocess.run(
        ["svm-train", "-q", "-t", "0", "-e", "1e-6", "rows", "m"], cwd=tmp_path, check=True
    )
    loaded, fitted = w.load(tmp_path / "m"), w.SVC(kernel="linear", tol=1e-6).fit(x, y)
    for name in ("classes_", "coef_", "intercept_", "dual_coef_", "n_support_"):
        assert_allclose(getattr(loaded, name), getattr(fitted, name), atol=1e-3, err_msg=name)
    assert_allclose(loaded.decision_function(x), fitted.decision_function(x), atol=1e-3)


def test_kmeans_takes_a_column_with_more_categories_than_one_hot_takes():
    frame = pd.DataFrame({"word": [f"w{i % 300}" for i in range(900)], "x": np.arange(900.0)})
    labels = w.KMeans(2, random_state=0).fit(frame).labels_
    assert labels[0] != labels[-1]
