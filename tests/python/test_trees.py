import json

import numpy as np
import pytest
from sklearn import datasets, ensemble, metrics
from sklearn.cluster import KMeans
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


def save(path, *columns):
    np.savetxt(path, np.column_stack(columns), delimiter=",", fmt="%.17g")


def column(result, key="predictions"):
    return np.array(result[key], dtype=float)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_a_tree_equals_scikit_learns(workings, tmp_path, criterion):
    random = np.random.default_rng(0)
    x = random.normal(size=(900, 5)).astype(np.float32)
    y = x[:, 0] * x[:, 1] + x[:, 2] + random.normal(size=len(x))
    x[random.random(x.shape) < 0.1] = np.nan
    weights = random.uniform(0.5, 2, len(x))
    regression = criterion == "squared_error"
    y = y if regression else np.digitize(y, [-1, 0, 1])
    save(tmp_path / "rows", x, weights, y)
    options = [f"--criterion={criterion}", "--max-depth=4", "--min-leaf=15", "--weight=6"]
    workings("train", "rows", "--model=tree", "--holdout=0", *options, "-o", "m")
    kind = DecisionTreeRegressor if regression else DecisionTreeClassifier
    peer = kind(criterion=criterion, max_depth=4, min_samples_leaf=15).fit(x, y, weights)
    if regression:
        ours, theirs = column(workings("predict", "m", "rows")), peer.predict(x)
    else:
        ours = column(workings("predict", "m", "rows", "--proba"), "probabilities")
        theirs = peer.predict_proba(x)
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "load", "peer"),
    [
        ("forest", datasets.load_digits, ensemble.RandomForestClassifier),
        ("forest", datasets.load_diabetes, ensemble.RandomForestRegressor),
        ("boost", datasets.load_wine, ensemble.HistGradientBoostingClassifier),
        ("boost", datasets.load_breast_cancer, ensemble.HistGradientBoostingClassifier),
        ("boost", datasets.load_diabetes, ensemble.HistGradientBoostingRegressor),
    ],
)
def test_defaults_are_as_accurate_as_scikit_learn(workings, tmp_path, kind, load, peer):
    x, y = load(return_X_y=True)
    test = np.arange(len(x)) % 4 == 0
    save(tmp_path / "train", x[~test], y[~test])
    save(tmp_path / "test", x[test], y[test])
    ours = workings("train", "train", "--test=test", f"--model={kind}", "-o", "m")["metrics"]
    theirs = peer(random_state=0).fit(x[~test], y[~test]).score(x[test], y[test])
    assert ours.get("accuracy", ours.get("r2")) > theirs - 0.04


@pytest.mark.parametrize("seed", range(8))
def test_k_means_from_the_same_starts_equals_scikit_learns(workings, tmp_path, seed):
    random = np.random.default_rng(seed)
    x, labels = datasets.make_blobs(500, 2 + seed, centers=4, cluster_std=4, random_state=seed)
    x = x.astype(np.float32).astype(float)
    weights = random.integers(1, 4, len(x)) if seed % 2 else np.ones(len(x))
    starts = x[: 3 + seed].copy()
    if seed % 4 == 2:
        starts[-1] = 1000  # its cluster is empty at first
    save(tmp_path / "rows", x, weights, labels)
    save(tmp_path / "inputs", x)
    # Only a model with a schema can tell the weight from an input.
    columns = [f"--weight={x.shape[1] + 1}", f"--target={x.shape[1] + 2}"]
    shape = ["--model=kmeans", f"--clusters={len(starts)}", "--scale=none"]
    workings("train", "rows", *columns, *shape, "-o", "start.json")
    start = json.loads((tmp_path / "start.json").read_text()) | {"centres": starts.tolist()}
    (tmp_path / "start.json").write_text(json.dumps(start))

    ours = workings("train", "rows", *columns, "--from=start.json", "--tol=1e-30", "-o", "m.json")
    peer = KMeans(len(starts), init=starts, n_init=1, tol=0).fit(x, sample_weight=weights)
    centres = json.loads((tmp_path / "m.json").read_text())["centres"]
    np.testing.assert_allclose(centres, peer.cluster_centers_, atol=1e-6)
    np.testing.assert_array_equal(column(workings("predict", "m.json", "inputs")), peer.labels_ + 1)
    assert ours["iterations"] == peer.n_iter_
    assert ours["metrics"]["inertia"] == pytest.approx(-peer.score(x))
    assert ours["metrics"]["adjusted_rand"] == pytest.approx(
        metrics.adjusted_rand_score(labels, peer.labels_)
    )


def test_k_means_by_default_is_as_tight_as_scikit_learns(workings, tmp_path):
    x, _ = datasets.load_digits(return_X_y=True)
    save(tmp_path / "rows", x)
    ours = workings("train", "rows", "--model=kmeans", "--clusters=10", "--scale=none", "-o", "m")
    assert (
        ours["metrics"]["inertia"] < 1.005 * KMeans(10, n_init=10, random_state=0).fit(x).inertia_
    )
