"""Searches, threads, forks and Ctrl-C."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import workings

X, Y = load_digits(return_X_y=True)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def search(jobs):
    pipeline = make_pipeline(StandardScaler(), workings.SVC())
    grid = [
        {"svc__C": [0.01, 10]},
        {"svc": [workings.MLPClassifier(max_iter=3, random_state=0)], "svc__dropout": [0, 0.5]},
    ]
    return GridSearchCV(pipeline, grid, cv=3, n_jobs=jobs, error_score="raise").fit(X, Y)


@pytest.fixture(scope="module")
def scores_alone():
    found = search(None)
    assert found.best_params_ == {"svc__C": 10}
    assert found.best_score_ > 0.94
    return found.cv_results_["mean_test_score"]


def test_a_search_in_two_processes_gives_the_same_scores(scores_alone):
    assert_array_equal(search(2).cv_results_["mean_test_score"], scores_alone)


def test_a_search_on_a_dask_cluster_gives_the_same_scores(scores_alone):
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            found = search(-1)
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(tasks) == 2
    assert sum(tasks.values()) > 0
    assert_array_equal(found.cv_results_["mean_test_score"], scores_alone)


def seeded_fit(jobs=None):
    network = workings.MLPClassifier(max_iter=5, random_state=1, n_jobs=jobs)
    return network.fit(X, Y).predict_proba(X)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_fits_at_once_and_after_a_fork_are_as_if_alone():
    alone = seeded_fit()
    with ThreadPoolExecutor(3) as threads:
        for result in threads.map(seeded_fit, [None, 1, 2]):
            assert_array_equal(result, alone)
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert_array_equal(child.apply_async(seeded_fit).get(timeout=60), alone)


FORKING = """
import os, numpy as np, workings
x = np.random.default_rng(0).normal(size=(4000, 20))
def fit():
    workings.RandomForestRegressor(8, n_jobs=2).fit(x, x[:, 0]).predict(x)
    print(len(os.listdir("/proc/self/task")), flush=True)
fit()
child = os.fork()
if child:
    os.waitpid(child, 0)
fit()
"""


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")
def test_a_forked_child_and_its_parent_both_get_their_threads():
    # In a new process, where no other test's thread has used the pool, and BLAS starts none.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, "-c", FORKING], env=environment, timeout=120)
    before, child, after = map(int, output.split())
    assert min(before, child, after) > 1


FORKING_WHILE_BUSY = """
import os, threading, numpy as np, workings
x = np.random.default_rng(0).normal(size=(50, 3))
def fit_again_and_again():
    while is_forking:
        workings.Ridge().fit(x, x[:, 0])
is_forking = True
threading.Thread(target=fit_again_and_again).start()
for _ in range(300):
    os.waitpid(os.fork() or os._exit(0), 0)
is_forking = False
"""


def test_a_fork_while_another_thread_starts_a_fit_does_not_deadlock():
    subprocess.run([sys.executable, "-c", FORKING_WHILE_BUSY], check=True, timeout=120)


@pytest.mark.parametrize(
    "endless",
    [
        workings.MLPClassifier(max_iter=10**9, n_iter_no_change=10**9),
        workings.RandomForestClassifier(200_000, max_depth=4),
        workings.HistGradientBoostingClassifier(max_iter=10**6, early_stopping=False),
        workings.Perceptron(max_iter=10**9, tol=None),
        workings.SVC(kernel="poly", degree=2, C=1e9),
    ],
    ids=lambda model: type(model).__name__,
)
def test_another_thread_runs_during_a_fit_and_its_ctrl_c_ends_it(endless):
    noise = np.random.default_rng(0).normal(size=(20_000, 5))
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            endless.fit(noise, np.arange(len(noise)) % 2)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    assert not endless.__sklearn_is_fitted__()


def test_verbose_draws_a_bar(capsys):
    workings.SVC().fit(X, Y)
    assert capsys.readouterr() == ("", "")
    workings.SVC(verbose=True).fit(X, Y)
    assert "100%" in capsys.readouterr().err
