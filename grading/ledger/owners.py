"""Who holds which upload, given the teams."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from grading.gradebook.kinds import TICKET, Match, Participant, Sender
from grading.students import Matcher, Student, team_key


def roster_teams(roster: Iterable[Student]) -> dict[str, str]:
    """Each member's team. Those who have no other, and share a repository, are one too."""
    students = list(roster)
    sharers = Counter(s.repository for s in students if s.repository and not team_key(s.team))
    shared = {s.id: s.repository for s in students if sharers[s.repository] > 1}
    return shared | {s.id: team_key(s.team) for s in students if team_key(s.team)}


class Ownership:
    def __init__(self, matches: Mapping[str, Match], teams: Mapping[str, str]) -> None:
        self.members: dict[str, list[str]] = {}
        for student, team in sorted(teams.items()):
            self.members.setdefault(team, []).append(student)
        self._teams = teams
        self.owners: dict[str, tuple[str, ...]] = {}  # by upload, as the next two
        self.holders: dict[str, list[str]] = {}  # the owners with their teammates
        self.open: dict[str, Match] = {}  # those that are nobody's yet
        self.held: dict[str, list[str]] = defaultdict(list)  # uploads, by student
        for key, match in sorted(matches.items()):
            self.owners[key] = tuple(self.members.get(match.team, match.owners))
            self.holders[key] = self.with_teammates(self.owners[key])
            for student in self.holders[key]:
                self.held[student].append(key)
            if not (self.owners[key] or match.is_dismissed):
                self.open[key] = match

    def with_teammates(self, students: Iterable[str]) -> list[str]:
        teams = (self.members.get(self._teams.get(id_, ""), [id_]) for id_ in students)
        return sorted({id_ for team in teams for id_ in team})

    def team_of(self, student: str) -> list[str]:
        """They and all who share an upload with them."""
        return sorted({student}.union(*(self.holders[key] for key in self.held.get(student, ()))))

    @property
    def clueless(self) -> tuple[str, ...]:
        """The tickets of the senders who could be anyone."""
        return tuple(sorted({key[:TICKET] for key, m in self.open.items() if not m.candidates}))


def participants_by_student(
    rows: Mapping[str, Participant],
    owned: Iterable[tuple[Sender, tuple[str, ...]]],
    matcher: Matcher,
) -> list[tuple[str, Participant]]:
    """Also of those who have handed in nothing yet. `owned` has each upload's sender and owners."""
    owners = {sender.user: ids for sender, ids in owned if sender.platform == "moodle"}
    found: list[tuple[str, Participant]] = []
    for number, row in rows.items():
        fitting = [each.id for each in matcher.by_id(row.email) or matcher.by_name(row.name)]
        own = () if row.group else owners.get(number)
        found += [(id_, row) for id_ in own or (fitting if len(fitting) == 1 else ())]
    return found
