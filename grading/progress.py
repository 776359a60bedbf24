"""Showing how far a job is, and how long the rest will take."""

import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

T = TypeVar("T")

LINE_EVERY = 10  # seconds


def with_progress(
    title: str, items: Iterable[T], total: int, say: Callable[[str], object] = str
) -> Iterator[T]:
    """Draw a bar on a terminal. Elsewhere, as in a log, `say` a line now and then."""
    console = Console(stderr=True)
    if console.is_terminal and total:
        columns = (title, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left")
        with Progress(*columns, console=console, refresh_per_second=2, transient=True) as bar:
            yield from bar.track(items, total)
        return
    first = said = 0.0
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if done == 1:  # the pace is taken from here, after the start-up
            first = said = now
        elif now - said >= LINE_EVERY and done < total:
            left = timedelta(seconds=round((now - first) / (done - 1) * (total - done)))
            say(f"{title} {done} of {total}, about {left} left")
            said = now
