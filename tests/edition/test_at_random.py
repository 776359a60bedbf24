"""Simulated students edit, run, move and delete cells at random, then save and hand in."""

import random
import re

from tests.collecting.helpers import PCA
from tests.edition.front_end import FrontEnd, graded, held_for_a_pass
from tests.edition.helpers import exercise_cell
from tests.lessons.helpers import Kernel, text_of

N_STEPS = 16
ENDINGS = "", "\n# Again", "\npca = 2", "\n("


def act_at_random(front, blank, seed):
    """Each student keeps to two exercises, so that the steps get in each other's way."""
    rng = random.Random(seed)
    tries, cells = [], [front.board]
    for name in rng.sample(sorted(front.exercises), 2):
        right = front.exercises[name].source
        wrong = f"def {name}(*arguments):\n    return 7"
        stub = exercise_cell(blank, name).source
        tries += [wrong, stub, "1 / 0", *(right + end for end in ENDINGS)]
        cells += [front.exercises[name], front.checks[name]]
    board_at = rng.randrange(N_STEPS // 2, N_STEPS + 1)
    for step in range(N_STEPS + 1):
        if step == board_at:
            front.run(front.board)
        cell = rng.choice(cells[1:] or [front.add("")])
        is_own = "a4.check" not in cell.source
        match rng.choice(["edit", "edit and run", "add", "run", "run", "move", "delete"]):
            case "edit" if is_own:
                cell.source = rng.choice(tries)
            case "edit and run" if is_own:
                cell.source = rng.choice(tries)
                front.run(cell)
            case "add":
                cells.append(front.add(rng.choice(tries)))
                front.run(cells[-1])
            case "move":
                front.cells.remove(cell)
                front.cells.insert(rng.randrange(2, len(front.cells)), cell)
            case "delete" if cell in cells:
                front.delete(cell)
                cells.remove(cell)
            case _:
                front.run(cell)


def hold_the_promise(seeds, solved, blank, course, folder):
    """Return how many students were graded below their board."""
    fronts, notebooks = [], []
    for seed in seeds:
        with Kernel(folder) as kernel:
            fronts.append(FrontEnd(kernel, solved, has_ids=seed % 2).start())
            act_at_random(fronts[-1], blank, seed)
        notebooks.append(fronts[-1].save(folder))
    n_lower = 0
    for seed, front, standing in zip(seeds, fronts, graded(course, notebooks), strict=True):
        on_board = set(re.findall(r"^\d\. (\w+): passed$", text_of(front.board.outputs), re.M))
        failing = {each.name for each in standing.result.exercises if each.status != "passed"}
        assert on_board, seed
        if on_board & failing:
            n_lower += 1
            assert standing.grade is None, seed
            assert all(name in held_for_a_pass(standing).details[0] for name in on_board & failing)
        elif hold := held_for_a_pass(standing):  # then a check's own output must show the pass
            shown = [text_of(c.outputs) for c in front.checks.values() if c in front.cells]
            disputed = [e.label for e in PCA.exercises if f", {e.name}, " in hold.details[0]]
            assert all(any(label in text for text in shown) for label in disputed), seed
    return n_lower


def test_the_grade_is_the_last_boards_or_better_or_is_held(solved, blank, empty_course, tmp_path):
    assert 0 < hold_the_promise(range(4), solved, blank, empty_course, tmp_path) < 4
