"""The code and the report as they stood at the deadline, and at the end of each late day."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from grading.digests import digest_of
from grading.rules.facts import BLANK, FULL, KINDS, PARTS, Facts, File, Hold, Part, Term, Upload


class Timing(Struct, frozen=True):
    upload: Upload
    time: datetime  # the latest that it can be
    is_resit: bool
    days: int  # late; 0 while that is unknown
    basis: str  # "clock", "entered", the teacher's "word", "canvas", "unknown" or "never late"
    turn: int = 0  # above 0 if Canvas deducts for it: it has no late days, but is a later attempt

    @property
    def round(self) -> tuple[bool, int, int]:
        return self.is_resit, self.days, self.turn  # within one, newer work replaces older


class Work(Struct, frozen=True):  # one version of the code or of the report
    file: File
    files: dict[str, str]  # digests by path: `file`, and the modules and data that it uses
    since: Timing  # of the upload that brought `file`
    timing: Timing  # of the upload that completed it
    content: str  # a digest, on which marks hang
    key: str  # a digest of the names and the sitting too, on which a score hangs


class Timeline:
    def __init__(self, term: Term, facts: Facts) -> None:
        self._term, self._facts, self._policy = term, facts, term.policy
        due, resit = term.policy.deadline, facts.resit and facts.resit[1]
        self.deadlines = (  # the student's own, for the first sitting and for the resit
            due and max(due, facts.extension or due),
            resit and max(resit, facts.resit_extension or resit),
        )
        self.timings: list[Timing] = []  # the uploads that count, the oldest first
        self.shut_out: list[Upload] = []  # by feedback
        self.untimed: list[Timing] = []  # those with news whose day is unknown
        self.cases: list[Hold] = []
        self._resit_seen: datetime | None = None  # the first of what is, or may be, work for it
        self._entered = {key: each.time for each in facts.times for key in each.uploads}
        self._all: list[Timing] = []
        deducts = due and term.policy.late.canvas_deducts
        self._late_on_canvas = {u.sender for u in facts.uploads if u.marked_late and deducts}
        for upload in sorted(facts.uploads, key=self._age):
            self._all.append(timing := self._timing(upload))
            if upload.key not in term.accepted and self._follows_feedback(timing):
                self.shut_out.append(upload)
                continue
            self.timings.append(timing)
            has_work = any(file.kind in term.policy.weights for file in upload.files)
            if timing.is_resit and (has_work or upload.problems):
                self._resit_seen = min(upload.seen, self._resit_seen or upload.seen)
        self.works = {part: self._versions(part) for part in PARTS}

    def _age(self, upload: Upload) -> tuple[object, ...]:
        time = self._entered.get(upload.key, upload.latest)
        return time, upload.earliest is None, upload.order, upload.key

    def _day(self, time: datetime) -> tuple[bool, int]:
        """Whether it is in the resit, and how many days late."""
        resit, (due, resit_due) = self._facts.resit, self.deadlines
        days = self._policy.days_late(time, due)
        if resit and time >= resit[0] and (days or not due):
            return True, self._policy.days_late(time, resit_due)
        return False, days

    def _timing(self, upload: Upload) -> Timing:
        entered, is_vouched = self._entered.get(upload.key), upload.key in self._term.on_time
        earliest = entered or upload.earliest
        latest = entered or (earliest if earliest and is_vouched else upload.latest)
        (is_resit, days), basis = self._day(latest), "entered" if entered else "clock"
        before = [sent for sent in self._facts.feedback if sent < latest]
        is_split = days and earliest and any(earliest <= sent for sent in before)
        turn = len(self._all) + 1 if upload.marked_late and self._late_on_canvas else 0
        first = {f.kind for each in self.timings if not each.is_resit for f in each.upload.files}
        may_be_first = self._resit_seen and {*PARTS} & {file.kind for file in upload.files} - first
        if not earliest and upload.clock == "teacher" and not may_be_first:
            is_resit, basis = self._resit_seen is not None, "word"
        elif not earliest and is_vouched:
            basis = "word" if is_resit or days else basis
        elif turn and not before:
            is_clear = not is_resit and len(self._late_on_canvas) == 1  # in sitting and order
            basis = "canvas" if earliest or is_clear else "unknown"
        elif not earliest and upload.marked_late is False and (self.timings or not is_resit):
            basis = "canvas"
        elif (self._day(earliest) if earliest else (False, 0)) != (is_resit, days) or is_split:
            basis = "unknown"
        days = days if basis in ("clock", "entered") else 0
        return Timing(upload, latest, is_resit, days, basis, turn)

    def _follows_feedback(self, timing: Timing) -> bool:
        time, days, deadline = timing.time, timing.days, self.deadlines[timing.is_resit]
        sent = self._facts.feedback
        if timing.upload.commit and timing.basis != "entered":  # its date could be forged
            time, days = timing.upload.seen, self._policy.days_late(timing.upload.seen, deadline)
        if timing.is_resit and deadline:  # a page on the first sitting gives nothing away
            closed = deadline + timedelta(minutes=1)
            sent = [each for each in sent if each > min(self._resit_seen or closed, closed)]
        return days > 0 and any(each < time for each in sent)

    def _news(self, part: Part) -> list[tuple[Timing, list[File]]]:
        """Each upload's files of `part`, by sitting and day. Downloading one again is no news."""
        news, last = [], dict[object, str]()
        for timing in self._all:
            upload, files = timing.upload, []
            for file in (file for file in upload.files if file.kind in KINDS[part]):
                role = upload.sender, timing.turn > 0, file.path if file.kind == "module" else ""
                if upload.earliest or timing.basis == "entered" or last.get(role) != file.digest:
                    files.append(file)
                last[role] = file.digest
            is_chosen = self._term.counts.get(f"{upload.key}/{part}", True)
            if files and is_chosen and upload not in self.shut_out:
                news.append((timing, files))
        return sorted(news, key=lambda each: each[0].round)

    def _versions(self, part: Part) -> list[Work]:
        found, modules, main = list[Work](), dict[str, File](), None
        last, rivals = dict[str, Timing](), []  # by path; two modules that came in no known order
        for timing, files in self._news(part):
            if part not in self._policy.weights:
                timing = replace(timing, is_resit=False, days=0, basis="never late", turn=0)
            if timing.basis == "unknown":
                self.untimed.append(timing)
            is_new_sitting = not found or found[-1].timing.is_resit != timing.is_resit
            users = [main] if main else []
            if timing.upload.clock == "teacher":  # it comes before the late work that it is for
                users = [file for upload in self._facts.uploads for file in upload.files]
            for file in files:
                if file.kind == "module" or any(_imports(user, file) for user in users):
                    if modules.get(file.path, file) != file and _may_swap(last[file.path], timing):
                        rivals.append((file, last[file.path].upload, timing.upload))
                    modules[file.path], last[file.path] = file, timing
                elif main and not is_new_sitting and self._is_replaced(file, last[main.path]):
                    continue
                elif main and part == "report" and self._may_be_other(file, main, timing.upload):
                    self._doubt("which report", part, found[-1].timing.upload, timing.upload)
                elif not main or file.rank >= main.rank or (is_new_sitting and file.rank > BLANK):
                    if main and _imports(file, main):
                        modules.setdefault(main.path, main)
                    main, last[file.path] = file, timing
            work = main and _work(main, modules, last[main.path], timing)
            is_part_of_it = work and any(work.files.get(f.path) == f.digest for f in files)
            if work and is_part_of_it and (is_new_sitting or not self._repeats(work, found[-1])):
                found.append(work)
        for module, old, new in rivals:
            is_used = any(module.path in work.files for work in found)
            if is_used and f"{new.key}/{part}" not in self._term.counts:
                self._doubt("which is newer", part, old, new)
        return found

    def _is_replaced(self, file: File, kept: Timing) -> bool:  # by a teacher who already had it
        had = (f.digest for u in self._facts.uploads if u.seen < kept.time for f in u.files)
        return kept.upload.clock == "teacher" and file.digest in had

    def _repeats(self, new: Work, old: Work) -> bool:
        """A copy stays if someone else sent work that day, since it may be newer than that."""
        senders = {each.upload.sender for each in self.timings if each.round == new.timing.round}
        return new.content == old.content and not (len(senders) > 1 and new.timing.basis == "clock")

    def _may_be_other(self, pdf: File, report: File, upload: Upload) -> bool:
        is_sure = pdf.is_sure or f"{upload.key}/report" in self._term.counts
        is_alike = pdf.name == report.name or pdf.digest == report.digest
        return min(pdf.rank, report.rank) > BLANK and not (is_sure or is_alike)

    def _doubt(self, cause: str, part: Part, old: Upload, new: Upload) -> None:
        ticket = digest_of(cause, part, old.key, new.key)[:8]
        if part in self._policy.weights:
            self.cases.append(Hold(cause, (part,), (old, new), ticket))

    def pairs(self) -> list[tuple[Work | None, Work | None]]:
        """The code and the report of each attempt. There is at least one."""
        found: dict[bool, list[tuple[Work | None, Work | None]]] = {False: [], True: []}
        rounds = {work.timing.round for own in self.works.values() for work in own}
        if self._policy.scale.fail > self._policy.scale.minimum:
            rounds.add((False, 0, 0))  # late work can earn less than none
        for end in sorted(rounds):
            is_resit, choices = end[0], list[Sequence[Work | None]]()
            for index, part in enumerate(PARTS):
                sitting = [work for work in self.works[part] if work.timing.is_resit == is_resit]
                stood = [work for work in sitting if work.timing.round <= end]
                carried = {w.key: w for pair in found[False] if is_resit and (w := pair[index])}
                choices.append(stood[-1:] or [*carried.values()] or [None])
                if stood[1:] and f"{stood[-1].timing.upload.key}/{part}" not in self._term.counts:
                    self._compare(part, stood[:-1], stood[-1])
            found[is_resit] += product(choices[0], choices[1])
        return found[False] + found[True] or [(None, None)]

    def _compare(self, part: Part, older: list[Work], newest: Work) -> None:
        new, scores = newest.timing.upload, self._term.scores
        for work in older:
            is_rival = work.file.digest != newest.file.digest and work.file.rank >= newest.file.rank
            if is_rival and _may_swap(work.since, newest.since):
                self._doubt("which is newer", part, work.since.upload, newest.since.upload)
        last = {w.timing.upload.owners: w for w in older if part == "code"}
        for work in (work for owners, work in last.items() if owners != new.owners):
            if work.key not in scores or newest.key not in scores:
                self.cases.append(Hold("ungraded", (), (new,)))
            elif sum(scores[work.key].values()) > sum(scores[newest.key].values()):
                self._doubt("whose code", part, work.timing.upload, new)


