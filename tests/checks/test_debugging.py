"""What a beginner does when a check fails: print, try it by hand, forget to save, interrupt."""

import os
import re
import subprocess
import sys
import time

import pytest
from jupyter_client.manager import start_new_kernel

import a4
from a4.checks.pca import assignment as PCA
from a4.checks.ssc import assignment as SSC
from a4kit.errors import A4Error
from grading.reference import solution_with, stub_source

CHATTY = """
def only_num(X, non_num_idx):
    print("dropping", non_num_idx, "<b>")
    breakpoint()
    return X[:, len(non_num_idx) :].copy()
"""
FIRST_HALF = "def center_and_scale(X): return (X - X.mean(0)) / X.std(0), X.mean(0), X.std(0)\n"


def with_body(body, function="only_num"):
    """The stubs, with one of them filled in where it stands."""
    stub = re.compile(rf"(def {function}\(.*?)raise NotImplementedError[^\n]*", re.DOTALL)
    return stub.sub(lambda found: found[1] + body, stub_source(PCA))


def test_a_check_shows_what_was_printed_on_the_failing_case_alone(save):
    save(stub_source(PCA) + CHATTY)
    report = a4.check("only_num")
    assert re.findall("dropping.*", str(report)) == ["dropping [1] <b>"]
    assert "does not stop at breakpoint()" in str(report)
    assert "[1] &lt;b&gt;" in report._repr_html_()


@pytest.mark.parametrize("end", ["1 / 0", "input()", "while True: print('x' * 999)"])
def test_what_was_printed_survives_a_bad_end(save, end):
    save(with_body(f"print('so far, so good')\n    {end}"))
    said = str(a4.check("only_num"))
    assert "\n    so far, so good\n" in said
    assert len(said) < 5000


def test_an_endless_loop_is_not_for_trying_by_hand(save):
    save(with_body("while True: print('x' * 999)"))
    said = str(a4.check("only_num"))
    assert "a4.call" not in said
    assert 'a4.inputs("only_num", case=1)' in said


def test_display_works_as_in_a_notebook(save):
    save(with_body("display(X)\n    return np.delete(X, non_num_idx, axis=1)"))
    assert a4.check("only_num").passed


@pytest.mark.parametrize("copy", ["", "X = X.copy(); "])
def test_storing_decimals_in_integers_is_not_blamed_on_rounding(save, copy):
    body = f"{copy}m, s = X.mean(0), X.std(0); X[:] = (X - m) / s; return X, m, s"
    save(solution_with(PCA, f"def center_and_scale(X): {body}"))
    assert a4.check("center_and_scale").results[0].mistakes == ("integers",)


def test_a_solver_that_the_course_lacks_gets_a_way_out(save):
    body = "cp.Problem(cp.Minimize(cp.norm1(cp.Variable(2)))).solve(solver=cp.ECOS)"
    save(solution_with(SSC, f"def find_sparse_sol(Y, i, N, penalty=1): {body}"), SSC)
    assert "without `solver=`" in str(a4.check("find_sparse_sol"))


def test_the_line_for_the_terminal_stops_at_a_breakpoint(save, tmp_path, monkeypatch):
    monkeypatch.delenv("UV", raising=False)
    save(stub_source(PCA) + CHATTY + "def broken(:\n")
    [code] = re.findall(r'python -c "(.*)"', str(a4.check("only_num")))
    (tmp_path / ".handout.json").write_text("{}")
    typed = {"input": "p X.tolist()\ncontinue\n", "text": True, "cwd": tmp_path}
    said = subprocess.check_output([sys.executable, "-P", "-c", code], **typed)
    assert "[[-1, 0, 1, 2], [-3, 1, 4, 5]]" in said
    assert said.endswith("[[0 1 2]\n [1 4 5]]\n")


def test_trying_a_case_changes_neither_the_case_nor_the_notebooks_module(save):
    import a4.reduction as imported

    save(with_body("X[:] = 0"))
    a4.call("only_num", case=4)
    assert a4.inputs("only_num", case=4)["X"].any()
    assert sys.modules["a4.reduction"] is a4.reduction is imported
    with pytest.raises(A4Error, match="numbered from 1 to"):
        a4.call("only_num", case=0)


