import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

WIDTH = 30


@contextmanager
def progress_bar(title: str, shown: bool) -> Iterator[Callable[[float], None] | None]:
    """Gives a function that draws the fraction that is done, on standard error."""
    if not shown:
        yield None
        return
    began = time.monotonic()

    def draw(fraction: float) -> None:
        bar = ("█" * round(WIDTH * fraction)).ljust(WIDTH, "·")
        seconds = time.monotonic() - began
        print(
            f"\r{title} {bar} {fraction:4.0%} {seconds:.1f} s", end="", file=sys.stderr, flush=True
        )

    try:
        yield draw
        draw(1)
    finally:
        print(file=sys.stderr)
