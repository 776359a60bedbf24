"""The trusted process that grades one submission after another for the pool.

It reads the course's folder and the class's rules, then a pickled grader (or None, to make one
and send it back), then paths.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from a4kit.assignment import find_assignment
from a4kit.errors import A4Error
from a4kit.exercise import pickled
from a4kit.material import use_material
from a4kit.runner.worker import Limits
from grading.scoring.isolation import grading_launcher
from grading.scoring.pool import ClassRules, Fault
from grading.scoring.unreleased import closed_paths


def serve(receive: Callable[[], Any], reply: Callable[[object], None]) -> None:
    use_material(receive())
    rules: ClassRules = receive()
    assignment = find_assignment(rules.assignment)
    hidden = [*rules.hidden, *closed_paths(rules.unreleased)]
    with grading_launcher(assignment, rules.confine, hidden, rules.run) as launcher:
        from grading.scoring.grader import Grader  # slow, so the launcher warms up meanwhile

        if (shared := receive()) is None:
            limits = Limits(cpu_seconds=rules.cpu_seconds, wall_seconds=rules.cpu_seconds)
            grader = Grader(assignment, rules.secret, limits, rules.unreleased)
            reply(pickled(grader))
        else:
            grader = pickle.loads(shared)
            reply(None)
        gc.freeze()  # or every full collection would go through all the libraries again
        while True:
            path = receive()
            try:
                reply(grader.grade(path, launcher))
            except Exception as error:
                reply(_fault(error))


def _fault(error: Exception) -> Fault:
    expected = isinstance(error, A4Error | OSError)
    return Fault(str(error) if expected else traceback.format_exc().strip())


def _listen(requests: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """Pass requests on. When they end the pool is gone, so stop even in mid-submission."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    # The pipes move to descriptors that no child inherits and no stray print can reach.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()

    def reply(message: object) -> None:
        with suppress(BrokenPipeError):
            pickle.dump(message, replies)
            replies.flush()

    try:
        serve(inbox.get, reply)
    except Exception as error:
        reply(_fault(error))
    finally:
        os._exit(0)  # the launcher is closed, and unloading the libraries would only take time


if __name__ == "__main__":
    main()
