"""The page says what was stored: in real browsers, through links, on a quick and a slow network."""

import random
import re
import shutil
from dataclasses import dataclass, replace

import pytest
import typst

from a4.checks.pca import assignment as PCA
from a4kit.report import render_pdf
from grading.course import Course
from grading.gradebook.database import connect, signed
from grading.gradebook.kinds import ITEMS
from grading.gradebook.rubric import load_rubric
from grading.gradebook.shown import NOT_FOUND
from grading.ledger.rebuild import load_standings
from grading.marking.desk import page_cache
from grading.marking.report import draw_report
from tests.grades import load_marks, submission_id
from tests.marking.helpers import (
    ADA,
    BOB,
    DEE,
    EVE,
    a4_grade,
    annotated,
    exported,
    marking_server,
    report_of,
)
from tests.marking.markers import Marker, Server, history

LAST = "question_9"  # four items of 0.5
BLANKS = "s0000010", "s0000011"
HIDDEN = [f"s000002{number}" for number in range(5)]


@dataclass
class LinkServer(Server):
    links: dict[str, str]

    def page_for(self, marker, student):
        return f"{self.links[marker]}submissions/{submission_id(self.course, PCA, student)}/"


def further_reports():
    """Two leave question 3 blank. The other five answer it, in a way that is easy to overlook."""
    blank = render_pdf(PCA, "", {})
    foreign = (
        "*Question 3* #box(rect(height: 3mm)) \\ *Question 4*",  # a formula as a picture
        "#place(bottom, float: true, rect(height: 4cm)) *Question 3* \\ *Question 4*",
        "*Question 3* \\ *Question 4* \\ Both have the same cause.",
    )
    hidden = [
        *(typst.compile(source.encode()) for source in foreign),
        annotated(blank, incremental=True),
        render_pdf(PCA, "", {2: "Five. For question 3, it is six."}),
    ]
    return dict.fromkeys(BLANKS, blank) | dict(zip(HIDDEN, hidden, strict=True))


@pytest.fixture(scope="module")
def _server(_autograded, browser, tmp_path_factory):
    """Eve is in Ada's team."""
    home = tmp_path_factory.mktemp("links")
    course, reports = Course(shutil.copytree(_autograded.root, home / "course")), further_reports()
    rows = [f"{ADA},Owls", f"{EVE},Owls", *(f"{student}," for student in reports)]
    (home / "teams.csv").write_text("\n".join(["student_id,team", *rows]))
    a4_grade(course.root, "roster", home / "teams.csv")
    for student, pdf in reports.items():
        course.submitted(student, "pca").mkdir(parents=True)
        report_of(course, student).write_bytes(pdf)
    for each in load_standings(course, PCA).students:
        if each.lead.report:
            draw_report(course.file_store / each.lead.report.file.digest, page_cache(course))
    shutil.copyfile(course.database, home / "unmarked.db")
    with marking_server(course.root, "--marker=Kim", "--marker=Lee") as links:
        yield LinkServer(course, links["Kim"].rsplit("/", 2)[0], "", links)


@pytest.fixture
def server(_server):
    shutil.copyfile(_server.course.root.parent / "unmarked.db", _server.course.database)
    return _server


@pytest.fixture(params=[0, 200], ids=["quick", "slow"])
def both(request, server, browser):
    made = [Marker(browser, server, name).delay(request.param) for name in server.links]
    yield made
    for marker in made:
        marker.page.context.close()
    assert not [surprise for marker in made for surprise in marker.surprises]


def scores(server, task):
    marks = load_marks(server.course, PCA).items()
    return {student: own[task].score for student, own in marks if own[task].score is not None}


def edit_item(marker, number, points=None):
    """Without `points`, remove it."""
    marker.click(f".item:nth-child({number}) .edit")
    if points is None:
        marker.click("#item-dialog [name=remove]")
    else:
        marker["[name=points]"].fill(points)
        marker.press("Enter")
    marker.press("Escape")


def test_a_save_stops_at_a_changed_rubric(both, server):
    kim, lee = both
    kim.open(ADA, LAST).type("i0.75\tAnother way\n5")
    edit_item(lee.open(BOB, LAST), 5)
    kim.hurry("\n12\n")
    assert "rubric was changed" in kim["#conflict"].inner_text()
    assert "Saved" not in kim["#status"].inner_text()
    assert scores(server, LAST) == {}

    kim.type("x12")
    edit_item(lee, 1, "0.25")
    kim.type("\n\n")
    assert (scores(server, LAST), kim["#mine"].inner_text()) == ({}, "0.75 · items 1, 2")
    kim.press("!")
    assert (server.stored(ADA, LAST).score, kim["#status"].inner_text()[-6:]) == (0.75, ": 0.75")


