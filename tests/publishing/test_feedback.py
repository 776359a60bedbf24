"""The students' pages, their zip file, and the class page."""

import zipfile

import pytest
from bs4 import BeautifulSoup

from a4.checks.pca import assignment as PCA
from grading.authoring.lessons import marking_guide
from grading.marking.markup import markdown, message
from grading.reference import solution_path, stub_source
from tests.marking.helpers import (
    ADA,
    ATTACK,
    BOB,
    CY,
    DEE,
    EVE,
    a4_grade,
    mark,
    nbgrader,
    replace_report,
    report_of,
    set_rules,
)


def page_of(course, student):
    path = course.root / "feedback" / student / "pca" / "pca.html"
    return BeautifulSoup(path.read_bytes(), "html.parser")


def assert_self_contained(page):
    assert not page.select("script, link, iframe, object, embed, [onerror]")
    assert all(element["src"].startswith("data:") for element in page.select("[src]"))
    assert "url(" not in page.style.text


def test_nbgrader_writes_one_page_with_scores_and_comments(marked):
    mark(
        marked, BOB, [1], f"Think of **variance**, $\\sigma^2$. {ATTACK} ![x](//example.org/x.png)"
    )
    nbgrader(marked.root, "generate_feedback", "pca")
    page = page_of(marked, BOB)
    assert page.select_one("#grade").text == "6.5"
    cards = [" ".join(card.text.split()) for card in page.select(".card")]
    assert len(cards) == 8 + 9
    assert "0 / 1" in cards[4]
    assert f"ValueError: {ATTACK}" in page.select(".card")[4].select("[style*=monospace]")[-1].text
    assert f"1 / 1 Think of variance, σ2. {ATTACK}" in cards[8]
    assert_self_contained(page)
    assert "We received no report" in page_of(marked, CY).text
    assert "We received no code" in page_of(marked, DEE).text
    files = {path.name for path in (marked.root / "feedback").rglob("*") if path.is_file()}
    assert files == {"pca.html", "timestamp.txt"}


def test_a_page_gives_nothing_away_until_the_answers_are_released(marked, api):
    guide = marking_guide(PCA)["question_1"]
    answers = [
        BeautifulSoup(markdown(text), "html.parser").text.strip()
        for text in (guide.rubric, guide.model_answer)
    ]
    stub = stub_source(PCA)
    reference = solution_path(PCA).read_text(encoding="utf-8").splitlines()
    private = [line.strip() for line in reference if line.strip() not in stub and len(line) > 30]
    private += [marked.secret.decode(), str(marked.root)]

    assert api.generate_feedback("pca")["success"]
    text = page_of(marked, BOB).text
    assert not [each for each in answers + private if each in text]

    set_rules(marked, pca="release_model_answers = true")
    assert api.generate_feedback("pca")["success"]
    page = page_of(marked, BOB)
    assert [each for each in answers + private if each in page.text] == answers
    assert_self_contained(page)


def test_a_page_shows_the_assignments_own_weights(marked, api):
    set_rules(marked, pca="weights = {code = 80, report = 20}")
    assert api.generate_feedback("pca", BOB)["success"]
    page = page_of(marked, BOB)
    assert page.select_one("#grade").text == "8.0"
    assert [row.td.text for row in page.select(".banner tr")] == ["Code, 80%", "Report, 20%"]


def test_a_page_is_never_stale(marked, api):
    def regenerated():
        assert api.generate_feedback("pca", BOB, force=False)["success"]
        return page_of(marked, BOB)

    assert regenerated().select_one("#grade").text == "6.5"
    mark(marked, BOB, [0])
    assert regenerated().select_one("#grade").text == "5.8"
    replace_report(marked, BOB)
    page = regenerated()
    assert "not final yet" in page.text
    assert not page.select("#grade")
    assert not (marked.root / "feedback" / ADA).exists()


def zipped(course, *options):
    said = a4_grade(course.root, "feedback", "pca", "--output", "feedback.zip", *options)
    with zipfile.ZipFile(course.root / "feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}, said


def test_the_zip_repeats_brightspaces_folders_for_final_grades_only(course):
    mark(course, ADA, [1] * 9)
    pages, said = zipped(course)
    assert list(pages) == [
        f"{who} - Mar 30, 2024 926 PM/A4_feedback.html"
        for who in (
            "41001-7702 - Ada Voorbeeld",
            "41003-7702 - Cy Codeonly",
            "41004-7702 - Dee Reportonly",
        )
    ]
    assert all(id_ in page for id_, page in zip((ADA, CY, DEE), pages.values(), strict=True))
    assert f"No final grade (unmarked).\n    {BOB}" in said
    assert EVE in said
    plain, _ = zipped(course, "--format", "plain")
    assert "no code and no report" in plain[f"A4_feedback_{EVE}.html"]


@pytest.mark.parametrize(
    ("platform", "start"),
    [
        ("canvas", "absenteve_5505_880123_"),
        ("moodle", "Eve Absent_3305_assignsubmission_file/"),
        ("moodle", "Eve Absent_3305_assignsubmission_file_"),
        ("brightspace", "41005-7702 - Eve Absent - Mar 30, 2024 926 PM - "),
    ],
)
def test_the_zip_repeats_the_names_of_other_downloads(course, api, platform, start):
    with zipfile.ZipFile(course.root / "other.zip", "w") as archive:
        archive.writestr(f"{start}A4_{EVE}.pdf", report_of(course, ADA).read_bytes() + b"\n")
    a4_grade(course.root, "collect", "pca", "other.zip")
    assert api.autograde("pca", EVE)["success"]
    pages, _ = zipped(course, "--format", platform)
    assert EVE in pages[f"{start}A4_feedback.html"]


def test_the_class_page_counts_scores_and_names_mistakes(marked):
    a4_grade(marked.root, "overview", "pca", "--output", "class.html")
    page = BeautifulSoup((marked.root / "class.html").read_bytes(), "html.parser")
    bins = [each.text for each in page.select(".histogram .spoken") if each.text[-3:] != ": 0"]
    assert bins == ["0 to 0.5: 3", "6.5 to 7: 1", "9.5 to 10: 1"]
    rows = [" ".join(row.text.split()) for row in page.select("#exercises tr, #questions tr")]
    assert "4. mean_impute 3 full marks 1.00 / 1" in rows
    assert f"{PCA.questions[1].heading} 1 full marks 1 some 1 no score yet 0.75 / 1" in rows
    assert "categorical columns kept" in [name.text for name in page.select("#mistakes strong")]
    assert ATTACK in page.text
    assert_self_contained(page)


def test_an_assignment_that_nobody_has_handed_in_yet(course):
    said = a4_grade(course.root, "export", "ssc", "--output", "grades.csv")
    assert "0 of 5 students have a final grade" in said
    assert "with 0 pages" in a4_grade(course.root, "feedback", "ssc", "--output", "feedback.zip")
    a4_grade(course.root, "overview", "ssc", "--output", "class.html")
    assert "Of the 0 students" in (course.root / "class.html").read_text(encoding="utf-8")
    said = a4_grade(course.root, "marks", "ssc", "--output", "marks.csv", code=1)
    assert "no report to mark" in said


def test_a_message_is_prose_with_its_evidence_in_monospace():
    page = BeautifulSoup(message("Failed\n  Use `<b>`.\n    x = `1`"), "html.parser")
    assert [code.text for code in page.select("code")] == ["<b>"]
    assert [line.text for line in page.select("[style*=monospace]")] == ["x = `1`"]
