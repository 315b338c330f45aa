"""The command `compare`, as estimators."""

import json
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any, ClassVar, Self

import joblib
import numpy as np

from workings import _engine, _samples
from workings._base import Arguments, Estimator, RandomState, format_label, worker_threads
from workings._engine import Output
from workings._parameters import Options, estimator, option, positional_estimator
from workings._progress import progress_bar
from workings._report import Report
from workings._samples import Array, Data
from workings._tasks import ProbabilisticClassifier, Regressor
from workings._training import Training
from workings._worksheet import Language

# These tell a reader of a file what was guessed. An estimator's caller has settled all that.
QUIET_NOTES = ("column_type", "duplicates", "split", "time_effects", "scoring", "candidate_skipped")
SPLITTING = slice(8, 10)  # the groups and the times, among the arguments of TrainingData
LEADERBOARD = [
    "model",
    "options",
    "score",
    "spread",
    "weight",
    "fit_seconds",
    "row_seconds",
    "bytes",
]


def _fit_candidate(
    data: Arguments, options: Options, candidate: Options, sample_size: int, seconds: float
) -> list[bytes]:
    return _engine.fit_candidate(
        _engine.TrainingData(*data), options, candidate, sample_size, seconds, worker_threads()
    )


@positional_estimator
class Auto(Estimator):
    budget: float = option("budget", 60)
    metric: str | None = option("metric", None)
    _: KW_ONLY
    models: Sequence[str] | None = option("models", None)
    cv: int = option("cv", 5)
    random_state: RandomState = option("seed", 0)

    _kind = "ensemble"
    _takes_nan = True

    def fit(self, X: Data, y: Data, groups: Data = None, time: Data = None) -> Self:
        """Cross-validates many models within `budget` seconds, and keeps their blend or the best.

        The folds keep each of the `groups` together, or score only rows whose `time` is later than
        those that they train on. Under a joblib backend with several workers, those fit the models.
        """
        return self._fit(X, y, None, groups=groups, time=time)

    @property
    def leaderboard_(self) -> Any:
        """A pandas frame of the ensemble and of every candidate, with the saved model first.

        The `score` is cross-validated, and `weight` is a candidate's part in the saved model.
        """
        import pandas as pd

        if not hasattr(self, "_comparison_"):
            members = self._fitted.document.get("members", [])
            weights = self._fitted.document.get("weights", [])
            rows = [
                {"model": options.pop("model"), "options": options, "weight": weight}
                for member, weight in zip(members, weights, strict=True)
                for options in [dict(member["options"])]
            ]
            return pd.DataFrame(rows, columns=LEADERBOARD)
        comparison = json.loads(self._comparison_)
        saved = comparison["models"][0]
        members = comparison.get("members", [saved | {"weight": 1.0}])
        others = [own for own in comparison["models"] if own["model"] == "ensemble"]
        others += comparison["tried"]
        sign = 1 if comparison["lower_is_better"] else -1
        others.sort(key=lambda own: ("dropped_after" in own, sign * own["score"]))
        rows = [saved, *(own for own in others if not _is_same(own, saved))]
        for row in rows:
            row["weight"] = sum((own["weight"] for own in members if _is_same(own, row)), 0.0)
        if saved["model"] == "ensemble":
            saved["weight"] = 1.0
        return pd.DataFrame(rows, columns=LEADERBOARD)

    def report(self, X: Data, y: Data, *, lang: Language = "en") -> Report:
        """The report in pictures, on these rows.

        The training rows, in their own order, are scored by cross-validation. Any others are taken
        as new.
        """
        samples = self._samples(X)
        training = Training({}, samples, np.ones(_samples.count_rows(samples)), None)
        self._read_targets(y, training)
        data = list(self._data_of(training, self._fitted.inputs.is_category, y, None, None))
        data[SPLITTING] = self._splitting_for(training.rows)
        data[3] = self._fitted.document["schema"]["target"]["name"]
        with self._messages() as messages:
            page = _engine.report(
                self._fitted.model,
                _engine.TrainingData(*data),
                getattr(self, "_ranking_", None),
                lang,
                self._threads(),
                messages,
            )
        return Report(page)

    def _splitting_for(self, rows: int) -> Arguments:
        """The fit's groups and times, in case these are its rows, or else placeholders."""
        groups, times = getattr(self, "_splitting_", ([], None))
        if len(groups) not in (0, rows):
            groups = list(range(rows))
        if times is not None and len(times) != rows:
            times = np.arange(rows, dtype=np.float64)
        return groups, times

    @staticmethod
    def _is_learnt(name: str) -> bool:
        return name == "_state" or (name.endswith("_") and not name.startswith("__"))

    def _prepare(self, training: Training) -> None:
        self._require("budget", lambda budget: budget > 0, "a number of seconds above 0")
        if training.rows < 2:
            raise ValueError("cross-validation needs at least 2 rows, and X has 1 sample")
        del training.options["model"], training.options["holdout"]
        training.options["cv"] = str(min(self.cv, training.rows))

    def _train(self, data: Arguments, training: Training) -> None:
        self._splitting_ = data[SPLITTING]
        # The backend is chosen by the calling thread's context, and the engine has its own thread.
        parallel = joblib.Parallel()

        def spread(
            candidates: list[Options], sample_size: int, seconds: float
        ) -> list[list[bytes]]:
            fit = joblib.delayed(_fit_candidate)
            return list(
                parallel(
                    fit(data, training.options, own, sample_size, seconds) for own in candidates
                )
            )

        with (
            self._messages() as messages,
            progress_bar(type(self).__name__, bool(self.verbose)) as bar,
        ):
            model, self._comparison_, self._ranking_ = _engine.compare(
                _engine.TrainingData(*data),
                training.options,
                spread,
                joblib.effective_n_jobs(None),
                self._threads(),
                bar,
                messages,
            )
            messages.notes = [note for note in messages.notes if note[0] not in QUIET_NOTES]
            self._adopt(model)


