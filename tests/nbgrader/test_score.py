"""`a4-grade score`"""

import json

from tests.nbgrader.helpers import REFERENCE, WRONG, run


def test_json_has_one_line_per_path_in_order(tmp_path):
    # The working directory is a student's, whose packages must not stand in for the grader's.
    for package in ("a4", "grading", "solutions"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").write_text("raise SystemExit('imported')")
    (tmp_path / "a4" / "reduction.py").write_text(REFERENCE, "utf-8")
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "mine.txt").write_text(WRONG, "utf-8")
    (tmp_path / "empty").mkdir()
    paths = ["./", "other/mine.txt", "empty", "other/mine.txt"]

    output = run("a4-grade", "score", "--json", *paths, cwd=tmp_path).stdout
    lines = [json.loads(line) for line in output.splitlines()]
    assert [(line["path"], line["score"]) for line in lines] == list(
        zip(paths, [8, 7, 0, 7], strict=True)
    )
    assert {(line["assignment"], line["max_score"]) for line in lines} == {("pca", 8)}
    assert lines[2]["file"] is None
    failed = lines[1]["exercises"][4]
    assert (failed["name"], failed["score"], failed["status"]) == ("only_num", 0, "failed")


def test_a_students_text_cannot_steer_the_terminal(tmp_path):
    escape = "\ndef only_num(X, non_num_idx):\n    raise ValueError('\\x1b]0;title\\x07 [bold]é')\n"
    (tmp_path / "A4.py").write_text(REFERENCE + escape, "utf-8")
    output = run(
        "a4-grade", "score", "A4.py", cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"}
    ).stdout
    assert output.startswith("A4.py: 7 of 8")
    assert "[bold]" in output
    assert output.replace("\n", "").isprintable()


def test_bad_arguments_are_named(tmp_path):
    assert "nowhere.py" in run("a4-grade", "score", "nowhere.py", cwd=tmp_path, code=2).stderr
    wrong = run("a4-grade", "score", ".", "--assignment", "pac", cwd=tmp_path, code=1)
    assert "Choose pca or ssc" in wrong.stderr
