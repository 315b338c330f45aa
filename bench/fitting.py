"""What the scripts that fit and time an estimator share."""

import argparse
import time
from statistics import median
from typing import Any


def whole_numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def mlp_for_all_epochs(kind: Any, args: argparse.Namespace) -> Any:
    """An `MLPClassifier` with no penalty, which never stops early."""
    return kind(
        args.hidden,
        alpha=0,
        batch_size=args.batch,
        max_iter=args.epochs,
        n_iter_no_change=args.epochs,
        random_state=args.seed,
    )


def seconds_of(work: Any, *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def one_row_seconds(model: Any, rows: Any) -> float:
    return median(seconds_of(model.predict, row[None]) for row in rows)
