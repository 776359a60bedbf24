"""What `%reload_ext a4.lesson` does for a student, in one real kernel."""

import re
from uuid import uuid4

import pytest

from a4.checks.pca import assignment as PCA
from grading.reference import stub_source
from tests.lessons.helpers import Kernel, pictures_of, student_copy, text_of

BLANK = stub_source(PCA)
ONLY_NUM = "\n\ndef only_num(X, non_num_idx):\n    return np.delete(X, non_num_idx, axis={})\n"
RIGHT, WRONG = BLANK + ONLY_NUM.format(1), BLANK + ONLY_NUM.format(0)
CALL = "reduction.only_num(np.array([[1, 2], [3, 4]]), [0])"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("student")


@pytest.fixture(scope="module")
def kernel(folder):
    # The file is broken from the start, which an ordinary import would not survive.
    student_copy(folder, PCA).write_text(BLANK + "\ndef only_num(X:\n")
    with Kernel(folder) as kernel:
        kernel.execute(
            "%reload_ext a4.lesson\nimport numpy as np\nfrom a4 import reduction\n"
            "from a4.lesson import Slider, board, predict, sliders"
        )
        yield kernel


@pytest.fixture
def save(folder, kernel):
    """Saves a file, and returns what the next cell says about it."""

    def save(source, name="reduction.py"):
        (folder / "a4" / name).write_text(source, encoding="utf-8")
        return text_of(kernel.execute("pass"))

    return save


def test_each_saved_edit_is_picked_up(kernel, save):
    # Same length, same second: a reload that trusted cached bytecode would miss the change.
    assert save(WRONG) == ""
    assert kernel.value(CALL) == [[3, 4]]
    assert save(RIGHT) == ""
    assert kernel.value(CALL) == [[2], [4]]


def test_an_answer_need_not_be_a_def(kernel, save):
    save(BLANK + "\nimport functools\nonly_num = functools.partial(np.delete, axis=1)\n")
    assert kernel.value(CALL) == [[2], [4]]


def test_a_deleted_function_is_gone(kernel, save):
    save(RIGHT + "\ndef extra():\n    return 1\n")
    assert kernel.value("reduction.extra()") == 1
    save(RIGHT)
    assert kernel.value("hasattr(reduction, 'extra')") is False


@pytest.mark.parametrize("statement", ["import mine", "from . import mine", "from a4 import mine"])
def test_an_edit_to_the_students_own_module_is_picked_up(kernel, save, statement):
    save("AXIS = 0\n", "mine.py")
    save(f"{BLANK}\n{statement}\n{ONLY_NUM.format('mine.AXIS')}")
    assert kernel.value(CALL) == [[3, 4]]
    save("AXIS = 1\n", "mine.py")
    assert kernel.value(CALL) == [[2], [4]]


def test_a_syntax_error_is_reported_once_and_costs_one_function(kernel, save):
    source = RIGHT + "\ndef mean_impute(X_train, X_test)\n    return X_train, X_test\n"
    said = save(source)
    assert f"a4/reduction.py, line {len(source.splitlines()) - 1}: expected ':'" in said
    assert "`mean_impute` does not" in said
    assert save(source) == ""
    assert kernel.value(CALL) == [[2], [4]]


def test_running_the_first_cell_again_says_nothing_and_doubles_nothing(kernel, save):
    save(RIGHT)
    assert kernel.execute("%reload_ext a4.lesson") == []
    assert save(RIGHT + "\ndef mean_impute(\n").count("The rest works") == 1


def test_pasted_notebook_lines_do_no_harm(kernel, save):
    said = save(f"%matplotlib inline\n{RIGHT}\nprint(only_num(X, [0]))\n")
    assert "name 'X' is not defined\nThe rest works" in said
    assert kernel.value(CALL) == [[2], [4]]
    assert "notebook commands" in text_of(kernel.execute("import a4; a4.check('only_num')"))


def test_a_missing_file_says_how_to_get_it_back(kernel, save, folder):
    (folder / "a4" / "reduction.py").unlink()
    assert "git restore a4/reduction.py" in text_of(kernel.execute("pass"))
    save(RIGHT)
    assert kernel.value(CALL) == [[2], [4]]


