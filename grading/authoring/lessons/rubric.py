"""A rubric as a master spells it: a list of items, and any notes for the markers.

- **0.5** What a marker looks for.
  - For students: what the feedback says of it.
"""

import re
from collections.abc import Iterable
from textwrap import indent

from grading.gradebook.kinds import Item

# An item runs on to the next bullet, or to a paragraph that is not indented.
_ITEM = re.compile(
    r"^[-*] +\*\*(\d*\.?\d+)\*\*(.*?)(?=\n[-*] |\n\s*\n\S|\Z)", re.MULTILINE | re.DOTALL
)
_SENTENCE = re.compile(r"(?:\n *[-*] +)?\bFor students:", re.IGNORECASE)


def read_rubric(source: str) -> tuple[tuple[Item, ...], str]:
    """The items, and the notes."""
    items = []
    for points, body in _ITEM.findall(source):
        text, *sentences = _SENTENCE.split(body)
        text = re.sub(r"(?m)^ {1,2}", "", text).strip()
        items.append(Item(float(points), text, " ".join(" ".join(sentences).split()), True))
    return tuple(items), _ITEM.sub("", source).strip()


def rubric_text(items: Iterable[Item], notes: str) -> str:
    """The Markdown of all that is for markers."""
    lines = [f"- **{item.points:g}** {indent(item.text, '  ').lstrip()}" for item in items]
    return "\n".join([*lines, "", notes]).strip()
