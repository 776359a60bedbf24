"""Hold the nine laws of docs/rules.md on random terms.

    python -m benchmarks.laws [--terms 1000000] [--jobs 2]
    python -m benchmarks.laws --break-rules

The second form breaks ten rules, one at a time, and says which the tests of the rules catch.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from pathlib import Path
from random import Random

from msgspec.structs import replace

from benchmarks.terms import DAY, HOUR, NOW, START, TASKS, Simulation, grade_of, worth
from grading.ledger.wording import word_hold
from grading.rules.facts import Facts, File, Mark, Term, Upload
from grading.rules.grade import Grade, grades

ROOT = Path(__file__).parents[1]


class Laws:
    """Each law changes one thing in a term. It counts only where both grades are final."""

    def __init__(self, seed: int) -> None:
        self.chance = Random(seed)
        self.simulation = Simulation(self.chance)
        self.plain = Simulation(self.chance, is_plain=True)  # which gives no extra credit
        self.course = self.simulation.course()
        self.grades = grades(self.course, NOW)
        self.term, self.facts = self.course[0]
        self.grade = grade_of(self.course[:1])

    def with_facts(self, **changes: object) -> Grade:
        return grade_of([self.plain.marked(self.term, replace(self.facts, **changes))])

    def are_same(self, other: Grade) -> bool:
        if is_compared := None not in (self.grade.value, other.value):
            assert other.value == self.grade.value
        return is_compared

    def afterwards(self, files: tuple[File, ...] | None = None) -> Upload:
        """Timed, and more than a day after all else."""
        times = [u.seen for u in self.facts.uploads] + [t.time for t in self.facts.times]
        last = max([*times, self.grade.deadlines[0] or START])
        time = last + self.chance.choice((27, 50, 400, 1200)) * HOUR
        kinds = self.chance.choice((("code",), ("report",), ("code", "report")))
        return self.simulation.upload(time, "a", files or tuple(map(self.simulation.file, kinds)))

    def law_1_order_and_repetition(self) -> bool:
        uploads = [*self.facts.uploads]
        last = {u.sender: u for u in sorted(uploads, key=lambda u: (u.latest, u.order))}
        again = [
            replace(u, key=f"{u.key} again", latest=NOW, seen=NOW)
            for u in last.values()
            if u.clock == "file" and not self.facts.times and not self.grade.shut_out
        ]
        self.chance.shuffle(uploads)
        other = grade_of([(self.term, replace(self.facts, uploads=uploads))])
        assert (other.value, other.slip_days) == (self.grade.value, self.grade.slip_days)
        return self.are_same(self.with_facts(uploads=uploads + again))

    def law_2_later_work_lowers_nothing(self) -> bool:
        upload = self.afterwards()
        other = self.with_facts(uploads=[*self.facts.uploads, upload])
        days = [(t.is_resit, t.days) for t in other.timings]
        is_later = upload not in other.shut_out and days[-1] > max(days[:-1], default=(False, 0))
        if is_compared := is_later and None not in (self.grade.value, other.value):
            assert other.value >= self.grade.value  # type: ignore[operator]
        return is_compared

    def law_3_other_files_and_the_same_again(self) -> bool:
        time = START + self.chance.randrange(-50, 1200) * HOUR
        note = self.simulation.upload(time, "a", (File("other", "note.pdf", "note"),))
        is_compared = self.are_same(self.with_facts(uploads=[*self.facts.uploads, note]))
        newest = tuple(own[-1].file for own in self.grade.works.values() if own)
        if newest and not self.facts.resit:
            self.are_same(self.with_facts(uploads=[*self.facts.uploads, self.afterwards(newest)]))
        return is_compared

    def law_4_more_time_makes_nothing_later(self) -> bool:
        policy, more = self.term.policy, self.chance.choice((1, 24, 300)) * HOUR
        late = replace(policy.late, slip_days=policy.late.slip_days + 1)
        before = {each.upload.key: each for each in self.grade.timings if each.basis != "unknown"}
        term, facts = self.term, self.facts
        term, facts = self.chance.choice(
            (
                (term, replace(facts, extension=(facts.extension or START - DAY) + more)),
                (replace(term, policy=replace(policy, late=late)), facts),
                (
                    replace(
                        term, policy=replace(policy, deadline=policy.deadline and START + more)
                    ),
                    facts,
                ),
            )
        )
        other = grade_of([(term, facts)])
        assert all(t.days <= before.get(t.upload.key, t).days for t in other.timings)
        if term.policy.late is late and None not in (self.grade.value, other.value):
            assert other.value >= self.grade.value  # type: ignore[operator]
        return bool(before)

    def law_5_others_change_nothing(self) -> bool:
        """Another student's scores and the decisions on their work share the term."""
        theirs = self.simulation.assignment("first", START)[0]
        shared = replace(
            self.term,
            scores={**theirs.scores, **self.term.scores},
            on_time={*theirs.on_time, *self.term.on_time},  # type: ignore[misc]
            accepted={*theirs.accepted, *self.term.accepted},  # type: ignore[misc]
            counts={**theirs.counts, **self.term.counts},
        )
        other = grade_of([(shared, self.facts)])
        assert self.grade.value in (None, other.value)
        return self.grade.value is not None

    def law_6_assignments_are_apart(self) -> bool:
        """Slip days aside: those go to the earlier one first, and never exceed what there is."""
        first, second = self.grades["first"], self.grades["second"]
        assert first.value == self.grade.value or not self.term.policy.deadline
        total, (term, facts) = self.term.policy.late.slip_days, self.course[1]
        if None in (first.value, second.value):
            return False
        assert first.slip_days + second.slip_days <= total
        late = replace(term.policy.late, slip_days=total - first.slip_days)
        alone = replace(term, policy=replace(term.policy, late=late))
        assert grade_of([(alone, facts)]).value == second.value
        return True

    def law_7_marks_count_for_what_was_seen(self) -> bool:
        lead = self.grade.lead
        for task in TASKS:
            work, mark = lead.code if task.part == "code" else lead.report, lead.marks[task.name]
            given = [m for m in self.facts.marks[task.name] if work and m.work == work.content]
            assert not given or (mark.items, mark.extra_credit) == (
                given[-1].items,
                given[-1].extra_credit,
            )
            is_used = task.part in self.term.policy.weights and task.name not in self.facts.excused
            if self.grade.value is not None and is_used and not (lead.fails or self.facts.ruling):
                assert 0 <= mark.score <= task.points + (mark.extra_credit or 0)  # type: ignore[operator]
                assert mark.manual is None or (given and given[-1].points == task.points)
                assert not given or given[-1].is_summed or mark.manual == given[-1].manual
        return self.grade.value is not None

    def law_8_every_hold_can_be_ended(self) -> bool:
        term, facts, grade = self.term, self.facts, self.grade
        for _ in range(40):
            if not grade.holds:
                break
            reason = word_hold(grade.holds[0], "s1", term.policy)[1]
            assert re.search(r"`[^`]+`|\d{4}-\d\d-\d\d", reason), reason
            term, facts = _settled(grade, term, facts)
            grade = grade_of([(term, facts)])
        assert grade.value is not None, grade.holds
        plain = self.plain.course()
        assert not any(each.holds for each in grades(plain, NOW).values())
        return True

    def law_9_the_unknown_changes_no_final_grade(self) -> bool:
        known = [self._revealed(term, facts) for term, facts in self.course]
        for name, after in grades(known, NOW).items():
            before = self.grades[name]
            assert None in (before.value, after.value) or before.value == after.value
        return any(each.value is not None for each in self.grades.values())

    def _revealed(self, term: Term, facts: Facts) -> tuple[Term, Facts]:
        """With a time for each upload that nobody has vouched for, and all scores and marks."""
        uploads, last, chance = [], dict[tuple[str, str], str](), self.chance
        since = dict.fromkeys((u.sender for u in facts.uploads), START - 5 * DAY)
        entered = {key for each in facts.times for key in each.uploads}
        for upload in sorted(facts.uploads, key=lambda u: (u.latest, u.order)):
            is_open = upload.source in ("folder", "stamped") or upload.marked_late
            if is_open and upload.key not in term.on_time and not (entered or term.counts):
                after = since[upload.sender] + timedelta.resolution  # their last download
                start = upload.earliest or min(after, upload.latest)
                time = start + (upload.latest - start) * chance.choice((0, chance.random(), 1))
                since[upload.sender] = time
                files = [
                    f
                    for f in upload.files
                    if upload.earliest or last.get((upload.sender, f.kind)) != f.digest
                ]
                last |= {(upload.sender, file.kind): file.digest for file in upload.files}
                upload = replace(upload, earliest=time, latest=time, files=tuple(files))
            elif is_open:
                since[upload.sender] = upload.latest
                last |= {(upload.sender, file.kind): file.digest for file in upload.files}
            else:
                since[upload.sender] = upload.latest
            uploads.append(upload)
        term, facts = self.plain.marked(term, replace(facts, uploads=uploads))
        marks = {
            task.name: [
                m
                if _is_valid(m, task.points)
                else Mark(chance.choice((0, task.points)), work=m.work, points=task.points)
                for m in facts.marks[task.name]
            ]
            for task in TASKS
        }
        return term, replace(facts, marks=marks)


