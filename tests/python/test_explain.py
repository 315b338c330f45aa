"""Worksheets from Python: of our estimators, of other libraries' models, and in a notebook."""

import json
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from numpy.testing import assert_allclose
from playwright.sync_api import expect
from sklearn import datasets, neural_network, svm
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import workings as w
from conftest import CHINESE, PENGUINS, ROOT

IRIS, SPECIES = datasets.load_iris(return_X_y=True, as_frame=True)
BIRDS = pd.read_csv(PENGUINS)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def values(sheet, name):
    return np.ravel(next(grid["values"] for grid in sheet.to_dict()["grids"] if grid["id"] == name))


def test_a_row_in_any_form_gives_the_models_own_numbers():
    x = BIRDS.drop(columns="species")
    model = w.MLPClassifier(5, scale="zscore", max_iter=9).fit(x, BIRDS["species"])
    for n in (0, 3):  # the second lacks most of its cells
        for row in (BIRDS.iloc[n], x.iloc[[n]], x.iloc[n].to_dict(), x.iloc[n].tolist()):
            assert_allclose(
                values(model.explain(row), "y_hat"), model.predict_proba(x)[n], atol=1e-6
            )
    assert values(model.explain(x.iloc[0], label="Gentoo", rate=0.5), "lr") == 0.5
    with pytest.raises(ValueError, match="one row of 7"):
        model.explain(x)
    with pytest.raises(ValueError, match="lacks 'year'"):
        model.explain(x.iloc[0].drop("year"))


