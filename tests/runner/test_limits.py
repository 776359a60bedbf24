"""Code that runs away costs its own exercise, with a message that says why."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from a4kit.basics.files import MEGABYTE
from a4kit.exercise import Case
from a4kit.runner.worker import Call, Limits, Returned
from tests.runner.helpers import call, linux_only, run, submit, value

SMALL = Limits(cpu_seconds=0.3, memory=200 * MEGABYTE, output=10**5, disk=MEGABYTE, files=20)

RUNAWAYS = {
    "loop": ("while True: pass", "cpu"),
    "stubborn loop": (
        """
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
            signal.signal(number, signal.SIG_IGN)
        while True:
            try:
                while True: pass
            except BaseException: pass
        """,
        "cpu",
    ),
    "loop in C": ("9 ** 9 ** 9", "cpu"),
    "loop in a thread": ("t = threading.Thread(target=spin); t.start(); t.join()", "cpu"),
    "printing": ("while True: print('again')", "output"),
    "sleep": ("time.sleep(1000)", "wall"),
    "naps": ("while True: time.sleep(0.005)", "wall"),
    "input": ("input('k? ')", "input"),
    "stubborn input": (
        """
        while True:
            try: sys.stdin.readline()
            except BaseException: pass
        """,
        "input",
    ),
    "sys.exit": ("sys.exit(0)", "exit"),
    "exit": ("exit()", "exit"),
    "os._exit": ("os._exit(0)", "exit"),
    "segfault": ("ctypes.string_at(0)", "crash"),
    "huge array": ("np.ones((10**5, 10**5))", "memory"),
    "growing list": ("[np.empty(10**6) for _ in range(1000)]", "memory"),
    "big file": ("open('x', 'wb').write(bytes(2**21))", "files"),
    "many files": ("[open(str(n), 'w').close() for n in range(30)]", "files"),
    "much in all": ("[open(n, 'wb').write(bytes(2**19)) for n in 'abc']", "files"),
}
# Each of these would start a new Python, and they do not depend on how the worker was started.
ONLY_FORKED = {"exit", "naps", "stubborn input", "loop in a thread", "much in all", "growing list"}
CASES = [(method, name) for method in ("landlocked", "jailed") for name in RUNAWAYS]
CASES += [("spawned", name) for name in RUNAWAYS if name not in ONLY_FORKED]

HEADER = """
        import ctypes, os, signal, sys, threading, time
        import numpy as np
        def spin():
            while True: pass
        def fine():
            return 1
        def f():
"""


def with_body(body):
    lines = body.strip("\n").split("\n") if "\n" in body else [" " * 8 + body]
    return submit(HEADER + "".join(f"    {line}\n" for line in lines))


@pytest.mark.parametrize(("method", "name"), CASES)
def test_a_runaway_costs_its_own_exercise(request, method, name):
    body, kind = RUNAWAYS[name]
    submission = with_body(body)
    with request.getfixturevalue(method).worker(submission, SMALL) as worker:
        failure, following = worker.run("f", [Call(Case({}, {}))] * 2)
        assert failure.kind == kind
        assert failure.message.startswith("Your code")
        assert following is failure
        assert call(worker, "fine") == Returned(1)


def test_endless_printing_is_named_under_the_default_limits(local):
    assert run(local, with_body("while True: print('x')")).kind == "output"


@linux_only
def test_the_line_of_an_endless_loop_is_known(local):
    failure = run(local, "def f():\n    x = 0\n    while True: x += 1\n", limits=SMALL)
    assert failure.frames == (("A4.py", 3, "f"),)


@pytest.mark.parametrize("name", ["loop", "loop in C", "sleep", "os._exit", "segfault", "printing"])
def test_a_runaway_outside_the_functions_is_met_once_and_then_left_out(local, tmp_path, name):
    starts = tmp_path / "starts"
    before = f"import ctypes, os, time\nopen({str(starts)!r}, 'a').write('x')\n"
    source = f"{before}{RUNAWAYS[name][0]}\nN = abs(-1)\ndef f():\n    return N\n"
    with local.worker(submit(source), SMALL) as worker:
        assert call(worker) == Returned(1)
        assert starts.read_text() == "xx"
        worker.reset()
        assert call(worker) == Returned(1)
        assert starts.read_text() == "xxx"
        assert worker.notes[0].startswith("A4.py, line 3, was skipped. Your code")


def test_the_slow_statement_is_left_out_and_not_the_one_that_meets_the_limit(local):
    source = BURN + "    f(0.85)\n    N = f(0.3) or 1\n    def g():\n        return N\n"
    with local.worker(submit(source), Limits(cpu_seconds=1)) as worker:
        assert call(worker, "g") == Returned(1)


def test_after_several_runaways_only_definitions_are_run(local):
    source = "import math\n" + "while True: pass\n" * 50 + "N = 1.5\ndef f(): return math.floor(N)"
    assert value(local, source, limits=SMALL) == 1


def test_a_name_whose_statement_was_stopped_says_why(local):
    source = "N = sum(iter(int, 1))\ndef f():\n    return N\n"
    assert run(local, source, limits=SMALL).kind == "cpu"


def test_endless_recursion_is_an_ordinary_exception(local):
    failure = run(local, "def f():\n    return f()\n")
    assert (failure.error, len(failure.frames)) == ("RecursionError", 12)


BURN = """
    import time
    def f(seconds):
        end = time.process_time() + seconds
        while time.process_time() < end: pass
