"""The engine's notes, as warnings that name an estimator's parameters."""

import warnings
from dataclasses import dataclass, field

from sklearn.exceptions import ConvergenceWarning

from workings._parameters import option_names

ARGUMENTS = {
    "row": "explain(row)",
    "step": "explain_step",
    "target": "y",
    "label": "label",
    "interval": "coverage",
}
CATEGORIES: dict[str, type[Warning]] = {"not_converged": ConvergenceWarning}


@dataclass
class Messages:
    """The engine asks it for the options' names, and gives it each note with its code."""

    estimator: object = None
    notes: list[tuple[str, str]] = field(default_factory=list)

    def option_names(self) -> dict[str, str]:
        return ARGUMENTS | (option_names(self.estimator) if self.estimator is not None else {})

    def add_note(self, code: str, text: str, /) -> None:
        self.notes.append((code, text))

    def warn(self, stacklevel: int) -> None:
        for code, text in self.notes:
            warnings.warn(text, CATEGORIES.get(code, UserWarning), stacklevel=stacklevel + 1)
