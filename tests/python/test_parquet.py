"""Parquet files, through the wheel's command."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from conftest import PENGUINS, ROOT

WHEELS_COMMAND = Path(sys.executable).with_name("workings")


def run(folder, *arguments, program=WHEELS_COMMAND):
    return subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True)


def test_a_parquet_file_gives_the_same_model_and_answers_as_its_csv(tmp_path):
    birds = pd.read_csv(PENGUINS).astype({"island": "category"})
    birds.set_axis(birds.index.to_numpy() ** 2).to_parquet(tmp_path / "birds.parquet")
    for data, model in ((PENGUINS, "a"), ("birds.parquet", "b")):
        done = run(tmp_path, "train", data, "--target=species", "--model=boost", "-o", model)
    assert "birds.parquet: 344 rows; 8 columns in Parquet" in done.stdout
    run(tmp_path, "predict", "a", PENGUINS, "--proba", "-o", "a.csv")
    run(tmp_path, "predict", "b", "birds.parquet", "--proba", "-o", "b.parquet")
    found, wanted = pd.read_parquet(tmp_path / "b.parquet"), pd.read_csv(tmp_path / "a.csv")
    pd.testing.assert_frame_equal(found, wanted, check_dtype=False, atol=1e-6)


def test_dates_durations_flags_and_awkward_text_keep_their_meaning(tmp_path):
    steps = np.arange(30)
    when = pd.Timestamp("2024-01-31 09:30:00.25") + pd.to_timedelta(steps, "D")
    columns = {
        "when": when,
        "zoned": when.tz_localize("Asia/Shanghai"),
        "took": pd.to_timedelta(steps, "min"),
        "flag": steps % 2 == 0,
        "text": ["NA", 'a,"b"\nc', None] * 10,
        "month": pd.PeriodIndex([None, *pd.period_range("2020-01", periods=29, freq="M")]),
    }
    pd.DataFrame(columns, when + pd.Timedelta(hours=1)).to_parquet(tmp_path / "t.parquet")
    report = json.loads(run(tmp_path, "inspect", "t.parquet", "--json").stdout)
    assert [(own["type"], own["missing"]) for own in report["columns"]] == [
        ("date", 0),
        ("date", 0),
        ("numeric", 0),
        ("categorical", 0),
        ("categorical", 10),
        ("date", 1),
        ("date", 0),
    ]


def test_a_row_of_nulls_keeps_its_place_among_the_predictions(tmp_path):
    run(tmp_path, "train", PENGUINS, "--target=species", "--model=boost", "-o", "model")
    birds = pd.read_csv(PENGUINS)
    birds.reindex([-1, 0, -2, -3, 300, -4]).to_parquet(tmp_path / "new.parquet")
    run(tmp_path, "predict", "model", "new.parquet", "-o", "answers.parquet")
    answers = pd.read_parquet(tmp_path / "answers.parquet").iloc[:, 0]
    assert len(answers) == 6
    assert answers[[1, 4]].tolist() == birds["species"][[0, 300]].tolist()


def test_what_cannot_be_read_is_named(tmp_path):
    pd.DataFrame({"tags": [[1], [2, 3]], "y": [0, 1]}).to_parquet(tmp_path / "t.parquet")
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "t.parquet").read_bytes()[:99])
    assert "the column 'tags' holds list" in run(tmp_path, "inspect", "t.parquet").stderr
    assert "cut.parquet: pyarrow cannot" in run(tmp_path, "inspect", "cut.parquet").stderr
    alone = run(tmp_path, "inspect", "t.parquet", program=ROOT / "build/workings")
    assert "pip install pyarrow" in alone.stderr
