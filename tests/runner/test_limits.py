"""Code that runs away costs its own exercise, with a message that says why."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from a4kit.runner.worker import Limits, Returned
from a4kit.runner.worker.outcomes import MEGABYTE
from tests.runner.helpers import linux_only, run, submit, value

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
CASES = [("confined", name) for name in RUNAWAYS]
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
    with request.getfixturevalue(method).worker(SMALL) as worker:
        assert worker.load(submission, ["f"]) is None
        failure = worker.call("f", {})
        assert failure.kind == kind
        assert failure.message.startswith("Your code")
        assert worker.call("f", {}) is failure
        assert worker.load(submission, ["fine"]) is None
        assert worker.call("fine", {}) == Returned(1)


def test_endless_printing_is_named_under_the_default_limits(local):
    assert run(local, with_body("while True: print('x')")).kind == "output"


@linux_only
def test_the_line_of_an_endless_loop_is_known(local):
    failure = run(local, "def f():\n    x = 0\n    while True: x += 1\n", limits=SMALL)
    assert failure.frames == (("A4.py", 3, "f"),)


def test_a_needed_statement_that_never_ends_fails_the_load(local):
    source = "N = 0\nwhile True:\n    N += 1\ndef f():\n    return N\n"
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


def test_calls_share_a_budget_and_a_load_renews_it(local):
    with local.worker(SMALL) as worker:
        for _ in range(3):
            worker.load(submit(BURN), ["f"])
            assert worker.call("f", {"seconds": 0.15}) == Returned(None)
        outcomes = [worker.call("f", {"seconds": 0.0005}) for _ in range(1000)]
        assert outcomes[-1].kind == "cpu"


@linux_only
def test_a_thread_left_running_is_not_charged_to_the_next_exercise(local):
    with local.worker(Limits(cpu_seconds=1)) as worker:
        worker.load(with_body("threading.Thread(target=time.sleep, args=[99]).start()"), ["f"])
        assert worker.call("f", {}) == Returned(None)
        worker.load(with_body("return threading.active_count()"), ["f"])
        assert worker.call("f", {}) == Returned(1)


@linux_only
def test_a_starved_worker_is_not_taken_for_a_sleeper(local):
    with local.worker(Limits(wall_seconds=0.05)) as worker, ExitStack() as stack:
        worker.load(submit(BURN + "    import os\n    g = os.getpid\n"), ["f", "g"])
        pid, core = worker.call("g", {}).value, {min(os.sched_getaffinity(0))}
        hog = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
        stack.callback(hog.kill)
        os.sched_setaffinity(hog.pid, core)
        os.sched_setaffinity(pid, core)
        os.setpriority(os.PRIO_PROCESS, pid, 19)
        assert worker.call("f", {"seconds": 0.1}) == Returned(None)


@linux_only
def test_deleted_files_count_too(local):
    source = """
        import tempfile, time
        def f():
            kept = [tempfile.TemporaryFile(buffering=0) for _ in "abc"]
            for file in kept:
                file.write(bytes(2**19))
            time.sleep(9)
    """
    assert run(local, source, limits=SMALL).kind == "files"


def test_the_scratch_folder_starts_empty_whatever_was_left_in_it(confined):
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
    assert value(confined, source, "g") == before == (before[0], [])
