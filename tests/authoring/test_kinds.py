"""Every row of the authoring page's table, and the other kinds of exercise, in one assignment."""

import re
from types import SimpleNamespace

import matplotlib.pyplot as plt
import pytest

from grading.material import BUNDLED
from grading.programs import try_command
from tests.authoring.courses import IMPORTS, add_assignment, marked, scores
from tests.authoring.helpers import append, succeed
from tests.handout.helpers import read

TABLE = read(BUNDLED / "docs/authoring.md").split("| To test | In")[1].split("\n\n")[0]
ROWS = re.findall(r"^\| .+ \| `(.+)` \| `(.+)` \|$", TABLE, re.MULTILINE)

OPENING = f"{IMPORTS}import matplotlib.pyplot as plt\nfrom scipy import sparse\n"
PEOPLE = "name,income,rate\nAl,480000,0.7\nBo,520000,0.2\n"
DATA = """
people = pd.DataFrame({"income": [480_000.0, 520_000.0], "rate": [0.7, 0.2]}, ["Al", "Bo"])
X = np.array([[0.0], [9.0]])
y = np.array(["low", "high"])
X_new = np.array([[1.0], [2.0], [8.0]])
y_new = np.array(["low", "low", "high"])
"""
GRAPH = "sparse.coo_array(([1] * len(pairs), np.transpose(pairs)), (2, 2))"
NEAREST = "abs(X_new - X.T).argmin(axis=1)"

# For each header: the reference, another right answer, a wrong one, and what that is told.
ANSWERS = {
    "words(text)": (
        "return text.lower().split()",
        "return [word.lower() for word in text.split()]",
        "return text.split()",
        "result[0]: expected 'a', got 'A'",
    ),
    "counts(text)": (
        "return {c: text.count(c) for c in text}",
        "import collections; return collections.Counter(text[::-1])",
        "return dict.fromkeys(text, 1)",
        "result['a']: expected 2, got 1",
    ),
    "total(n)": (
        "return sum(range(n + 1))",
        "return n * (n + 1) / 2",
        "return sum(range(n + 1)) + 1",
        "expected 1125750, got 1125751",
    ),
    "root(x)": ("return x**0.5", "return 1.41", "return 1.4", "expected 1.414214, got 1.4"),
    "by_rate(people)": (
        "return people.sort_values('rate')",
        "return people.iloc[np.argsort(people.rate)]",
        "return people.sort_values('rate').set_axis(people.index)",
        "the label of row 0: expected 'Bo', got 'Al'",
    ),
    "due(day)": (
        "return day + timedelta(7)",
        "return date.fromordinal(day.toordinal() + 7)",
        "return day + timedelta(6)",
        "got datetime.date(2027, 2, 5)",
    ),
    "links(pairs)": (
        f"A = {GRAPH}; return A + A.T",
        f"A = {GRAPH}; return sparse.lil_matrix(A.T + A)",
        f"return {GRAPH}",
        "result[1, 0]: expected 1, got 0",
    ),
    "squares(n)": (
        "return [k * k for k in range(n)]",
        "return (np.arange(n) ** 2).tolist()",
        "return np.arange(n) ** 2",
        "Return a list.",
    ),
    "factor(n)": ("return 2", "return n // 2", "return 5", "Find a factor."),
    "joined(parts, gap=' ', end='')": (
        "return gap.join(parts) + end",
        "return f'{gap.join(parts)}{end}'",
        "return gap.join(parts)",
        "expected 'a b!', got 'a b'",
    ),
    "twice(f, x)": ("return f(f(x))", "x = f(x); return f(x)", "return f(x)", "f = <a function>"),
    "mean(values)": (
        "max(values); return sum(values) / len(values)",
        "import statistics; return statistics.mean(values)",
        "return 0",
        "expected the call to raise ValueError",
    ),
    "flip(a)": ("a.reverse()", "a[:] = a[::-1]", "return a[::-1]", "a[0]: expected 3, got 1"),
    "ordered(a)": ("return sorted(a)", "return np.sort(a)", "a.sort(); return a", "changed a"),
    "draw(y)": (
        "plt.plot(y); plt.xlabel('day'); plt.show(); return plt.gca()",
        "ax = plt.subplots()[1]; ax.plot(y); ax.set_xlabel('t'); return ax",
        "plt.plot(y); return plt.gca()",
        "Label the x axis.",
    ),
    "rolls(n)": (
        "return np.random.randint(1, 7, n)",
        "return np.random.default_rng(7).choice(6, n) + 1",
        "return np.random.randint(1, 6, n)",
        "Average 3.5.",
    ),
    "Stack(items)": (
        "return list(items)",
        "return type('Stack', (list,), {})(items)",
        "return items[::-1]",
        "expected 2, got 1",
    ),
    "richest(people)": (
        "return people.name[people.income.idxmax()]",
        "return people.sort_values('income').name.iloc[-1]",
        "return people.name[0]",
        "expected 'Bo', got 'Al'",
    ),
    "is_leap(year)": (
        "return year % 4 == 0 and year % 100 != 0 or year % 400 == 0",
        "import calendar; return calendar.isleap(year)",
        "return year % 4 == 0",
        "A private check fails",
    ),
    "slope()": ("return 3.5", "return 7 / 2", "return 3", "A private check fails"),
    "classify(X, y, X_new)": (
        f"return y[{NEAREST}]",
        f"return [str(y[n]) for n in {NEAREST}]",
        "return y[[0, 0, 0]]",
        "A private check fails",
    ),
}
IN_THE_TABLE = [header.partition("(")[0] for header in ANSWERS]

