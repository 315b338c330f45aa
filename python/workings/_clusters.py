import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state

from workings import _engine
from workings._base import RandomState, ScalingEstimator
from workings._engine import Output
from workings._messages import Messages
from workings._parameters import one_of, option, positional_estimator, unsupported
from workings._samples import Array, Data
from workings._training import Trained, Training, checked_parameters, checked_weights


def _inertia(squared_distances: Array, weights: Array | None) -> float:
    return float(np.sum(squared_distances.min(axis=1) * (1 if weights is None else weights)))


@positional_estimator
class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, ScalingEstimator):  # type: ignore[misc]
    """k-means, with the parameters of scikit-learn's. It also takes `scale`."""

    n_clusters: int = option("clusters", 8)
    _: KW_ONLY
    init: str | Sequence[Sequence[float]] | Callable[..., Data] = "k-means++"
    n_init: int | str = option("starts", "auto")
    max_iter: int = option("most-iterations", 300)
    tol: float = option("tol", 1e-4)
    random_state: RandomState = option("seed", None)
    copy_x: bool = one_of(True, False)  # X is never written to
    algorithm: str = one_of("lloyd", "elkan")

    _kind = "kmeans"

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Finds the clusters of an array, a sparse matrix or a frame."""
        if not callable(self.init) and not (isinstance(self.init, str) and self.init == "random"):
            return self._fit(X, None, sample_weight)
        runs = [
            clone(self).set_params(init=start, n_init=1).fit(X, sample_weight=sample_weight)
            for start in self._drawn_starts(X, sample_weight)
        ]
        best = min(runs, key=lambda run: run.inertia_)
        self.__dict__ = vars(best) | self.get_params()
        return self

    def _drawn_starts(self, X: Data, sample_weight: Data) -> list[Array]:
        if self.scale is not None:
            raise unsupported(self, "init", "only 'k-means++' or an array, with scale")
        self._require("n_clusters", lambda count: count >= 1, "1 or more")
        if self.n_init != "auto":
            self._require("n_init", lambda count: count >= 1, "'auto', or 1 or more")
        rows = check_array(X, accept_sparse="csr", ensure_min_samples=self.n_clusters)
        weights = checked_weights(sample_weight, rows.shape[0])
        random = check_random_state(self.random_state)

        def draw() -> Any:
            if callable(self.init):
                return self.init(rows, self.n_clusters, random_state=random)
            shares = None if weights is None else weights / weights.sum()
            return rows[random.choice(rows.shape[0], self.n_clusters, replace=False, p=shares)]

        starts = [draw() for _ in range(10 if self.n_init == "auto" else int(self.n_init))]
        return [start.toarray() if sparse.issparse(start) else start for start in starts]

    def predict(self, X: Data) -> Array:
        """Each row's nearest centre, counted from 0."""
        return self._predict(X, Output.classes).astype(np.int32)

    def transform(self, X: Data) -> Array:
        """Each row's distance to each centre."""
        return np.asarray(np.sqrt(self._predict(X, Output.scores)))

    def score(self, X: Data, y: Data = None, sample_weight: Data = None) -> float:
        """Minus the sum of the squared distances to the nearest centre."""
        squares = self._predict(X, Output.scores)
        return -_inertia(squares, checked_weights(sample_weight, len(squares)))

    @property
    def cluster_centers_(self) -> Array:
        """After any encoding and scaling."""
        centres = self._fitted.tensor(self._fitted.document["centres"])
        return self._in_fitted_precision(self._fitted.raw_points(centres))

    @cluster_centers_.setter
    def cluster_centers_(self, centres: Data) -> None:
        centres = checked_parameters(centres, self.cluster_centers_.shape, "cluster_centers_")
        offsets = self._fitted.offsets
        stored = centres if offsets is None else centres - offsets
        self._adopt(self._fitted.model.with_parameters(stored.ravel()))

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _prepare(self, training: Training) -> None:
        self._require("n_clusters", lambda count: count >= 1, "1 or more")
        if training.rows < self.n_clusters:
            raise ValueError(f"n_samples={training.rows} should be >= n_clusters={self.n_clusters}")
        training.classes = [str(cluster) for cluster in range(self.n_clusters)]
        if self.n_init == "auto":
            training.options["starts"] = "1"
        if isinstance(self.init, str) and self.init == "k-means++":
            return
        if np.asarray(self.init).shape[:-1] != (self.n_clusters,):
            wanted = "'k-means++', 'random', a function, or an array with a row for each centre"
            raise unsupported(self, "init", wanted)
        centroids = check_array(self.init, dtype=np.float64)
        centroids = centroids - [training.offsets.get(c, 0.0) for c in range(centroids.shape[1])]
        start = {"model": "kmeans", "centres": centroids.tolist()}
        training.start = _engine.Model(json.dumps(start).encode())

    def _finish(self, trained: Trained, training: Training) -> None:
        model, samples, threads = self._fitted.model, training.samples, self._threads()
        self.labels_ = model.predict(samples, Output.classes, threads, False, Messages()).astype(
            np.int32
        )
        self.inertia_ = float(trained.results["inertia"][0])
        self.n_iter_ = trained.results["iterations"]
        if (found := len(np.unique(self.labels_))) < self.n_clusters:
            message = f"only {found} of the {self.n_clusters} clusters have rows; X may repeat them"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
