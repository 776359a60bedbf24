"""Whose work is it? A student is named only if every clue agrees."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from msgspec import structs

from a4kit.assignment import assignments
from grading.collecting.forgotten import Forgotten
from grading.gradebook import kinds
from grading.gradebook.facts import COURSE_WIDE
from grading.gradebook.kinds import Match, Sender
from grading.ledger.ledger import Ledger
from grading.reading.moodle import Worksheet, group_key
from grading.students import Matcher, Student, as_id, could_be, is_valid_id, student_key

_MOODLE_ADVICE = (
    "A group is known only with the grading worksheet. `Default group` is the folder of all who "
    "are in no group. Under blind marking, reveal the identities and download again"
)


@dataclass
class Doubt:
    reason: str
    candidates: list[Student]


def match_uploads(ledger: Ledger) -> None:
    """Find the owners of each upload that has none, and apply the teacher's decisions."""
    finder, decisions = OwnerFinder(ledger), kinds.OWNERS.load(ledger.db, COURSE_WIDE)
    senders, ownership = ledger[kinds.SENDERS], ledger.ownership
    matches = {key: structs.replace(m) for key, m in ledger[kinds.MATCHES].items()}
    by_sender: dict[str, list[Match]] = defaultdict(list)
    for key, match in sorted(matches.items()):
        id_ = kinds.sender_of(key)
        sender = senders[id_]
        if owners := decisions.get(id_) or sender.students:
            match.owners, match.team = () if match.is_dismissed else owners, ""
        elif key in ownership.open and (group := finder.group_of(sender, match)):
            (match.team, match.owners), match.reason = group, ""
        elif not (match.is_dismissed or ownership.members.get(match.team)):
            by_sender[id_].append(match)
    finder.match({senders[id_]: own for id_, own in by_sender.items()})
    ledger.add(kinds.MATCHES, {k: m for k, m in matches.items() if m != ledger[kinds.MATCHES][k]})


