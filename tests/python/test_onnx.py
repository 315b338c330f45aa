import json

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits

import workings as w
from conftest import PENGUINS, ROOT

IRIS = ROOT / "examples/iris.csv"
ACTIVATIONS = w._engine.activations
ANY_TASK = [
    "--epochs=9 --hidden=16,16,16 --batch-norm --residual --dropout=0.2",
    "--epochs=9 --model=kan --hidden=5",
    "--epochs=9 --model=kan --hidden=3,2 --order=1 --grid=2,7",
    "--epochs=9 --model=moe --hidden=8 --experts=5",
    "--epochs=9 --model=transformer --activation=gelu_tanh",
    "--epochs=9 --model=transformer --width=8 --blocks=2 --feed-forward=kan",
    "--epochs=9 --model=transformer --width=8 --blocks=2 --feed-forward=moe",
    "--model=svm",
    "--model=svm --kernel=linear",
    "--model=svm --kernel=poly --coef0=1 --nu=0.2",
    "--model=svm --kernel=sigmoid",
    "--model=svm --kernel=exponential",
    "--model=tree",
    "--model=forest --trees=30",
    "--model=boost --trees=30",
    "--model=mlp",
    "--model=mlp --members=2 --embedding=3 --epochs=5",
    "--model=ensemble --models=tree,svm,forest,mlp --cv=2",
]
CLASSES_ONLY = ["--model=logistic", "--model=perceptron", "--model=svm --probability"]
CASES = [
    *(
        (PENGUINS, f"--target={y} {own}")
        for own in ANY_TASK + CLASSES_ONLY
        for y in ("island", "sex")
    ),
    *((PENGUINS, f"--target=body_mass_g {own}") for own in [*ANY_TASK, "--model=linear"]),
    *((IRIS, f"--epochs=9 --activation={name}") for name in ACTIVATIONS),
    (IRIS, "--model=forest"),
    (IRIS, "--model=mlp"),
    (IRIS, "--model=ensemble --cv=3"),
    (IRIS, "--model=kan --order=5 --scale=minmax"),
    (IRIS, "--model=kmeans --target=species"),
    (IRIS, "--model=svm --one-class --target=species"),
    (PENGUINS, "--target=year --model=svm --probability"),
]


def run(path, frame):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    feed = {}
    for wanted in session.get_inputs():
        cells = frame if wanted.name == "X" else frame[[wanted.name]]
        is_text = wanted.type == "tensor(string)"
        dtype = np.float64 if wanted.type == "tensor(double)" else np.float32
        feed[wanted.name] = cells.fillna("").to_numpy() if is_text else cells.to_numpy(dtype)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, feed), strict=True))


@pytest.fixture
def compare(workings, tmp_path):
    def on(model, frame):
        frame.to_csv(tmp_path / "rows.csv", index=False)
        workings("export", model, "-o", "model.onnx")
        outputs = run(tmp_path / "model.onnx", frame)
        second = [*outputs][-1]
        flags = {"probabilities": ["--proba"], "scores": ["--scores"], "value": []}[second]
        ours = workings("predict", model, "rows.csv", "--header", *flags)
        if second == "value":
            wanted = np.array(ours["predictions"])
            assert_allclose(outputs["value"][:, 0], wanted, atol=1e-4 * np.ptp(wanted), rtol=1e-6)
            return
        assert [*outputs] == ["label", second]
        assert list(map(str, outputs["label"])) == list(map(str, ours["predictions"]))
        assert_allclose(outputs[second], ours[second], atol=1e-4, rtol=1e-4 * (second == "scores"))

    return on


@pytest.mark.parametrize(("data", "options"), CASES, ids=[options for _, options in CASES])
def test_onnxruntime_gives_our_answers(data, options, workings, compare):
    workings("train", data, "-o", "model", *options.split())
    frame = pd.read_csv(data)
    odd = frame.head(40).copy()
    odd.iloc[::3, 2] = np.nan
    odd.iloc[1::3, 3] *= 4  # beyond a KAN's grid
    if data == PENGUINS:
        odd.loc[::2, ["species", "island"]] = "never seen"
        odd.loc[::5, "island"] = None
    compare("model", pd.concat([frame, odd]).iloc[:, : 4 if data == IRIS else None])


@pytest.mark.parametrize(
    "options",
    [
        "--model=cnn --image=8x8 --epochs=1",
        "--model=cnn --image=4x8x2 --filters=5,3,4 --epochs=1",
        "--model=svm --probability",
    ],
)
def test_ten_classes_of_pictures(options, workings, compare, tmp_path):
    digits = load_digits(as_frame=True).frame.head(400)
    digits.to_csv(tmp_path / "digits.csv", index=False)
    workings("train", "digits.csv", "-o", "model", *options.split())
    inputs = workings("inspect", "model")["schema"]["inputs"]  # only a cnn keeps constant pixels
    compare("model", digits[[column["name"] for column in inputs]])