OTHERS = {
    "rates(people)": (
        "return people.copy()",
        "return people * 1",
        "return people.assign(rate=0)",
        "result['rate'].loc['Al']: expected 0.7, got 0",
        "exercise.expect('Keep the rates.', {'people': people})",
    ),
    "incomes(people)": (
        "return people.income",
        "return pd.Series(dict(people.income))",
        "return people.income.to_numpy()",
        "expected a Series, got an array",
        "exercise.expect('Keep the names.', {'people': people})",
    ),
    "letters(text)": (
        "return set(text)",
        "return frozenset(text)",
        "return set(text[1:])",
        "result lacks 'a'",
        "exercise.expect('Take them all.', {'text': 'abc'})",
    ),
    "find(items, x)": (
        "return items.index(x) if x in items else None",
        "return next((n for n, item in enumerate(items) if item == x), None)",
        "return -1",
        "expected None, got -1",
        "exercise.expect('It may be missing.', {'items': [1], 'x': 2}, {'items': [1], 'x': 1})",
    ),
    "gradient(f, x)": (
        "return (f(x + 1e-6) - f(x - 1e-6)) / 2e-6",
        "return (f(x + 1e-5) - f(x - 1e-5)) / 2e-5",
        "return f(x)",
        "f = <the function wave>",
        "def wave(x):\n    return np.sin(x)\n"
        "@exercise.check('Find the slope.')\n"
        "def waves(random):\n    yield {'f': wave, 'x': random.uniform()}",
    ),
    "shuffled(n)": (
        "return np.random.permutation(n)",
        "return list(range(n))[::-1]",
        "return 4",
        "the check cannot work with this result, a value of type int",
        "exercise.expect('Keep all.', {'n': 9}, judge=lambda r, case: len(set(r['result'])) == 9)",
    ),
    "guess(X_new)": (
        "return np.sign(X_new)",
        "return np.where(X_new > 0, 1, -1)",
        "return -np.sign(X_new)",
        "too few are right",
        "def judge(results, case):\n"
        "    assert np.mean(results['result'] == case.arguments['_y']) > 0.9, 'too few are right'\n"
        "@exercise.check('Get 90% right.', judge=judge)\n"
        "def points(random):\n"
        "    y = random.choice([-1, 1], 9)\n"
        "    yield {'X_new': y * random.uniform(1, 2, 9), '_y': y}",
    ),
    "above(values, limit)": (
        "return int(np.sum(values > limit))",
        "return sum(value > limit for value in values)",
        "return int(np.sum(values < limit))",
        "expected",
        "exercise = Exercise(29, 'Close calls', function='above', jumps=True)\n"
        "heights = np.linspace(1.5, 1.501, 400)\n"
        "exercise.expect('Mind a tie.', {'values': np.array([1.0, 2.0, 3.0, 4.0]), 'limit': 2.0})\n"
        "@exercise.check('Count them.')\n"
        "def samples(random):\n    yield {'values': random.choice(heights, 301), 'limit': 1.5005}",
    ),
}
EVERY = {header.partition("(")[0]: answers for header, answers in (ANSWERS | OTHERS).items()}
STARTER = '''

def product(values):
    """Multiply them."""
    result = 1
    for value in values:
        ### BEGIN SOLUTION
        result *= value
        ### END SOLUTION
    return result


class Empty(Exception):
    pass


class Queue:
    def take(self):
        # BEGIN SOLUTION
        raise Empty
        # END SOLUTION
'''


