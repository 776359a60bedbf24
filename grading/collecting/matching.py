"""Whose work is it? A student is named only if every clue agrees."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from a4kit.assignment import assignments
from grading.collecting.ledger import HandIn, Ledger, Sender
from grading.collecting.moodle import Participant
from grading.students import Matcher, Student, as_id, is_valid_id, name_words, student_key
from grading.tables import fold


@dataclass
class Unmatched:
    """Work that needs a person to say whose it is."""

    sender: Sender
    reason: str
    candidates: list[Student]
    hand_ins: list[HandIn] = field(default_factory=list)


class OwnerFinder:
    """Matches senders to the roster or, without one, lets folders and numbers name students."""

    def __init__(
        self, students: Iterable[Student], has_roster: bool, teams: dict[str, list[str]]
    ) -> None:
        """`teams` has the members of each."""
        self._teams = teams
        self._team_of = {id_: team for team, members in teams.items() for id_ in members}
        self._students = {student.id: student for student in students}
        self._matcher = Matcher(self._students.values())
        self._has_roster = has_roster
        self._by_repository = {s.repository: s for s in self._students.values() if s.repository}

    def match(self, hand_ins: list[HandIn], decisions: dict[str, list[str]]) -> list[Unmatched]:
        """Set the owners of each hand-in that has none yet. Returns what stays open."""
        senders: dict[str, list[HandIn]] = defaultdict(list)
        for hand_in in hand_ins:
            if hand_in.sender.key in decisions:
                hand_in.owners = decisions[hand_in.sender.key]
            elif not hand_in.owners and (members := self._team_named(hand_in)):
                hand_in.owners = members
            else:
                senders[hand_in.sender.key].append(hand_in)
        waiting = [own for own in senders.values() if not all(h.owners for h in own)]
        # Folders go first: without a roster, they decide how an id is spelled.
        waiting.sort(key=lambda own: bool(own[0].sender.platform))
        verdicts = [(own, self._identify(own)) for own in waiting]

        claims: dict[tuple[str, str], dict[str, bool]] = defaultdict(dict)
        for hand_in in hand_ins:
            for owner in hand_in.owners:
                claims[hand_in.sender.platform, owner][hand_in.sender.key] = True
        for own, verdict in verdicts:
            if not isinstance(verdict, Unmatched):
                claims[own[0].sender.platform, verdict[0].id].setdefault(
                    own[0].sender.key, verdict[1]
                )

        unmatched = []
        for own, verdict in verdicts:
            sender, open_ones = own[0].sender, [h for h in own if not h.owners]
            if not isinstance(verdict, Unmatched):
                student, sure = verdict
                rivals = [
                    s for k, s in claims[sender.platform, student.id].items() if k != sender.key
                ]
                # One student has one account, so a second is a namesake or a wrong number.
                if sender.user and rivals and (any(rivals) or not sure):
                    reason = f"another {sender.platform.title()} account also fits {_show(student)}"
                    verdict = Unmatched(sender, reason, [student])
                else:
                    for hand_in in open_ones:
                        hand_in.owners = [student.id]
                    continue
            verdict.hand_ins = open_ones
            unmatched.append(verdict)
        for hand_in in hand_ins:
            teams = (
                self._teams[self._team_of[id_]] for id_ in hand_in.owners if id_ in self._team_of
            )
            hand_in.teammates = sorted(set().union(*teams) - set(hand_in.owners))
        return unmatched

    def _team_named(self, hand_in: HandIn) -> list[str]:
        """The members, if it has a team's name or several members' numbers, and no other clue."""
        if not self._teams or hand_in.sender.student:
            return []
        name = hand_in.sender.name
        numbered = self._numbers([name, *hand_in.names])[0]
        # A platform may put the uploader's name after the group's.
        cuts = [cut.start() for cut in re.finditer("-", name)]
        uploaders = {at: self._matcher.by_name(name[at:]) for at in cuts}
        heads = [name, *(name[:at] for at in cuts if uploaders[at])]
        teams: set[str | None] = {fold(head) for head in heads if fold(head) in self._teams}
        if not teams and len(numbered) < 2:
            return []
        named = [*numbered, *self._owners(hand_in)[0], *self._matcher.by_name(name)]
        named += [found[0] for found in uploaders.values() if len(found) == 1]
        team, *others = teams | {self._team_of.get(student.id) for student in named}
        return self._teams[team] if team and not others else []

    def _identify(self, own: list[HandIn]) -> tuple[Student, bool] | Unmatched:
        """The student, and whether more than a name says so."""
        sender = own[0].sender
        numbered, unknown = self._numbers(name for hand_in in own for name in hand_in.names)
        owners, name = self._owners(own[0])
        if not owners:  # an account that was matched before has not changed hands
            earlier = (owner for hand_in in own for owner in hand_in.owners)
            owners = _unique(self._students[id_] for id_ in earlier if id_ in self._students)
        if (
            not owners
            and not self._has_roster
            and (new := self._newcomer(sender, numbered, unknown))
        ):
            return new, True
        if len(owners) == 1:
            strangers = [student for student in numbered if student != owners[0]]
            if strangers and self._has_roster and not sender.student:
                reason = f"it comes from {_show(owners[0])}, but has the number of"
                return Unmatched(sender, f"{reason} {_show(*strangers)}", owners + strangers)
            wrong = ", ".join([student.id for student in strangers] + unknown)
            if wrong and (note := f"a file's name has the number {wrong}") not in own[-1].notes:
                own[-1].notes.append(note)
            return owners[0], True

        named = owners or self._matcher.by_name(name)
        candidates = _unique(named + numbered)
        if not sender.user and not owners and re.fullmatch(r"#?s?\d+", sender.name, re.IGNORECASE):
            return Unmatched(sender, f"the number {sender.name} is not on the roster", candidates)
        if len(numbered) > 1:
            return Unmatched(sender, f"it has the numbers of {_show(*numbered)}", candidates)
        if numbered:
            student = numbered[0]
            # Only a platform vouches for a name. A folder's may be anything.
            unnamed = not sender.user or _could_be(name, student.name)
            if student in named or (not named and unnamed):
                return student, True
            return Unmatched(
                sender, f"the name is {name}, the number that of {_show(student)}", candidates
            )
        if unknown:
            return Unmatched(
                sender, f"the number {', '.join(unknown)} is not on the roster", candidates
            )
        if len(named) == 1:
            return named[0], False
        if named:
            return Unmatched(sender, f"it has no number, and fits {_show(*named)}", candidates)
        nobody = "nobody on the roster fits" if self._has_roster else "there is no roster"
        return Unmatched(sender, f"it has no student number, and {nobody}", [])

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

    def _owners(self, hand_in: HandIn) -> tuple[list[Student], str]:
        """Who the account, folder or repository says it belongs to, and its name without ids."""
        sender, by_id = hand_in.sender, self._matcher.by_id
        if sender.student in self._students:
            return [self._students[sender.student]], ""
        if listed := self._by_repository.get(sender.key.removeprefix("git  ")):
            return [listed], ""
        if found := self._matcher.by_platform_id(sender.platform, sender.user):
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


def _could_be(name: str, listed: str) -> bool:
    """Whether two names differ by no more than a middle name, or one is not known."""
    ours, theirs = set(name_words(name)), set(name_words(listed))
    if len(ours) == 1:  # Canvas runs the words together
        return sum(word in "".join(ours) for word in theirs) >= min(2, len(theirs))
    return ours <= theirs or theirs <= ours


def _unique(students: Iterable[Student]) -> list[Student]:
    return list({student.id: student for student in students}.values())


def _show(*students: Student) -> str:
    return " and ".join(f"{s.name} ({s.id})" if s.name else s.id for s in students)


def participants_by_student(ledger: Ledger, students: Iterable[Student]) -> dict[str, Participant]:
    """The rows of Moodle's worksheet, also of those who have handed in nothing yet."""
    matcher = Matcher(students if ledger.participants else ())
    owners = {h.sender.user: h.owners for h in ledger.hand_ins if h.sender.platform == "moodle"}
    found: dict[str, Participant] = {}
    for number, row in ledger.participants.items():
        fitting = matcher.by_id(row.email) or matcher.by_name(row.name)
        found |= dict.fromkeys(
            owners.get(number) or [s.id for s in fitting if not fitting[1:]], row
        )
    return found
