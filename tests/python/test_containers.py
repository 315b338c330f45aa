"""Workbooks as other programs save them, .npz files and zipped tables."""

import datetime
import subprocess
import zipfile

import numpy as np
import openpyxl
import pytest

from conftest import PENGUINS
from test_files import error_of, weights_hash

RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def links(**targets):
    items = (
        f'<Relationship Id="{kind}" Type="{RELATION}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f"<Relationships>{''.join(items)}</Relationships>"


def write_column(path, cells, settings=""):
    """A workbook with unusual part names. Its styles 1 and 2 are the built-in formats 55 and 56."""
    header = '<c t="inlineStr"><is><t>x</t></is></c>'
    rows = "".join(f"<row>{cell}</row>" for cell in (header, *cells))
    formats = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 55, 56))
    parts = {
        "_rels/.rels": links(officeDocument="/book/main.xml"),
        "book/_rels/main.xml.rels": links(worksheet="../tab.xml", styles="looks.xml"),
        "book/main.xml": f'<workbook><sheet name="S" r:id="worksheet"/>{settings}</workbook>',
        "book/looks.xml": f"<styleSheet><cellXfs>{formats}</cellXfs></styleSheet>",
        "tab.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(path, "w") as file:
        for name, text in parts.items():
            file.writestr(name, text)


def cell(value, attributes=""):
    return f"<c {attributes}><v>{value}</v></c>"


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        ([cell(word, 't="b"') for word in ("false", "0", "true", "1")], {"distinct": 2}),
        ([cell("false", 't="b"'), cell(0, 't="b"')], {"distinct": 1}),
        ([cell(36526, 's="1"'), cell(36527, 's="2"')], {"min": "2000-01-01", "max": "2000-01-02"}),
        ([cell(0.25, 's="1"'), cell(0.5, 's="2"')], {"min": 0.25, "max": 0.5}),
        ([cell("06:00:00.000", 't="d"'), cell(0.5)], {"min": 0.25, "max": 0.5}),
        ([cell(1), cell("#GETTING_DATA", 't="e"'), cell(3)], {"mean": 2, "missing": 1}),
        (
            [cell(text, 't="str"') for text in ("_xD83C__xDF4E_", "🍎", "_xD83C__xDF50_")],
            {"distinct": 2},
        ),
    ],
)
def test_a_workbooks_cells_follow_the_specification(workings, tmp_path, cells, wanted):
    write_column(tmp_path / "t.xlsx", cells)
    assert workings("inspect", "t.xlsx", "--header")["columns"][0].items() >= wanted.items()


def test_formulas_that_nothing_has_calculated_are_refused(workings, tmp_path):
    zero, two = (f"<c><f>1+1</f><v>{value}</v></c>" for value in (0, 2))
    asks = '<calcPr fullCalcOnLoad="1"/>'
    write_column(tmp_path / "t.xlsx", [cell(5), zero, zero], asks)
    assert "A3 has no saved value" in error_of(tmp_path, "inspect", "t.xlsx")
    for cells, settings in (([zero, two], asks), ([zero, zero], "")):
        write_column(tmp_path / "t.xlsx", cells, settings)
        assert workings("inspect", "t.xlsx")["rows"] == 2


def test_merged_cells_give_each_row_their_value(workings, tmp_path):
    rows = [[f"site{r // 3}", r * 7 % 5, 1.5 * r] for r in range(9)]
    book = openpyxl.Workbook()
    for row in (["Harvest"], ["site", "rain", "crop"], [None, "mm", "kg"], *rows):
        book.active.append(row)
    for area in ("A1:C1", "A2:A3", "A4:A6", "A7:A9", "A10:A12"):
        book.active.merge_cells(area)
    book.save(tmp_path / "t.xlsx")
    lines = ["site,rain,crop", *(",".join(map(str, row)) for row in rows)]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    assert workings("inspect", "t.xlsx")["columns"] == workings("inspect", "t.csv")["columns"]


