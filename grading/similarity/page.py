"""The pairs side by side, on one page."""

from grading.marking.markup import templates
from grading.similarity.ranking import Comparison, Pair

_SECTIONS = {"Code": ("code", "comments", "names"), "Report": ("prose",), "Mistakes": ("mistakes",)}


def side_by_side(title: str, comparison: Comparison, pairs: list[Pair]) -> bytes:
    def sections(pair: Pair) -> dict[str, list[list[tuple[str, bool]]]]:
        found: dict[str, list[list[tuple[str, bool]]]] = {heading: [] for heading in _SECTIONS}
        for work, shared in zip(pair.works, comparison.shared_lines(pair), strict=True):
            texts = work.code.splitlines(), work.prose.splitlines(), work.mistakes
            for (heading, kinds), lines in zip(_SECTIONS.items(), texts, strict=True):
                found[heading].append(_excerpt(lines, set().union(*(shared[k] for k in kinds))))
        return {heading: sides for heading, sides in found.items() if any(sides)}

    template = templates("grading.similarity").get_template("pairs.html")
    return template.render(title=title, pairs=pairs, sections=sections).encode(errors="replace")


def _excerpt(lines: list[str], marked: set[int]) -> list[tuple[str, bool]]:
    """The marked lines and their neighbours."""
    shown = {near for at in marked for near in (at - 1, at, at + 1) if 0 <= near < len(lines)}
    return [(f"{at + 1:>4}  {lines[at]}", at in marked) for at in sorted(shown)]
