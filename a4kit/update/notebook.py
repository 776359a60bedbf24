"""Merge a corrected lesson into the student's notebook, cell by cell."""

from difflib import SequenceMatcher
from typing import Any
from uuid import uuid4

from a4kit.notebooks.cells import id_of
from a4kit.notebooks.file import Cell, source_of
from a4kit.update.pairing import id_and_text, pair, successors
from a4kit.update.text import merge_text

Notebook = dict[str, Any]


def merge_notebook(base: Notebook, mine: Notebook, new: Notebook) -> Notebook:
    """Keep the student's cells, outputs and order, and apply what changed from `base` to `new`."""
    old_cells, my_cells, new_cells = base["cells"], mine["cells"], new["cells"]
    successor = successors(old_cells, new_cells)
    origin = pair(my_cells, old_cells, id_of, source_of)
    # Cells that have the correction already, as after a `git pull` that stopped halfway.
    corrected = {
        index: position
        for index, position in pair(my_cells, new_cells, id_and_text).items()
        if index not in origin
        or id_and_text(my_cells[index]) != id_and_text(old_cells[origin[index]])
    }

    # Each cell of the new lesson heads a run that ends with the student's own cells below it.
    runs: dict[int, list[Cell]] = {-1: []}
    run = runs[-1]
    for index, cell in enumerate(my_cells):
        old = old_cells[origin[index]] if index in origin else None
        position = corrected.get(index, successor.get(origin.get(index, -1)))
        if position is not None and position not in runs:
            run = runs[position] = [cell]
            if old and index not in corrected:
                run[:] = _merge_cell(old, cell, new_cells[position])
        elif old is None and id_of(cell) not in map(id_of, new_cells):
            run.append(cell)
        elif old is None or source_of(cell) != source_of(old):
            run.append(_as_own(cell))

    order = list(runs)
    unchanged = {
        j for i, j in successor.items() if source_of(old_cells[i]) == source_of(new_cells[j])
    }
    in_place = _in_the_same_order(successor)
    following = None
    for position in reversed(range(len(new_cells))):
        if position not in runs and position in unchanged:
            continue  # the student deleted it
        if position not in runs or position not in in_place:
            runs.setdefault(position, [new_cells[position]])
            order = [other for other in order if other != position]
            order.insert(len(order) if following is None else order.index(following), position)
        following = position
    return {**mine, "cells": [cell for position in order for cell in runs[position]]}


def _merge_cell(old: Cell, mine: Cell, new: Cell) -> list[Cell]:
    before, typed, after = (source_of(cell) for cell in (old, mine, new))
    if typed == before and (after != before or new["cell_type"] != old["cell_type"]):
        return [new]

    marks = {key: value for key, value in new.get("metadata", {}).items() if key == "a4"}
    merged = {**mine, "id": new["id"], "metadata": {**mine.get("metadata", {}), **marks}}
    if new.get("attachments") != old.get("attachments") and mine["cell_type"] != "code":
        merged["attachments"] = {**mine.get("attachments", {}), **new.get("attachments", {})}
    if after in (before, typed):
        return [merged]
    text, left_out = merge_text(*(f"{source}\n".encode() for source in (before, typed, after)))
    if left_out:
        return [new, _as_own(mine)]
    return [{**merged, "source": text.decode().removesuffix("\n").splitlines(keepends=True)}]


def _as_own(cell: Cell) -> Cell:
    """A lesson cell that the student changed stays as a cell of their own."""
    return {**cell, "id": str(uuid4())}


def _in_the_same_order(successor: dict[int, int]) -> set[int]:
    """The new positions of the cells that the correction did not move."""
    before, after = [successor[i] for i in sorted(successor)], sorted(successor.values())
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return {position for block in blocks for position in before[block.a : block.a + block.size]}
