"""Workbooks, as LibreOffice computes and saves them."""

import csv
import json
import subprocess

import openpyxl
import pytest

from conftest import PENGUINS, ROOT


@pytest.fixture(scope="session")
def recalculate(tmp_path_factory):
    """Takes workbooks by name. openpyxl saves no formula's value, so LibreOffice computes all."""
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def run(books):
        folder = tmp_path_factory.mktemp("books")
        names = [f"{name}.xlsx" for name in books]
        for name, book in zip(names, books.values(), strict=True):
            book.save(folder / name)
        command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out"]
        subprocess.run(command + names, cwd=folder, check=True, capture_output=True)
        return {name: folder / "out" / f"{name}.xlsx" for name in books}

    return run


def cells_of(book, kinds):
    rows = book.worksheets[0].iter_rows()
    return [c for row in rows for c in row if c.data_type in kinds and c.value is not None]


def results(path):
    """What was saved with each formula, in reading order."""
    tab = openpyxl.load_workbook(path, data_only=True).worksheets[0]
    return [tab[cell.coordinate].value for cell in cells_of(openpyxl.load_workbook(path), "f")]


def is_number(value):
    return isinstance(value, (int, float))


def close_to(values):
    return [pytest.approx(v, rel=2e-4, abs=2e-5) if is_number(v) else v for v in values]


def numbers_in(values):
    return {f"{value:.9e}" for value in values if is_number(value)}


def trained_sheets(workings):
    kinds = {
        "mlp": "--hidden=3 --activation=gelu --batch-norm --dropout=0.2 --epochs=2 --batch=4",
        "kan": "--hidden=2 --epochs=2",
        "moe": "--hidden=2 --epochs=2",
        "svm": "--probability",
        "forest": "--trees=3",
        "boost": "--trees=3",
        "perceptron": "",
        "logistic": "",
        "kmeans": "",
    }
    for kind, options in kinds.items():
        workings(
            "train", PENGUINS, "--target=species", "--model", kind, *options.split(), "-o", kind
        )
        yield f"row-{kind}", ("explain", kind, PENGUINS, "--row=4")
        if kind != "logistic":
            yield f"step-{kind}", ("explain", kind, PENGUINS, "--step=2")


def test_recalculating_gives_the_engines_values(workings, tmp_path, recalculate):
    commands = dict(trained_sheets(workings))
    for lesson in workings("lesson")["lessons"]:
        commands[lesson["name"]] = ("lesson", lesson["name"])
    paths = {}
    for name, command in commands.items():
        for language in ("en", "zh"):
            paths[name + language] = path = tmp_path / f"{name}.{language}.xlsx"
            workings(*command, "--lang", language, "-o", path)
        # What a workbook is saved with is what the engine computed.
        grids = workings(*command)["grids"]
        engine = [value for grid in grids for row in grid["values"] for value in row]
        saved = cells_of(openpyxl.load_workbook(path, data_only=True), "n")
        assert numbers_in(c.value for c in saved) == numbers_in(engine), name
    for exercise in workings("exercise")["exercises"]:
        name = f"exercise-{exercise['name']}"
        paths[name] = tmp_path / workings("exercise", exercise["name"], "-o", f"{name}.xlsx")["key"]

    again = recalculate({name: openpyxl.load_workbook(path) for name, path in paths.items()})
    for name, path in paths.items():
        assert results(again[name]) == close_to(results(path)), name
    assert sum(len(results(path)) for path in paths.values()) > 5000