@pytest.mark.parametrize("tokens", ["columns", "patches"])
def test_transformers_from_pytorch(tokens, compare, tmp_path):
    run = json.loads((ROOT / "tests/models/pytorch_transformer.json").read_text())[tokens]
    (tmp_path / "m.json").write_text(json.dumps(run["states"][0]["model"]))
    compare("m.json", pd.DataFrame(run["x"]).add_prefix("x"))


def test_nested_layers(compare, tmp_path):
    random = np.random.default_rng(0)

    def weights(outputs, inputs):
        return {"weights": random.uniform(-1, 1, (outputs, inputs)).tolist()}

    def dense(outputs, inputs):
        return {"type": "dense", **weights(outputs, inputs)}

    def residual(*layers):
        return {"type": "residual", "scale": 0.5, "layers": layers}

    block = residual(dense(5, 3), {"type": "gelu"}, dense(3, 5))
    kan = {"type": "kan", "order": 2, "low": [-1] * 3, "high": [1] * 3, **weights(3, 15)}
    experts = [[block], [kan], [dense(3, 3), {"type": "batch_norm", "mean": [1, 0, -1]}]]
    mixture = {"type": "mixture", "top_k": 2, "gate": weights(3, 3), "experts": experts}
    model = {"model": "network", "layers": [residual(block, mixture), dense(2, 3)]}
    (tmp_path / "m.json").write_text(json.dumps(model))
    compare("m.json", pd.DataFrame(random.uniform(-1, 1, (50, 3)), columns=list("abc")))


@pytest.mark.parametrize("kind", ["tree", "boost"])
def test_rows_at_a_threshold_and_one_float_either_side(kind, workings, compare, tmp_path):
    x = np.round(np.random.default_rng(0).uniform(-9, 9, 300), 1)
    pd.DataFrame({"x": x, "y": np.round(x * 10) % 3 == 0}).to_csv(tmp_path / "d.csv", index=False)
    workings("train", "d.csv", "--model", kind, "--min-leaf=1", "-o", "m.json")
    at = np.unique(np.float32(json.loads((tmp_path / "m.json").read_text())["thresholds"]))
    floats = np.concatenate([at, np.nextafter(at, -99), np.nextafter(at, 99)]).astype(float)
    compare("m.json", pd.DataFrame({"x": np.concatenate([floats, np.arange(-180, 180) / 20])}))


def test_an_estimator_saves_onnx_and_a_name_may_be_an_outputs(tmp_path):
    frame = pd.DataFrame({"label": list("abab"), "/1": [1.0, 2, 3, 4]})
    w.DecisionTreeClassifier().fit(frame, [7, 9, 7, 9]).save(tmp_path / "m.onnx")
    assert run(tmp_path / "m.onnx", frame)["label_"].tolist() == [7, 9, 7, 9]


@pytest.mark.parametrize("cls", [w.LogisticRegression, w.DecisionTreeClassifier])
def test_cells_as_pandas_leaves_them_and_whole_floats_as_labels(cls, tmp_path):
    frame = pd.DataFrame({"c": [" a", " b", "None", "NA", " ?", None] * 9})
    y = [0.0, 1, 2, 3, 3, 3] * 9
    cls().fit(frame, y).save(tmp_path / "m.onnx")
    assert run(tmp_path / "m.onnx", frame)["label"].tolist() == y


def test_steep_probabilities_of_an_unscaled_svm(tmp_path):
    birds = pd.read_csv(PENGUINS).dropna()
    x = birds.select_dtypes("number").astype(np.float32)
    model = w.SVC(probability=True, random_state=0).fit(x, birds["species"])
    model.save(tmp_path / "m.onnx")
    assert_allclose(run(tmp_path / "m.onnx", x)["probabilities"], model.predict_proba(x), atol=1e-4)


@pytest.mark.parametrize("kind", ["mlp", "kan", "svm", "linear", "boost"])
def test_outliers_tails_and_far_values_are_prepared_alike(kind, compare, workings, tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"income": random.lognormal(9, 2, 300).round(), "age": random.integers(20, 70, 300) * 1.0}
    )
    target = np.log(frame["income"]) + frame["age"] / 20
    frame.loc[5, "age"] = -9999999
    frame.loc[::7, "income"] = -1
    frame.assign(y=target).to_csv(tmp_path / "t.csv", index=False)
    workings("train", "t.csv", f"--model={kind}", "--missing=-1", "-o", "m")
    frame.loc[10:13, "income"] = [0, -5e3, 1e15, np.nan]
    frame.loc[20, "age"] = 400
    compare("m", frame)


def test_unix_times_come_in_as_float64(compare, workings, tmp_path):
    frame = pd.DataFrame({"at": 1.7e9 + np.random.default_rng(0).uniform(0, 600, 200)})
    frame.assign(y=np.sin(frame["at"] / 100)).to_csv(tmp_path / "t.csv", index=False)
    workings("train", "t.csv", "--model=svm", "-o", "m")
    compare("m", frame)
