"""The pairs side by side, on one page."""

import re
from itertools import count

from markupsafe import Markup

from grading.marking.markup import templates
from grading.similarity.evidence import Evidence, LinePair, SideBySide
from grading.similarity.ranking import Pair

_CONTEXT = 2  # lines


def side_by_side(title: str, found: list[Evidence]) -> bytes:
    works = dict.fromkeys(work for each in found for work in each.pair.works)
    template = templates("grading.similarity").get_template("pairs.html")
    numbers = dict(zip(works, count(1)))
    page = template.render(
        title=title, found=found, numbers=numbers, passages=_passages, veil=_veil
    )
    return page.encode(errors="replace")


def _passages(section: SideBySide) -> list[list[tuple[LinePair, str]]]:
    """The shared rows with their neighbours, in stretches that run on in both hand-ins."""
    kinds = {row: "identical" if section.is_identical(row) else "similar" for row in section.rows}
    free = [
        set(range(len(side))) - {row[n] for row in kinds} for n, side in enumerate(section.sides)
    ]
    for step in (1, -1) * _CONTEXT:
        for one, other in [(one + step, other + step) for one, other in kinds]:
            if one in free[0] and other in free[1]:
                kinds[one, other] = "context"
                free[0].remove(one)
                free[1].remove(other)
    passages: list[list[tuple[LinePair, str]]] = []
    for one, other in sorted(kinds):
        if (one - 1, other - 1) not in kinds:
            passages.append([])
        passages[-1].append(((one, other), kinds[one, other]))
    return passages


def _veil(text: str, pair: Pair) -> Markup:
    """Students sign their work, so their names are hidden within it too."""
    signatures = " ".join(each for work in pair.works for each in work.signatures)
    words = "|".join(re.findall(r"[^\W_]{2,}", signatures))
    pieces = re.split(rf"(?<![^\W_])({words})(?![^\W_])", text) if words else [text]
    hidden = Markup('<span class="name">{}</span><span class="unnamed">[name]</span>')
    return Markup().join(hidden.format(p) if at % 2 else p for at, p in enumerate(pieces))
