import base64
import io
import json
import zipfile

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image
from pypdf import PdfReader

from a4kit.runner.submission import read_submission
from grading.marking.notebook import read_blocks
from grading.reading import typesetting
from grading.reading.entries import MAX_FILE
from grading.reference import solution_with
from tests.collecting import helpers
from tests.collecting.helpers import PCA, Repo, collect, configure, entry, snapshot, submitted
from tests.edition.helpers import cell_with, exercise_cell, saved, with_code, without_marks
from tests.grades import standings_by_id
from tests.marking.helpers import a4_grade, exported, mark, nbgrader

ADA, ZOE = "s1234567", "s0765432"
ZOES = entry("Zoë Müller-Østby", user=41002)
LATE = entry(when="May 3, 2023 926 PM")
CODE, REPORT = "A4.py", "A4_notebook.pdf"


def answer(notebook, name):
    return next(cell for cell in notebook.cells if cell.id == f"pca-answer-{name}")


def pages(course):
    return PdfReader(io.BytesIO(submitted(course)[REPORT])).pages


def png():
    data = io.BytesIO()
    Image.new("RGB", (40, 30), "red").save(data, "PNG")
    return data.getvalue()


def cases_after(course, assignment, sources=()):
    collect(course, assignment, sources)
    everyone = standings_by_id(course, assignment).items()
    return {
        id_: " ".join(h.details[0] for h in s.facts.cases) for id_, s in everyone if s.facts.cases
    }


def test_the_grade_is_that_of_the_same_work_in_a_repository(course, download, solved):
    configure(course)
    wrong = "def only_num(X, non_num_idx):\n    return X[:, 99]"
    exercise_cell(solved, "only_num").source = wrong
    files = {
        f"{entry()}/Copy of ssc (2).ipynb.txt": saved(without_marks(solved, metadata=False)),
        f"{ZOES}/a4/reduction.py": solution_with(PCA, wrong),
        f"{ZOES}/A4_report.pdf": helpers.pdf(),
    }
    assert not cases_after(course, PCA, [download(files)])
    assert set(submitted(course)) == {CODE, REPORT, "pca.ipynb"}
    nbgrader(course.root, "autograde", "pca")
    for student in (ADA, ZOE):
        mark(course, student, [1] * 9)
    rows = exported(course)
    assert (rows[ADA]["grade"], rows[ADA]["status"]) == (rows[ZOE]["grade"], "final")
    assert 8 < float(rows[ADA]["grade"]) < 10
    a4_grade(course.root, "feedback", "pca", "--output", "pages.zip")
    with zipfile.ZipFile(course.root / "pages.zip") as archive:
        [page] = (archive.read(name) for name in archive.namelist() if "Ada" in name)
    assert "the cell of exercise 5, line 2: return X[:, 99]" in page.decode()
    blocks = read_blocks(course.submitted(ADA, "pca") / "pca.ipynb", PCA)
    assert sum(block.kind == "picture" for block in blocks) == 3  # the targets
    assert max(len(block.content) for block in blocks if block.kind != "picture") < 5000


def test_the_report_has_the_answers_and_nothing_is_run_or_read(course, download, blank, tmp_path):
    (tmp_path / "secret.png").write_bytes(png())
    (tmp_path / "secret.txt").write_text("CANARY")
    picture = base64.b64encode(png()).decode()
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image width="9" height="9" href="{tmp_path}/secret.png"/></svg>'  # noqa: E501
    answer(blank, "1-text").source = (
        f'My words. ![]({tmp_path}/secret.png) ![](plot.png) <img src="{tmp_path}/secret.png">\n\n'
        f'#include "{tmp_path}/secret.txt" $#read("{tmp_path}/secret.txt")$'
    )
    answer(blank, "2-code-1").source = f"open({str(tmp_path / 'ran')!r}, 'w')"
    answer(blank, "2-code-1").outputs = [new_output("display_data", {"image/svg+xml": svg})]
    answer(blank, "3-text").source = f"![](data:image/png;base64,{picture})"
    files = {f"{entry()}/pca.ipynb": saved(blank), f"{entry()}/plot.png": png()}
    assert not cases_after(course, PCA, [download(files)])
    assert [len(page.images) for page in pages(course)] == [0, 0, 1, *[0] * 6]
    text = " ".join(page.extract_text() for page in pages(course))
    assert "My words." in text and "CANARY" not in text
    assert not (tmp_path / "ran").exists()


