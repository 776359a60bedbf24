"""A careless student, in a real kernel."""

import copy
import re

import pytest
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

from a4kit.runner.submission.notebooks import code_in_edition
from tests.authoring.helpers import succeed
from tests.collecting.helpers import PCA
from tests.edition.front_end import FrontEnd
from tests.edition.helpers import exercise_cell, saved
from tests.lessons.helpers import Kernel, text_of

ONLY_NUM = "def only_num(X, non_num_idx):\n    return np.delete(X, non_num_idx, axis=1)"


@pytest.fixture(scope="module")
def kernel(editions, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    with Kernel(folder) as kernel:
        kernel.execute(editions["pca"].cells[1].source)
        yield kernel
    assert not list(folder.iterdir())


def checked(kernel, cell, name="only_num"):
    kernel.execute(cell)
    return text_of(kernel.execute(f'a4.check("{name}")'))


def test_a_cell_counts_once_it_has_run_and_can_be_called_like_any_function(kernel, editions):
    assert "not run yet" in text_of(kernel.execute('a4.lesson.board("pca")'))
    assert "Run the cell" in kernel.execute('a4.call("only_num")', allow_errors=True)[0].evalue
    assert "✓ Exercise 5" in checked(kernel, ONLY_NUM)
    assert kernel.value("only_num(np.eye(2), [0])") == [[0], [1]]
    assert "keep" in text_of(kernel.execute(exercise_cell(editions["pca"], "only_num").source))
    assert "✓ Exercise 5" in checked(kernel, editions["pca"].cells[1].source)
    board = kernel.execute('a4.lesson.board("pca")')[0].data["text/html"]
    assert "passed" in board and "href" not in board


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (
            "\n# Mine\ndef only_num(X, idx):\n    return X[99, 99]",
            r"exercise 5, line 4: return X\[",
        ),
        ("def only_num(X, idx):\n    if X:\n    return X", r"on line 2\.(.|\n)*exercise 5, line 3"),
        ("def only_num(X, idx):\n    return helper(X)", "cannot see your other cells"),
        (f"{ONLY_NUM}\nonly_num(mine, [0])", "the cell of exercise 5, line 3, was skipped"),
    ],
)
def test_a_mistake_stops_no_run_and_is_told_in_terms_of_cells(kernel, cell, expected):
    kernel.execute("def helper(X):\n    return X")
    said = checked(kernel, cell)
    assert re.search(expected, said), said
    assert not re.search(r"\.py\b|save|terminal|\bfile\b", said), said


@pytest.mark.parametrize("scratch", ["1 / 0", "print(", "typo", "%nonsense"])
def test_a_scratch_cell_stops_no_run_and_the_board_tells_of_it(kernel, scratch):
    cells = [new_code_cell(scratch), new_code_cell('a4.lesson.board("pca")')]
    failed, board = kernel.run(new_notebook(cells=cells)).cells
    assert failed.outputs
    assert re.search(r"ended in an error: .*\[\d+\] \(\w+Error\)\.$", text_of(board.outputs))


def test_the_board_forgets_an_error_once_its_cell_has_run_through(kernel):
    for source, is_listed in (("{}['gone']", True), ("{}", False)):
        kernel.execute(f"_ = get_ipython().run_cell({source!r}, cell_id='mine')")
        assert ("KeyError" in text_of(kernel.execute('a4.lesson.board("pca")'))) == is_listed


def test_an_interrupt_still_stops_a_run(kernel):
    with pytest.raises(CellExecutionError):
        kernel.execute("raise KeyboardInterrupt")


def test_the_advice_to_install_includes_the_restart(kernel, editions):
    start = editions["pca"].cells[1].source.replace("needed = {", "needed = {'absent': 'absent', ")
    said = text_of(kernel.execute(start, allow_errors=True))
    assert "`%pip install absent` in a new cell. Then restart the kernel" in said


def test_a_given_name_that_is_overwritten_is_told_and_costs_what_it_costs_in_grading(
    first_solved, tmp_path
):
    notebook = copy.deepcopy(first_solved)
    exercise_cell(
        notebook, "only_num"
    ).source += "\nfrom sklearn.decomposition import PCA\npca = PCA(2)"
    cells = [exercise_cell(notebook, exercise.name) for exercise in PCA.exercises]
    lesson = "import a4.lesson\nfrom a4 import reduction\nreduction.pca(np.eye(2), 1)"
    cells = [
        notebook.cells[1],
        *cells,
        new_code_cell(lesson),
        new_code_cell('a4.lesson.board("pca")'),
    ]
    with Kernel(tmp_path) as kernel:
        ran = kernel.run(new_notebook(cells=cells)).cells
    told = "`pca` is overwritten in the cell of exercise 5, line"
    assert told in text_of(ran[5].outputs) and told in text_of(ran[-2].outputs)
    assert text_of(ran[-1].outputs).endswith("8 of 8 exercises pass.")
    (tmp_path / "mine.ipynb").write_bytes(saved(notebook))
    assert "8 of 8" in succeed(tmp_path, "a4-grade score --assignment pca mine.ipynb")