def test_a_traceback_quotes_the_line_as_last_saved(kernel, save):
    for word in ("first", "second"):
        save(BLANK + ONLY_NUM.format(f"int({word!r})"))
        [error] = kernel.execute(CALL, allow_errors=True)
        quoted = "".join(error.traceback[:-1])
        assert "np.delete" in re.sub(r"\x1b\[[\d;]*m", "", quoted)
        assert word in quoted


def given(code):
    return f"import a4.lesson\n{code}"


def test_a_statement_that_never_ends_does_not_hang_the_kernel(kernel, save):
    # A lower limit than the course's, so that this test need not wait for that.
    kernel.execute(
        "from a4kit.assignment import find_assignment\n"
        "object.__setattr__(find_assignment('pca'), 'cpu_seconds', 1)"
    )
    said = save(f"{BLANK}\nwhile True:\n    pass\n{ONLY_NUM.format(1)}")
    kernel.execute("object.__setattr__(find_assignment('pca'), 'cpu_seconds', 10)")
    assert f"line {len(BLANK.splitlines()) + 2}" in said
    assert kernel.value(CALL) == [[2], [4]]


@pytest.mark.parametrize("mark", ["%%needs only_num", "import a4.lesson"])
def test_a_given_cell_waits_then_warns_then_behaves_like_any_cell(kernel, save, mark):
    cell = f"{mark}\nkept = {CALL}\nprint('ran')\nkept.shape"
    save(BLANK)
    assert text_of(kernel.execute(cell)).endswith("exercise 5, `only_num` (not started).")
    save(WRONG)
    notice, *shown = text_of(kernel.execute(cell)).splitlines()
    assert notice.startswith("Not passing yet: exercise 5")
    assert " ".join(shown).split() == ["ran", "(1,", "2)"]
    save(RIGHT)
    assert text_of(kernel.execute(cell)).split() == ["ran", "(2,", "1)"]
    assert text_of(kernel.execute(cell + ";")).split() == ["ran"]
    assert kernel.value("kept") == [[2], [4]]
    [error] = kernel.execute(f"{mark}\n1 / 0", allow_errors=True)
    assert error.ename == "ZeroDivisionError"
    assert re.search(r"-> 2 1 / 0", re.sub(r"\x1b\[[\d;]*m", "", "".join(error.traceback)))


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return X.tolist()", "could not finish. AttributeError"),
        ("return reduction", "could not finish. NameError"),
        ("import os; os._exit(1)", "(its check had to stop it)"),
    ],
)
def test_a_function_that_gives_nothing_usable_gets_a_note(kernel, save, body, said):
    save(f"{BLANK}\ndef only_num(X, non_num_idx):\n    {body}\n")
    assert said in text_of(kernel.execute(given(f"{CALL}.shape")))


def test_a_cell_follows_the_exercises_behind_its_variables(kernel, save):
    make, use = given(f"earlier = {CALL}"), given("earlier.shape")
    save(BLANK)
    kernel.execute(make)
    assert "waits for exercise 5" in text_of(kernel.execute(use))
    assert "waits for exercise 5" in text_of(kernel.execute("earlier", allow_errors=True))
    save(WRONG)
    said = text_of(kernel.execute(use))
    assert "which waits for exercise 5" in said and "Run All" not in said
    kernel.execute(make)
    assert "Not passing yet: exercise 5" in text_of(kernel.execute(use))
    save(RIGHT)
    assert "from before `only_num` passed" in text_of(kernel.execute(use))
    kernel.execute(make)
    assert text_of(kernel.execute(use)) == "(2, 1)"


MAKE = given("# Make data\ndata = {'a': np.ones(3)}\ndef total():\n    return int(data['a'].sum())")
YOURS = "This cell works with your `{}`, not the lesson's. To go back, run {}."


@pytest.mark.parametrize("change", ["data = {'a': np.zeros(3)}", "data['a'] *= 0"])
@pytest.mark.parametrize("use", ["int(data['a'].sum())", "total()"])
def test_a_cell_uses_what_the_student_has_set_and_names_the_way_back(kernel, change, use):
    kernel.execute(MAKE)
    kernel.execute(change)
    said = text_of(kernel.execute(given(use))).splitlines()
    assert said == [YOURS.format("data", "the cell “Make data”"), "0"]
    assert text_of(kernel.execute(MAKE)) == "This cell has replaced your `data` with the lesson's."
    assert text_of(kernel.execute(given(use))) == "3"


