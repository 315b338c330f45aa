"""scikit-learn's rules for a network's learning rate and for when it stops."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from workings._engine import Epoch
from workings._samples import Array

LEAST_ADAPTIVE_RATE = 1e-6


@dataclass
class Record:
    """What a network remembers of its epochs, from one `partial_fit` to the next."""

    losses: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    rows_seen: int = 0
    best_merit: float = -np.inf
    idle_epochs: int = 0
    memory: dict[str, Array] | None = None  # the optimizer's
    settings: list[str | None] = field(default_factory=list)  # that the memory was made under

    def memory_for(self, settings: list[str | None]) -> dict[str, Array] | None:
        """Under other settings the optimizer starts afresh, since its memory would undo them."""
        if settings != self.settings:
            self.memory, self.settings = None, settings
        return self.memory


@dataclass
class Judge:
    """The engine calls it after each epoch, and goes on while it answers True."""

    record: Record
    tol: float
    patience: float
    schedule: str
    first_rate: float
    power: float
    exact: bool  # L-BFGS
    partial: bool
    warm_up: int  # epochs that are not judged, since a finer grid is still to come
    score: Callable[[Array, Array], float] | None  # of the held-out rows' predictions
    epochs: int = 0
    has_converged: bool = False

    def __call__(self, epoch: Epoch) -> bool:
        record = self.record
        self.epochs += 1
        record.rows_seen += epoch.rows
        record.losses.append(epoch.risk)
        if self.score is not None:
            record.scores.append(self.score(*epoch.validate()))
        if self.schedule == "invscaling":
            epoch.rate = self.first_rate / (record.rows_seen + 1) ** self.power
        if self.epochs > self.warm_up:
            self.has_converged = (
                epoch.gradient_norm <= self.tol if self.exact else self._is_idle(epoch)
            )
        if self.partial:
            record.memory = epoch.memory()
        return not self.partial and not self.has_converged

    def _is_idle(self, epoch: Epoch) -> bool:
        record = self.record
        merit = -record.losses[-1] if self.score is None else record.scores[-1]
        record.idle_epochs = record.idle_epochs + 1 if merit < record.best_merit + self.tol else 0
        if merit > record.best_merit:
            record.best_merit = merit
            if self.score is not None:
                epoch.keep()
        if record.idle_epochs <= self.patience:
            return False
        if self.schedule != "adaptive" or epoch.rate <= LEAST_ADAPTIVE_RATE:
            return True
        epoch.rate /= 5
        record.idle_epochs = 0
        return False
