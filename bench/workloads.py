"""What is measured, against whom, and the goals."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import datasets
from datasets import HOME, ROOT, TENFOLD

US = "Workings"
PYTHONS = {
    "PyTorch": f"{HOME}/torch/bin/python",
    "pykan": f"{HOME}/torch/bin/python",
    "oneDAL": f"{HOME}/onedal/bin/python",
}
TRAIN = [f"{ROOT}/build/workings", "train", "--json", f"--output={HOME}/model.safetensors"]


@dataclass
class Workload:
    title: str
    # (runner, seed, threads) -> a command that prints what `workings train --json` does
    command: Callable[[str, int, int], list[str]]
    goals: dict[str, float | None]  # each peer, and how many times faster we must be
    predict_goals: dict[str, float | None] = field(default_factory=dict)
    most_accuracy_lost: float | None = None
    least_accuracy: float | None = None
    most_rmse: float | None = None
    metric: str = "accuracy"
    per: int = 1  # the time is divided by this many epochs
    whole_process: tuple[str, ...] = ()  # the runners that are timed from start to exit
    no_more_memory: bool = False  # than any peer
    all_cores: bool = False  # the peers are known to be fastest on all the cores
    # The workload with a tenth of the rows, and that number of rows. From it, the time may grow by
    # no more than n log n does, unless it is a kernel SVM's.
    grows_from: tuple[str, int] | None = None
    may_be_quadratic: bool = False
    most_megabytes: float | None = None
    most_seconds: float | None = None
    gigaflop: float | None = None  # of its matrix products, in the time that is shown


def mlp_gigaflop(rows: int, *widths: int) -> float:
    """Each weight is used forwards, for its gradient and, after the first layer, backwards."""
    weights = [inputs * outputs for inputs, outputs in pairwise(widths)]
    return 2e-9 * rows * (3 * sum(weights) - weights[0])


def fit(script: str, data: str, *options: str) -> Callable[[str, int, int], list[str]]:
    def command(runner: str, seed: int, threads: int) -> list[str]:
        shared = [*options, f"--seed={seed}", f"--threads={threads}"]
        files = datasets.arguments(data)  # writes them too, which the peers rely on
        if runner == US:
            # These peers get z-scores, and both sides must solve the same problem.
            is_scaled = (
                script in ("svm_peer.py", "network_peer.py", "simple_peer.py")
                and (data in datasets.TABLES or data.startswith("noisy-letter"))
                and "--model=tree" not in options
            )
            return [*TRAIN, *files, *shared, *(["--scale=zscore"] if is_scaled else [])]
        return [
            PYTHONS.get(runner, sys.executable),
            f"{ROOT}/bench/{script}",
            runner,
            data,
            *shared,
        ]

    return command


def iris(runner: str, seed: int, threads: int) -> list[str]:
    table = f"{ROOT}/examples/iris.csv"
    if runner == US:
        return [*TRAIN, table, "--preset=textbook", f"--seed={seed}", f"--threads={threads}"]
    return [sys.executable, f"{ROOT}/bench/iris_peer.py", table, str(seed)]


def ours(data: str, options: dict[str, str]) -> Callable[[str, int, int], list[str]]:
    """Workings against itself, with these options for each runner."""

    def command(runner: str, seed: int, threads: int) -> list[str]:
        return fit("", data, *options[runner].split())(US, seed, threads)

    return command


def svm(title: str, data: str, *options: str) -> Workload:
    return Workload(
        f"SVM, {title}",
        fit("svm_peer.py", data, "--model=svm", *options),
        {"scikit-learn": 8, "oneDAL": 3},
        predict_goals={"scikit-learn": None, "oneDAL": 2},
        most_accuracy_lost=0.001,
    )


def forest(data: str) -> Workload:
    return Workload(
        f"forest, {data}",
        fit("tree_peer.py", data, "--model=forest", "--trees=100"),
        {"scikit-learn": 3, "oneDAL": 1.5},
    )


def one_row(kind: str) -> Callable[[str, int, int], list[str]]:
    def command(runner: str, seed: int, threads: int) -> list[str]:
        if runner != US:
            return [*forest("letter").command(runner, seed, threads), "--one-row"]
        train, test = datasets.arguments("letter")
        return [f"{ROOT}/build/one_row", train, test.removeprefix("--test="), kind, str(seed)]

    return command


def boost(data: str, metric: str) -> Workload:
    command = fit("tree_peer.py", data, "--model=boost", "--trees=100", "--leaves=31")
    return Workload(f"boosting, {data}", command, {"LightGBM": 1}, metric=metric)


def boost_arrays(title: str, options: str, tenth: tuple[str, int] | None = None) -> Workload:
    def command(runner: str, seed: int, _threads: int) -> list[str]:
        script = f"{ROOT}/bench/boost_peer.py"
        return [sys.executable, script, runner, *options.split(), f"--seed={seed}"]

    return Workload(
        f"boosting, {title}",
        command,
        {"LightGBM": 1.5, "XGBoost": 1.5},
        predict_goals={"LightGBM": 1, "XGBoost": 1},
        most_accuracy_lost=0.002,
        no_more_memory=True,
        all_cores=True,
        grows_from=tenth,
    )


def whole_command(workload: Workload, least: float) -> Workload:
    """`train --holdout 0` from start to exit, against scikit-learn's fit alone."""

    def command(runner: str, seed: int, threads: int) -> list[str]:
        words = workload.command(runner, seed, threads)
        return ["--holdout=0" if word.startswith("--test=") else word for word in words]

    return Workload(
        workload.title, command, {"scikit-learn": least}, whole_process=(US,), least_accuracy=0.95
    )


