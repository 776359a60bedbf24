"""A calm message in a cell's output, where a traceback would only alarm."""

import html
import re

from IPython.display import display

from a4kit.basics.colours import GREY


def note(text: str, colour: str = GREY) -> dict[str, str]:
    """Lay out plain `text`, in which `backticks` mark code, for `display(..., raw=True)`."""
    body = re.sub("`(.+?)`", r"<code>\1</code>", html.escape(text))
    style = f"border-left: 4px solid {colour}; padding: 0.3em 0.8em; white-space: pre-wrap"
    return {
        "text/plain": text,
        "text/html": f'<div class="mathjax_ignore tex2jax_ignore" style="{style}">{body}</div>',
    }


def show_note(text: str, colour: str = GREY) -> None:
    display(note(text, colour), raw=True)