def test_a_long_xls_file_gives_the_table_of_its_xlsx(workings, tmp_path):
    """Its texts fill many records, and its numbers are stored in each of the format's ways."""
    book = openpyxl.Workbook()
    book.active.append(["word", "whole", "cents", "exact", "when"])
    for r in range(3000):
        word = f"{'ab' * (r % 40)}{'数🍎' if r % 3 else 'é'}{r % 1200}"
        day = datetime.datetime(2020, 1, 1) + datetime.timedelta(hours=7 * r)
        book.active.append([word, r * r % 977 - 400, r % 713 / 100, round(r / 7, 9), day])
    book.save(tmp_path / "t.xlsx")
    profile = f"-env:UserInstallation=file://{tmp_path}/profile"
    convert = ["soffice", profile, "--headless", "--convert-to", "xls", "t.xlsx"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)
    found = []
    for name in ("t.xlsx", "t.xls"):
        workings("train", name, "--model=tree", "--target=word", "--holdout=0", "-o", "m")
        found.append((workings("inspect", "m")["schema"], workings("inspect", name)["columns"]))
    assert found[0] == found[1]


def test_an_npz_file_gives_the_model_of_its_arrays(workings, tmp_path):
    x = np.random.default_rng(0).normal(size=(30, 3))
    y = np.where(x[:, 0] > 0, "up", "down")
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    wanted = weights_hash(workings, "x.npy", "--labels=y.npy")
    np.savez_compressed(tmp_path / "t.npz", y.astype("S"), x)
    assert weights_hash(workings, "t.npz") == wanted
    assert workings("inspect", "m")["schema"]["target"]["classes"] == ["down", "up"]
    np.savez(tmp_path / "t.npz", x_test=-x, y_test=y[::-1], x_train=x, y_train=y)
    assert weights_hash(workings, "t.npz", "--sheet=x_train") == wanted
    np.savez(tmp_path / "t.npz", images=x, image_ids=np.arange(30), labels=y)
    assert weights_hash(workings, "t.npz") == wanted
    np.savez(tmp_path / "t.npz", x=x, a=y[::-1], b=y)
    assert "'a', 'b' may be the labels" in error_of(tmp_path, "train", "t.npz")
    assert weights_hash(workings, "t.npz", "--labels=b") == wanted
    np.savez(tmp_path / "t.npz", x=x, y=y.astype(object))
    assert "t.npz/y.npy: only arrays of real numbers" in error_of(tmp_path, "train", "t.npz")


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_pictures_may_have_their_channels_first(workings, tmp_path, dtype):
    pictures = np.random.default_rng(0).integers(0, 256, (12, 6, 8, 3)).astype(dtype)
    np.save(tmp_path / "last.npy", pictures)
    np.save(tmp_path / "first.npy", np.ascontiguousarray(pictures.transpose(0, 3, 1, 2)))
    np.save(tmp_path / "y.npy", np.arange(12) % 2)
    options = ["--labels=y.npy", "--model=cnn", *(["--image=6x8x3"] if dtype == "f4" else [])]
    first, last = (weights_hash(workings, name, *options) for name in ("first.npy", "last.npy"))
    assert first == last


def test_a_zipped_table_is_read_if_it_is_alone(workings, tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as file:
        file.write(PENGUINS, "birds/all.csv")
        file.writestr("__MACOSX/birds/._all.csv", "x")
    assert workings("inspect", "t.zip") == workings("inspect", PENGUINS)
    with zipfile.ZipFile(tmp_path / "t.zip", "a") as file:
        file.writestr("notes.txt", "x")
    assert "holds 2 files ('birds/all.csv', 'notes.txt')" in error_of(tmp_path, "inspect", "t.zip")


def test_inspect_gives_no_figures_of_only_some_cells(workings, tmp_path):
    (tmp_path / "t.jsonl").write_text('{"x": 1}\n{"x": "about 900"}\n{"x": 3}\n')
    (column,) = workings("inspect", "t.jsonl")["columns"]
    assert column == {"name": "x", "type": "numeric", "missing": 0, "words": 1}