def test_a_changed_input_gives_what_the_engine_gives(workings, tmp_path, recalculate):
    books, wanted = {}, {}
    for path in sorted((ROOT / "lessons").glob("*.json")):
        lesson = json.loads(path.read_text())
        # The lesson on Shapley values starts from the model's answers, and not from its inputs.
        if "input" not in lesson or "shapley" in lesson:
            continue
        rows = [lesson["input"]] if isinstance(lesson["input"], str) else lesson["input"]
        first, *others = rows[0].split(",")
        if "words" in lesson:  # whose sheet starts from their embeddings
            lesson["model"]["layers"][0]["embeddings"][0][0] -= 0.25
        else:
            lesson["input"] = [",".join([str(abs(float(first) - 0.25)), *others]), *rows[1:]]
        (tmp_path / path.name).write_text(json.dumps(lesson))
        assert workings("lesson", path.stem, "-o", "old.xlsx")["complete"]
        workings("lesson", path.name, "-o", "new.xlsx")
        old, new = (openpyxl.load_workbook(tmp_path / name) for name in ("old.xlsx", "new.xlsx"))
        pairs = zip(cells_of(old, "n"), cells_of(new, "n"), strict=True)
        changed = [(cell, other) for cell, other in pairs if cell.value != other.value]
        assert len(changed) == 1, path.stem
        changed[0][0].value = changed[0][1].value
        books[path.stem] = old
        wanted[path.stem] = results(tmp_path / "new.xlsx")
        assert wanted[path.stem] != results(tmp_path / "old.xlsx")
    assert len(books) >= 12
    for name, path in recalculate(books).items():
        assert results(path) == close_to(wanted[name]), name


def test_a_changed_category_and_an_emptied_cell(workings, tmp_path, recalculate):
    workings("train", PENGUINS, "--target=species", "--hidden=3", "--epochs=5", "-o", "m")
    workings(
        "explain",
        "m",
        "--input=Biscoe,39.25,18,181,3750,male,2007",
        "--label=Adelie",
        "-o",
        "a.xlsx",
    )
    workings(
        "explain", "m", "--input=Dream,,18,181,3750,male,2007", "--label=Adelie", "-o", "b.xlsx"
    )
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    for cell in cells_of(book, "ns"):
        cell.value = {"Biscoe": "Dream", 39.25: None}.get(cell.value, cell.value)
    assert results(recalculate({"a": book})["a"]) == close_to(results(tmp_path / "b.xlsx"))


def test_names_that_look_like_formulas_stay_text(workings, tmp_path, recalculate):
    rows = "".join(f"{i},{['=2+2', '@x'][i % 2]},{['=1+1', '+1+2'][i % 2]}\n" for i in range(12))
    (tmp_path / "t.csv").write_text("=3+3,-4-4,y\n" + rows)
    workings("train", "t.csv", "--model=logistic", "--keep=1", "-o", "m")
    workings("explain", "m", "t.csv", "--row=1", "-o", "a.xlsx")
    path = recalculate({"a": openpyxl.load_workbook(tmp_path / "a.xlsx")})["a"]
    texts = {cell.value for cell in cells_of(openpyxl.load_workbook(path), "s")}
    assert {"=2+2", "=3+3", "-4-4"} <= texts
    assert results(path)[-1] == "=1+1"  # the predicted class


def test_a_handout_holds_no_answers_and_is_marked_once_filled_in(workings, tmp_path, recalculate):
    (tmp_path / "roster.txt").write_text("=1+1\n")
    files = workings("exercise", "backprop", "--roster=roster.txt", "--format=xlsx", "-o", "class")
    blank, key = (tmp_path / files["sheets"][0][which] for which in ("output", "key"))
    book = openpyxl.load_workbook(blank)
    tab = book.worksheets[0]
    asked = [cell for row in tab.iter_rows() for cell in row if not cell.protection.locked]
    assert [cell.value for cell in asked] == [None] * workings("mark", blank)["sheets"][0]["empty"]
    assert all(cell.value.count('""') == 2 for cell in cells_of(book, "f"))  # copies alone

    # The student works with the key's formulas, after one slip.
    solved = openpyxl.load_workbook(key).worksheets[0]
    for cell in asked:
        cell.value = solved[cell.coordinate].value
    asked[0].value += "+9"
    carried = recalculate({"carried": book})["carried"]
    asked[0].value, asked[0].data_type = "=1+1", "s"
    text = recalculate({"text": book})["text"]
    workings("mark", carried, text, "-o", "marks.csv")
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        first, second = csv.DictReader(file)
    assert (first["wrong"], first["cell"]) == ("1", asked[0].coordinate)
    assert 90 < float(first["percent"]) < 100
    assert int(first["followed"]) > 0
    assert (second["student"], second["answer"]) == ("'=1+1", "'=1+1")
