"""Two real ranks on this machine, over shared memory and loopback alone."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from conftest import PENGUINS, ROOT

MPIRUN = [
    *["mpirun", "--allow-run-as-root", "--oversubscribe"],
    *["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"],
]
TRAIN = [ROOT / "build/workings", "train"]
DATA = [PENGUINS, "--target", "species"]
ENDLESS = [*DATA, "--epochs", "99999999", "--hidden", "8", "--checkpoint", "run", "-o", "m.json"]


@pytest.fixture
def start(tmp_path):
    jobs = []

    def start_job(*arguments, first=(), second=()):
        rank = ["-n", "1", *TRAIN, *arguments]
        command = [*MPIRUN, *rank, *first, ":", *rank, *second]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        jobs.append(subprocess.Popen(command, cwd=tmp_path, text=True, **pipes))
        return jobs[-1]

    yield start_job
    for job in jobs:
        job.terminate()
        job.wait()


def finish(job):
    out, err = job.communicate(timeout=60)
    return job.returncode, out, [line for line in err.splitlines() if line.startswith("workings:")]


def weights_in(path):
    layers = json.loads(path.read_text())["layers"]
    lists = [value for layer in layers for value in layer.values() if isinstance(value, list)]
    return np.concatenate([np.ravel(values) for values in lists])


def ranks_at_work(job, checkpoint):
    deadline = time.monotonic() + 60
    while not checkpoint.exists():
        assert job.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)
    children = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
    assert len(children) == 2
    return sorted(map(int, children))


@pytest.mark.parametrize(
    "options",
    ["--epochs 20", "--epochs 5 --batch-norm --dropout 0.2 --residual --optimizer momentum"],
)
def test_two_ranks_reach_the_weights_of_one(start, workings, tmp_path, options):
    one = workings("train", *DATA, *options.split(), "-o", "one.json")
    status, out, _ = finish(start(*DATA, *options.split(), "-o", "two.json", "--json"))
    assert status == 0
    two = json.loads(out)
    assert two["rows"] == one["rows"]
    assert two["metrics"]["accuracy"] == one["metrics"]["accuracy"]
    gaps = np.abs(weights_in(tmp_path / "two.json") - weights_in(tmp_path / "one.json"))
    assert len(gaps) > 17_000
    assert gaps.max() < 1e-4


def test_they_score_a_test_file_and_a_step_can_be_replayed(start, workings):
    status, out, _ = finish(start(*DATA, "--test", PENGUINS, "--epochs", "1", "-o", "m", "--json"))
    assert status == 0
    scored = workings("eval", "m", PENGUINS)["metrics"]
    assert json.loads(out)["metrics"]["accuracy"] == scored["accuracy"]
    sheet = workings("explain", "m", PENGUINS, "--step", "2", "-o", "step.html")
    assert any("2 ranks" in note for note in sheet["notes"])


@pytest.mark.parametrize("victim", [0, 1])
def test_a_killed_rank_ends_the_job_and_harms_no_file(start, workings, tmp_path, victim):
    (tmp_path / "m.json").write_text("old")
    job = start(*ENDLESS)
    ranks = ranks_at_work(job, tmp_path / "run")
    os.kill(ranks[victim], signal.SIGKILL)
    assert finish(job)[0] != 0
    assert not any(Path(f"/proc/{rank}/exe").exists() for rank in ranks)
    assert (tmp_path / "m.json").read_text() == "old"
    assert workings("eval", "run", PENGUINS)["rows"] == 344

    again = start(*DATA, "--resume", "run", "--checkpoint", "later", "-o", "m.json")
    ranks_at_work(again, tmp_path / "later")


def test_an_interrupted_job_keeps_its_model_and_one_process_goes_on(start, workings, tmp_path):
    options = [*DATA, "--epochs", "3000", "--hidden", "4", "--optimizer", "sgd", "--lr", "0.001"]
    job = start(*options, "--checkpoint", "run", "-o", "cut.json")
    os.kill(ranks_at_work(job, tmp_path / "run")[1], signal.SIGTERM)
    status, _, messages = finish(job)
    assert status != 0
    assert messages == [
        "workings: interrupted; saved the model so far as cut.json. To go on, add --resume run"
    ]
    workings("train", *options, "--resume", "run", "-o", "resumed.json")
    workings("train", *options, "-o", "whole.json")
    resumed, whole = (weights_in(tmp_path / name) for name in ("resumed.json", "whole.json"))
    np.testing.assert_allclose(resumed, whole, atol=1e-4)


def test_a_rank_that_fails_alone_gives_its_message(start, tmp_path):
    rows = [f"{1e300 if row == 41 else row / 7},{row % 2}" for row in range(60)]
    (tmp_path / "t.csv").write_text("\n".join(["x,y", *rows]))
    status, _, messages = finish(start("t.csv", "--scale", "none", "--holdout", "0"))
    assert status == 1
    assert len(messages) == 1
    assert messages[0].startswith("workings: rank 1: t.csv")
    assert "too large" in messages[0]


def test_they_must_start_from_the_same_weights(start, workings):
    for seed in (1, 2):
        workings("train", *DATA, "--epochs", "1", "--seed", seed, "-o", seed)
    status, _, messages = finish(start(*DATA, first=["--from", "1"], second=["--from", "2"]))
    assert (status, messages) == (1, ["workings: 1: the ranks see different files under this name"])


def test_a_test_file_follows_dates_that_one_rank_holds(start, tmp_path):
    rows = [f"{row / 7},{f'{row}/12/2020' * (row % 2)},{row % 3}" for row in range(28)]
    (tmp_path / "t.csv").write_text("\n".join(["x,day,y", *rows]))
    (tmp_path / "u.csv").write_text("x,day,y\n1,1/12/2020,0\n2,2/12/2020,1\n")
    status, out, _ = finish(start("t.csv", "--test", "u.csv", "--epochs", "1", "--json"))
    assert status == 0
    assert any("read as dmy" in note for note in json.loads(out)["notes"])


@pytest.mark.parametrize("option", ["--cv 3", "--model svm", "--report r.html"])
def test_what_they_cannot_do_is_refused_once_by_name(start, option):
    status, _, messages = finish(start(*DATA, *option.split()))
    assert status == 2
    assert len(messages) == 1
    assert option.split()[0] in messages[0]
    assert messages[0].endswith("cannot go with mpirun")


def test_the_program_needs_neither_library_to_start():
    linked = subprocess.run(["ldd", TRAIN[0]], capture_output=True, text=True, check=True).stdout
    assert "libc.so" in linked
    assert not any(name in linked for name in ("libmpi", "libcud", "libcublas"))