def _is_valid(mark: Mark, points: float) -> bool:
    return not mark.outdated and mark.points == points and (mark.manual or 0) <= points


def _settled(grade: Grade, term: Term, facts: Facts) -> tuple[Term, Facts]:
    """After doing what the first hold asks for."""
    hold, lead, policy = grade.holds[0], grade.lead, term.policy
    if hold.ticket:
        return replace(term, dismissed={*term.dismissed, hold.ticket}), facts  # type: ignore[misc]
    if hold.cause == "ungraded":
        scores = {work.key: {"e": worth(work.content, 4)} for work in grade.works["code"]}
        return replace(term, scores=scores), facts
    if hold.cause in ("unmarked", "outdated", "out of range"):
        marks = dict(facts.marks)
        for name in hold.details:
            seen = lead.marks[name]
            others = (mark for mark in marks[name] if mark.work != seen.work)
            marks[name] = [
                *others,
                Mark(0, work=seen.work, points=seen.points, automatic=seen.automatic),
            ]
        return term, replace(facts, marks=marks)
    if hold.cause in ("no time", "which sitting"):
        timed = {u.key: replace(u, earliest=u.latest) for u in hold.uploads}
        return term, replace(facts, uploads=[timed.get(u.key, u) for u in facts.uploads])
    late = replace(policy.late, canvas_deducts=False)
    return {
        "who deducts": (replace(term, policy=replace(policy, late=late)), facts),
        "both deduct": (replace(term, policy=replace(policy, late=late)), facts),
        "no deadline": (replace(term, policy=replace(policy, deadline=START)), facts),
        "uncollected": (replace(term, uncollected=()), facts),
        "unowned": (replace(term, unowned=()), facts),
        "whose time": (term, replace(facts, times=())),
        "unread": (term, replace(facts, unread=())),
        "ruling": (term, replace(facts, ruling=None)),
        "flagged": (term, replace(facts, flag=None)),
    }[hold.cause]


