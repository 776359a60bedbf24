"""Tell which cell of one version of a notebook is which cell of another."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from difflib import SequenceMatcher
from itertools import product

from a4kit.notebooks.cells import id_of, role_of
from a4kit.notebooks.file import Cell, source_of

Key = Callable[[Cell], Hashable | None]
_ALIKE = 0.5  # the share of its words that a cell keeps, at the least, when it is corrected


def pair(left: list[Cell], right: list[Cell], *keys: Key) -> dict[int, int]:
    """Map positions in `left` to positions in `right`, by the first key that finds a partner."""
    pairs: dict[int, int] = {}
    for key in keys:
        free, taken = defaultdict[Hashable, deque[int]](deque), set(pairs.values())
        for position, cell in enumerate(right):
            if position not in taken and key(cell) is not None:
                free[key(cell)].append(position)
        for position, cell in enumerate(left):
            if position not in pairs and free[key(cell)]:
                pairs[position] = free[key(cell)].popleft()
    return pairs


def successors(old: list[Cell], new: list[Cell]) -> dict[int, int]:
    """Pair two versions. A lesson cell goes by its text: adding a cell shifts the ids below it."""
    pairs = pair(old, new, id_and_text, _question_id, _lesson_text)
    gone = [i for i, cell in enumerate(old) if i not in pairs and _lesson_text(cell)]
    come = [j for j, cell in enumerate(new) if j not in pairs.values() and _lesson_text(cell)]
    candidates = [(_likeness(old[i], new[j]), i, j) for i, j in product(gone, come)]
    for likeness, i, j in sorted(candidates, reverse=True):
        if likeness >= _ALIKE and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def id_and_text(cell: Cell) -> Hashable:
    return id_of(cell), source_of(cell)


def _question_id(cell: Cell) -> str | None:
    return None if role_of(cell) == "lesson" else id_of(cell)


def _lesson_text(cell: Cell) -> str | None:
    return source_of(cell) if role_of(cell) == "lesson" else None


def _likeness(one: Cell, other: Cell) -> float:
    if one["cell_type"] != other["cell_type"]:
        return 0
    return SequenceMatcher(None, source_of(one).split(), source_of(other).split()).quick_ratio()
