"""Week by week: students get what is released, and nothing else."""

import base64
import io

import nbformat
from PIL import Image

from tests.authoring.courses import add_assignment, marked
from tests.authoring.helpers import append, refuse, snapshot, succeed
from tests.edition.test_writing import unpacked
from tests.handout.helpers import STUB_LINE, commit, git, read, replace

WEEKS = ("apples", "berries", "cherries")
HELPER = """
from pathlib import Path

PRICE = int((Path(__file__).parent / "data" / "{week}" / "price.txt").read_text())
"""
LESSON = """
# %% [markdown]
# ![](<Figures/{week} 1.png>)

# %%
# %%html
# <b>This is no Python.</b>
"""
CHECKS = """
exercise.expect("Pay for each.", {"n": 2})
exercise.expect("Hush.", {"n": 987654321}, private=True)
"""


def picture(shade):
    content = io.BytesIO()
    Image.new("L", (1, 1), shade).save(content, "png")
    return content.getvalue()


def add_week(course, number):
    week = WEEKS[number]
    solution = f'"""Count the cots."""\n\nfrom a4.{week}_shop import PRICE\n'
    add_assignment(
        course,
        week,
        solution + marked(f"cost_of_{week}(n)", "return n * PRICE"),
        {f"cost_of_{week}": CHECKS},
        number=number,
        lesson=LESSON.format(week=week),
        libraries="MATPLOTLIB," if number else "",
        files=(f"notebooks/{week}.csv",),
    )
    append(course / f"a4/{week}_shop.py", HELPER.format(week=week))
    append(course / f"a4/data/{week}/price.txt", str(number + 2))
    append(course / f"notebooks/{week}.csv", "a,b")
    append(course / f"tests/exercises/test_{week}_more.py", "")
    (course / "notebooks/Figures").mkdir(exist_ok=True)
    (course / f"notebooks/Figures/{week} 1.png").write_bytes(picture(number))


def history(repository):
    return git(repository, "log", "--all", "--patch", "--stat=999").lower()


def test_three_weeks_with_a_correction_reach_a_student_who_keeps_working(tmp_path):
    course, handout, home = tmp_path / "course", tmp_path / "handout", tmp_path / "home"
    for number in range(3):
        add_week(course, number)
    for number, week in enumerate(WEEKS):
        said = succeed(course, f"a4-grade handout ../handout --release {week}")
        assert f"Released: {week}." in said
        if number == 0:
            git(tmp_path, "clone", "handout", "home")
            assert "matplotlib==" in read(home / "pyproject.toml"), "a4/lesson.py needs it"
        else:
            succeed(home, "a4 update")
        replace(home / f"a4/{week}.py", STUB_LINE, "    return PRICE * n\n")
        if number == 1:
            commit(home)
            replace(course / "solutions/apples.py", "cots", "costs")
            append(course / "a4/checks/cherries/cost_of_cherries.py", "a draft that is no Python")
            assert "Not released: cherries." in succeed(course, "a4-grade handout ../handout")
            succeed(home, "a4 update")
            replace(course / "a4/checks/cherries/cost_of_cherries.py", "a draft", "# a draft")

        assert succeed(home, "a4 check").count("the public check passes") == number + 1
        assert (home / f"notebooks/Figures/{week} 1.png").read_bytes() == picture(number)
        assert {f"notebooks/{week}.csv", f"tests/test_{week}_more.py"} <= snapshot(home).keys()
        for text in map(history, (handout, home)):
            assert [each for each in WEEKS if each in text] == list(WEEKS[: number + 1])
            assert not [each for each in ("hush", "987654321", "n * price") if each in text]

    assert "Count the costs" in read(home / "a4/apples.py")
    assert git(handout, "log", "--format=%s").splitlines() == [
        "Release cherries",
        "Correct the handout",
        "Release berries",
        "Hand out the course",
    ]


def test_a_new_handout_has_all_and_keeps_what_it_holds_but_gains_no_draft(tmp_path):
    add_week(tmp_path, 0)
    add_week(tmp_path, 1)
    append(tmp_path / "a4/notes.txt", "for myself")
    said = succeed(tmp_path, "a4-grade handout handout")
    assert "Released: apples, berries." in said
    assert "a4/notes.txt" in said.partition("Left out")[2]

    before = snapshot(tmp_path / "handout")
    succeed(tmp_path, "a4-grade add week4")
    replace(tmp_path / "a4/checks/apples/__init__.py", "('notebooks/apples.csv',)", "()")
    assert "Not released: week4." in succeed(tmp_path, "a4-grade handout handout")
    assert snapshot(tmp_path / "handout").keys() == before.keys()
    assert "week4" not in history(tmp_path / "handout")

    succeed(tmp_path, "a4-grade build")
    succeed(tmp_path, "a4-grade notebook berries --output berries.ipynb")
    notebook = nbformat.read(tmp_path / "berries.ipynb", 4)
    carried = unpacked(notebook)
    assert "a4/data/berries/price.txt" in carried
    assert not [name for name in carried if "apples" in name or "week4" in name]
    assert f"data:image/png;base64,{base64.b64encode(picture(1)).decode()}" in str(notebook)


def test_a_missing_image_and_an_import_of_a_draft_are_refused(tmp_path):
    add_week(tmp_path, 0)
    add_week(tmp_path, 1)
    (tmp_path / "notebooks/Figures/berries 1.png").unlink()
    assert "no such image" in refuse(tmp_path, "a4-grade handout handout")
    append(tmp_path / "notebooks/apples.py", "\n# %%\nimport a4.berries\n")
    assert "a part of berries" in refuse(tmp_path, "a4-grade handout handout --release apples")