def test_what_was_made_from_the_students_value_is_theirs_too(kernel):
    derive, use = given("# Add up\nadded = total()"), given("added")
    for cell in (MAKE, "data['a'][0] = 5", derive):
        kernel.execute(cell)
    way_back = "the cell “Make data”, then the cell “Add up”"
    said = YOURS.format("data", way_back).replace("cell", "cell, or one that it builds on,", 1)
    assert text_of(kernel.execute(use)).splitlines() == [said, "7"]
    for cell in (MAKE, derive):
        kernel.execute(cell)
    assert text_of(kernel.execute(use)) == "3"


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        ("data = 0", "The cell could not finish. TypeError"),
        ("del data", "To get `data`, run the cell “Make data”."),
        ("int = 0", YOURS.format("int", "`del int`")),
    ],
)
def test_a_value_that_the_lesson_cannot_use_stops_no_run(kernel, spoil, said):
    kernel.execute(MAKE)
    kernel.execute(spoil)
    outputs = kernel.execute(given("total()"))
    kernel.execute("globals().pop('int', None)")
    assert said in text_of(outputs)


@pytest.mark.parametrize(
    ("lessons", "students"),
    [
        ("value = np.arange(3)", "value = np.arange(3)"),
        ("value = []", given("value.append(1)")),
        ("value = predict('Up?', ['yes', 'no'])", "value.buttons.value = 'no'"),
        ("import matplotlib.pyplot as plt\nvalue = plt.figure()\nplt.plot([1]);", "pass"),
        ("value = (n for n in range(3))", "[value for value in range(2)]"),
    ],
    ids=["equal", "by the lesson", "widget", "figure", "no pickle"],
)
def test_nothing_is_said_of_a_variable_that_the_student_has_not_changed(kernel, lessons, students):
    kernel.execute(given(lessons))
    kernel.execute(students)
    assert kernel.execute(given("value;")) == []
    assert "replaced" not in text_of(kernel.execute(given(lessons)))


def test_a_model_that_a_student_fits_anew_is_theirs(kernel):
    kernel.execute(given("from sklearn.decomposition import PCA\nmodel = PCA().fit(np.eye(2))"))
    kernel.execute("model.transform(np.eye(2))")
    assert text_of(kernel.execute(given("model.n_features_in_"))) == "2"
    kernel.execute("model.fit(np.eye(3))")
    assert re.fullmatch(
        ".*your `model`.*\n3", text_of(kernel.execute(given("model.n_features_in_")))
    )


def test_a_students_variable_can_be_typed_into_a_given_cell(kernel):
    said = text_of(kernel.execute(given("kept_k = my_k")))
    assert said.startswith("`my_k` has no value yet.") and "lesson" not in said
    kernel.execute("my_k = 7")
    assert kernel.execute(given("kept_k = my_k")) == []
    assert kernel.value("kept_k") == 7


def test_it_is_said_when_a_failing_function_has_changed_its_argument(kernel, save):
    save(f"{BLANK}\ndef only_num(X, non_num_idx):\n    X *= 0\n    return X\n")
    kernel.execute(given("table = np.ones((2, 2))"))
    kernel.execute(given("reduction.only_num(table, [])"))
    assert "your `table`" in text_of(kernel.execute(given("table")))


def test_an_overwritten_given_function_is_named_with_its_line(kernel, save):
    source = f"{RIGHT}pca = 2\n"
    save(source)
    said = text_of(kernel.execute(given("# Fit\nfitted = reduction.pca(np.eye(2), 1)")))
    assert f"`pca` is overwritten in a4/reduction.py, line {len(source.splitlines())}" in said
    assert "the cell “Fit”, which could not finish" in text_of(kernel.execute(given("fitted")))


@pytest.mark.parametrize("cell_id", ["pca-answer-2-code-1", str(uuid4())], ids=["answer", "added"])
def test_a_copy_of_a_given_cell_is_the_students(kernel, cell_id):
    kernel.execute(given("size = 1"))
    kernel.execute(f"_ = get_ipython().run_cell({given('size = 2')!r}, cell_id={cell_id!r})")
    said = text_of(kernel.execute(given("size"))).splitlines()
    assert said == [YOURS.format("size", "the cell “size = 1”"), "2"]


def test_a_copy_with_any_other_id_is_the_students_too(kernel):
    for value, id_ in ((1, "pca-width-1"), (2, "685c344f")):
        cell = given(f"# Set it\nwidth = {value}")
        kernel.execute(f"_ = get_ipython().run_cell({cell!r}, cell_id={id_!r})")
    assert "your `width`" in text_of(kernel.execute(given("width")))


