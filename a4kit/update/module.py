"""Merge a correction into Python code, one definition at a time.

All stubs look alike, so line by line an answer could end up in another function. Each definition
is therefore merged by itself, and so is the outline of the file, in which a mark stands for it.
"""

import re
from collections import Counter

from a4kit.update.text import merge_text

# By its indentation, since a student's file need not parse.
_DEFINITION = re.compile(
    rb"^(?:@.*\n)*(?:def|class) (\w+).*\n((?:(?:#.*\n|\n)*+[ \t)].*\n)*)", re.MULTILINE
)
_MARK = re.compile(rb"^<the place of (\w+)>\n", re.MULTILINE)

Definitions = dict[bytes, re.Match[bytes]]  # by name


def merge_module(base: bytes, mine: bytes, new: bytes) -> tuple[bytes, list[bytes]]:
    """Return the merged code, and the corrected passages that found no place in it."""
    versions = [
        each.replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n" for each in (base, mine, new)
    ]
    found = [[*_DEFINITION.finditer(each)] for each in versions]
    repeated = {name for each in found for name, n in Counter(d[1] for d in each).items() if n > 1}
    old, own, corrected = ({d[1]: d for d in each if d[1] not in repeated} for each in found)
    corrected = {_former_name(d, old, own, corrected): d for d in corrected.values()}
    # What the student has added or taken away is merged as lines of the outline.
    names = [name for name in corrected | old if name in own or name not in old]
    if not names:
        return merge_text(base, mine, new)
    outlines = (
        _outline(source, {name: each[name] for name in names if name in each})
        for source, each in zip(versions, (old, own, corrected), strict=True)
    )
    outline, passages = merge_text(*outlines)
    # Where only the order of definitions is in dispute, nothing is left out.
    left_out = [_MARK.sub(b"", p) for p in passages if _MARK.sub(b"", p).strip() or not p.strip()]
    texts = {}
    for name in names:
        sides = (each[name][0] if name in each else b"" for each in (old, own, corrected))
        texts[name], passages = _merge_definition(*sides)
        left_out += passages
    merged = _MARK.sub(lambda mark: texts.pop(mark[1], b""), outline)
    return b"\n\n".join([merged, *filter(None, texts.values())]), left_out


def _former_name(
    definition: re.Match[bytes], old: Definitions, own: Definitions, corrected: Definitions
) -> bytes:
    """It was renamed if one that is gone had the same text below its first line."""
    name, body = definition[1], definition[2]
    gone = [each for each in old.keys() - corrected.keys() if old[each][2] == body]
    come = [each for each in corrected.keys() - old.keys() if corrected[each][2] == body]
    return gone[0] if len(gone) == 1 and come == [name] and name not in own else name


def _outline(source: bytes, definitions: Definitions) -> bytes:
    marks = {each[1]: b"<the place of %b>\n" % name for name, each in definitions.items()}
    return _DEFINITION.sub(lambda each: marks.get(each[1], each[0]), source)


def _merge_definition(old: bytes, own: bytes, corrected: bytes) -> tuple[bytes, list[bytes]]:
    """A version that lacks it is empty."""
    if own in (old, corrected):
        return corrected, []
    if corrected in (old, b""):
        return own, []
    return merge_text(old, own, corrected) if old else (own, [corrected])