def module(choice):
    functions = (marked(header, each[choice]) for header, each in (ANSWERS | OTHERS).items())
    return OPENING + "".join(functions) + STARTER


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    course = tmp_path_factory.mktemp("kinds")
    lines = dict(zip(IN_THE_TABLE, (ours for _, ours in ROWS), strict=True))
    lines |= {name: each[4] for name, each in EVERY.items() if name not in lines}
    checks = {name: DATA + line for name, line in lines.items()}
    checks["product"] = "exercise.expect('Take them all.', {'values': [2, 3]}, {'values': []})"
    checks["Queue"] = "exercise.expect('A', probe=lambda Q: Q().take(), raises='Empty')"
    add_assignment(course, "kinds", module(0), checks, libraries="MATPLOTLIB, PANDAS, SCIPY")
    append(course / "a4/checks/kinds/people.csv", PEOPLE)
    for name, mistake in (("words", "capitals kept"), ("rates", "rates lost")):
        path = course / f"a4/checks/kinds/{name}.py"
        path.write_text(
            read(path).replace("function=", f"mistakes={{'{mistake}': '!'}}, function=")
        )
        [header] = (header for header in ANSWERS | OTHERS if header.startswith(name))
        page = f"## Wrong: {mistake}\n\n```python\ndef {header}: {EVERY[name][2]}\n```\n"
        append(course / f"solutions/answers/kinds/{name}.md", page)
    succeed(course, "a4-grade build")
    succeed(course, "a4-grade handout handout")
    right, wrong = scores(course, "kinds", module(1), module(2))
    return SimpleNamespace(course=course, right=right, wrong=wrong)


def at_home(kinds, source):
    (kinds.course / "handout/a4/kinds.py").write_text(source, encoding="utf-8")
    return try_command("a4 check", kinds.course / "handout").stdout


@pytest.mark.parametrize("name", EVERY)
def test_another_right_answer_passes_and_a_wrong_one_is_told_why(kinds, name):
    assert kinds.right[name]["score"] == 1, kinds.right[name]["message"]
    wrong = kinds.wrong[name]
    assert wrong["score"] < 1
    assert EVERY[name][3] in wrong["message"]
    assert not re.search(r"lambda|probe|assert|judge|_y\b", wrong["message"])


def test_the_form_beside_each_row_gives_the_same_verdicts(tmp_path, monkeypatch):
    assert len(ROWS) == TABLE.count("\n|") - 1
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: None)
    append(tmp_path / "people.csv", PEOPLE)
    for theirs, _ in ROWS:
        exec(module(1) + DATA + theirs, {"pytest": pytest})
        plt.close("all")
        with pytest.raises((AssertionError, pytest.fail.Exception)):
            exec(module(2) + DATA + theirs, {"pytest": pytest})
    plt.close("all")


def test_known_mistakes_are_recognised_in_text_and_in_tables(kinds):
    assert kinds.wrong["words"]["mistakes"] == ["capitals kept"]
    assert kinds.wrong["rates"]["mistakes"] == ["rates lost"]


def test_the_check_at_home_says_what_the_grader_says_of_all_that_is_public(kinds):
    assert f"{len(EVERY) + 2} of {len(EVERY) + 2} exercises pass" in at_home(kinds, module(1))
    said = at_home(kinds, module(2))
    for *_, told in (answers[:4] for answers in EVERY.values()):
        assert (told in said) == ("private" not in told)
    assert said.count("Grading adds 1 private check, worth 1 of 1 points.") == 4
    assert "hint" not in said


def test_starter_code_goes_out_and_is_no_work(kinds):
    stub = read(kinds.course / "a4/kinds.py")
    assert "    for value in values:\n        raise NotImplementedError" in stub
    assert "result *= value" not in stub
    assert "product: not started" in at_home(kinds, stub.replace("Multiply", "Multiply up"))
    assert kinds.right["product"]["score"] == kinds.right["Queue"]["score"] == 1


def test_verify_takes_all_of_it_straight_after_a_build(kinds):
    assert succeed(kinds.course, "a4-grade verify").count("✓ kinds") == len(EVERY) + 2
