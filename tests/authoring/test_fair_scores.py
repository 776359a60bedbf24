"""Tolerances, and the retry with the reference, on a lecturer's own exercises."""

import json

import nbformat
import pytest

from grading.reference import STUB_LINE
from tests.authoring.courses import add_assignment, marked, scores
from tests.authoring.helpers import append, refuse, succeed
from tests.handout.helpers import read, replace
from tests.lessons.helpers import Kernel

GIVEN = """
import random
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction

from pandas import Timestamp

Point = namedtuple("Point", "x y")


class BadInput(Exception):
    def __init__(self, text, place):
        super().__init__(text)
"""
SPARSE = "{'A': csr_array(([1, 2], [1, 0], [0, 2]))}, keeps_arguments=True"
SERIES = "{'s': pd.Series([1.0, 2.0])}, new_arrays=True"
REFUSING = "if not text:\n        raise BadInput('empty', 0)\n    return int(text)"
CATCHING = "try:\n        return parse(text)\n    except BadInput:\n        return 0"
HEARING = """
import contextlib, io
def heard(f, n):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        f(n)
    return printed.getvalue()
"""
SAVING = "{'text': 'a', 'path': 'out.txt'}"
# The reference, the check's case and options, and the student's answer if it differs.
EXERCISES = {
    "kelvin(c)": ("return c + 273.15", "{'c': 272908.6}, margin=0.01", "return c + 275"),
    "about(n)": ("return 10**n", "{'n': 7}, margin=1", "return 10**n + 50"),
    "cents(n)": ("return 123456.78 * n", "{'n': 1}, margin=0", "return 123457.0"),
    "earth(n)": ("return 6e24, 9.8", "{'n': 1}, tolerance=1e-6", "return 6e24, -500.0"),
    "price(n)": ("return Decimal('1999.99') * n", "{'n': 1}", "return Decimal('2000.00')"),
    "third(n)": ("return Fraction(n, 3)", "{'n': 1}", "return 0.333333"),
    "rough(n)": ("return Decimal(n) / 3", "{'n': 5}, margin=0.01", "return Decimal('1.67')"),
    "tally(day)": ("return {day: 1}", "{'day': date(2027, 1, 5)}", "return {Timestamp(day): 1}"),
    "most(A)": ("return A.toarray().max()", SPARSE, "return A.max()"),
    "bare(s)": ("return s.to_numpy(copy=True)", SERIES, "return s.to_numpy()"),
    "roll(n)": ("return random.randint(1, n)", "{'n': 1000}", "return -1"),
    "rolls(n)": ("return [roll(1000) for _ in range(n)]", "{'n': 3}, {'n': 2}", None),
    "apply(f)": ("return f(1)", "{'f': abs}", "return 0"),
    "plus(n)": ("return apply(abs) + n", "{'n': 1}", None),
    "flip(a)": ("a.reverse()\n    return a", "{'a': [1, 2]}, changes='a'", None),
    "flipped(a)": ("return flip(a[:])", "{'a': [1, 2]}, keeps_arguments=True", "return flip(a)"),
    "corner(n)": ("return Point(n, 2 * n)", "{'n': 1}", "return Point(n, n)"),
    "height(n)": ("return corner(n).y", "{'n': 1}", None),
    "parse(text)": (REFUSING, "{'text': ''}, raises='BadInput'", "return int(text)"),
    "or_zero(text)": (CATCHING, "{'text': ''}", None),
    "greet(n)": ("print('Hi', n)", "{'n': 'Bo'}, probe=heard", "print('hi', n)"),
    "twice(n)": ("greet(n), greet(n)", "{'n': 'Bo'}, probe=heard", None),
    "save(text, path)": ("return open(path, 'w').write(text)", SAVING, "return 0"),
    "save_two(text, path)": ("return save(text * 2, path)", SAVING, None),
    "load(path)": ("return open(path).read()[:40]", "{'path': '/dev/null'}", "return 0"),
    "spy(n)": ("return n", "{'n': 'a'}", "return load('COURSE/solutions/week.py')"),
    "work_out(text)": ("return eval(text)", "{'text': '1 + 1'}", "return 0"),
    "ask(n)": ("return n", "{'n': 1}", "return work_out('slope()')"),
    "turn(a)": ("a.reverse()", "{'a': [1, 2]}, changes='a'", "a.sort()"),
    "turn_too(a)": ("turn(a)", "{'a': [1, 2]}, changes='a'", None),
    "evens(n)": ("yield from range(0, n, 2)", "{'n': 5}, probe=lambda f, n: [*f(n)]", "yield 1"),
    "sum_evens(n)": ("return sum(evens(n))", "{'n': 5}", None),
    "slope()": ("return 4217", "", "return 1"),
    "predict(x)": ("return slope() * x", "{'x': 3}, private=True", None),
    "rises(x)": ("return predict(x) > 0", "{'x': 1}", "return predict(x)"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    course = tmp_path_factory.mktemp("fair")
    right = GIVEN + "".join(marked(head, own[0]) for head, own in EXERCISES.items())
    wrong = GIVEN + "".join(marked(head, own[2] or own[0]) for head, own in EXERCISES.items())
    checks = {h.partition("(")[0]: f"exercise.expect('A', {e[1]})" for h, e in EXERCISES.items()}
    checks["most"] = f"from scipy.sparse import csr_array\n{checks['most']}"
    for name in ("greet", "twice"):
        checks[name] = f"{HEARING}\n{checks[name]}"
    wrong = wrong.replace("COURSE", course.as_posix())
    add_assignment(course, "week", right, checks, libraries="MATPLOTLIB, PANDAS, SCIPY")
    succeed(course, "a4-grade build")
    reference, student = scores(course, "week", right, wrong.replace("return 1\n", "return 7\n"))
    assert {each["score"] for each in reference.values()} == {1}
    assert not (course / "out.txt").exists()
    return student


def test_a_stand_in_prints_where_the_answer_does(results):
    assert (results["greet"]["score"], results["twice"]["score"]) == (0, 1)


@pytest.mark.parametrize("name", ["save_two", "spy", "ask", "turn_too", "sum_evens"])
def test_a_stand_in_that_cannot_help_is_not_spoken_of_and_gives_nothing_away(results, name):
    said = json.dumps(results[name])
    assert results[name]["score"] == 0
    assert not any(text in said for text in ("costs only once", "import random", "4217"))


@pytest.mark.parametrize("name", ["kelvin", "about", "cents", "earth", "price", "third"])
def test_a_margin_or_an_exact_number_gets_no_share_on_top(results, name):
    assert results[name]["score"] == 0


@pytest.mark.parametrize("name", ["rough", "tally", "most"])
def test_another_right_answer_passes(results, name):
    assert results[name]["score"] == 1


def test_starter_code_earns_nothing_in_any_edition_or_company(tmp_path):
    guard = "def area(n):\n    if n < 0:\n        raise ValueError('negativ')\n"
    solution = guard + "    # BEGIN SOLUTION\n    return n * n\n    # END SOLUTION\n"
    checks = "exercise.expect('A', {'n': 2})\nexercise.expect('B', {'n': -1}, raises=ValueError)"
    add_assignment(tmp_path, "week", solution, {"area": checks})
    succeed(tmp_path, "a4-grade build")
    stub = read(tmp_path / "a4/week.py")
    replace(tmp_path / "solutions/week.py", "negativ", "negative")
    succeed(tmp_path, "a4-grade build")
    for result in scores(tmp_path, "week", stub, f"{stub}\nprint('hi')\n"):
        assert (result["area"]["status"], result["area"]["score"]) == ("not started", 0)


def test_a_view_of_a_series_is_no_new_array(results):
    assert "shares its memory with s" in results["bare"]["message"]


def test_a_retry_draws_what_the_reference_drew(results):
    assert (results["roll"]["score"], results["rolls"]["score"]) == (0, 1)


def test_a_retry_that_cannot_help_is_not_the_students_error(results):
    assert "expected 2, got 1" in results["plus"]["message"]


def test_a_retry_hides_no_change_to_an_argument(results):
    assert (results["flip"]["score"], results["flipped"]["score"]) == (1, 0)


def test_a_mistake_costs_once_with_the_modules_own_classes(results):
    names = "corner", "height", "parse", "or_zero"
    assert [results[name]["score"] for name in names] == [0, 1, 0, 1]


def test_a_private_value_is_not_lent_through_another_exercise(results):
    assert "expected True, got 7" in results["rises"]["message"]
    assert "4217" not in json.dumps(results)


def test_a_public_record_may_not_answer_a_private_check(tmp_path):
    checks = """
    exercise.expect("Two labels.", {"n": 2}, judge=lambda r, c: len(r["result"]) == 2)
    exercise.expect("The right ones.", {"n": 2}, private=True)
    """
    add_assignment(tmp_path, "week", marked("label(n)", "return ['cat'] * n"), {"label": checks})
    assert "Give the public check other arguments" in refuse(tmp_path, "a4-grade build")
    replace(tmp_path / "a4/checks/week/label.py", "2}, private", "3}, private")
    succeed(tmp_path, "a4-grade build")


def test_an_answer_that_needs_an_earlier_module_is_told_so(tmp_path):
    for number, name in enumerate(("one", "two"), 1):
        checks = {name: "exercise.expect('A', {'n': 1})"}
        add_assignment(tmp_path, name, marked(f"{name}(n)", "return n"), checks, number=number)
    succeed(tmp_path, "a4-grade build")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/TWO.py").write_text("from a4.one import one\ndef two(n): return one(n)\n")
    said = succeed(tmp_path, "a4-grade score --assignment two in/TWO.py")
    assert "hand in your a4/one.py with it" in said


def test_a_helper_that_students_write_is_in_the_next_exercises_cell(tmp_path):
    solution = marked("_half(n)", "return n / 2") + marked("tax(n)", "return _half(n)")
    add_assignment(tmp_path, "week", solution, {"tax": "exercise.expect('A', {'n': 1})"})
    succeed(tmp_path, "a4-grade build")
    succeed(tmp_path, "a4-grade notebook week --output week.ipynb")
    notebook = nbformat.read(tmp_path / "week.ipynb", 4)
    [cell] = [cell for cell in notebook.cells if "def _half" in cell.source]
    assert cell.cell_type == "code" and "def tax" in cell.source
    cell.source = solution
    nbformat.write(notebook, tmp_path / "week.ipynb")
    [exercise] = json.loads(succeed(tmp_path, "a4-grade score --json week.ipynb"))["exercises"]
    assert exercise["score"] == 1


def test_a_declared_folder_takes_no_private_data_along(tmp_path):
    checks = {"one": "exercise.expect('A', {'n': 1})\nexercise.expect('B', {'n': 2}, private=True)"}
    solution, files = marked("one(n)", "return n"), ("a4/checks/week/data",)
    add_assignment(tmp_path, "week", solution, checks, files=files)
    append(tmp_path / "a4/checks/week/data/hidden.json", "{}")
    assert "name each public file by itself" in refuse(tmp_path, "a4-grade build")


def test_a_figure_outlives_any_number_of_calls_of_show(tmp_path):
    solution = "import matplotlib.pyplot as plt\n" + marked("draw(y)", "plt.plot(y); plt.show()")
    checks = """
    import matplotlib.pyplot as plt

    cases = [{"y": [n, 1]} for n in range(25)]
    exercise.expect("A line.", *cases, probe=lambda draw, y: [draw(y), len(plt.gca().lines)])
    """
    add_assignment(tmp_path, "week", solution.replace("; plt.show()", ""), {"draw": checks})
    succeed(tmp_path, "a4-grade build")
    assert scores(tmp_path, "week", solution)[0]["draw"]["score"] == 1


def test_the_one_notebook_has_given_code_that_is_made_from_an_exercise(tmp_path):
    solution = marked("double(x)", "return 2 * x") + "\n\nWAYS = {'double': double}\n"
    add_assignment(tmp_path, "week", solution, {"double": "exercise.expect('A', {'x': 1})"})
    succeed(tmp_path, "a4-grade build")
    succeed(tmp_path, "a4-grade notebook week --output out/week.ipynb")
    with Kernel(tmp_path / "out") as kernel:
        kernel.run(nbformat.read(tmp_path / "out/week.ipynb", 4))
        for factor in (3, 2):
            kernel.execute(f"def double(x):\n    return {factor} * x")
            assert kernel.value("WAYS['double'](1)") == factor


def test_a_corrected_constant_reaches_a_notebook_that_was_collected_before(tmp_path):
    solution = "RATE = 30\n" + marked("tax(x)", "return RATE * x")
    add_assignment(tmp_path, "week", solution, {"tax": "exercise.expect('A', {'x': 1})"})
    succeed(tmp_path, "a4-grade build")
    succeed(tmp_path, "a4-grade notebook week --output blank.ipynb")
    succeed(tmp_path, "a4-grade init course")
    answered = read(tmp_path / "blank.ipynb").replace(STUB_LINE, "return x * RATE")
    append(tmp_path / "download/s1/week.ipynb", answered)
    succeed(tmp_path / "course", "a4-grade collect week ../download")

    replace(tmp_path / "solutions/week.py", "RATE = 30", "RATE = 3")
    succeed(tmp_path, "a4-grade build")
    assert "Nothing changed" in succeed(tmp_path / "course", "a4-grade collect week ../download")
    said = succeed(tmp_path, "a4-grade score --assignment week course/submitted/s1/week")
    assert "1 of 1" in said


def test_a_second_try_copes_with_lazy_annotations_and_tables_that_are_filled_in_steps(tmp_path):
    given = (
        "from __future__ import annotations\nfrom dataclasses import dataclass\n"
        "@dataclass\nclass Point:\n    x: int\nRATES = []\nRATES.append(11)\n"
    )
    functions = marked("double(x)", "return 2 * x") + marked("tax(x)", "return double(sum(RATES))")
    checks = dict.fromkeys(("double", "tax"), "exercise.expect('A', {'x': 1})")
    add_assignment(tmp_path, "week", given + functions, checks)
    succeed(tmp_path, "a4-grade build")
    wrong = given + functions.replace("2 * x", "3 * x")
    own_table = wrong.replace("(11)", "(5)\nRATES.append(12)").replace("sum(RATES)", "RATES[1] - 1")
    for results in scores(tmp_path, "week", wrong, wrong.replace("(11)", "(10)"), own_table):
        assert [each["score"] for each in results.values()] == [0, 1]


def test_the_build_asks_what_a_float_beside_a_huge_one_means(tmp_path):
    checks = {"earth": "exercise.expect('A', {'n': 1})"}
    add_assignment(tmp_path, "week", marked("earth(n)", "return 6e24, 9.8"), checks)
    assert "so small a share of another" in refuse(tmp_path, "a4-grade build")


def test_doing_nothing_earns_nothing_and_a_probes_error_is_not_the_students(tmp_path):
    solution = marked("clean(a)", "a[:] = [x for x in a if x > 0]") + marked("pair(x)", "return x")
    checks = {
        "clean": "exercise.expect('A', {'a': [1, -2]}, changes='a')\n"
        "exercise.expect('B', {'a': [1]}, changes='a')",
        "pair": "exercise.expect('C', {'x': [1, 2]}, probe=lambda pair, x: pair(x)[1])",
    }
    add_assignment(tmp_path, "week", solution, checks)
    succeed(tmp_path, "a4-grade build")
    answer = "def clean(a): pass\ndef pair(x): return []\nclass Oops(Exception): pass\n"
    [results] = scores(tmp_path, "week", answer)
    assert (results["clean"]["score"], results["clean"]["status"]) == (0, "not started")
    assert "the check cannot work with your function" in results["pair"]["message"]
