"""The fonts of the report: Typst's own, the course's libraries', then this computer's."""

import unicodedata
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import typst
from fontTools.ttLib import TTFont

from a4kit.assignment import course_libraries

_FIRST_CHOICES = ("Libertinus Serif", "DejaVu Sans")
_MATHS_LETTERS = range(0x1D400, 0x1D800)  # Typst's own font for formulas has them


@cache
def fonts() -> typst.Fonts:
    specs = {
        library.fonts: find_spec(library.name) for library in course_libraries() if library.fonts
    }
    folders = [
        Path(spec.origin).parent / name for name, spec in specs.items() if spec and spec.origin
    ]
    return typst.Fonts(font_paths=list(map(str, folders)))


def families_for(text: str) -> tuple[list[str], str]:
    """Return font families that can write `text`, and the letters that none of them has.

    Left to itself, Typst may pick a font of last resort, which draws a box for every letter.
    """
    wanted = {ord(c) for c in set(text) if not c.isascii() and unicodedata.category(c)[0] in "LNS"}
    wanted.difference_update(_MATHS_LETTERS)
    families = list(_FIRST_CHOICES)
    candidates = {
        font.family: font
        for font in sorted(fonts().fonts(), key=lambda font: -abs(font.weight - 400))
        if font.path and font.style == "normal" and "resort" not in font.family.lower()
    }
    for family in sorted(candidates, key=lambda family: (family not in families, family)):
        if not wanted:
            break
        font = candidates[family]
        # A damaged font file on the system just covers nothing.
        with suppress(Exception), TTFont(font.path, fontNumber=font.index, lazy=True) as file:
            if covered := wanted & file.getBestCmap().keys():
                wanted -= covered
                families.append(family)
    return families, "".join(map(chr, sorted(wanted)))
