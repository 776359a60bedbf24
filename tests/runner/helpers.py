import os
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import psutil
import pytest

from a4kit.runner.submission import Submission, parse_submission
from a4kit.runner.worker import Limits, Returned
from grading.scoring.isolation import can_confine

PROJECT = Path(__file__).parents[2]
ORDINARY = Limits()

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
confined_only = pytest.mark.skipif(not can_confine(), reason="this system cannot confine")


def submit(source):
    if isinstance(source, Submission):
        return source
    return parse_submission(dedent(source).lstrip("\n"), "A4.py")


def run(launcher, source, function="f", limits=ORDINARY, context=None, **arguments):
    """Load one function and call it once."""
    with launcher.worker(limits) as worker:
        failure = worker.load(submit(source), [function], **context or {})
        return failure or worker.call(function, arguments)


def value(*args, **kwargs):
    outcome = run(*args, **kwargs)
    assert isinstance(outcome, Returned), outcome
    return outcome.value


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return folder


def start_python(script, *arguments, path=(PROJECT,), python=sys.executable, **options):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, path))}
    command = [python, "-P", "-c", dedent(script), *map(str, arguments)]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, **options)


def ends(process):
    """Wait for a psutil.Process, which need not be a child of this one."""
    deadline = time.monotonic() + 60
    try:
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        pass
    return True