def _is_same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return bool(one["model"] == other["model"] and one["options"] == other["options"])


@estimator
class AutoClassifier(Auto, ProbabilisticClassifier):
    """The most accurate classifier that Workings can find within `budget` seconds.

    It is usually an ensemble of boosted trees, networks and others. `metric` ranks and blends them,
    and is the log loss by default.
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False, "time": False}

    def _apply_class_weights(self, training: Training, by_class: Array, combined: Array) -> None:
        """The weights act on the decision alone, so the probabilities keep their meaning."""
        if self.class_weight == "balanced":
            training.options["class-weight"] = "balanced"
        else:
            training.class_weights = by_class

    def _train(self, data: Arguments, training: Training) -> None:
        super()._train(data, training)
        if training.class_weights is not None:
            # The answer is the class whose probability over its prior is highest.
            weights = training.class_weights[self._places_] / training.class_weights.max()
            self._adopt(self._fitted.model.with_priors(list(1 / np.maximum(weights, 1e-30))))

    def _predict(self, X: Data, output: Output) -> Array:
        found = super()._predict(X, output)
        places = self._places_
        return places[found] if output == Output.classes else found[:, np.argsort(places)]

    def _engine_labels(self) -> Array:
        return np.asarray(self.classes_[self._places_])

    def _adopt(self, model: _engine.Model) -> None:
        is_loaded = not hasattr(self, "classes_")
        super()._adopt(model)
        # The engine sorts its classes in its own way, such as "9" before "10".
        spellings = json.loads(model.schema())["target"]["classes"]
        own = spellings if is_loaded else [format_label(label) for label in self.classes_]
        if sorted(own) != sorted(spellings):
            raise ValueError(f"the classes {own} were read as {spellings}; spell them plainly")
        self._places_ = np.array([own.index(spelling) for spelling in spellings])


@estimator
class AutoRegressor(Auto, Regressor):
    """The most accurate regression that Workings can find. See `AutoClassifier`.

    Its default `metric` is R².
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False, "time": False}