"""


def burning(seconds, count, secret=False):
    return [Call(Case({"seconds": seconds}, {}, secret))] * count


def test_loading_the_public_cases_and_the_secret_ones_each_have_a_budget(local):
    with local.worker(submit(BURN + "    f(0.7)\n"), Limits(cpu_seconds=1)) as worker:
        assert worker.run("f", burning(0.07, 10)) == [Returned(None)] * 10
        assert worker.run("f", burning(0.14, 10, secret=True)) == [Returned(None)] * 10
        assert worker.notes == []


def test_calls_share_their_budget(local):
    with local.worker(submit(BURN), SMALL) as worker:
        outcomes = worker.run("f", burning(0.0005, 2000))
    assert (outcomes[0], outcomes[-1].kind) == (Returned(None), "cpu")


@linux_only
def test_a_thread_left_running_is_not_charged_to_the_next_exercise(local):
    source = """
        import threading, time
        def f():
            threading.Thread(target=time.sleep, args=[99]).start()
        count = threading.active_count
    """
    with local.worker(submit(source)) as worker:
        assert call(worker) == Returned(None)
        assert call(worker, "count") == Returned(1)


@linux_only
def test_a_starved_worker_is_not_taken_for_a_sleeper(local):
    submission = submit(BURN + "    import os\n    g = os.getpid\n")
    with local.worker(submission, Limits(wall_seconds=0.05)) as worker, ExitStack() as stack:
        pid, core = call(worker, "g").value, {min(os.sched_getaffinity(0))}
        hog = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
        stack.callback(hog.kill)
        os.sched_setaffinity(hog.pid, core)
        os.sched_setaffinity(pid, core)
        os.setpriority(os.PRIO_PROCESS, pid, 19)
        assert call(worker, seconds=0.1) == Returned(None)


def test_deleted_files_count_too(confined):
    source = """
        import tempfile, time
        def f():
            kept = [tempfile.TemporaryFile(buffering=0) for _ in "abc"]
            for file in kept:
                file.write(bytes(2**19))
            time.sleep(9)
    """
    assert run(confined, source, limits=SMALL).kind == "files"


def test_the_scratch_folder_holds_only_the_copy_whatever_was_left_in_it(confined):
    source = """
        import os
        def f():
            found = os.listdir()
            os.mkdir("closed", 0)
            for _ in range(1200):
                os.mkdir("deeper")
                os.chdir("deeper")
        def g():
            return os.getcwd(), os.listdir()
    """
    before = value(confined, source, "g")
    assert run(confined, source).kind == "files"
    assert value(confined, source, "g") == before == (before[0], ["A4.py"])
