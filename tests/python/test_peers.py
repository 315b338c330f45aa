import numpy as np
import pytest
from safetensors import safe_open
from sklearn import datasets, metrics
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from conftest import ROOT


def test_numpy_repeats_a_prediction_from_the_safetensors_file(workings, tmp_path):
    iris = ROOT / "examples/iris.csv"
    workings("train", iris, "--hidden=5", "--epochs=20", "--holdout=0", "-o", "m.safetensors")
    with safe_open(tmp_path / "m.safetensors", "numpy") as file:
        assert file.metadata()["format_version"] == "1"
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
