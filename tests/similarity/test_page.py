"""The page of `similar`, in a browser."""

from benchmarks.similar import pdf
from tests.marking.helpers import ATTACK, a4_grade
from tests.similarity.helpers import STUB, body, hand_in, prose, similar

ADA, BOB = "s1000001", "s1000002"


def test_names_wait_until_asked_for_and_the_sides_stay_in_line(course, browser, tmp_path):
    (tmp_path / "roster.csv").write_text(f"id,name\n{ADA},Ada Voorbeeld\n{BOB},Bob Berg\n")
    a4_grade(course.root, "roster", tmp_path / "roster.csv")
    first, second = (f"def only_{n}(X):\n    {body(n, 8)}\n" for n in ("num", "other"))
    signed = f"# Voorbeeld, A4_{ADA} {ATTACK}\n"
    hand_in(course, ADA, STUB + signed + first + second, pdf([prose(1, 3), prose(0)]))
    longer = first.replace("part_", "a_name_so_long_that_the_line_has_to_wrap_")
    hand_in(course, BOB, STUB + second + "\n" * 9 + longer, pdf([prose(0)]))
    counts = similar(course)[f"{ADA} and {BOB}"].splitlines()[0]
    assert counts == "10 identical lines, 8 similar lines, 6 identical sentences"

    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto((course.root / "similar.html").as_uri())
    shown = page.inner_text("body")
    assert f"Hand-in 1 and Hand-in 2: {counts}" in shown and ATTACK in shown
    assert not any(word in shown for word in (ADA, BOB, "Voorbeeld"))
    page.get_by_label("Show names").check()
    shown = page.inner_text("body")
    assert f"{ADA} and {BOB}" in shown and "# Voorbeeld" in shown and "Hand-in 1" not in shown

    rows = page.locator("tr.identical, tr.similar").all()
    assert len(rows) == 10 + 8 + 6
    for row in rows:
        left, right = row.locator("td:not(.number)").all()
        assert left.bounding_box()["y"] == right.bounding_box()["y"]
        assert right.inner_text().replace("a_name_so_long_that_the_line_has_to_wrap_", "part_") == (
            left.inner_text()
        )
