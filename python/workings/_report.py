import html
import pathlib

from workings._worksheet import Path


class Report:
    """A page of plots about a model. A notebook shows it, and `save` writes it to a file."""

    height = 800
    """Of the page in a notebook, in pixels."""

    def __init__(self, page: str) -> None:
        self._page = page

    def save(self, path: Path) -> None:
        """Writes one .html file, which works offline."""
        if pathlib.Path(path).suffix.lower() != ".html":
            raise ValueError(f"{path}: the name must end in .html")
        pathlib.Path(path).write_text(self._page, encoding="utf-8")

    def __repr__(self) -> str:
        return "<Report>"

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {self.height}px; border: 1px solid #ccc; resize: vertical"
        return (
            f'<iframe title="Report" sandbox="allow-scripts" style="{style}" '
            f'srcdoc="{html.escape(self._page)}"></iframe>'
        )