def test_a_helper_may_have_the_name_of_a_function_that_is_given_later(solved, tmp_path):
    exercise_cell(solved, "mean_impute").source = (
        "def preprocess(A, means):\n    return np.where(np.isnan(A), means, A)\n"
        "def mean_impute(train, test):\n    means = np.nanmean(train, axis=0)\n"
        "    return preprocess(train, means), preprocess(test, means)"
    )
    (tmp_path / "mine.ipynb").write_bytes(saved(solved))
    assert "8 of 8" in succeed(tmp_path, "a4-grade score --assignment pca mine.ipynb")
    said = succeed(tmp_path, "a4-grade score --assignment ssc mine.ipynb")
    assert "it is the notebook of pca" in said and "0 of 8" not in said


def test_a_helper_goes_with_the_cell_that_is_typed_over(editions, tmp_path):
    call = "def only_num(X, skip):\n    return without(X, skip)"
    with Kernel(tmp_path) as kernel:
        front = FrontEnd(kernel, copy.deepcopy(editions["pca"]))
        front.start()
        cell = front.add(f"without = lambda X, skip: np.delete(X, skip, axis=1)\n{call}")
        front.run(cell)
        assert "✓ Exercise 5" in text_of(kernel.execute('a4.check("only_num")'))
        cell.source = call
        front.run(cell)
        assert "`without` is not defined" in text_of(kernel.execute('a4.check("only_num")'))


def test_what_a_cell_prints_is_shown_once(kernel):
    assert text_of(kernel.execute(f"{ONLY_NUM}\nprint('mine')")).count("mine") == 1
    assert "mine" not in text_of(kernel.execute(f"{ONLY_NUM}\n"))


def test_the_other_assignment_cannot_be_started_in_the_same_kernel(kernel, editions):
    outputs = kernel.execute(editions["ssc"].cells[1].source, allow_errors=True)
    assert "Restart it" in text_of(outputs)


def test_a_cell_that_is_run_too_early_loads_no_installed_course(editions, tmp_path):
    start, *cells = (cell.source for cell in editions["pca"].cells if cell.cell_type == "code")
    check = next(cell for cell in cells if 'a4.check("only_num")' in cell)
    with Kernel(tmp_path) as kernel:
        for cell in (cells[0], check):
            [error] = kernel.execute(cell, allow_errors=True)
            assert error.evalue == "No module named 'start_here'"
        assert "Ready" in text_of(kernel.execute(start))
        kernel.execute(ONLY_NUM)
        assert "✓ Exercise 5" in text_of(kernel.execute(check))


def test_after_run_all_the_checks_have_the_module_that_collect_takes(first_solved, tmp_path):
    notebook = copy.deepcopy(first_solved)
    start = notebook.cells[1]
    cells = [exercise_cell(notebook, exercise.name) for exercise in PCA.exercises]
    first, _, second = cells[0].source.partition("def uncenter")
    cells[0].source = first
    cells[3].source = "def mean_impute(X_train, X_test:\n    pass"
    moved = [start, new_code_cell(f"def uncenter{second}"), *cells[::-1], new_code_cell(ONLY_NUM)]
    with Kernel(tmp_path) as kernel:
        kernel.run(new_notebook(cells=moved))
        module = kernel.value("open(a4.reduction.__file__).read()")
        results = kernel.value("[result.status for result in a4.check().results]")
    assert module == code_in_edition(saved(new_notebook(cells=moved)), PCA).source
    assert results == [*["passed"] * 3, "failed", "passed", "passed", "waiting", "passed"]


def test_a_given_name_that_an_import_overwrites_is_told(editions, tmp_path):
    with Kernel(tmp_path) as kernel:
        kernel.execute(editions["pca"].cells[1].source)
        said = kernel.execute(f"from sklearn.decomposition import PCA as pca\n{ONLY_NUM}")
    assert "`pca` is overwritten" in text_of(said)


def test_a_check_in_an_exercises_cell_is_sent_to_a_cell_of_its_own(kernel):
    said = checked(kernel, f"{ONLY_NUM}\nimport a4\na4.check('only_num')")
    assert "a cell of its own" in said and "checks pass" in said


def test_a_cell_that_captures_its_output_counts_as_it_is_saved(kernel):
    kernel.execute(f"%%capture\n{ONLY_NUM}")
    kernel.execute("from a4kit.material import material_root")
    module = kernel.execute("print((material_root() / 'yours/a4/reduction.py').read_text())")
    assert "%%capture" in text_of(module)


def test_a_changed_copy_of_a_lessons_cell_is_the_students_without_ids_too(kernel):
    kernel.execute("# A size\nimport a4.lesson\nsize = 1")
    kernel.execute("# A size\nimport a4.lesson\nsize = 2")
    assert "your `size`" in text_of(kernel.execute("# Its use\nimport a4.lesson\nsize"))