def version(_runner: str, _seed: int, _threads: int) -> list[str]:
    return [f"{ROOT}/build/workings", "--version"]


def at_both_sizes(
    name: str, peer: str | None, script: str, data: str, options: str, **more: Any
) -> dict[str, Workload]:
    """The same fit on a data set and on ten times its rows, beside its usual peer."""
    key = f"size-{name.lower().replace(' ', '-')}"
    rows = {"noisy-letter": 16_000, "plane": 20_000, "fashion": 60_000}[data]
    goals: dict[str, float | None] = {peer: None} if peer else {}
    small = Workload(f"{name}, {data}", fit(script, data, *options.split()), goals, **more)
    large = replace(
        small,
        title="… ten times the rows",
        command=fit(script, data + TENFOLD, *options.split()),
        grows_from=(key, rows),
    )
    return {key: small, key + TENFOLD: large}


def ties(runner: str, seed: int, threads: int) -> list[str]:
    data = "three-values" if runner == US else "distinct-values"
    return fit("", data, "--model=tree")(US, seed, threads)


def from_python(title: str, data: str, options: str, goals: dict[str, float | None]) -> Workload:
    """Here Workings is the Python estimator, and the command line is one of its peers."""

    def command(runner: str, seed: int, threads: int) -> list[str]:
        ours_or_theirs = {US: "estimator", COMMAND_LINE: US}.get(runner, runner)
        return fit("estimators.py", data, *options.split())(ours_or_theirs, seed, threads)

    return Workload(f"Python, {title}", command, goals)