def test_no_key_is_lost_while_a_save_is_under_way(both, server):
    kim = both[0].open(BOB, LAST)
    kim.hurry("123\n" * 4)
    assert history(server.course, LAST) == [("Kim", 1.5)] * 4

    for key in [*"0.5cNot 1, bux", "Backspace", *"t 2.\nfAsk Lee\n*\n"]:
        kim.page.keyboard.press(key)
    kim.wait()
    assert history(server.course, LAST)[4:] == [("Kim", 0.5), ("Kim", 2)]
    kim.press("b")
    assert "Flagged. Ask Lee" in kim["#notices"].inner_text()
    kim.press("b")
    assert server.stored(kim.student, LAST).comment == "Not 1, but 2."


@pytest.mark.parametrize("both", [0], indirect=True)
def test_keys_behind_a_stopped_save_change_nothing_and_are_listed(both, server):
    kim, lee = (marker.open(BOB, LAST) for marker in both)
    lee.type("1\n")
    kim.delay(1500).hurry("2\n3!")
    assert kim["#problem"].inner_text().endswith("not used: 3!")
    assert (kim["#mine"].inner_text(), server.stored(BOB, LAST).marker) == ("0.5 · items 2", "Lee")


@pytest.mark.parametrize("both", [0], indirect=True)
def test_a_comment_that_is_typed_through_a_conflict_gives_no_commands(both, server):
    kim, lee = (marker.open(BOB, LAST) for marker in both)
    lee.type("1\n")
    kim.delay(200).page.keyboard.type("2\n1cAn example!\n", delay=100)
    kim.wait()
    assert kim["#problem"].inner_text().endswith("not used: 1cAn example! Enter")
    assert server.stored(BOB, LAST).marker == "Lee"


@pytest.mark.parametrize("both", [0], indirect=True)
def test_keys_that_edit_are_used_after_a_save_or_else_listed(both, server):
    kim = both[0].open(BOB, LAST).delay(700)
    for key in [*"1\ncok", "Home", *"Not ", "End", *" yet", "Control+Backspace", *"now\n"]:
        kim.page.keyboard.press(key)
    kim.wait()
    assert kim["#comment"].input_value() == "Not ok yet"
    assert kim["#problem"].inner_text().endswith("not used: Ctrl+Backspace now Enter")


@pytest.mark.parametrize("both", [0], indirect=True)
def test_keys_that_wait_for_a_save_are_listed_after_a_reload(both):
    kim = both[0].open(BOB, LAST).delay(1000)
    kim.page.keyboard.type("1\n2cWell argued")
    kim.reload()
    assert kim["#problem"].inner_text().endswith("not used: 2cWell argued")


def test_only_what_is_certainly_empty_gets_zero_and_its_words_go_with_that(both, server):
    kim = both[0].open(ADA, "question_3")
    kim.press("e")
    assert kim[".gap"].count() == 2
    kim.press("Enter")
    assert scores(server, "question_3") == dict.fromkeys(BLANKS, 0)
    assert server.stored(BLANKS[0], "question_3").comment == NOT_FOUND

    kim.open(BLANKS[0], "question_3").press("*")
    assert kim["#comment"].input_value() == ""
    kim.press("Enter")
    assert server.stored(BLANKS[0], "question_3").comment == ""


def test_a_conflict_names_who_reworded_the_comment(both):
    kim, lee = both
    kim.open(ADA, "question_3").type("*\n")
    lee.open(ADA, "question_3")["#comment"].fill("Reworded.")
    lee.press("Enter")
    kim.press("Control+z")
    assert "Lee changed this mark" in kim["#problem"].inner_text()


def test_a_group_of_zeros_gets_past_a_conflict_and_is_undone_after_a_reload(both, server):
    kim, lee = both
    kim.open(ADA, "question_3").press("e")
    lee.open(BLANKS[0], "question_3").type("*\n")
    kim.press("Enter")
    assert "Lee changed this mark" in kim["#problem"].inner_text()
    assert scores(server, "question_3") == {BLANKS[0]: 1, BLANKS[1]: 0}
    kim.reload()
    kim.press("Control+z")
    assert scores(server, "question_3") == {BLANKS[0]: 1}


def test_a_cleared_override_loses_its_reason(both, server):
    kim = both[0].open(BOB, "only_num")
    kim.type("0.5\n")
    assert "Give the reason" in kim["#problem"].inner_text()
    kim.type("Only a slip.\n")
    assert server.stored(BOB, "only_num").comment == "Only a slip."
    kim.open(BOB, "only_num").press("s", "Backspace", "Enter")
    stored = server.stored(BOB, "only_num")
    assert (stored.manual, stored.comment) == (None, "")
    assert kim.open(BOB, "only_num")["#comment"].input_value() == ""


def test_a_save_whose_reply_was_lost_can_be_undone_after_it_is_sent_again(both, server):
    kim = both[0].open(BOB, LAST)

    def lose_the_reply(route):
        if '"action":"save"' not in (route.request.post_data or ""):
            return route.fallback()
        route.fetch()
        return route.abort()

    kim.page.route("**/submissions/**", lose_the_reply)
    kim.press("1", "Enter")
    kim.page.unroute("**/submissions/**")
    assert server.stored(BOB, LAST).manual == 0.5
    kim.press("Enter", "Control+z")
    assert server.stored(BOB, LAST).manual is None


