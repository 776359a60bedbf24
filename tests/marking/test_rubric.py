"""Rubric items, from the master to the grade, also when another attempt takes a report's place."""

from dataclasses import replace
from datetime import datetime
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from a4.checks.pca import assignment as PCA
from a4kit.assignment import assignments
from a4kit.errors import A4Error
from grading.authoring.lessons import marking_guide
from grading.authoring.lessons.rubric import read_rubric, rubric_text
from grading.gradebook.kinds import Item
from grading.ledger.rebuild import load_standings
from grading.marking.page import Request, marking_page, reply_to
from grading.marking.saving import Change, Conflict
from grading.publishing.pages import page_renderer
from grading.reference import stub_source
from grading.rules.facts import Mark
from tests.gradebook.conftest import _enrolled, new_term, term, warm_pool  # noqa: F401
from tests.gradebook.helpers import ADA, BOB, CY
from tests.grades import load_marks, record_marks, submission_id

LAST = "question_9"  # four items of 0.5


def ask(course, action, marker="Kim", **fields):
    request = Request(action, LAST, marker, **fields)
    return reply_to(request, course, submission_id(course, PCA, ADA))


def apply_items(course, count, marker="Kim"):
    marking_page(course, submission_id(course, PCA, ADA), "")
    seen = ask(course, "open")
    items = [row["item"] for row in seen["items"]]
    mark = Mark(items=tuple(item.id for item in items[:count]), is_summed=True)
    change = Change(seen["id"], seen["version"], seen["work"], mark)
    save = partial(ask, course, "save", marker, changes=[change], rubric=seen["rubric"])
    save()
    return items, save


def test_an_item_may_have_a_sentence_for_students():
    source = (
        "Read it all first.\n\n- **0.5** Names\n  the cause.\n  - For students: Says\n    why.\n"
        "* **1** As before:\n  - with a list\n\n  and more.\n\nNo marks for guessing."
    )
    items, notes = read_rubric(source)
    assert items == (
        Item(0.5, "Names\nthe cause.", "Says why.", is_criterion=True),
        Item(1, "As before:\n- with a list\n\nand more.", is_criterion=True),
    )
    assert notes.split() == ["Read", "it", "all", "first.", "No", "marks", "for", "guessing."]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 8), st.lists(st.sampled_from(["a", "- **1** b", "$c$"])))))
def test_a_rubric_reads_back_as_it_was_written(rows):
    items = tuple(Item(n / 4, "\n".join(["x", *lines]), "", True) for n, lines in rows)
    assert read_rubric(rubric_text(items, "A note.")) == (items, "A note.")


@pytest.mark.parametrize("assignment", assignments().values(), ids=assignments())
def test_every_bundled_item_has_its_sentence(assignment):
    guides = marking_guide(assignment).values()
    assert all(item.sentence for guide in guides for item in guide.items)


def test_items_and_marker_follow_their_report(term):  # noqa: F811
    course = term.course
    term.collect(term.upload(0, code=8, report=0))
    term.settle()
    (first, *_, unused), _ = apply_items(course, 2)
    term.collect(term.upload(1, report=0))
    record_marks(course, PCA, {ADA: dict.fromkeys(range(1, 9), (1, ""))})
    apply_items(course, 1, "Lee")
    record_marks(course, PCA, {ADA: dict.fromkeys(range(1, 9), (0, ""))})
    assert ask(course, "open")["mark"]["marker"] == "Lee"

    moved = ask(course, "item", "Max", items=(first, replace(first, points=1)))["html"]
    assert "another version" in moved
    assert (term.rows()[ADA][LAST], term.grade()) == ("1.5", ("5.0", "final"))
    term.autograde()
    back = load_marks(course, PCA)[ADA][LAST]
    assert (back.score, len(back.items), back.marker) == (1.5, 2, "Kim")

    with pytest.raises(A4Error, match="Some answers have"):
        ask(course, "item", items=(replace(first, points=1), None))
    ask(course, "item", items=(unused, None))
    assert (term.rows()[ADA][LAST], len(ask(course, "open")["items"])) == ("1.5", 3)


def test_a_score_from_elsewhere_outranks_the_items(term):  # noqa: F811
    course = term.course
    term.collect(term.upload(0, code=8, report=0))
    term.autograde()
    (first, *_), save = apply_items(course, 2)
    save()  # as when the first reply was lost
    record_marks(course, PCA, {ADA: {9: (1.75, "")}})
    with pytest.raises(Conflict):
        save()
    ask(course, "item", items=(first, replace(first, points=0)))
    with pytest.raises(Conflict, match="became 0"):
        ask(course, "item", items=(first, replace(first, points=2)))
    assert term.rows()[ADA][LAST] == "1.75"


def test_a_team_comes_up_once_and_shares_its_items(term):  # noqa: F811
    course = term.course
    term.run("roster", term.file("t.csv", f"student_id,team\n{ADA},Owls\n{BOB},Owls\n"))
    term.collect(term.upload(0, code=8, report=0), term.upload(0, "Cy", code=8, report=0))
    term.autograde()
    assert ask(course, "open")["left"] == 2
    term.run("excuse", "pca", CY, "9")
    assert ask(course, "open")["left"] == 1

    (first, *_), _ = apply_items(course, 2)
    ask(course, "item", "Max", items=(first, replace(first, points=1)))
    for owner in (ADA, BOB):
        mark = load_marks(course, PCA)[owner][LAST]
        assert (mark.score, len(mark.items), mark.marker, mark.is_summed) == (1.5, 2, "Kim", True)
    term.run("forget", ADA, "--yes")
    assert len(load_marks(course, PCA)[BOB][LAST].items) == 2


def test_a_resit_is_marked_afresh(term):  # noqa: F811
    term.set_rules('[assignments.pca.resit]\nopens = "2023-06-01"\ndeadline = "2023-06-30"')
    term.collect(term.upload(0, code=8, report=0))
    term.settle()
    apply_items(term.course, 1)
    term.collect(term.upload(0, report=0, time=datetime(2023, 6, 20)))
    term.autograde()
    assert ask(term.course, "open")["left"] == 1
    term.mark()
    apply_items(term.course, 3, "Lee")
    assert (term.rows()[ADA][LAST], term.grade()) == ("1.5", ("5.0", "final"))


def test_feedback_speaks_to_a_student_who_has_been_graded(term, browser):  # noqa: F811
    term.collect(term.upload(2, report=9, files={"A4.py": stub_source(PCA).encode()}))
    term.settle()
    (term.course.submitted(ADA, "pca") / "timestamp.txt").write_text("2023-05-03 12:00:00 UTC")
    term.autograde()
    standings = load_standings(term.course, PCA)
    page = browser.new_page()
    page.set_content(page_renderer(standings)(standings.students[0]).decode())
    text = page.text_content("body")
    assert "2 days late" in text
    assert "not started" in text
    assert not [words for words in ("timestamp.txt", "save the file") if words in text]