COMMAND_LINE = "command line"
WITHIN_A_TENTH: dict[str, float | None] = {COMMAND_LINE: 0.91}
LETTER_MLP = "--hidden=128,128 --batch=64 --epochs=30"
# The peer does not average its weights.
TRANSFORMER = "--model=transformer --blocks=3 --heads=4 --width=32 --average-weights=false"
MIXTURE = "--model=moe --experts=16 --hidden=256 --batch=512 --epochs=10"
NARROW = "--columns=40 --test-rows=200000"
WIDE = "--columns=400 --test-rows=100000"
WORKLOADS = {
    "mlp-letter": Workload(
        "MLP, letter",
        fit("network_peer.py", "letter", *LETTER_MLP.split()),
        {"PyTorch": 5, "scikit-learn": 5},
        gigaflop=mlp_gigaflop(30 * 16_000, 16, 128, 128, 26),
    ),
    "mlp-fashion": Workload(
        "MLP, Fashion-MNIST, per epoch",
        fit("network_peer.py", "fashion", "--hidden=256,128", "--batch=128", "--epochs=5"),
        {"PyTorch": 2, "scikit-learn": None},
        gigaflop=mlp_gigaflop(60_000, 784, 256, 128, 10),
        per=5,
        most_megabytes=400,
    ),
    "mlp-row": Workload("MLP, one row of letter from C++", one_row("mlp"), {}, most_seconds=2e-6),
    "iris": Workload(
        "iris, whole process", iris, {"scikit-learn": 20}, whole_process=(US, "scikit-learn")
    ),
    "kan-letter": Workload(
        "KAN, letter",
        fit(
            "network_peer.py",
            "letter",
            *["--model=kan", "--hidden=32", "--grid=5", "--lr=0.01", "--batch=64", "--epochs=10"],
        ),
        {"pykan": 30},
        least_accuracy=0.935,
    ),
    "kan-function": Workload(
        "KAN, exp(sin πx + y²)",
        fit(
            "network_peer.py",
            "function",
            *["--model=kan", "--hidden=1", "--grid=3,5,10,20", "--optimizer=lbfgs"],
        ),
        {"pykan": 30},
        most_rmse=1e-4,
        metric="rmse",
    ),
    "moe-sparse": Workload(
        "2 of 16 experts, letter, per epoch",
        ours("letter", {US: f"{MIXTURE} --top-k=2", "all 16": f"{MIXTURE} --top-k=16"}),
        {"all 16": 3},
        per=10,
    ),
    "moe-default": Workload(
        "default mixture, letter",
        ours("letter", {US: "--model=moe", "textbook MLP": "--preset=textbook"}),
        {"textbook MLP": None},
        most_accuracy_lost=0.01,
    ),
    "cnn": Workload(
        "CNN, Fashion-MNIST, per epoch",
        fit(
            "network_peer.py",
            "fashion",
            *["--model=cnn", "--filters=16,32", "--hidden=128", "--dropout=0.25"],
            *["--batch=128", "--epochs=5"],
        ),
        {"PyTorch": 1.5},
        most_accuracy_lost=0.005,
        per=5,
    ),
    "transformer-letter": Workload(
        "Transformer, letter, per epoch",
        fit("network_peer.py", "letter", *TRANSFORMER.split(), "--batch=64", "--epochs=5"),
        {"PyTorch": 2},
        most_accuracy_lost=0.01,
        per=5,
        all_cores=True,
    ),
    "transformer-fashion": Workload(
        "Transformer, Fashion-MNIST, per epoch",
        fit(
            "network_peer.py", "fashion", *f"{TRANSFORMER} --patch=7 --batch=128 --epochs=2".split()
        ),
        {"PyTorch": 2},
        most_accuracy_lost=0.01,
        per=2,
        all_cores=True,
    ),
    "transformer-default": Workload(
        "default Transformer, letter",
        ours(
            "letter",
            {US: "--model=transformer"}
            | {
                f"with {name}": f"--model=transformer --feed-forward={name}"
                for name in ("kan", "moe")
            },
        ),
        {"with kan": None, "with moe": None},
        least_accuracy=0.95,
        all_cores=True,
    ),
    "svm-letter": svm("letter", "letter", "--C=10", f"--gamma={1 / 16}"),
    "svm-shuttle": svm("shuttle", "shuttle", "--C=100", f"--gamma={1 / 9}"),
    "svm-spam": svm("spam", "spam", "--C=10", f"--gamma={1 / 57}"),
    "svm-fashion": svm("10,000 of Fashion-MNIST", "fashion-first", "--C=10"),
    "logistic": Workload(
        "logistic, letter",
        fit("svm_peer.py", "letter", "--model=logistic", "--C=1"),
        {"scikit-learn": 2, "oneDAL": None},
    ),
    "linear-svm": Workload(
        "linear SVM, letter",
        fit("svm_peer.py", "letter", "--model=svm", "--kernel=linear", "--C=1"),
        {"scikit-learn": 2, "oneDAL": None},
    ),
    "svm-large": Workload(
        "SVM, all of Fashion-MNIST",
        fit("svm_peer.py", "fashion", "--model=svm", "--C=10"),
        {},
        most_megabytes=1500,
    ),
    "svm-sparse": Workload(
        "linear SVM, sparse 100,000 × 1,000,000",
        fit("svm_peer.py", "sparse", "--model=svm", "--kernel=linear"),
        {},
        most_megabytes=500,
    ),
    "forest-letter": forest("letter"),
    "forest-shuttle": forest("shuttle"),
    "forest-row": Workload(
        "forest, one row of letter", one_row("forest"), {"scikit-learn": None, "oneDAL": 10}
    ),
    "boost-housing": boost("housing", "r2"),
    "boost-adult": boost("adult", "accuracy"),
    "boost-100k": boost_arrays("100,000 × 40", f"--rows=100000 {NARROW}"),
    "boost-1m": boost_arrays("1,000,000 × 40", f"--rows=1000000 {NARROW}", ("boost-100k", 100_000)),
    "boost-wide-100k": boost_arrays("100,000 × 400", f"--rows=100000 {WIDE}"),
    "boost-wide-1m": boost_arrays(
        "1,000,000 × 400", f"--rows=1000000 {WIDE}", ("boost-wide-100k", 100_000)
    ),
    "boost-mixed-100k": boost_arrays(
        "100,000 × 40, half categorical", f"--rows=100000 {NARROW} --categorical"
    ),
    "boost-mixed-1m": boost_arrays(
        "1,000,000 × 40, half categorical",
        f"--rows=1000000 {NARROW} --categorical",
        ("boost-mixed-100k", 100_000),
    ),
    "boost-classes": boost_arrays(
        "10,000 × 20, 200 classes", "--rows=10000 --columns=20 --classes=200 --test-rows=5000"
    ),
    "tree-ties": Workload("tree, 50,000 rows of three values", ties, {"distinct values": 1}),
    "python-mlp": from_python("MLP, letter", "letter", LETTER_MLP, WITHIN_A_TENTH),
    "python-fashion": from_python(
        "MLP, Fashion-MNIST", "fashion", "--hidden=256,128 --batch=128 --epochs=5", WITHIN_A_TENTH
    ),
    "python-svm": from_python(
        "SVM, letter", "letter", "--model=svm --C=10 --gamma=0.0625", WITHIN_A_TENTH
    ),
    "python-logistic": from_python(
        "logistic, letter", "letter", "--model=logistic --C=1", WITHIN_A_TENTH
    ),
    "python-forest": from_python(
        "forest, letter", "letter", "--model=forest --trees=100", WITHIN_A_TENTH
    ),
    "python-row": from_python(
        "MLP, one row of letter", "letter", f"{LETTER_MLP} --one-row", {"scikit-learn": 5}
    ),
}
WORKLOADS |= {
    f"command-{name}": whole_command(WORKLOADS[name], least)
    for name, least in (
        ("svm-letter", 8),
        ("svm-shuttle", 8),
        ("svm-spam", 3),
        ("forest-letter", 3),
    )
}
WORKLOADS["command-version"] = Workload(
    "`workings --version`", version, {}, whole_process=(US,), most_seconds=0.005, metric=""
)

