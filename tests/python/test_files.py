"""Workbooks and arrays, as other libraries write them."""

import csv
import datetime
import subprocess

import numpy as np
import openpyxl
import pytest

from conftest import PENGUINS, ROOT


def error_of(tmp_path, *arguments):
    command = [ROOT / "build/workings", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    return done.stderr


def weights_hash(workings, *data):
    workings("train", *data, "--hidden=3", "--epochs=2", "-o", "m")
    return workings("inspect", "m")["training"]["weights_hash"]


def test_a_workbook_gives_the_model_of_its_csv(workings, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    tab = book.create_sheet("企鹅")
    tab["B1"] = "Penguins"
    with PENGUINS.open() as file:
        for row, cells in enumerate(csv.reader(file), 3):
            for col, cell in enumerate(cells, 2):
                value = float(cell) if cell[0].isdigit() else cell
                tab.cell(row, col, "#N/A" if cell == "NA" else value)
    book.save(tmp_path / "t.xlsx")
    wanted = weights_hash(workings, PENGUINS, "--target=species")
    for sheet in ("企鹅", "2"):
        assert weights_hash(workings, "t.xlsx", "--target=species", "--sheet", sheet) == wanted
    assert "The tabs are 'Sheet', '企鹅'" in error_of(tmp_path, "train", "t.xlsx", "--sheet=z")


@pytest.mark.parametrize("epoch", [datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1)])
def test_a_workbooks_dates_follow_their_format(workings, tmp_path, epoch):
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.append(["when", "length", "ok"])
    book.active.append([datetime.date(2024, 2, 1), 1.234, True])
    book.active.append([datetime.datetime(2024, 3, 4, 5, 6, 7), "2,5", False])
    book.active["A2"].number_format = "mm-dd-yy"
    book.active["B2"].number_format = '[Red]0.0 "days"'
    book.save(tmp_path / "t.xlsx")
    when, length, ok = workings("inspect", "t.xlsx", "--decimal=comma")["columns"]
    assert (when["type"], when["min"], when["max"]) == ("date", "2024-02-01", "2024-03-04 05:06:07")
    assert (length["min"], length["max"], ok["distinct"]) == (1.234, 2.5, 2)
    book.active["B2"] = "=1+1"
    book.save(tmp_path / "t.xlsx")
    assert "B2 has no saved value" in error_of(tmp_path, "inspect", "t.xlsx")


def test_predictions_in_a_workbook_stay_text(workings, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,=1+1\n2,007\n1,=1+1\n")
    workings("train", "t.csv", "--model=tree", "-o", "m")
    workings("predict", "m", "t.csv", "--proba", "-o", "p.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "p.xlsx").active.iter_rows())
    assert [[cell.value for cell in row] for row in rows[:3]] == [
        ["prediction", "007", "=1+1"],
        ["=1+1", 0, 1],
        ["007", 1, 0],
    ]
    assert "f" not in {cell.data_type for row in rows for cell in row}


@pytest.mark.parametrize(
    "dtype", ["<f8", ">f8", "<f4", "<f2", "<i8", ">i2", "i1", "<u4", "u1", "?"]
)
@pytest.mark.parametrize("order", ["C", "F"])
def test_an_array_gives_the_model_of_its_csv(workings, tmp_path, dtype, order):
    least = 0 if "u" in dtype else -9
    values = (np.random.default_rng(0).integers(least, 9, (40, 3)) * 1.5).astype(dtype, order)
    labels = np.array(["甲", "bb"] * 20)
    np.save(tmp_path / "x.npy", values)
    np.save(tmp_path / "y.npy", labels)
    lines = [",".join(map(str, [*x, y])) for x, y in zip(values.astype(float), labels, strict=True)]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    assert weights_hash(workings, "t.csv") == weights_hash(workings, "x.npy", "--labels=y.npy")
    assert workings("predict", "m", "x.npy") == workings("predict", "m", "t.csv")


def test_an_array_of_pictures_trains_a_cnn(workings, tmp_path):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).integers(0, 256, (20, 6, 4, 3), np.uint8))
    np.save(tmp_path / "y.npy", np.arange(20) % 2)
    workings("train", "x.npy", "--labels=y.npy", "--model=cnn", "--epochs=1", "-o", "m")
    assert workings("inspect", "m")["training"]["options"]["image"] == "6x4x3"


def test_an_array_of_objects_is_not_unpickled(workings, tmp_path):
    np.save(tmp_path / "x.npy", np.array([{}, []], dtype=object))
    assert "not Python objects" in error_of(tmp_path, "inspect", "x.npy")
    np.save(tmp_path / "x.npy", np.array([1, np.nan, np.inf]))
    column = workings("inspect", "x.npy")["columns"][0]
    assert (column["missing"], column["words"]) == (1, 1)
