"""From a master to the two notebooks and the marking guide. No kernel is needed for these."""

import json
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import a4
from a4.checks.pca import assignment as PCA
from a4kit.assignment import assignments
from a4kit.errors import A4Error
from grading import material
from grading.authoring.lessons import instructor_notebook, marking_guide, student_notebook
from grading.reference import solution_path
from tests.authoring.helpers import canaries_in

each_lesson = pytest.mark.parametrize("assignment", assignments().values(), ids=assignments())
CANARY = "CANARY"
HELPERS = [
    file for name in ("figures", "ready") for file in Path(a4.__file__).parent.glob(f"{name}/*.py")
]


def master_text(assignment):
    return (material.masters_folder() / f"{assignment.name}.py").read_text(encoding="utf-8")


def with_canaries(assignment):
    """The master, with a canary in place of all that is tagged."""
    return canaries_in(master_text(assignment))


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """Builds the student's notebook from the given text instead of the real master."""
    folder = tmp_path_factory.mktemp("masters")
    shutil.copytree(material.masters_folder() / "targets", folder / "targets")

    def build(text, assignment=PCA):
        (folder / f"{assignment.name}.py").write_text(text, encoding="utf-8")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(material, "masters_folder", lambda: folder)
            return student_notebook(assignment)

    return build


@each_lesson
def test_both_versions_are_valid_and_come_out_the_same_each_time(assignment):
    for version in (student_notebook, instructor_notebook):
        notebook = version(assignment)
        ids = [cell.id for cell in notebook.cells]
        assert len(set(ids)) == len(ids)
        assert all(cell_id.startswith(f"{assignment.name}-") for cell_id in ids)
        nbformat.validate(notebook)
        assert notebook == version(assignment)


@each_lesson
def test_nothing_secret_shapes_the_student_version(assignment, build):
    assert build(with_canaries(assignment), assignment) == student_notebook(assignment)


@each_lesson
def test_no_given_cell_or_figure_holds_a_line_of_a_solution(assignment):
    source = solution_path(assignment).read_text(encoding="utf-8")
    regions = re.findall(r"# BEGIN SOLUTION\n(.*?)# END SOLUTION", source, re.DOTALL)
    lines = [line.split("#")[0].strip() for region in regions for line in region.splitlines()]
    # What follows "=" or "return" is the work; short ones such as len(X) say nothing.
    work = {re.sub(r"^(return|[\w, ]+ =) ", "", line) for line in lines}
    given_code = "\n".join(
        [cell.source for cell in student_notebook(assignment).cells if cell.cell_type == "code"]
        + [file.read_text(encoding="utf-8") for file in HELPERS]
    )
    telling = [line for line in work if len(line) > 22 and not re.fullmatch(r"[\w, ]+", line)]
    assert len(telling) > 10
    assert [line for line in telling if line in given_code] == []


@each_lesson
def test_each_question_has_its_heading_targets_and_empty_answer_cells(assignment):
    cells = student_notebook(assignment).cells
    for question in assignment.questions:
        prompt, *code, text = [c for c in cells if c.metadata.a4.get("question") == question.number]
        assert prompt.source.startswith(f"### {question.heading}\n")
        shown = re.findall(r"!\[.{30,}\]\(attachment:(.+)\)", prompt.source)
        assert shown == list(prompt.get("attachments", {}))
        assert len(shown) == question.plots <= len(code)
        assert all(cell.source == "# Your code here" for cell in code)
        assert (text.source, text.metadata.a4.role) == ("*Your answer here.*", "answer")
        assert cells[cells.index(text) + 1].source.startswith("#")


@each_lesson
def test_each_exercise_links_to_its_stub_and_is_followed_by_its_check(assignment):
    sources = [cell.source for cell in student_notebook(assignment).cells]
    for exercise in assignment.exercises:
        intro = sources[sources.index(f'import a4\na4.check("{exercise.name}")') - 1]
        assert intro.startswith(f"### Exercise {exercise.number}: {exercise.title}\n")
        assert f"(../a4/{assignment.module}.py)" in intro