LAWS = sorted(name for name in vars(Laws) if name.startswith("law_"))


def hold(seeds: range) -> tuple[Counter[str], list[str]]:
    """How often each law had something to compare and each hold came up, and the breaches."""
    counts, breaches = Counter[str](), []
    for seed in seeds:
        laws = Laws(seed)
        counts.update(hold.cause for grade in laws.grades.values() for hold in grade.holds)
        for name in LAWS:
            try:
                counts[name] += getattr(laws, name)()
            except AssertionError:
                breaches.append(f"{name} fails in term {seed}")
    return counts, breaches


BREAKS = {
    "an extension can be earlier than the deadline": (
        "attempts",
        "max(due, facts.extension or due)",
        "(facts.extension or due)",
    ),
    "the newest attempt counts, not the best": (
        "grade",
        "ranked.append((grade, saved,",
        "ranked.append((index, saved,",
    ),
    "an unknown time is on time": ("grade", "if self.untimed and", "if False and"),
    "a second download is new work": ("attempts", "last.get(role) != file.digest", "True"),
    "feedback shuts out work that was on time": (
        "attempts",
        "return days > 0 and any(",
        "return any(",
    ),
    "a resit takes the last attempt's parts": (
        "attempts",
        "[*carried.values()] or",
        "[*carried.values()][-1:] or",
    ),
    "a mark counts for another report": ("grade", "is_valid = is_agreed and", "is_valid = "),
    "changed points leave the marks": ("grade", " and mark.points == task.points", ""),
    "slip days are never used up": (
        "grade",
        "least - grade.slip_days, most - grade.slip_days",
        "least, most",
    ),
    "later work never reopens a ruling": ("grade", '[Hold("ruling")] if later else []', "[]"),
}


def break_rules() -> None:
    print("| Broken rule | The laws | The worked examples |\n|---|---|---|")
    for rule, (module, old, new) in BREAKS.items():
        with tempfile.TemporaryDirectory() as folder:
            for name in ("grading", "benchmarks", "tests/rules"):
                shutil.copytree(ROOT / name, Path(folder, name))
            path = Path(folder, f"grading/rules/{module}.py")
            if old not in (source := path.read_text("utf-8")):
                raise SystemExit(f"{module}.py no longer has {old!r}.")
            path.write_text(source.replace(old, new), "utf-8")
            runs = (
                subprocess.run(
                    [sys.executable, "-m", "pytest", "-qx", f"tests/rules/{name}.py"],
                    cwd=folder,
                    capture_output=True,
                )
                for name in ("test_laws", "test_examples")
            )
            caught = ({0: "missed", 1: "caught"}[run.returncode] for run in runs)
            print(f"| {rule} | {' | '.join(caught)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--terms", type=int, default=1_000_000)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--break-rules", action="store_true")
    options, start = parser.parse_args(), time.perf_counter()
    if options.break_rules:
        return break_rules()
    batches = [range(at, min(at + 5000, options.terms)) for at in range(0, options.terms, 5000)]
    counts, n_breaches = Counter[str](), 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for own, breaches in pool.map(hold, batches):
            counts, n_breaches = counts + own, n_breaches + len(breaches)
            for breach in breaches:
                print(breach, flush=True)
    taken = timedelta(seconds=round(time.perf_counter() - start))
    print(f"{n_breaches} breaches in {options.terms:,} terms ({taken}).")
    for name in LAWS:
        print(f"  {name}: compared in {counts[name]:,}")
    sys.exit(n_breaches > 0)


if __name__ == "__main__":
    main()
