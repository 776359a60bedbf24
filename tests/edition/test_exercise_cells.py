from itertools import permutations

import pytest

from a4.checks.pca import assignment as PCA
from a4kit.runner.submission.exercise_cells import STUB_LINE, ExerciseCells

BOTH = "def center_and_scale():\n    {}\n\ndef uncenter_and_unscale():\n    {}\n"
HALVES = BOTH.format("return 1", STUB_LINE), BOTH.format(STUB_LINE, "return 2")


@pytest.mark.parametrize("texts", [*permutations(HALVES)])
def test_a_stub_beside_other_work_replaces_no_work(texts):
    cells, module = ExerciseCells(PCA), {}
    for text in texts:
        cells.add(text)
    exec(cells.source, module)
    assert (module["center_and_scale"](), module["uncenter_and_unscale"]()) == (1, 2)
    assert not any(map(cells.has_rival, cells.work))