def test_history_names_whoever_changed_an_item(both, server):
    kim = both[0]
    kim.open(BOB, LAST).press("1", "Enter")
    with connect(server.course, write=True) as db, signed(db, "Lee"):
        item = load_rubric(db, "pca", LAST)[0]
        ITEMS.add(db, "pca", {f"{LAST}/{item.id}": replace(item, points=0.1)})
    load_standings(server.course, PCA)
    kim.open(BOB, LAST).type("cA remark.\n")
    said = a4_grade(server.course.root, "explain", "pca", BOB)
    assert re.findall(r"(\w+), question_9.*: 0.5 -> 0.1", said) == ["Lee"]


def test_a_teams_report_says_so_and_its_flag_is_everyones(both, server):
    kim, lee = both
    kim.open(ADA, LAST).type("fSeen before\n")
    lee.open(EVE, LAST)
    assert lee["#team"].inner_text() == "A team of 2"
    assert "Flagged. Seen before" in lee["#notices"].inner_text()
    rows = exported(server.course)
    assert [rows[student]["status"] for student in (ADA, EVE)] == ["flagged"] * 2
    assert lee.open(DEE, LAST)["#team"].inner_text() == ""


def test_going_back_reaches_every_answer_of_the_sitting(both):
    kim, opened = both[0].open(BOB, LAST), []
    for keys in ("1\n", "n", "0\n", "["):
        opened.append(kim.page.url)
        kim.type(keys)
    kim.reload()
    for address in reversed(opened):
        kim.press("b")
        assert kim.page.url == address


def test_a_link_leads_each_marker_to_an_answer_of_their_own(both, server):
    for marker in both:
        marker.page.goto(server.links[marker.name])
        marker.wait()
        assert marker["#marker"].inner_text() == marker.name
    assert len({marker.student for marker in both}) == 2
    for marker in both:
        marker.type("0\n")
    assert history(server.course, "question_1") == [("Kim", 0), ("Lee", 0)]


@pytest.mark.parametrize("both", [0], indirect=True)
def test_whatever_two_markers_do_a_reported_mark_is_the_stored_one(both, server):
    chance, outcomes = random.Random(0), set()
    for marker in both:
        marker.open(BOB, LAST)
    for _ in range(25):
        for marker in chance.sample(both, 2):
            act_at_random(marker, chance)
        saving = [marker for marker in both if marker["#task.changed"].count()]
        on_screen = [(each.student, float(each["#score"].input_value())) for each in saving]
        for marker in saving:  # at the same time
            marker.page.keyboard.press("Enter")
        for marker in saving:
            marker.wait()
        stored = scores(server, LAST)
        for marker, (student, score) in zip(saving, on_screen, strict=True):
            reported = marker["#status"].inner_text()
            if reported:
                assert float(reported.split()[2].rstrip(".")) == score == stored[student]
            else:
                reported = " ".join(marker["[role=alert]:visible"].all_inner_texts())
                assert "changed" in reported
            outcomes.update(re.findall("Saved|rubric was changed|changed this mark", reported))
        choice = chance.choice("x!")
        for marker in saving:
            marker.press("b" if marker["#status"].inner_text() else choice)
    assert len(outcomes) == 3


def act_at_random(marker, chance):
    match chance.choices(["items", "score", "edit", "add", "remove", "undo"], [6, 2, 1, 1, 1, 1]):
        case ["items"]:
            marker.hurry("0" + "".join(chance.sample("12345", chance.randrange(4))))
        case ["score"]:
            marker.type(f"s{chance.choice([0.25, 1, 1.75])}")
            marker.press("Escape")
        case ["edit"]:
            edit_item(marker, chance.randint(1, 2), chance.choice(["0.25", "0.5", "-0.5"]))
        case ["add"]:
            marker.type(f"i0.75\tWay {chance.randrange(100)}\n")
        case ["remove"] if marker[".item"].count() > 2:
            edit_item(marker, marker[".item"].count())
        case _:
            marker.press("Control+z")


def test_a_second_tab_shows_what_the_first_has_not_saved(both):
    kim = both[0].open(BOB, LAST)
    second = kim.page.context.new_page()
    second.goto(kim.page.url)
    second.wait_for_selector("body[aria-busy=false]")
    kim.press("1")
    second.wait_for_selector(".item:first-child .apply[aria-pressed=true]")
    assert second.input_value("#score") == "0.5"


def test_undo_says_which_unsaved_comment_it_took_back(both):
    kim = both[0].open(ADA, "question_3")
    kim.press("c")
    kim.type("Well argued")
    kim.press("Escape", "Control+z")
    assert "Its comment was: Well argued" in kim["body"].inner_text()


def test_full_marks_by_one_key_keep_a_deduction(both, server):
    kim = both[0].open(ADA, "question_3")
    kim.type("i-0.25\tno units\n3*\n")
    assert server.stored(ADA, "question_3").manual == 0.75