SKLEARN = "scikit-learn"
SIMPLE, SVM, NETWORK = "simple_peer.py", "svm_peer.py", "network_peer.py"
KMEANS = "--model=kmeans --clusters=26 --starts=10 --target=label"
KAN = "--model=kan --hidden=32 --grid=5 --lr=0.01 --batch=64 --epochs=2"
CNN = "--model=cnn --filters=16,32 --hidden=128 --dropout=0.25 --batch=128 --epochs=1"
RBF = "--model=svm --C=10 --gamma=0.0625"
for sizes in (
    at_both_sizes("perceptron", SKLEARN, SIMPLE, "noisy-letter", "--model=perceptron --epochs=20"),
    at_both_sizes("linear", SKLEARN, SIMPLE, "plane", "--model=linear", metric="r2"),
    at_both_sizes("logistic", SKLEARN, SVM, "noisy-letter", "--model=logistic --C=1"),
    at_both_sizes("linear SVM", SKLEARN, SVM, "noisy-letter", "--model=svm --kernel=linear --C=1"),
    at_both_sizes("LinearSVC", SKLEARN, SVM, "noisy-letter", "--model=linear-svm --C=1"),
    at_both_sizes(
        "kernel SVM", SKLEARN, SVM, "noisy-letter", RBF, may_be_quadratic=True, all_cores=True
    ),
    at_both_sizes(
        "MLP", "PyTorch", NETWORK, "noisy-letter", "--hidden=128,128 --batch=64 --epochs=5"
    ),
    at_both_sizes("KAN", "pykan", NETWORK, "noisy-letter", KAN),
    at_both_sizes("mixture", None, "", "noisy-letter", "--model=moe --batch=64 --epochs=5"),
    at_both_sizes("CNN", "PyTorch", NETWORK, "fashion", CNN, all_cores=True),
    at_both_sizes(
        "Transformer",
        "PyTorch",
        NETWORK,
        "noisy-letter",
        f"{TRANSFORMER} --batch=64 --epochs=1",
        all_cores=True,
    ),
    at_both_sizes("tree", SKLEARN, SIMPLE, "noisy-letter", "--model=tree"),
    at_both_sizes(
        "forest",
        SKLEARN,
        "tree_peer.py",
        "noisy-letter",
        "--model=forest --trees=100",
        all_cores=True,
    ),
    at_both_sizes("k-means", SKLEARN, SIMPLE, "noisy-letter", KMEANS, metric="inertia"),
):
    WORKLOADS |= sizes
