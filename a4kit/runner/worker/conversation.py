"""Requests to one worker's process, and the reading of its replies, none of which is trusted."""

import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar, get_args

from a4kit.runner.worker.meter import OverLimit
from a4kit.runner.worker.outcomes import (
    MAX_PRINTED,
    Failed,
    FailureKind,
    Frame,
    Limits,
    Returned,
    over_limit,
)
from a4kit.runner.worker.plain import Decoder, TooLarge, excerpt
from a4kit.runner.worker.plan import Mending, Plan, StatementId
from a4kit.runner.worker.process import Process
from a4kit.runner.worker.stand_ins import StandIns
from a4kit.runner.worker.wire import Garbled

MAX_DEPRECATIONS = 20

_GARBLED = Failed("crash", message="Your code wrote to the checker's own connection.")
_Outcome = TypeVar("_Outcome", Returned, Failed)


class _Ended(Exception):
    """The student's code did something after which its process cannot go on."""

    def __init__(self, failure: Failed) -> None:
        self.failure = failure


class Conversation:
    def __init__(
        self, process: Process, mending: Mending | None, deprecations: dict[Frame, str]
    ) -> None:
        """`deprecations` is given what a library says about a line that will stop working."""
        self.process, self.stand_ins = process, StandIns(mending)
        self._deprecations = deprecations
        self._is_open = True
        self._printed = ""  # by the call whose outcome comes next

    def is_sound(self) -> bool:
        return self._is_open and self.process.meter.is_quiet()

    def end(self) -> None:
        if self._is_open:
            self._is_open = False
            self.process.end()

    def load(
        self, plan: Plan, running: Callable[[StatementId], None]
    ) -> dict[StatementId, Failed] | Failed:
        """Return the statements that failed. `running` is told of each that may take time."""
        failures: dict[StatementId, Failed] = {}

        def read(reply: list[Any], _: bytes) -> bool:
            match reply:
                case ["running", _, place]:
                    running(_read_place(place, plan))
                    return False
                case ["loaded", _, list(pairs)] if all(_is_pair(pair) for pair in pairs):
                    failures.update((_read_place(p, plan), _read_failure(f)) for p, f in pairs)
                    return True
            raise Garbled

        self.stand_ins.seed(0)
        fatal = self._request("load", (plan,), self.process.limits, read)
        self.process.meter.accept_threads()
        return fatal or failures

    def call_each(self, function: str, calls: list[Any], limits: Limits) -> list[Returned | Failed]:
        """Each of the `calls` ends with its seed."""
        outcomes: list[Returned | Failed] = []

        def read(reply: list[Any], data: bytes) -> bool:
            match reply:
                case ["returned", _, tree, list(changed), list(shared)]:
                    names = _read_names(changed), _read_names(shared)
                    started = time.thread_time()
                    outcomes.append(self._with_printed(Returned(_read_value(tree, data), *names)))
                    self.process.meter.charge(time.thread_time() - started)
                case ["failed", _, details]:
                    outcomes.append(self._with_printed(_read_failure(details)))
                case _:
                    raise Garbled
            self.stand_ins.seed(calls[min(len(outcomes), len(calls) - 1)][-1])
            return len(outcomes) == len(calls)

        self.stand_ins.seed(calls[0][-1])
        if fatal := self._request("call", (function, calls), limits, read):
            kept = [] if len(outcomes) == len(calls) else outcomes  # it was all of them together
            return kept + [self._with_printed(fatal)] * (len(calls) - len(kept))
        return outcomes

    def _with_printed(self, outcome: _Outcome) -> _Outcome:
        printed, self._printed = self._printed, ""
        return replace(outcome, printed=excerpt(printed, MAX_PRINTED)) if printed else outcome

    def _request(
        self,
        action: str,
        details: tuple[Any, ...],
        limits: Limits,
        read: Callable[[list[Any], bytes], bool],
    ) -> Failed | None:
        """Pass replies to `read` until it has all. Return what ended the process, if anything."""
        process, meter = self.process, self.process.meter
        try:
            process.requests += 1
            meter.restart(limits)
            process.wire.send((action, process.requests, limits.output, *details), meter.check)
            while not read(*self._next_reply(limits)):
                pass
            meter.check_files()
            return None
        except _Ended as ended:
            failure = ended.failure
        except OverLimit as over:
            failure = over_limit(over.kind, limits, self._where_is())
        except Garbled:
            failure = _GARBLED
        except ConnectionError:
            self._is_open = False
            # A signal shows as a negative code, and a crash on Windows as a huge one.
            failure = over_limit("exit" if 0 <= process.exit_code() < 256 else "crash", limits)
        except BaseException:  # an interrupt, say: the process is in an unknown state
            self.end()
            raise
        self.end()
        return failure

    def _next_reply(self, limits: Limits) -> tuple[list[Any], bytes]:
        process, meter = self.process, self.process.meter
        while True:
            reply, data = process.wire.receive(limits.result, meter.check)
            meter.check_if_due()
            match reply:
                case ["stand-in", process.requests, str(name), tree] if self.stand_ins.has(name):
                    process.wire.send(self.stand_ins.serve(name, tree, data, meter), meter.check)
                case ["printed", process.requests, str(text)]:
                    self._printed = text
                case ["deprecated", process.requests, frame, str(text)]:
                    if len(self._deprecations) < MAX_DEPRECATIONS:
                        self._deprecations.setdefault(_read_frame(frame), excerpt(text, 2000))
                case ["failed", process.requests, details] if _read_failure(details).is_fatal:
                    raise _Ended(_read_failure(details))
                case [str(), process.requests, *_]:
                    return reply, data
                case _:
                    raise Garbled

    def _where_is(self) -> tuple[Frame, ...]:
        """Ask a process that is about to be ended which line it is on. It need not answer."""
        deadline = time.monotonic() + 0.3

        def waiting() -> None:
            if time.monotonic() > deadline:
                raise Garbled

        if sys.platform != "win32":
            with suppress(Garbled, OSError):
                self.process.send_signal(signal.SIGUSR1)
                while True:  # replies to calls that it has finished meanwhile come first
                    waiting()
                    match self.process.wire.receive(self.process.limits.result, waiting)[0]:
                        case ["failed", _, ["cpu", *_] as details]:
                            return _read_failure(details).frames
                        case ["printed", _, str(text)]:
                            self._printed = text
        return ()


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2


def _read_place(place: Any, plan: Plan) -> StatementId:
    match place:
        case [str(file), int(position)] if 0 <= position < len(plan.steps.get(file, ())):
            return file, position
    raise Garbled


def _read_value(tree: Any, data: bytes) -> Any:
    try:
        return Decoder(data).decode(tree)
    except (ValueError, TooLarge):
        raise Garbled from None


def _read_names(names: list[Any]) -> tuple[str, ...]:
    if not all(isinstance(name, str) and name.isidentifier() for name in names):
        raise Garbled
    return tuple(name[:80] for name in names[:20])


def _read_failure(details: Any) -> Failed:
    match details:
        case [kind, str(error), str(message), None | str() as name, list(frames)]:
            if kind in get_args(FailureKind):
                stack = tuple(map(_read_frame, frames[:20]))
                name = name and excerpt(name, 80)
                return Failed(kind, excerpt(error, 80), excerpt(message, 600), name, stack)
    raise Garbled


def _read_frame(frame: Any) -> Frame:
    match frame:
        case [str(file), int(line), str(function)] if 0 <= line < 10**7:
            return Frame(excerpt(file, 300), line, excerpt(function, 80))
    raise Garbled