def test_in_a_new_kernel_a_given_cell_says_what_to_run(tmp_path):
    with Kernel(tmp_path) as new:
        for _ in range(2):
            [said] = new.execute(given("np.ones(3)"))
            assert "`np`" in text_of([said])
            assert "Run All Above" in text_of([said])


def test_a_figure_is_drawn_wherever_it_is_called(kernel):
    kernel.execute("from a4.figures.components import scree_plot")
    outputs = kernel.execute("for _ in range(2):\n    scree_plot([0.6, 0.4])\nscree_plot([1.0])")
    assert len(pictures_of(outputs)) == len(outputs) == 3


def test_needs_counts_a_long_list_of_exercises(kernel, save):
    save(BLANK)
    said = text_of(kernel.execute("%%needs score_new_data mean_impute only_num\n1"))
    assert said.endswith("exercise 3, `score_new_data` (not started) and 2 more.")


def test_needs_names_an_unknown_exercise(kernel):
    assert "only_nun" in text_of(kernel.execute("%%needs only_nun\n1", allow_errors=True))


def test_the_board_tells_the_four_states_apart_and_links_to_the_line(kernel, save):
    source = RIGHT + (
        "\ndef mean_impute(X_train, X_test):\n    return X_train, X_test\n"
        "\ndef repeated_cross_validation(X, y, n_repeats, n_folds, non_num_idx, pca_k=False):\n"
        "    return preprocess(X, X, non_num_idx, pca_k)\n"
    )
    save(source)
    [shown] = kernel.execute("board('pca')")
    for line in (
        "1. center_and_scale: not started",
        "4. mean_impute: failing",
        "5. only_num: passed",
        "7. repeated_cross_validation: waiting",
    ):
        assert line in shown.data["text/plain"]
    index = source.splitlines().index("    return np.delete(X, non_num_idx, axis=1)")
    assert f'href="../a4/reduction.py#line={index}">only_num' in shown.data["text/html"]


def test_a_slider_says_when_it_cannot_draw(kernel):
    outputs = kernel.execute(
        "import ipywidgets\nipywidgets.Widget.on_widget_constructed((made := []).append)\n"
        "sliders(lambda k: 1 / k, k=Slider('k', [1, 0], start=1))\n"
        "next(w for w in made if isinstance(w, ipywidgets.SelectionSlider)).value = 0"
    )
    assert "no picture for this setting. ZeroDivisionError" in text_of(outputs)


def test_a_slider_redraws_its_picture_in_place(kernel):
    outputs = kernel.execute(
        "import ipywidgets\nfrom a4.figures.components import scree_plot\n"
        "ipywidgets.Widget.on_widget_constructed((made := []).append)\n"
        "sliders(lambda k: scree_plot(np.full(k, 1 / k)), k=Slider('k', [2, 4], start=2))\n"
        "next(w for w in made if isinstance(w, ipywidgets.SelectionSlider)).value = 4"
    )
    assert len(pictures_of(outputs)) == 1
    assert "Scree plot of 4 components" in text_of(outputs)


def test_a_slider_keeps_the_data_that_it_was_made_with(kernel):
    outputs = kernel.execute(
        "import ipywidgets\nipywidgets.Widget.on_widget_constructed((made := []).append)\n"
        "steps, start = np.array([10]), 1\n"
        "def reach(k, *, more=0):\n    return int(start + k * steps[0] + more)\n"
        "sliders(lambda k: reach(k), k=Slider('k', [1, 2], start=1))\n"
        "steps[0] = start = reach = 0\n"
        "next(w for w in made if isinstance(w, ipywidgets.SelectionSlider)).value = 2"
    )
    assert text_of(outputs[-1:]) == "21"


@pytest.mark.parametrize(
    ("pick", "verdict"),
    [(None, "Pick a prediction"), ("up", "As you predicted"), ("down", "but it is “up”")],
)
def test_a_prediction_is_judged_only_once_it_is_made(kernel, pick, verdict):
    asked = kernel.execute(given("guess = predict('Which way?', ['up', 'down'])"))
    kernel.execute(f"guess.buttons.value = {pick!r}")
    said = text_of(kernel.execute(given("guess.reveal(0)")))
    assert "Which way?" in text_of(asked)
    assert verdict in said
