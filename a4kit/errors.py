"""The errors that are meant for people rather than for programmers."""

from collections.abc import Iterator
from contextlib import contextmanager

import click


class _WithoutTraceback(BaseException):
    def _render_traceback_(self) -> list[str]:
        """What a notebook shows."""
        return [str(self)]


class A4Error(click.ClickException, _WithoutTraceback):
    """Bad input. The message names the cause; commands print it without a traceback."""


class Interrupted(KeyboardInterrupt, _WithoutTraceback):
    pass


@contextmanager
def calm_interrupt() -> Iterator[None]:
    """An interrupt still stops all cells that are waiting to run, but shows only one line."""
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted("The check was interrupted. Run it again when you are ready.") from None
