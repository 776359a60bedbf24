import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from a4kit.notebooks.file import source_of
from a4kit.update.files import merge_file
from a4kit.update.notebook import merge_notebook

BASE = b"import a\n\n\ndef f():\n    'Doc.'\n    pass\n"


@pytest.mark.parametrize(
    ("mine", "new", "merged"),
    [
        ((b"a\n", b"a\nimport mine\n"), (b"t a", b"t b"), (b"t a\n", b"t b\nimport mine\n")),
        (
            (b"pass\n", b"pass\nm = 1\n"),
            (b"pass\n", b"pass\nn = 1\n"),
            (b"pass\n", b"pass\nm = 1\nn = 1\n"),
        ),
        (
            (b"pass", b"return 1"),
            (b"pass", b"assert a\n    pass"),
            (b"pass", b"assert a\n    return 1"),
        ),
        (
            (b"pass", b"return 1"),
            (b"Doc.", b"Better."),
            (b"Doc.'\n    pass", b"Better.'\n    return 1"),
        ),
    ],
    ids=["import", "both append", "a line above the stub", "docstring above the body"],
)
def test_changes_on_neighbouring_lines_both_apply(mine, new, merged):
    result = merge_file("m.py", BASE, BASE.replace(*mine), BASE.replace(*new))
    assert result == (BASE.replace(*merged), [])


def module(names, rate=2, doc="Doc", body="raise NotImplementedError"):
    stubs = (f"def {n}(x):\n    '{doc} {n}.'\n    {body.format(n)}\n" for n in names)
    return "\n\n".join([f"'A module.'\n\nRATE = {rate}\n", *stubs]).encode()


@given(
    st.just("abcd") | st.permutations("abcd") | st.permutations("abcdh"),
    st.lists(st.sampled_from("abcdef"), unique=True, min_size=1),
)
@settings(max_examples=100, deadline=None, derandomize=True)
def test_an_answer_stays_in_its_function_whatever_moves_comes_or_goes(my_order, corrected):
    mine, new = module(my_order, body="return '{}'"), module(corrected, 3, "Better")
    merged, notes = merge_file("m.py", module("abcd"), mine, new)
    exec(merged, found := {})
    assert all(found[name](0) == name for name in my_order)
    assert all(found[name].__doc__ == f"Better {name}." for name in corrected)
    assert merged.count(b"NotImplementedError") == len({*corrected} - {*my_order})
    assert found["RATE"] == 3 or "RATE = 3" in "".join(notes)
    assert my_order != "abcd" or (found["RATE"], notes) == (3, [])


def test_an_answer_follows_a_function_that_was_only_renamed():
    def renamed(source):
        return source.replace(b"def b(", b"def better(")

    base, mine = module("abc"), module("abc", body="return '{}'")
    assert merge_file("m.py", base, mine, renamed(base)) == (renamed(mine), [])


def test_a_correction_never_breaks_a_file_that_worked():
    base = b"def f():\n    a = 1\n    b = 2\n    c = 3\n    d = 4\n"
    mine = base.replace(b"    d = 4", b"    return c")
    merged, [note] = merge_file("m.py", base, mine, base.replace(b"    a = 1", b"        a = 1"))
    assert merged == mine
    assert "would break" in note


@pytest.mark.parametrize(
    ("base", "new"), [(None, BASE), (BASE, None), (BASE, BASE + b"x = 1\n")], ids=str
)
def test_a_file_that_cannot_be_merged_stays_the_students(base, new):
    mine = "answer = 42\n".encode("utf-16")
    merged, notes = merge_file("m.py", base, mine, new)
    assert merged == mine
    assert notes


def lesson(*texts):
    """Cells with the ids that a handout gives them: answers by name, all others by position."""
    cells = [
        {
            "cell_type": "markdown",
            "id": f"pca-{text}" if text.startswith("answer") else f"pca-section-{position}",
            "metadata": {"a4": {"role": "answer" if text.startswith("answer") else "lesson"}},
            "source": "*Your answer here.*" if text.startswith("answer") else text,
        }
        for position, text in enumerate(texts)
    ]
    return {"cells": cells}


def own(text):
    return {"cell_type": "markdown", "id": text, "metadata": {}, "source": text}


def texts(notebook):
    return [source_of(cell) for cell in notebook["cells"]]


def test_own_cells_travel_with_the_answer_above_them():
    base, mine = lesson("A", "answer1", "B", "C", "D"), lesson("A", "answer1", "B", "C", "D")
    mine["cells"][1]["source"] = "mine"
    mine["cells"].insert(2, own("more"))
    moved = merge_notebook(base, mine, lesson("B", "C", "D", "A", "answer1", "new"))
    assert texts(moved) == ["B", "C", "D", "A", "mine", "more", "new"]


def test_an_edit_follows_its_cell_when_the_ids_shift():
    mine = lesson("A", "B, edited", "C")
    merged = merge_notebook(lesson("A", "B", "C"), mine, lesson("new", "A", "B", "C"))
    assert texts(merged) == ["new", "A", "B, edited", "C"]


def test_a_deleted_cell_comes_back_only_when_it_is_corrected():
    merged = merge_notebook(lesson("A", "B", "C c"), lesson("A"), lesson("A", "B", "C c c"))
    assert texts(merged) == ["A", "C c c"]


NAMES = [*"ABCDE", "answer1", "answer2", "answer3"]
LESSONS = st.lists(st.sampled_from(NAMES), unique=True, min_size=1)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(LESSONS, LESSONS, st.data())
def test_no_edit_and_no_new_cell_is_ever_lost(old_texts, new_texts, data):
    base, mine, new = lesson(*old_texts), lesson(*old_texts), lesson(*new_texts)
    assert texts(merge_notebook(base, mine, new)) == texts(new)

    for index, cell in enumerate(mine["cells"]):
        if data.draw(st.booleans()):
            cell["source"] = f"typed {index}"
    mine["cells"] = data.draw(st.permutations([*mine["cells"], own("extra")]))
    assert merge_notebook(base, mine, base) == mine

    merged = merge_notebook(base, mine, new)
    assert set(texts(mine)) - set(texts(base)) <= set(texts(merged))
    assert set(texts(new)) - set(texts(base)) <= set(texts(merged))
    assert len({cell["id"] for cell in merged["cells"]}) == len(merged["cells"])