def test_a_rerun_changes_nothing_and_new_code_leaves_the_report(course, download, solved):
    configure(course)

    def run_all(count):
        shown = {"text/plain": f"<Line2D at 0x7f{count}>"}
        answer(solved, "2-code-1").outputs = [
            new_output("execute_result", shown, execution_count=count)
        ]
        return saved(solved)

    first = download({f"{entry()}/pca.ipynb": run_all(1)})
    collect(course, PCA, [first])
    before, files = snapshot(course.root), submitted(course)
    assert not collect(course, PCA, [first]).changed
    assert snapshot(course.root) == before

    exercise_cell(solved, "only_num").source += "\n# better"
    collect(course, PCA, [download({f"{LATE}/pca.ipynb": run_all(2)})])
    on_time, late = helpers.standing(course).story.attempts
    assert (on_time.days, late.days) == (0, 2)
    assert on_time.report == late.report and on_time.code != late.code
    assert submitted(course)[REPORT] == files[REPORT]

    for path in (course.file_store / "typeset").iterdir():  # as `forget` does
        path.unlink()
    assert not collect(course, PCA, [first]).changed


def test_in_a_repository_a_late_answer_leaves_the_code_on_time(course, solved, tmp_path):
    configure(course)
    repo = Repo(tmp_path / ADA, {"README.md": b"Mine"})
    repo.commit({"pca.ipynb": saved(solved)})
    answer(solved, "1-text").source = "Second thoughts."
    repo.commit({"pca.ipynb": saved(solved)}, helpers.AFTER)
    repo.git("clone", "-q", "--bare", ".", f"../bare/{ADA}.git")
    collect(course, PCA, [str(tmp_path / "bare" / f"{ADA}.git")])
    on_time, late = helpers.standing(course).story.attempts
    assert (on_time.days, late.days) == (0, 2)
    assert on_time.code == late.code and on_time.report not in (None, late.report)


def twice(notebook):
    notebook.cells.append(new_code_cell("def only_num(X, idx):\n    return X"))


def as_text(notebook):
    cell = exercise_cell(notebook, "only_num")
    notebook.cells[notebook.cells.index(cell)] = new_markdown_cell(cell.source)


def odd_output(notebook):
    cells = json.loads(saved(notebook))["cells"]
    odd = [cell | {"outputs": [7]} if cell["cell_type"] == "code" else cell for cell in cells]
    return json.dumps({"cells": odd}).encode()


def unmarked(notebook):
    rest = new_markdown_cell("## Timing\nThe rest of my answer.")
    notebook.cells.insert(notebook.cells.index(answer(notebook, "1-text")) + 1, rest)
    return saved(without_marks(notebook))


@pytest.mark.parametrize(
    ("mishap", "case"),
    [
        (twice, "several cells define `only_num`"),
        (as_text, "no code cell defines `only_num`"),
        (odd_output, "could not be made into a report"),
        (unmarked, "text may be missing"),
        (lambda notebook: saved(notebook)[:-50], "damaged"),
        (lambda notebook: saved(notebook) + b" " * 2**25, "larger than 30 MB"),
        (lambda notebook: saved(notebook) + b" " * MAX_FILE, "larger than 100 MB"),
    ],
)
def test_what_is_unclear_is_a_case_for_that_student_alone(course, download, solved, mishap, case):
    files = {
        f"{entry()}/pca.ipynb": mishap(solved) or saved(solved),
        f"{ZOES}/A4.py": helpers.solved("mine"),
    }
    [(student, said)] = cases_after(course, PCA, [download(files)]).items()
    assert student == ADA and case in said
    assert submitted(course, ZOE)


