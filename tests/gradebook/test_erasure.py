from tests.gradebook.helpers import ADA, BOB, CY, ROSTER, code, report, traces


def test_no_byte_of_a_forgotten_student_stays_or_comes_back(term):
    download = term.upload(
        1, files={f"A4_{ADA}.py": code(8, "her own words"), "report.pdf": report(9)}
    )
    term.collect(download, term.upload(0, "Bob", code=8, report=4.5))
    term.set_rules(
        f'[assignments.pca.extensions]\n{ADA} = "2023-05-03"  # ill\n{CY} = "2023-05-04"'
    )
    term.settle()
    term.run("rule", "pca", ADA, "9", "--reason", "a private matter")
    term.run("feedback", "pca", "--output", "pages.zip")
    term.run("marks", "pca", "--output", "sheet.xlsx")
    term.export()
    words = ("1000001", "Voorbeeld", "ada@example", "41001-", "her own words", "a private matter")
    assert all(traces(term.root, word) for word in words)

    term.run("forget", ADA, code=1)  # nobody said yes
    assert "sheet.xlsx" in term.run("forget", ADA, "--yes").partition("yourself")[2]
    (term.root / "sheet.xlsx").unlink()
    assert traces(term.root, *words) == []
    term.run("roster", term.file("roster.csv", ROSTER))
    assert "erased: 2" in term.collect(download, term.zip({f"{ADA}/A4.py": code(8)}))
    assert traces(term.root, *words) == []
    assert {id_: row["grade"] for id_, row in term.rows().items()} == {BOB: "7.0", CY: "0.0"}
    assert CY in (term.root / "course.toml").read_text()

    term.nbgrader("db", "student", "add", ADA)
    term.collect(download)
    assert traces(term.root, "her own words")


def test_a_member_who_is_let_back_gets_no_zero_beside_the_teams_work(term):
    teams = term.file("t.csv", f"student_id,team\n{ADA},Owls\n{BOB},Owls\n")
    term.run("roster", teams)
    term.collect(term.upload(0, code=8, report=9))
    term.settle()
    assert term.grade() == ("10.0", "final")
    term.run("forget", ADA, "--yes")
    term.nbgrader("db", "student", "add", ADA)
    term.run("roster", teams)
    assert term.grade()[0] == "" and term.grade(BOB) == ("10.0", "final")
    term.follow(term.export(), "collect pca --update-teams")
    assert term.grade() == ("10.0", "final")


def test_a_team_keeps_its_work_and_marks(term):
    term.run("roster", term.file("t.csv", f"student_id,team\n{ADA},Owls\n{BOB},Owls\n"))
    term.collect(term.upload(0, code=8, files={f"A4_{ADA}_{BOB}.pdf": report(9)}))
    term.settle()
    assert f"pca, with {BOB}" in term.run("forget", ADA, "--yes")
    term.collect()
    term.autograde()
    assert term.grade(BOB) == ("10.0", "final")
    assert traces(term.root, "1000001", "Voorbeeld") == []
