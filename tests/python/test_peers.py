import json

import numpy as np
import pytest
from safetensors import safe_open
from sklearn import datasets, metrics
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from conftest import ROOT


def test_numpy_repeats_a_prediction_from_the_safetensors_file(workings, tmp_path):
    iris = ROOT / "examples/iris.csv"
    workings("train", iris, "--hidden=5", "--epochs=20", "--holdout=0", "-o", "m.safetensors")
    with safe_open(tmp_path / "m.safetensors", "numpy") as file:
        assert file.metadata()["format_version"] == "2"
        w1, b1, w2, b2 = map(file.get_tensor, ["W1", "b1", "W2", "b2"])
    x = StandardScaler().fit_transform(np.genfromtxt(iris, delimiter=",")[1:, :4])
    scores = workings("predict", "m.safetensors", iris, "--scores")["scores"]
    np.testing.assert_allclose(scores, np.maximum(x @ w1.T + b1, 0) @ w2.T + b2, atol=1e-5)


@pytest.mark.parametrize(
    ("load", "peer", "key", "score"),
    [
        (datasets.load_digits, MLPClassifier, "accuracy", metrics.accuracy_score),
        (datasets.load_breast_cancer, MLPClassifier, "accuracy", metrics.accuracy_score),
        (
            lambda **_: datasets.make_friedman1(900, random_state=0),
            MLPRegressor,
            "r2",
            metrics.r2_score,
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_defaults_are_as_accurate_as_scikit_learn(workings, tmp_path, load, peer, key, score):
    x, y = load(return_X_y=True)
    test = np.arange(len(x)) % 4 == 0
    np.savetxt(tmp_path / "train.csv", np.c_[x, y][~test], delimiter=",", fmt="%.9g")
    np.savetxt(tmp_path / "test.csv", np.c_[x, y][test], delimiter=",", fmt="%.9g")
    ours = workings("train", "train.csv", "--test", "test.csv", "-o", "m")["metrics"][key]
    theirs = make_pipeline(StandardScaler(), peer(random_state=0)).fit(x[~test], y[~test])
    assert ours > theirs.score(x[test], y[test]) - 0.03
    predictions = np.array(workings("predict", "m", "test.csv")["predictions"], dtype=float)
    assert ours == pytest.approx(score(y[test], predictions))


def coefficients(workings, tmp_path, x, y, *options, sparse=False):
    """Trains on the rows as they are, and gives each score's weights, then its bias."""
    if sparse:
        datasets.dump_svmlight_file(x, y, str(tmp_path / "rows"), zero_based=False)
    else:
        np.savetxt(tmp_path / "rows", np.c_[x, y], delimiter=",", fmt="%.9g")
    result = workings("train", "rows", "--scale=none", "--holdout=0", *options, "-o", "m.json")
    assert result["stopped"] == "converged"
    model = json.loads((tmp_path / "m.json").read_text())
    return np.c_[model["weights"], model["bias"]]


def random_rows(sparse):
    """Columns of unlike sizes, off centre or mostly zeros, and a noisy sum of some of them."""
    random = np.random.default_rng(0)
    x = (random.normal(size=(400, 30)) + 1) * random.uniform(0.3, 3, 30)
    x = x.astype(np.float32).astype(float) * (random.random(x.shape) < (0.1 if sparse else 1))
    return x, x[:, :12] @ random.normal(size=12) + random.normal(size=len(x))


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("classes", "c", "weights"), [(2, 1, None), (4, 0.1, "balanced")])
def test_logistic_coefficients(workings, tmp_path, sparse, classes, c, weights):
    x, sums = random_rows(sparse)
    y = np.digitize(sums, np.quantile(sums, np.sqrt(np.arange(1, classes) / classes)))
    options = ["--model=logistic", f"--C={c}"] + ([f"--class-weight={weights}"] if weights else [])
    # The command line balances the classes in the decision, and leaves the coefficients alone.
    peer = LogisticRegression(C=c, solver="newton-cg", tol=1e-10).fit(x, y)
    ours = coefficients(workings, tmp_path, x, y, *options, sparse=sparse)
    np.testing.assert_allclose(ours, np.c_[peer.coef_, peer.intercept_], atol=1e-3)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("l1", "l2"), [(0, 0), (0, 0.1), (0.05, 0), (0.05, 0.1)])
def test_ridge_and_lasso_coefficients(workings, tmp_path, sparse, l1, l2):
    x, y = random_rows(sparse)
    # Ridge penalises beside the sum of the squared errors, and the others beside their mean.
    peer = ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), tol=1e-12) if l1 else Ridge(l2 * len(x))
    theirs = np.r_[peer.fit(x, y).coef_, peer.intercept_]
    options = ["--model=linear", f"--l1={l1}", f"--l2={l2}"]
    (ours,) = coefficients(workings, tmp_path, x, y, *options, sparse=sparse)
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    np.testing.assert_array_equal(ours == 0, theirs == 0)