def test_an_export_or_the_other_notebook_is_a_case_only_without_the_real_one(
    course, download, solved, editions
):
    script = "\n\n".join(cell.source for cell in solved.cells if cell.cell_type == "code")
    wrong = {"pca.py": script, "pca.ipynb": saved(editions["ssc"])}
    files = {f"{entry()}/{name}": content for name, content in wrong.items()}
    said = cases_after(course, PCA, [download(files)])[ADA]
    assert "pca.py was refused: it is an export" in said
    assert "pca.ipynb was refused: it is the notebook of ssc" in said
    assert not submitted(course)
    files = {f"{LATE}/{name}": content for name, content in (wrong | {"a": saved(solved)}).items()}
    assert not cases_after(course, PCA, [download(files)])
    assert set(submitted(course)) == {CODE, REPORT, "pca.ipynb"}


def test_a_module_or_a_pdf_beside_it_makes_a_case_unless_the_notebook_is_blank(
    course, download, solved, blank
):
    own = {"A4.py": helpers.solved("mine"), "report.pdf": helpers.pdf()}
    files = {f"{who}/{name}": own[name] for who in (entry(), ZOES) for name in own}
    files |= {f"{entry()}/pca.ipynb": saved(solved), f"{ZOES}/pca.ipynb": saved(blank)}
    outcome = collect(course, PCA, [download(files)])
    [(student, said)] = cases_after(course, PCA).items()
    assert student == ADA and "report.pdf came with it" in said
    assert outcome.unused[ADA] == [f"from the notebook/{name}" for name in (CODE, REPORT)]
    assert (submitted(course, ZOE), outcome.unused[ZOE]) == (own, ["pca.ipynb"])


def test_typesetting_that_takes_too_long_is_a_case(course, download, solved, monkeypatch):
    monkeypatch.setattr(typesetting, "MAX_SECONDS", 0.01)
    source = download({f"{entry()}/pca.ipynb": saved(solved)})
    assert "takes more than" in cases_after(course, PCA, [source])[ADA]
    assert CODE in submitted(course)
    monkeypatch.undo()
    assert not cases_after(course, PCA, [source])


def test_a_mended_notebook_can_be_put_in_the_students_folder(course, download, solved):
    collect(course, PCA, [download({f"{entry()}/pca.ipynb": odd_output(solved)})])
    assert REPORT not in submitted(course)
    (course.submitted(ADA, "pca") / "mended.ipynb").write_bytes(saved(solved))
    collect(course, PCA)
    assert set(submitted(course)) == {CODE, REPORT, "pca.ipynb"}


def test_harmless_carelessness_leaves_the_code_as_it_was(blank, solved, tmp_path):
    def read(notebook):
        (tmp_path / "work.ipynb").write_bytes(saved(notebook))
        return read_submission(tmp_path, PCA)

    expected = read(with_code(blank, PCA))
    solved.cells.remove(cell_with(solved, "def start_here"))
    solved.cells += [new_code_cell(exercise_cell(n, "only_num").source) for n in (solved, blank)]
    solved.cells.append(new_code_cell('"""\ndef mean_impute(X): old\n"""\npca = 3'))
    solved.cells.reverse()
    assert read(without_marks(solved)) == expected
    assert (expected.notes, expected.flags) == (("Your code was found in work.ipynb.",), ())
    twice(solved)
    assert "several cells define `only_num`" in read(solved).flags[0]


def test_an_erased_student_leaves_no_report_behind(course, download, solved):
    answer(solved, "1-text").source = "Unmistakable words."
    collect(course, PCA, [download({f"{entry()}/pca.ipynb": saved(solved)})])
    report = submitted(course)[REPORT]
    a4_grade(course.root, "forget", ADA, "--yes")
    left = helpers.files_in(course.root).values()
    assert report not in left and not any(b"Unmistakable" in content for content in left)


def test_a_notebooks_answers_do_not_replace_a_real_report_unasked(course, download, solved):
    answer(solved, "1-text").source = "See my pdf."
    files = {f"{entry()}/A4_report.pdf": helpers.pdf(), f"{LATE}/pca.ipynb": saved(solved)}
    collect(course, PCA, [download(files)])
    assert "may replace the report" in helpers.standing(course).reason
    assert submitted(course)["A4_report.pdf"] == helpers.pdf()


def test_a_notebook_with_two_tries_was_collected_and_is_unclear(course, download, solved):
    twice(solved)
    collect(course, PCA, [download({f"{entry()}/pca.ipynb": saved(solved)})])
    assert helpers.standing(course).status == "unclear"