@each_lesson
def test_each_given_cell_can_start_a_new_kernel(assignment):
    for cell in student_notebook(assignment).cells:
        is_given = cell.metadata.a4.role == "lesson" and cell.source != "# Your code here"
        if cell.cell_type == "code" and is_given:
            assert re.match(r"(#.*\n)?(import|%reload_ext) a4\b", cell.source), cell.id
            assert "jupyter" not in cell.metadata or cell.source.startswith("# "), cell.id


def test_a_cell_may_name_the_exercises_that_it_needs(build):
    named = build(
        master_text(PCA).replace("loadings(tumour", "# %%needs only_num\nloadings(tumour")
    )
    assert any(c.source.startswith("import a4.lesson  # needs only_num\nload") for c in named.cells)


@each_lesson
def test_the_guide_covers_every_question(assignment):
    guides = marking_guide(assignment)
    instructor = "\n".join(cell.source for cell in instructor_notebook(assignment).cells)
    assert list(guides) == [question.name for question in assignment.questions]
    for question, guide in zip(assignment.questions, guides.values(), strict=True):
        assert guide.prompt in instructor
        assert guide.rubric in instructor
        assert guide.model_answer.count("](data:image/png;base64,") == question.plots


def test_a_correction_keeps_the_ids_of_other_sections(build):
    heading = "# %% [markdown]\n# ## Missing values"
    corrected = build(master_text(PCA).replace(heading, f"# %%\nprint('new')\n\n{heading}"))
    kept = [cell for cell in corrected.cells if "print('new')" not in cell.source]
    assert kept == student_notebook(PCA).cells


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ('tags=["solution"]', 'tags=["soluton"]', "soluton"),
        ('tags=["solution"]', 'tag=["solution"]', "is marked"),
        ('tags=["solution"]', 'tags=["solution"', "is marked"),
        (' tags=["solution"]', "", "question 1 needs its .* model answer"),
        (' tags=["rubric"]', "", "question 1 needs its rubric"),
        (' tags=["target"]', "", "question 2 needs"),
        ('# %% [markdown] tags=["rubric"]', '# % [markdown] tags=["rubric"]', "damaged"),
        ("question=2 title=", "question=2 titel=", "question 2 is marked .*titel"),
        (" points=2", ' points="two"', "question 9 is marked"),
        (" bonus=true", " bonus=true plots=1", "question 6 is marked"),
        (" points=2", "", "question 9 has points=1, but its rubric adds up to 2"),
        ("**0.25** The component", "0.25 The component", "question 2 .* adds up to 0.75"),
        ("loadings(tumour", "# %%needs mean_imput\nloadings(tumour", "Did you mean 'mean_impute'"),
        ('tags=["scratch"]', 'tags=["solution"]', "belongs to no question"),
        (" question=3", " question=4", "the questions must be"),
        ('exercise="only_num"', 'exercise="only_nun"', "the exercises must be"),
        ("# ## New data\n", "# And another thing.\n", "must start with a heading"),
    ],
)
def test_a_mistake_in_the_master_is_named(build, right, wrong, complaint):
    assert right in master_text(PCA)
    with pytest.raises(A4Error, match=complaint):
        build(master_text(PCA).replace(right, wrong, 1))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.data())
def test_no_typo_in_a_tagged_marker_leaks(build, data):
    text = with_canaries(PCA)
    marker = data.draw(st.sampled_from(list(re.finditer(r"(?m)^# %%.*tags=.*$", text))))
    start = data.draw(st.integers(marker.start(), marker.end()))
    stop = data.draw(st.integers(start, marker.end()))
    typo = text[:start] + data.draw(st.text(' #%[]"=sx', max_size=2)) + text[stop:]
    try:
        notebook = build(typo)
    except A4Error:
        return
    # An ungraded example that lost its whole tag is simply given code.
    assert CANARY not in json.dumps(notebook) or "scratch" in marker[0]


def test_a_missing_target_says_how_to_draw_it(tmp_path, monkeypatch):
    (tmp_path / "pca.py").write_text(master_text(PCA), encoding="utf-8")
    monkeypatch.setattr(material, "masters_folder", lambda: tmp_path)
    with pytest.raises(A4Error, match="a4-grade build --targets"):
        student_notebook(PCA)