def test_a_failing_card_says_when_the_file_was_saved(save, tmp_path):
    save(with_body("return X"))
    a4.check("only_num")
    os.utime(tmp_path / PCA.file, (0, time.time() - 7 * 60 - 1))
    assert re.search("last saved .*, 7 min ago", str(a4.check("only_num")))


def test_a_cause_is_named_only_if_it_explains_the_first_wrong_result(save):
    save(with_body("return X"))  # on later cases, this looks like a known mistake
    [result] = a4.check("only_num").results
    assert result.mistakes == ()
    assert "at the front must be dropped" in result.message


@pytest.mark.parametrize(
    ("source", "mistakes"),
    [
        (stub_source(PCA) + "def only_num(X): return X", ("signature",)),
        (with_body("return NFolds(X)"), ("wrong arguments",)),
        (with_body("X = X.T; raise NotImplementedError('as a library may')"), ()),
    ],
    ids=["def line", "own call", "library"],
)
def test_errors_that_read_alike_are_told_apart(save, source, mistakes):
    save(source + "\n")
    assert a4.check("only_num").results[0].mistakes == mistakes


def test_half_an_exercise_is_no_failure(save):
    save(stub_source(PCA) + FIRST_HALF)
    [result] = a4.check("center_and_scale").results
    assert result.status == "waiting"
    assert "Write `uncenter_and_unscale` in" in result.message

    save(with_body("return X_norm", "uncenter_and_unscale"))
    said = str(a4.check("center_and_scale"))
    assert "uncenter_and_unscale must bring" in said
    assert "NotImplementedError" not in said


def test_one_missing_bracket_gives_one_box(save):
    save(with_body("return np.delete(X, non_num_idx, axis=1"))
    [(_, text, _)] = a4.check("only_num").paragraphs()
    assert text.count("never closed") == 1
    assert "must" not in text
    assert "never closed" in str(a4.check("mean_impute"))


def test_an_error_in_a_function_that_passes_points_at_the_helper_that_called_it(save):
    answer = """
def rebuilt(scores, fitted):
    centre = fitted["R_squared"][:-1].repeat(5)
    return uncenter_and_unscale(scores @ fitted["components"], centre, fitted["orig_std"])

def approx_X_from_X_with_score(X_with_score, pca_dict, non_num_idx):
    return rebuilt(X_with_score[:, len(non_num_idx) :], pca_dict)
"""
    save(solution_with(PCA, answer))
    quoted = re.findall(r"line \d+: (\w+ \S+)", str(a4.check("approx_X_from_X_with_score")))
    assert quoted == ["return uncenter_and_unscale(scores", "centre ="]


def text_of(output):
    return output.get("text") or output.get("data", {}).get("text/plain", "")


@pytest.fixture
def kernel(tmp_path):
    (tmp_path / ".handout.json").write_text("{}")
    manager, client = start_new_kernel(cwd=tmp_path, env=os.environ | {"IPYTHONDIR": str(tmp_path)})
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_in_a_kernel_the_line_stops_at_a_breakpoint_and_an_interrupt_gets_one_line(save, kernel):
    manager, client = kernel

    def run(code, typed=()):
        seen, typed = [], iter(typed)
        client.execute_interactive(
            code,
            output_hook=lambda message: seen.append(text_of(message["content"])),
            stdin_hook=lambda _: client.input(next(typed)),
            timeout=120,
        )
        return "".join(seen)

    save(stub_source(PCA) + CHATTY)
    [line] = re.findall(r"a4\.call\(.*", run("import a4; print(a4.check('only_num'))"))
    assert "[[-1, 0, 1, 2], [-3, 1, 4, 5]]" in run(line, ["p X.tolist()", "continue"])

    run("%load_ext a4.lesson\nimport a4.reduction")
    save(with_body("return np.delete(X"))
    assert run("a4.check('only_num')").count("never closed") == 1

    save(with_body("while True: pass"))
    client.execute("print('checking', flush=True); a4.check('only_num')")
    while client.get_iopub_msg(timeout=120)["msg_type"] != "stream":
        pass
    time.sleep(0.5)
    manager.interrupt_kernel()
    [said] = client.get_shell_msg(timeout=120)["content"]["traceback"]
    assert said.startswith("The check was interrupted.")
    save(solution_with(PCA))
    assert "✓" in run("print(a4.check('only_num'))")
