"""The trusted side of the work with one submission."""

import ast
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

from a4kit.exercise import Case, Usage, passed_on
from a4kit.runner.submission import Submission
from a4kit.runner.worker.conversation import Conversation
from a4kit.runner.worker.outcomes import Failed, Frame, Limits, Returned
from a4kit.runner.worker.plan import MAX_STOPPED, Mending, Recovery, StatementId
from a4kit.runner.worker.process import Starter
from a4kit.runner.worker.warmup import modules_to_warm

MAX_LOADS = MAX_STOPPED + 5
MAX_NOTES = 5
SECRET_ROOM = 3  # times the budget, as other inputs and another machine may well take longer


class Call(NamedTuple):
    case: Case
    usage: Usage = Usage()
    watched: bool = True  # whether to look for changes to the arguments, and views of them
    seed: int = 0  # for `random` and `np.random`


class _Setting(NamedTuple):
    libraries: tuple[str, ...] | None
    mending: Mending | None


class Worker:
    """Runs one submission's functions, in as few processes as it can. Use it in a `with`."""

    def __init__(self, starter: Starter, submission: Submission, limits: Limits) -> None:
        self.submission, self.recovery = submission, Recovery(submission)
        self._starter, self._limits = starter, limits
        self._conversation: Conversation | None = None
        self._setting = _Setting(None, None)
        self._has_seen_secrets = False
        self._unloadable: dict[_Setting, Failed] = {}
        self.load_failures: dict[StatementId, Failed] = {}  # of the file as it was handed in
        self.deprecations: dict[Frame, str] = {}  # on a student's own machine

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.reset()

    @property
    def is_fresh(self) -> bool:
        """Whether no earlier call can have left anything behind for the next."""
        return self._conversation is None

    @property
    def stand_ins_used(self) -> set[str]:
        return self._conversation.stand_ins.used if self._conversation else set()

    @property
    def notes(self) -> list[str]:
        """For the student: the statements that loading had to pass over."""
        failures = sorted((self.load_failures | self.recovery.stopped).items())
        notes = (
            f"{self.recovery.where(place)}, was skipped. {why.summary}"
            for place, why in failures
            if why.kind != "syntax"  # the submission's own notes tell of those
        )
        return list(dict.fromkeys(notes))[:MAX_NOTES]

    def run(
        self,
        function: str,
        calls: Sequence[Call],
        libraries: tuple[str, ...] | None = None,
        mending: Mending | None = None,
    ) -> list[Returned | Failed]:
        """Make all the calls in one request, on one budget. `libraries`: allow only these.

        Students get to read about public cases, so those never go to a process that has seen a
        secret one.
        """
        is_secret = any(call.case.secret for call in calls)
        if self._has_seen_secrets and not is_secret:
            self.reset()
        conversation = self.load(libraries, mending)
        if isinstance(conversation, Failed):
            return [conversation] * len(calls)
        self._has_seen_secrets |= is_secret
        limits = self._limits.scaled(SECRET_ROOM) if is_secret else self._limits
        for call in calls:
            conversation.stand_ins.make_room_for(passed_on(call.case.arguments))
        request = [(c.usage.pickled, c.case.pickled, c.watched, c.seed) for c in calls]
        return conversation.call_each(function, request, limits)

    def load(
        self, libraries: tuple[str, ...] | None = None, mending: Mending | None = None
    ) -> Conversation | Failed:
        """Have a process with the file loaded in it, or tell why that cannot be."""
        setting = _Setting(libraries, mending)
        if self._conversation and (setting != self._setting or not self._conversation.is_sound()):
            self.reset()
        self._setting = setting
        for tries_left in reversed(range(MAX_LOADS)):
            if self._conversation or setting in self._unloadable:
                break
            self._try_loading(setting, tries_left)
        return self._conversation or self._unloadable[setting]

    def reset(self) -> None:
        """Give the next call a new process, where starting one is cheap."""
        conversation, self._conversation = self._conversation, None
        if conversation and conversation.is_sound() and not self._has_seen_secrets:
            self._starter.release(conversation.process)
        elif conversation:
            conversation.end()
        self._has_seen_secrets = False

    def _try_loading(self, setting: _Setting, tries_left: int) -> None:
        modules, effects = modules_to_warm(self.submission), _effects(self.submission)
        process = self._starter.start(self._limits, modules, effects)
        self._conversation = Conversation(process, setting.mending, self.deprecations)
        clock = _Stopwatch()
        loaded = self._conversation.load(self.recovery.plan(*setting), clock.switch_to)
        if isinstance(loaded, Failed):
            self.reset()
            culprit = clock.slowest() if loaded.is_timeout else clock.place
            if tries_left and culprit and culprit not in self.recovery.stopped:
                self.recovery.stopped[culprit] = loaded
            else:
                self._unloadable[setting] = loaded
        elif tries_left and self.recovery.learn_from(loaded):
            self.reset()
        elif setting == (None, None):
            self.load_failures = loaded


class _Stopwatch:
    """How long each statement took. The one that meets the limit need not be the slow one."""

    def __init__(self) -> None:
        self.place: StatementId | None = None
        self._seconds: defaultdict[StatementId, float] = defaultdict(float)
        self._since = 0.0

    def switch_to(self, place: StatementId | None) -> None:
        now = time.monotonic()
        if self.place:
            self._seconds[self.place] += now - self._since
        self.place, self._since = place, now

    def slowest(self) -> StatementId | None:
        self.switch_to(None)
        return max(self._seconds, key=self._seconds.__getitem__, default=None)


def _effects(submission: Submission) -> frozenset[str]:
    """The statements that may change a process for good."""
    statements = (s for program in submission.programs for s in program.statements)
    return frozenset(
        ast.dump(s.node) for s in statements if s.node and not (s.is_inert or s.is_import)
    )
