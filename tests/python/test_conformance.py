"""scikit-learn's own checks, and its parameters' names and defaults."""

import inspect
import re

import pytest
from sklearn.base import BaseEstimator
from sklearn.utils import all_estimators
from sklearn.utils._test_common.instance_generator import PER_ESTIMATOR_XFAIL_CHECKS
from sklearn.utils.estimator_checks import parametrize_with_checks

import workings
from conftest import ROOT

OURS = [
    own
    for own in map(vars(workings).get, workings.__all__)
    if inspect.isclass(own) and issubclass(own, BaseEstimator)
]
THEIRS = dict(all_estimators())
pytestmark = pytest.mark.filterwarnings("ignore")


def documented_failures():
    """From the manual's table: estimators' names, then the start of the checks' names."""
    text = (ROOT / "docs/python.md").read_text()
    for owners, check in re.findall(r"^\| (.*?) \| `(check_\w+)", text, re.MULTILINE):
        for owner in re.findall(r"`(\w+)", owners):
            yield owner, check


def expected_failures(estimator):
    name = type(estimator).__name__
    failures = dict(PER_ESTIMATOR_XFAIL_CHECKS.get(THEIRS.get(name), {}))
    for owner, check in documented_failures():
        if name.startswith(owner):
            for ending in ("", "_on_dense_data", "_on_sparse_data"):
                failures[check + ending] = "documented"
    return failures


def quick(cls):
    settings = {"n_estimators": 10} if "Forest" in cls.__name__ else {}
    if cls.__name__.startswith("Hist"):
        settings = {"max_iter": 10, "min_samples_leaf": 5}
    if cls.__name__.startswith("MoE"):
        settings = {"n_experts": 3, "hidden_layer_sizes": (32,), "learning_rate_init": 0.01}
    if cls.__name__.startswith("Transformer"):
        settings = {"n_blocks": 1, "width": 8, "n_heads": 2, "learning_rate_init": 0.01}
    if cls.__name__.startswith("Auto"):
        linear = "logistic" if cls is workings.AutoClassifier else "linear"
        settings = {"models": ("tree", linear, "ensemble"), "cv": 3}
    return cls(**settings)


@parametrize_with_checks(
    [*map(quick, OURS), workings.SVC(probability=True), workings.MLPClassifier(batch_norm=True)],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("cls", [cls for cls in OURS if cls.__name__ in THEIRS])
def test_parameters_have_the_same_names_places_and_defaults(cls):
    ours = inspect.signature(cls).parameters
    theirs = inspect.signature(THEIRS[cls.__name__]).parameters
    for place, (name, parameter) in enumerate(theirs.items()):
        assert ours[name].kind == parameter.kind, name
        assert parameter.kind == parameter.KEYWORD_ONLY or list(ours)[place] == name
        if name != "probability":  # they have deprecated it, and their default means False
            assert ours[name].default == parameter.default, name


@pytest.mark.parametrize("cls", OURS)
def test_a_default_is_the_one_that_the_nearest_class_declares(cls):
    defaults = cls().get_params()
    assert defaults == {name: getattr(cls, name) for name in defaults}


@pytest.mark.parametrize("cls", OURS)
def test_no_parameter_takes_nonsense(cls):
    x, y = [[0, 1], [1, 0], [2, 2], [3, 1]] * 3, [0, 1, 0, 1] * 3
    for name in cls().get_params():
        with pytest.raises(ValueError, match=name):
            quick(cls).set_params(**{name: "nonsense"}).fit(x, y)
