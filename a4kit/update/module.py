"""Merge a correction into Python code, one definition at a time.

All stubs look alike, so line by line an answer could end up in another function.
"""

import re
from collections import Counter

from a4kit.update.text import merge_text

# By its indentation, since a student's file need not parse.
_DEFINITION = re.compile(rb"^(?:def|class) (\w+).*\n(?:(?:#.*\n|\n)*+[ \t)].*\n)*", re.MULTILINE)


def merge_module(base: bytes, mine: bytes, new: bytes) -> tuple[bytes, list[bytes]]:
    """Return the merged code, and the corrected passages that found no place in it."""
    versions = [
        each.replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n" for each in (base, mine, new)
    ]
    found = [_definitions(each) for each in versions]
    marks = {
        name: b"<the place of %b>\n" % name for name in found[1] if all(name in f for f in found)
    }
    if not marks:
        return merge_text(base, mine, new)
    outlines = [_DEFINITION.sub(lambda d: marks.get(d[1], d[0]), each) for each in versions]
    merged, left_out = merge_text(*outlines)
    if any(merged.count(mark) != 1 for mark in marks.values()):  # both have moved things around
        merged, left_out = outlines[1], [b""]
    for name, mark in marks.items():
        old, own, corrected = (each[name] for each in found)
        text, passages = (own, []) if old == corrected else merge_text(old, own, corrected)
        merged, left_out = merged.replace(mark, text), left_out + passages
    return merged, left_out


def _definitions(source: bytes) -> dict[bytes, bytes]:
    """Those whose name comes once."""
    counts = Counter(_DEFINITION.findall(source))
    return {each[1]: each[0] for each in _DEFINITION.finditer(source) if counts[each[1]] == 1}
