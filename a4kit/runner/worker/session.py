"""The trusted side of the conversation with one submission."""

import signal
import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self, get_args

from a4kit.runner.submission import Submission
from a4kit.runner.worker.meter import OverLimit
from a4kit.runner.worker.outcomes import Failed, Frame, Kind, Limits, Returned, over_limit
from a4kit.runner.worker.plain import Decoder, TooLarge, printable
from a4kit.runner.worker.plan import make_plan
from a4kit.runner.worker.process import Process, Starter
from a4kit.runner.worker.stand_ins import StandIns
from a4kit.runner.worker.warmup import libraries_for
from a4kit.runner.worker.wire import Garbled

_GARBLED = Failed("crash", message="Your code wrote to the checker's own connection.")


class Worker:
    """Serves one submission, exercise by exercise. Use it as a context manager."""

    def __init__(self, starter: Starter, limits: Limits) -> None:
        self._starter, self._limits = starter, limits
        self._process: Process | None = None
        self._stand_ins = StandIns({})
        self._fatal: Failed | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.reset()

    def load(
        self,
        submission: Submission,
        functions: Sequence[str],
        *,
        given: str = "",
        restore: Collection[str] = (),
        stand_ins: Mapping[str, Callable[..., Any]] | None = None,
    ) -> Failed | None:
        """Start an exercise, with a fresh namespace and a fresh budget for the calls that follow.

        The names in `restore` are defined from the source text `given` instead of the student's.
        The names in `stand_ins` call those functions here, so their source stays here too.
        """
        self._stand_ins, self._fatal = StandIns(stand_ins or {}), None
        plan = make_plan(submission, functions, given, restore, self._stand_ins.functions)
        if self._process and not self._process.meter.is_clean():
            self._end()
        if self._process is None:
            libraries = libraries_for(submission)
            self._process = self._starter.start(self._limits, libraries)
        self._process.meter.restart()
        outcome = self._ask("load", plan)
        return outcome if isinstance(outcome, Failed) else None

    def call(self, function: str, arguments: dict[str, Any]) -> Returned | Failed:
        """Call a loaded function, passing the arguments by position."""
        self._stand_ins.make_room_for(arguments)
        return self._fatal or self._ask("call", function, arguments)

    def reset(self) -> None:
        """Give the next `load` a new process, where starting one is cheap."""
        if self._process:
            process, self._process = self._process, None
            self._starter.release(process)

    def _end(self) -> None:
        if self._process:
            process, self._process = self._process, None
            process.end()

    def _ask(self, action: str, *details: Any) -> Returned | Failed:
        process = self._process
        if process is None:
            raise RuntimeError("Load an exercise before calling its functions.")
        outcome: Returned | Failed
        try:
            process.requests += 1
            process.wire.send((action, process.requests, *details), process.meter.check)
            outcome = self._await_reply(process)
        except OverLimit as over:
            outcome = over_limit(over.kind, self._limits, self._where_is(process))
        except Garbled:
            outcome = _GARBLED
        except ConnectionError:
            self._process = None
            outcome = self._explain_exit(process.exit_code())
        except BaseException:  # an interrupt, say: the process is in an unknown state
            self._end()
            raise
        if isinstance(outcome, Failed) and outcome.is_fatal:
            self._fatal = outcome
            self._end()
        return outcome

    def _await_reply(self, process: Process) -> Returned | Failed:
        meter, stand_ins = process.meter, self._stand_ins
        while True:
            reply, data = process.wire.receive(self._limits.result, meter.check)
            meter.check_after_reply()
            match reply:
                case ["stand-in", process.requests, str(name), tree] if name in stand_ins.functions:
                    process.wire.send(stand_ins.serve(name, tree, data, meter), meter.check)
                case ["returned", process.requests, tree, list(changed), list(shared)]:
                    try:
                        value = Decoder(data).decode(tree)
                    except (ValueError, TypeError, OverflowError, TooLarge):
                        raise Garbled from None
                    return Returned(value, _names(changed), _names(shared))
                case ["loaded", process.requests]:
                    return Returned(None)
                case ["failed", process.requests, *details]:
                    return _read_failure(details)
                case _:
                    raise Garbled

    def _where_is(self, process: Process) -> tuple[Frame, ...]:
        """Ask a process that is about to be ended which line it is on. It need not answer."""
        deadline = time.monotonic() + 0.3

        def waiting() -> None:
            if time.monotonic() > deadline:
                raise Garbled

        if sys.platform != "win32":
            with suppress(Garbled, OSError):
                process.send_signal(signal.SIGUSR1)
                match process.wire.receive(0, waiting)[0]:
                    case ["failed", _, *details]:
                        return _read_failure(details).frames
        return ()

    def _explain_exit(self, code: int) -> Failed:
        # A signal shows as a negative code, and a crash on Windows as a huge one.
        return over_limit("exit" if 0 <= code < 256 else "crash", self._limits)


def _names(names: list[Any]) -> tuple[str, ...]:
    if not all(isinstance(name, str) and name.isidentifier() for name in names):
        raise Garbled
    return tuple(name[:80] for name in names[:20])


def _read_failure(details: list[Any]) -> Failed:
    match details:
        case [kind, str(error), str(message), None | str() as name, list(frames)]:
            if kind in get_args(Kind):
                stack = tuple(map(_read_frame, frames[:20]))
                name = name and printable(name, 80)
                return Failed(kind, printable(error, 80), printable(message, 600), name, stack)
    raise Garbled


def _read_frame(frame: Any) -> Frame:
    match frame:
        case [str(file), int(line), str(function)] if 0 <= line < 10**7:
            return Frame(printable(file, 300), line, printable(function, 80))
    raise Garbled
