"""The locale and the limits that a process inherits."""

import locale
import re
import subprocess
import sys
import zipfile

import pytest

import workings
from conftest import ROOT


@pytest.fixture
def german(tmp_path, monkeypatch):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE"], check=True)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    before = locale.setlocale(locale.LC_ALL)
    yield "de_DE"
    locale.setlocale(locale.LC_ALL, before)


def test_files_do_not_depend_on_the_locale(german, tmp_path):
    def saved():
        x = [[0.5, 3.03], [1.5, 0.25], [2.5, 1.75]]
        model = workings.SVC(C=2.5, random_state=0).fit(x, [0, 1, 1])
        for name in ("m.json", "m.libsvm", "m.onnx"):
            model.save(tmp_path / name)
        sheet = workings.load(tmp_path / "m.json").explain(x[0])
        for name in ("m.xlsx", "m.html"):
            sheet.save(tmp_path / name)
        with zipfile.ZipFile(tmp_path / "m.xlsx") as book:
            files = {name: book.read(name) for name in book.namelist() if name.endswith("1.xml")}
        others = (path for path in tmp_path.glob("m.*") if path.suffix != ".xlsx")
        return files | {path.name: path.read_bytes() for path in others}

    plain = saved()
    assert b"<v>3.03</v>" in plain["xl/worksheets/sheet1.xml"]
    locale.setlocale(locale.LC_ALL, german)
    assert saved() == plain
    assert locale.localeconv()["decimal_point"] == ","


@pytest.mark.parametrize("limit", ["-v", "-d"])
@pytest.mark.parametrize(
    ("arguments", "least_gb"),
    [
        # 4e8 floats, their gradients and Adam's two moments
        ("--hidden 20000,20000", 6.4),
        # each of the 30,000 rows has a coefficient against every other class
        ("--model svm --holdout 0", 2.4),
    ],
)
def test_a_model_beyond_the_ulimit_is_refused_before_it_is_built(
    tmp_path, limit, arguments, least_gb
):
    rows = (f"{row % 977},{row % 101},c{row // 3}" for row in range(30_000))
    (tmp_path / "many.csv").write_text("\n".join(["a,b,y", *rows]))
    data = "many.csv" if "svm" in arguments else ROOT / "examples/iris.csv"
    line = f"ulimit {limit} 2000000; {ROOT}/build/workings train {data} --threads 1 {arguments}"
    # In a process of its own, whose only child this is.
    measure = (
        "import os, resource, sys; os.system(sys.argv[1]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-c", measure, line], cwd=tmp_path, capture_output=True, text=True
    )
    found = re.search(r"needs at least ([\d.]+) GB of memory, and the limit is 2 GB", done.stderr)
    assert found, done.stderr
    assert float(found[1]) >= least_gb
    assert int(done.stdout) < 200_000  # KB
