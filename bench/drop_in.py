"""Runs the installed scikit-learn's own tests, with Workings' estimators in place of theirs.

A test counts if it fits an estimator that Workings has, and uses only the public interface. That
is judged from its source alone, so the same tests count with and without the swap.
"""

import argparse
import ast
import inspect
import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache, wraps
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
import sklearn
from sklearn.utils import all_estimators

import workings

FILES = (
    "neural_network/tests/test_mlp.py",
    "svm/tests/test_svm.py",
    "svm/tests/test_sparse.py",
    "linear_model/tests/test_logistic.py",
    "linear_model/tests/test_perceptron.py",
    "linear_model/tests/test_base.py",
    "tree/tests/test_tree.py",
    "ensemble/tests/test_forest.py",
    "ensemble/_hist_gradient_boosting/tests/test_gradient_boosting.py",
    "cluster/tests/test_k_means.py",
)
LEAST_PASS_RATE = 0.85
HOME = Path(__file__).resolve().parent.parent / "build/bench/drop_in"

# The rest of this file, up to `run_files`, is a plug-in for pytest.
fits = 0
outcomes: dict[str, str | None] = {}  # the error, "" for a pass, or None if nothing was fitted


def count_fits(cls: Any) -> None:
    fit = cls.fit

    @wraps(fit)
    def counted(self: Any, *arguments: Any, **named: Any) -> Any:
        global fits
        fits += type(self) is cls
        return fit(self, *arguments, **named)

    cls.fit = counted


def pytest_configure() -> None:
    for name, cls in all_estimators():
        if name not in workings.__all__:
            continue
        if os.environ["SWAP"]:
            package = sys.modules[".".join(cls.__module__.split(".")[:2])]
            setattr(package, name, cls := getattr(workings, name))
        count_fits(cls)


@cache
def names_used(module: ModuleType) -> dict[str, set[str]]:
    """For each function, class and variable of a test file. An attribute starts with a dot."""
    used: dict[str, set[str]] = {}
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("sklearn"):
            is_inner = "._" in (node.module or "") and ".utils" not in (node.module or "")
            for alias in node.names:
                is_private = is_inner or (alias.name[0] == "_" and ".utils" not in str(node.module))
                used[alias.asname or alias.name] = {"._"} if is_private else set()
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            used[node.name] = {
                own.id if isinstance(own, ast.Name) else "." + own.attr
                for own in ast.walk(node)
                if isinstance(own, (ast.Name, ast.Attribute))
            }
    return used


def reach(module: ModuleType, name: str, seen: set[str]) -> Iterator[str]:
    if name not in seen:
        seen.add(name)
        yield name
        for other in names_used(module).get(name, ()):
            yield from reach(module, other, seen)


def is_public(item: Any) -> bool:
    names = reach(item.module, item.originalname, set())
    return not any(name == "monkeypatch" or re.match(r"\._(?!_)", name) for name in names)


def pytest_collection_modifyitems(items: list[Any]) -> None:
    if os.environ["SWAP"]:
        counted = json.loads((HOME / "theirs.json").read_text())
        items[:] = [item for item in items if counted.get(item.nodeid) is not None]
    else:
        items[:] = filter(is_public, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Any:
    global fits
    report = yield
    if call.when == "call" and not report.skipped:
        error = "" if report.passed else call.excinfo.exconly().strip()
        outcomes[item.nodeid] = error if fits or (error and os.environ["SWAP"]) else None
    if call.when != "setup":
        fits = 0
    return report


def pytest_sessionfinish() -> None:
    (HOME / ("ours.json" if os.environ["SWAP"] else "theirs.json")).write_text(json.dumps(outcomes))


def run_files(is_swapped: bool) -> dict[str, str | None]:
    environment = os.environ | {"SWAP": "1" * is_swapped, "PYTHONPATH": str(Path(__file__).parent)}
    options = ["-p", "drop_in", "-p", "no:cacheprovider", "--tb=no", "--quiet", "--rootdir=."]
    with (HOME / "log").open("w") as log:
        command = [sys.executable, "-m", "pytest", *options, "-c", os.devnull, *FILES]
        folder = Path(sklearn.__file__).parent
        subprocess.run(command, cwd=folder, env=environment, stdout=log, check=False)
    return dict(json.loads((HOME / ("ours.json" if is_swapped else "theirs.json")).read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reuse", action="store_true", help="keep scikit-learn's own results")
    HOME.mkdir(parents=True, exist_ok=True)
    theirs = (
        json.loads((HOME / "theirs.json").read_text())
        if parser.parse_args().reuse
        else run_files(is_swapped=False)
    )
    ran = {test: "it did not run" for test, error in theirs.items() if error is not None}
    # A test that passed without fitting an estimator of ours took scikit-learn's by another name.
    ours = {
        test: error
        for test, error in (ran | run_files(is_swapped=True)).items()
        if error is not None
    }
    print(f"scikit-learn {sklearn.__version__}\n")
    print("| file | tests | pass with scikit-learn | pass with Workings |\n|---|--:|--:|--:|")
    for file in (*FILES, ""):
        tests = [test for test in ours if test.startswith(file)]
        passed = [sum(not errors[test] for test in tests) for errors in (theirs, ours)]
        shares = " | ".join(f"{count} ({count / max(1, len(tests)):.0%})" for count in passed)
        print(f"| {file or 'all'} | {len(tests)} | {shares} |")
    print()
    reasons = Counter(error.splitlines()[0][:110] for error in ours.values() if error)
    for reason, count in reasons.most_common(30):
        print(f"{count:4} {reason}")
    if reasons.total() > (1 - LEAST_PASS_RATE) * len(ours):
        sys.exit(f"Fewer than {LEAST_PASS_RATE:.0%} passed.")


if __name__ == "__main__":
    main()