class OwnerFinder:
    """Matches senders to the roster or, without one, lets folders and numbers name students."""

    def __init__(self, ledger: Ledger) -> None:
        listed, self._team_of = ledger.students, ledger[kinds.TEAMS]
        self._has_roster, self._teams = listed.is_imported, ledger.ownership.members
        self._students = (listed.roster if self._has_roster else listed.known) | listed.removed
        self._matcher = Matcher(self._students.values())
        self._by_repository = {s.repository: s for s in self._students.values() if s.repository}
        self._forgotten = Forgotten(ledger.course, ledger.db, listed.roster.values())
        self._worksheet = Worksheet(ledger[kinds.PARTICIPANTS])

    def match(self, uploads: Mapping[Sender, list[Match]]) -> None:
        waiting = [sender for sender, own in uploads.items() if not all(m.owners for m in own)]
        # Folders go first: without a roster, they decide how an id is spelled.
        waiting.sort(key=lambda sender: (bool(sender.platform), sender.address))
        verdicts = {sender: self._identify(sender, uploads[sender]) for sender in waiting}
        claims: dict[tuple[str, str], dict[Sender, bool]] = defaultdict(dict)  # whether it is sure
        for sender, own in uploads.items():
            for owner in (owner for match in own for owner in match.owners):
                claims[sender.platform, owner][sender] = True
        for sender, verdict in verdicts.items():
            if not isinstance(verdict, Doubt):
                claims[sender.platform, verdict[0].id].setdefault(sender, verdict[1])

        for sender, verdict in verdicts.items():
            if not isinstance(verdict, Doubt):
                student, is_sure = verdict
                rivals = [
                    sure
                    for s, sure in claims[sender.platform, student.id].items()
                    if s.id != sender.id
                ]
                # One student has one account, so a second is a namesake or a wrong number.
                if sender.user and rivals and (any(rivals) or not is_sure):
                    reason = f"another {sender.platform.title()} account also fits {_show(student)}"
                    verdict = Doubt(reason, [student])
            for match in (match for match in uploads[sender] if not match.owners):
                if isinstance(verdict, Doubt):
                    match.reason = verdict.reason
                    match.candidates = tuple(s.id for s in verdict.candidates)
                else:
                    others, unknown = self._numbers(match.names)
                    wrong = ", ".join([s.id for s in others if s != student] + unknown)
                    match.owners, match.team, match.candidates = (student.id,), "", ()
                    match.reason = wrong and f"a file's name has the number {wrong}"

    def group_of(self, sender: Sender, match: Match) -> tuple[str, tuple[str, ...]] | None:
        """The team whose name or members' numbers it has, or else the members of Moodle's group."""
        if rows := [row for row in self._worksheet.rows_of(sender) if row.group]:
            fits = [
                self._matcher.by_id(row.email) or self._matcher.by_name(row.name) for row in rows
            ]
            is_clear = all(len(found) == 1 for found in fits)
            return ("", tuple(sorted(found[0].id for found in fits))) if is_clear else None
        if not self._teams:
            return None
        name, numbered = sender.name, self._numbers([sender.name, *match.names])[0]
        # A platform may put the uploader's name after the group's.
        uploaders = {
            cut.start(): self._matcher.by_name(name[cut.start() :])
            for cut in re.finditer("-", name)
        }
        heads = {group_key(name), *(group_key(name[:at]) for at in uploaders if uploaders[at])}
        teams: set[str | None] = {team for team in self._teams if group_key(team) in heads}
        if not teams and len(numbered) < 2:
            return None
        named = [*numbered, *self._owners(sender)[0], *self._matcher.by_name(name)]
        named += [found[0] for found in uploaders.values() if len(found) == 1]
        team, *others = teams | {self._team_of.get(student.id) for student in named}
        return (team, ()) if team and not others else None

    def _identify(self, sender: Sender, own: list[Match]) -> tuple[Student, bool] | Doubt:
        """The student, and whether more than a name says so."""
        numbered, unknown = self._numbers(name for match in own for name in match.names)
        if members := [row for row in self._worksheet.rows_of(sender) if row.group]:
            known = (self._matcher.by_id(r.email) or self._matcher.by_name(r.name) for r in members)
            candidates = _unique(student for found in known for student in found)
            return Doubt("not every member of this group is on the roster", candidates)
        if sender.platform == "moodle" and not sender.user:
            return Doubt(_MOODLE_ADVICE, numbered)
        owners, name = self._owners(sender)
        if not owners:  # an account that was matched before has not changed hands
            earlier = (owner for match in own for owner in match.owners)
            owners = _unique(self._students[id_] for id_ in earlier if id_ in self._students)
        if not (owners or self._has_roster) and (new := self._newcomer(sender, numbered, unknown)):
            return new, True
        if len(owners) == 1:
            strangers = [student for student in numbered if student != owners[0]]
            if strangers and self._has_roster:
                reason = f"it comes from {_show(owners[0])}, but has the number of"
                return Doubt(f"{reason} {_show(*strangers)}", owners + strangers)
            return owners[0], True

        named = owners or self._matcher.by_name(name)
        candidates = _unique(named + numbered)
        if not sender.user and not owners and re.fullmatch(r"#?s?\d+", sender.name, re.IGNORECASE):
            return Doubt(f"the number {sender.name} is not on the roster", candidates)
        if len(numbered) > 1:
            return Doubt(f"it has the numbers of {_show(*numbered)}", candidates)
        if numbered:
            student = numbered[0]
            # Only a platform vouches for a name. A folder's may be anything.
            unnamed = not sender.user or could_be(name, student.name)
            if student in named or (not named and unnamed):
                return student, True
            return Doubt(f"the name is {name}, the number that of {_show(student)}", candidates)
        if unknown:
            return Doubt(f"the number {', '.join(unknown)} is not on the roster", candidates)
        if len(named) == 1 and self._forgotten.has_name(name):
            return Doubt(f"it has no number, and fits {_show(*named)} and an erased student", named)
        if len(named) == 1:
            return named[0], False
        if named:
            return Doubt(f"it has no number, and fits {_show(*named)}", candidates)
        nobody = "nobody on the roster fits" if self._has_roster else "there is no roster"
        advice = f". {_MOODLE_ADVICE}" if sender.platform == "moodle" else ""
        return Doubt(f"it has no student number, and {nobody}{advice}", [])

    def _numbers(self, paths: Iterable[str]) -> tuple[list[Student], list[str]]:
        """The students whose ids are in these file names, and the numbers that are nobody's."""
        found, unknown = [], {}
        stems = "|".join(re.escape(assignment.stem) for assignment in assignments().values())
        # A date or a version in a file's name must not pass for a mistyped student number.
        number = rf"(?:(?<![a-z\d])|{stems})(s\d{{4,}})|(?:{stems})[-_ ]?(\d{{5,}})"
        for path in paths:
            claimed = [s or bare for s, bare in re.findall(number, path, re.IGNORECASE)]
            after_stem = re.findall(rf"(?:{stems})_([^\W_]{{2,}})\.", path, re.IGNORECASE)
            for word in claimed + after_stem + re.findall(r"(?<![^\W_])[a-zA-Z]?\d{5,}", path):
                students = self._matcher.by_id(word)
                found += students
                if not students and word in claimed:
                    unknown[student_key(word)] = word.lower()
        return _unique(found), list(unknown.values())

    def _owners(self, sender: Sender) -> tuple[list[Student], str]:
        """Who the account, folder or repository says it belongs to, and its name without ids."""
        by_id = self._matcher.by_id
        if listed := self._by_repository.get(sender.address.removeprefix("git ")):
            return [listed], ""
        # Moodle's download has only names. The worksheet's addresses tell namesakes apart.
        by_address = [s for row in self._worksheet.rows_of(sender) for s in by_id(row.email)]
        if found := by_address or self._matcher.by_platform_id(sender.platform, sender.user):
            return found, ""
        if not sender.user and (found := by_id(sender.name)):
            return found, ""
        if not sender.user and not self._has_roster:
            return by_id(as_id(sender.name)), ""
        words = sender.name.split() if sender.user else re.split(r"[\s_-]+", sender.name)
        ids = [word for word in words if len(word) > 3 and re.search(r"\d", word)]
        name = " ".join(word for word in words if word not in ids)
        if not self._matcher.by_name(name):
            # A login may precede a name, and a handle ends the name of a repository.
            tails = [sender.name[cut.end() :] for cut in re.finditer(r"[-_]", sender.name)]
            logins = [word for word in words[:1] if word.islower()] if sender.user else tails
            ids += [login for login in logins if by_id(login)][:1]
        found = _unique(student for word in ids for student in by_id(word))
        named = self._matcher.by_name(name)
        if named and found and not sender.user and found[0] not in named:
            return _unique(found + named), name  # a folder's name was typed by hand
        return found, name

    def _newcomer(self, sender: Sender, known: list[Student], new: list[str]) -> Student | None:
        if not sender.platform:
            id_ = as_id(sender.name)
        elif len(new) == 1 and not known:
            id_ = new[0]
        else:
            return None
        if not is_valid_id(id_):
            return None
        student = self._students[id_] = Student(id_)
        self._matcher.add(student)
        return student


def _unique(students: Iterable[Student]) -> list[Student]:
    return list({student.id: student for student in students}.values())


def _show(*students: Student) -> str:
    return " and ".join(f"{s.name} ({s.id})" if s.name else s.id for s in students)
