import html
import json
import os
import warnings
from typing import Any, Literal, TypeAlias

from workings import _engine

Language: TypeAlias = Literal["en", "zh"]
Path: TypeAlias = str | os.PathLike[str]


class Worksheet:
    """A computation laid out by hand.

    A notebook shows it in the player, `print` shows it as text, and `save` writes it to a file.
    """

    height = 640
    """Of the player in a notebook, in pixels."""

    def __init__(self, sheet: _engine.Sheet, lang: Language) -> None:
        if lang not in ("en", "zh"):
            raise ValueError(f"lang must be 'en' or 'zh', not {lang!r}")
        self._sheet = sheet
        self._lang = lang

    def save(self, path: Path, *, paper: Literal["a4", "letter"] = "a4") -> None:
        """Writes an .html, .pdf, .png, .svg, .gif, .xlsx, .json or .txt file."""
        if unprintable := self._sheet.save(os.fspath(path), self._lang, paper):
            warnings.warn(
                f"no installed font has all the letters of {unprintable[0]!r}", stacklevel=2
            )

    def to_dict(self) -> dict[str, Any]:
        """Its `steps`, and its `grids` with their `id` and `values` in full precision."""
        return dict(json.loads(self._sheet.text("json", self._lang)))

    def __str__(self) -> str:
        return self._sheet.text("txt", self._lang)

    def __repr__(self) -> str:
        return f"<Worksheet {self.to_dict()['title']!r}>"

    def _repr_html_(self) -> str:
        # In a frame, the player's styles and keys do not meet the notebook's.
        page = html.escape(self._sheet.text("html", self._lang))
        style = f"width: 100%; height: {self.height}px; border: 1px solid #ccc; resize: vertical"
        return (
            f'<iframe title="Worksheet" sandbox="allow-scripts" style="{style}" srcdoc="{page}">'
            "</iframe>"
        )


def lesson(name: Path, *, lang: Language = "en") -> Worksheet:
    """A lesson, by one of the names in `lessons()` or by the path of its file."""
    return Worksheet(_engine.lesson(os.fspath(name)), lang)


def lessons(*, lang: Language = "en") -> dict[str, str]:
    """Each lesson's name and title, in teaching order."""
    return dict(_engine.lessons(lang))