def _work(main: File, modules: dict[str, File], since: Timing, timing: Timing) -> Work:
    used = [main]
    for user in used:  # data has no name: it is only ever kept because some code asks for it
        named = (each for each in modules.values() if not each.name or each.name in user.uses)
        used += [each for each in named if each not in used and each.path != main.path]
    files, others = {f.path: f.digest for f in used}, sorted(f.digest for f in used[1:])
    content = digest_of(main.digest, *others) if others else main.digest
    key = digest_of(*sorted(files.items()), timing.is_resit)
    return Work(main, files, since, timing, content, key)


def _imports(user: File, file: File) -> bool:
    """A module that holds an exercise looks like the graded file, if it comes alone."""
    return user.rank == FULL and file.name in user.uses and file.kind == "code" and not file.is_sure


def _may_swap(old: Timing, new: Timing) -> bool:
    """Whether they are of one day, and nothing tells that `new` came after `old`."""
    if old.round != new.round or "unknown" in (old.basis, new.basis):
        return False  # an unknown time holds the grade anyway
    earliest = new.time if new.basis == "entered" else new.upload.earliest
    if old.upload.sender == new.upload.sender and not (earliest and earliest < old.time):
        return (old.time, old.upload.order) == (new.time, new.upload.order)
    return new.upload.clock != "teacher" and (earliest is None or earliest <= old.time)
