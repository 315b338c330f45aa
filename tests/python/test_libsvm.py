"""What LIBSVM has gained since Debian's 3.24, beside its current release."""

import json
import subprocess

import numpy as np
import pytest
from libsvm import svmutil
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import dump_svmlight_file

from conftest import ROOT


@pytest.fixture
def run(tmp_path):
    def run_it(line):
        command = [ROOT / "build/workings", *line.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run_it


def random_rows(path, count, spread=1):
    x = spread * np.random.default_rng(count).normal(size=(count, 3))
    dump_svmlight_file(x.astype(np.float32), np.ones(count), str(path), zero_based=False)
    return svmutil.svm_read_problem(str(path))


def density_marks(path):
    (line,) = (own for own in path.read_text().splitlines() if own.startswith("prob_density"))
    return np.array(line.split()[1:], float)


@pytest.mark.parametrize("flags", ["-n 0.3 -g 0.2", "-n 0.1 -g 0.05"])
def test_one_class_probabilities(run, tmp_path, flags):
    flags += " -s 2 -b 1 -e 1e-6 -q"
    peer = svmutil.svm_train(*random_rows(tmp_path / "train", 1003), flags)
    svmutil.svm_save_model(str(tmp_path / "theirs"), peer)
    assert run(f"svm-train {flags} train ours").returncode == 0
    # Rounding decides on which side of 0 a free support vector falls, which shifts the quantiles.
    marks = density_marks(tmp_path / "theirs")
    assert_allclose(density_marks(tmp_path / "ours"), marks, rtol=0.1)

    test = random_rows(tmp_path / "test", 500, spread=1.3)
    for name in ("ours", "theirs"):
        model = svmutil.svm_load_model(str(tmp_path / name))
        labels, _, probabilities = svmutil.svm_predict(*test, model, "-b 1 -q")
        assert len(np.unique(np.array(probabilities)[:, 0])) == 11
        assert run(f"svm-predict -b 1 test {name} out").returncode == 0
        header, *lines = (tmp_path / "out").read_text().splitlines()
        assert header == "label normal outlier"
        assert_allclose(np.loadtxt(lines), np.c_[labels, probabilities], atol=1e-9)

    for line in ("export theirs -o m.json", "export m.json -o m.libsvm"):
        assert run(line).returncode == 0
    assert_array_equal(json.loads((tmp_path / "m.json").read_text())["density_marks"], marks)
    assert_array_equal(density_marks(tmp_path / "m.libsvm"), marks)


def test_too_few_rows_give_a_one_class_model_without_probabilities(run, tmp_path):
    random_rows(tmp_path / "train", 9)
    trained = run("svm-train -s 2 -b 1 train model")
    assert trained.returncode == 0
    assert "at least 5 training rows" in trained.stderr
    assert "no probabilities" in run("svm-predict -b 1 train model out").stderr
    assert "Cross Validation Accuracy" in run("svm-train -s 2 -b 1 -v 3 train").stdout
