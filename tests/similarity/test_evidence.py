"""Whom `similar` lists, and what it says of them."""

import shutil

from a4.checks.pca import assignment as PCA
from a4kit.report import render_pdf
from benchmarks.similar import pdf
from grading.authoring.lessons import marking_guide
from grading.reference import solution_with
from tests.marking.helpers import a4_grade
from tests.similarity.helpers import STUB, body, hand_in, module, prose, similar


def test_pairs_are_ranked_by_what_they_share_and_that_is_counted(course):
    remark, helper = f"# {prose('remark', 1)}\n", f"def helper(X):\n    {body('helper', 30)}\n"
    hand_in(course, "s1", module(1) + remark)
    hand_in(course, "s2", module(2) + remark)
    hand_in(course, "s3", module(3) + helper)
    hand_in(course, "s4", helper + module(4))
    hand_in(course, "s5", module(5) + "# keep the columns that hold numbers only\n")
    renamed = module(5).replace("part_", "step")
    hand_in(course, "s6", renamed + "# keep the columns that hold numbers only\n")
    hand_in(course, "s7", report=pdf([prose(7), prose("shared", 5)]))
    hand_in(course, "s8", report=pdf([prose("shared", 5), prose(8)]))
    found, lines = similar(course), module(5).count("\n    part_")
    assert list(found) == ["s5 and s6", "s3 and s4", "s7 and s8"]
    assert found["s5 and s6"].startswith(f"1 identical line, {lines} similar lines")
    assert 'the comment "keep the columns that hold numbers only"' in found["s5 and s6"]
    assert found["s3 and s4"] == "31 identical lines"
    assert found["s7 and s8"].startswith("5 identical sentences")
    assert f'the sentence "{prose("shared")[:60]}' in found["s7 and s8"]


def test_identical_files_are_named_however_short_or_common(course):
    for number in range(14):
        hand_in(course, f"s{10 + number}", module("common", functions=2))
    for student in ("s30", "s31"):
        hand_in(course, student, STUB, render_pdf(PCA, "", {}))
    for student in ("s40", "s41"):
        hand_in(course, student, report=b"%PDF with no text")
    expected = {f"s10 and s{11 + number}": "identical code files" for number in range(13)}
    assert similar(course, "--top", 1) == expected | {"s40 and s41": "identical reports"}


def test_what_a_whole_class_shares_by_chance_lists_nobody(course):
    """Each has a passage in common with each neighbour, as if from the same lecture."""
    for n in range(12):
        passages = [prose(f"lecture {each}", 5) for each in (n, (n + 1) % 12)]
        hand_in(course, f"s{10 + n}", report=pdf([*passages, prose({5: 0}.get(n, n), 30)]))
    assert list(similar(course)) == ["s10 and s15"]


def test_the_solutions_count_only_when_asked_for(course):
    answers = {q.number: marking_guide(PCA)[q.name].model_answer for q in PCA.questions[:4]}
    for student in ("s1", "s2"):
        code = f"{solution_with(PCA)}# {student}\n"
        hand_in(course, student, code, render_pdf(PCA, student, answers))
    hand_in(course, "s3", module(3))
    assert similar(course) == {}
    found = similar(course, "--reference")
    assert set(found) == {"s1 and s2", "s1 and the reference", "s2 and the reference"}


def test_earlier_years_count_but_not_among_themselves(course, tmp_path):
    for student, seed in {"s1": 1, "s2": 2, "old1": 1, "old2": 3, "old3": 3}.items():
        hand_in(course, student, f"# {student}\n{module(seed)}")
    (earlier := tmp_path / "last year").mkdir()
    for student in ("old1", "old2", "old3"):
        shutil.move(course.submitted(student, "pca").parent, earlier)
    assert list(similar(course, earlier)) == [f"s1 and {earlier / 'old1'}"]


def test_it_says_what_it_did_not_read_or_list(course):
    for number in range(4):
        hand_in(course, f"s{number}", f"# {number}\n{module(number // 2)}")
    hand_in(course, "s5", module(5) + 'def broken(:\n  """', b"%PDF damaged")
    said = a4_grade(course.root, "similar", "pca", "--top", 1)
    assert "To see all 2 pairs, add --top 2." in said and " 2. " not in said
    assert "No text could be read in the report of s5." in said
    assert "strong" not in said