def test_names_pick_the_cells_of_any_kind_of_row():
    x = IRIS.set_axis(["", " b", "c", "d"], axis=1)
    row = x.iloc[70][::-1].to_dict()
    model = w.MLPClassifier(5, max_iter=9).fit(x, SPECIES)

    class OtherFrame(list):
        columns = tuple(row)

        def __getitem__(self, name):
            return [row[name]]

    for given in (row, OtherFrame([row])):
        assert_allclose(
            values(model.explain(given), "y_hat"), model.predict_proba(x)[70], atol=1e-6
        )
    piped = make_pipeline(StandardScaler(), model).fit(x, SPECIES)
    assert_allclose(values(w.explain(piped, row), "y_hat"), piped.predict_proba(x)[70], atol=1e-6)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "model",
    [
        w.MLPClassifier(4, max_iter=30, alpha=0.3, beta_1=0.8, early_stopping=True),
        w.MLPRegressor(solver="sgd", momentum=0.7, max_iter=9, batch_size=40, scale="zscore"),
        w.KANClassifier(3, max_iter=9),
        w.MoERegressor(3, max_iter=9, n_experts=2),
        w.TransformerClassifier(max_iter=3, width=8, feed_forward="moe"),
        w.SVC(),
        w.Perceptron(),
        w.Perceptron(class_weight={0: 0.5, 2: 3}),
        w.RandomForestClassifier(3, min_samples_split=9, max_samples=0.5),
        w.KMeans(3),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_training_step_is_reproduced(model):
    for x in (IRIS, IRIS.to_numpy()):
        model.fit(x, SPECIES)
        assert "Training step 2" in str(
            model.explain_step(x, None if isinstance(model, w.KMeans) else SPECIES, step=2)
        )
        assert "A prediction by hand" in str(model.explain(IRIS.iloc[60]))
    with pytest.raises(ValueError, match="rows differ"):
        model.explain_step(x + 1, SPECIES, step=2)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_binary_networks_step_shows_the_doubled_penalty_of_its_output_layer():
    y = SPECIES == 1
    model = w.MLPClassifier(2, alpha=15, max_iter=3, random_state=0).fit(IRIS, y)
    sheet = model.explain_step(IRIS, y, step=2)
    for layer, strength in (("1", 0.1), ("2", 0.2)):
        added = values(sheet, f"gW{layer}") - values(sheet, f"dW{layer}_echo")
        assert_allclose(added, strength * values(sheet, f"W{layer}_old"), atol=1e-5)


@pytest.mark.parametrize("y", [SPECIES, SPECIES == 1], ids=["three", "two"])
def test_scikit_learns_classifiers_are_explained_with_their_own_answers(y):
    row = IRIS.iloc[[70]]
    mlp = neural_network.MLPClassifier((5, 4), "logistic", max_iter=20)
    for model in (mlp, make_pipeline(StandardScaler(), mlp)):
        sheet = w.explain(model.fit(IRIS, y), row.iloc[0])
        assert_allclose(values(sheet, "y_hat"), model.predict_proba(row)[0], atol=1e-5)
    for kernel in ("linear", "poly", "rbf", "sigmoid"):
        machine = svm.SVC(kernel=kernel, coef0=0.5, decision_function_shape="ovo").fit(IRIS, y)
        scores = values(w.explain(machine, row), "score")
        assert_allclose(scores, np.ravel(machine.decision_function(row)), atol=1e-3)


def test_scikit_learns_regressors_are_too_and_other_models_are_refused():
    x = IRIS.to_numpy()
    for model, name in ((neural_network.MLPRegressor(max_iter=9), "y_hat"), (svm.SVR(), "score")):
        model.fit(x, SPECIES)
        assert_allclose(values(w.explain(model, x[9]), name), model.predict(x[9:10]), atol=1e-4)
    with pytest.raises(ValueError, match="missing"):
        w.explain(model, [1, 2, np.nan, 4])
    with pytest.raises(TypeError, match="LinearSVC cannot be explained"):
        w.explain(svm.LinearSVC(), x[0])


def stand_in(description):
    if isinstance(description, list):
        return type("Sequential", (list,), {"named_modules": None})(map(stand_in, description))
    sizes = ("kernel_size", "stride", "padding", "dilation")
    pairs = {key: tuple(own) for key in sizes if isinstance(own := description.get(key), list)}
    return type(description["class"], (), description | pairs)()


def test_pytorch_models_are_explained_with_their_own_answers():
    cases = json.loads(Path(__file__).with_name("pytorch_modules.json").read_text())
    for case in cases:
        sheet = w.explain(stand_in(case["model"]), case["row"])
        assert_allclose(values(sheet, "y_hat"), case["answer"], atol=1e-5)
    for change, cause in (
        ({"dilation": 2}, "dilation=1"),
        ({"class": "LSTM"}, "no layer like LSTM"),
    ):
        with pytest.raises(ValueError, match=cause):
            w.explain(stand_in([cases[2]["model"][0] | change]), cases[2]["row"])


def test_a_lesson_is_the_command_lines_and_saves_in_any_format(workings, tmp_path):
    assert list(w.lessons()) == [own["name"] for own in workings("lesson")["lessons"]]
    assert w.lesson("backprop").to_dict() == workings("lesson", "backprop")
    assert CHINESE.search(str(w.lesson("xor", lang="zh")))
    for name, start in (("a.pdf", b"%PDF"), ("a.xlsx", b"PK"), ("a.html", b"<!DOCTYPE")):
        w.lesson("neuron").save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(ValueError, match="nosuch"):
        w.lesson("nosuch")


def test_the_example_notebook_runs_and_its_players_play(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    (tmp_path / "penguins.csv").symlink_to(PENGUINS)
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    page = browser.new_page()
    trouble = []
    page.on("pageerror", trouble.append)
    page.set_content("".join(own for own in pages if own.startswith("<iframe")))
    assert len(page.frames) == 5
    for frame in page.frames[1:]:
        # Real input reaches a frame in its own time, and can miss one that is scrolling into view.
        expect(frame.locator("#counter")).to_contain_text(" / ")
        frame.dispatch_event("#heading", "keydown", {"key": "Home"})
        expect(frame.locator("#counter")).to_contain_text("1 / ")
        frame.dispatch_event("#next", "click")
        expect(frame.locator("#counter")).to_contain_text("2 / ")
    assert trouble == []
    page.close()


def test_a_transformer_shows_the_block_and_the_head_that_are_asked_for():
    x, y = datasets.load_iris(return_X_y=True)
    model = w.TransformerClassifier(max_iter=2, n_blocks=2, width=8, n_heads=2).fit(x, y)
    sheet = str(model.explain(x[0], block=2, head=2))
    assert "Block 2, head 2" in sheet and "Block 1" not in sheet
    with pytest.raises(ValueError, match="only 2 heads"):
        model.explain(x[0], head=3)
