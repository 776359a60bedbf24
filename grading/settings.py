"""course.toml: deadlines, the late rule, weights, the scale and limits."""

import json
import re
import tomllib
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn
from zoneinfo import ZoneInfo

from charset_normalizer import from_bytes

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from grading.files import MEGABYTE
from grading.students import student_key

FILE_NAME = "course.toml"

_TEMPLATE = """\
# The rules of this course. All but [grading] is applied at export, so a change needs no regrade.
version = 1
{material}
# The zone of every time below, and of the times in a platform's download. A deadline needs it.
# timezone = "Europe/Amsterdam"

[weights]  # in per cent
code = 40
report = 60

[scale]
minimum = 0   # the grade for no points
maximum = 10  # the grade for all points, without the bonus
# cap = 10    # the highest grade, bonus included; the maximum unless set
# fail = 0    # the grade if the code or the report is missing; the minimum unless set
decimals = 1

[late]
points_per_day = 1  # off the grade, for each day or part of one
grace_minutes = 0
# fail_after_days = 3

[grading]
confine = true    # false runs students' code with your own rights
cpu_seconds = 10  # for each exercise
# jobs = 2        # submissions graded at once; one per core unless set
"""
_ASSIGNMENT_TEMPLATE = """
[assignments.{name}]
# deadline = "2027-03-27 23:59"
release_model_answers = false

[assignments.{name}.extensions]  # a student's own deadline
# s1234567 = "2027-04-03 23:59"

[assignments.{name}.handed_in]  # when a student handed in, where you know better than the clocks
# s1234567 = "2027-03-28 09:30"
"""


@dataclass(frozen=True)
class Weights:
    code: float  # the two add up to 1
    report: float


@dataclass(frozen=True)
class Scale:
    minimum: float
    maximum: float
    cap: float
    fail: float
    decimals: int


@dataclass(frozen=True)
class LateRule:
    points_per_day: float
    grace_minutes: float
    fail_after_days: float  # infinite unless set


@dataclass(frozen=True)
class AssignmentSettings:
    deadline: datetime | None  # all times are in UTC
    extensions: dict[str, datetime]  # by student, as typed
    handed_in: dict[str, datetime]
    release_model_answers: bool


@dataclass(frozen=True)
class Settings:
    timezone: ZoneInfo | None
    weights: Weights
    scale: Scale
    late: LateRule
    confine: bool
    cpu_seconds: float
    jobs: int | None  # None: one per core
    assignments: dict[str, AssignmentSettings]  # has every assignment


def settings_template(material: str | None = None) -> str:
    """A new course.toml. `material` is the path of the lecturer's own copy, if there is one."""
    line = f"material = {json.dumps(material, ensure_ascii=False)}  # your copy of the course\n"
    sections = (_ASSIGNMENT_TEMPLATE.format(name=name) for name in assignments())
    return _TEMPLATE.format(material=line if material else "") + "".join(sections)


def named_material(root: Path) -> str | None:
    """The one setting that is needed before the course's assignments are known."""
    return _Section(_parse(root / FILE_NAME))._take("material", None, (str,), "a path in quotes")


def load_settings(root: Path) -> Settings:
    """Read the course.toml in `root`. Whatever it leaves out has the template's value."""
    top = _Section(_parse(root / FILE_NAME))
    if top.number("version", 1) != 1:
        top.refuse("version", "is not 1, so a newer release of a4 wrote this file")
    zone = top.zone("timezone")
    top.read.add("material")
    late, grading, sections = map(top.section, ("late", "grading", "assignments"))
    settings = Settings(
        timezone=zone,
        weights=_weights(top.section("weights")),
        scale=_scale(top.section("scale")),
        late=LateRule(
            late.number("points_per_day", 1),
            late.number("grace_minutes", 0),
            late.number("fail_after_days", float("inf")),
        ),
        confine=grading.switch("confine", True),
        cpu_seconds=grading.number("cpu_seconds", 10, least=0.01),
        jobs=grading.whole("jobs", 0, least=1, most=1024) or None,
        assignments={name: _assignment(sections.section(name), zone) for name in assignments()},
    )
    top.refuse_unread()
    return settings


def _parse(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MEGABYTE:
            raise A4Error(f"{FILE_NAME} is larger than 1 MB.")
        text = from_bytes(path.read_bytes()).best()
        if text is None:
            raise A4Error(f"{FILE_NAME} is not text.")
        return tomllib.loads(str(text))
    except OSError as error:
        raise A4Error(f"Cannot read {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise A4Error(
            f"{FILE_NAME} is not valid TOML: {error}. "
            'Times go in straight quotes, as in "2027-03-27 23:59", and decimals take a point.'
        ) from None


def _weights(section: "_Section") -> Weights:
    code, report = section.number("code", 40), section.number("report", 60)
    section.refuse_unread()  # a mistyped key says more than the sum would
    if round(code + report, 6) not in (1, 100):
        section.refuse("code", f"and weights.report add up to {code + report:g}, not 100")
    return Weights(code / (code + report), report / (code + report))


def _scale(section: "_Section") -> Scale:
    minimum, maximum = section.number("minimum", 0), section.number("maximum", 10)
    if maximum <= minimum:
        section.refuse("maximum", "must be above scale.minimum")
    cap, fail = section.number("cap", maximum, least=minimum), section.number("fail", minimum)
    if fail > cap:
        section.refuse("fail", "is above the highest grade")
    return Scale(minimum, maximum, cap, fail, section.whole("decimals", 1, least=0, most=6))


def _assignment(section: "_Section", zone: ZoneInfo | None) -> AssignmentSettings:
    def per_student(key: str) -> dict[str, datetime]:
        table = section.section(key)
        spelled: dict[str, str] = {}
        for student in table.values:
            if (other := spelled.setdefault(student_key(student), student)) != student:
                table.refuse(student, f"is the same student as {other}")
        return {student: table.moment(student, zone) for student in table.values}

    section.read.add("deadline")
    return AssignmentSettings(
        section.moment("deadline", zone) if "deadline" in section.values else None,
        per_student("extensions"),
        per_student("handed_in"),
        section.switch("release_model_answers", False),
    )


@dataclass
class _Section:
    """A TOML table that checks what is taken from it, and knows what was not."""

    values: dict[str, Any]
    prefix: str = ""
    read: set[str] = field(default_factory=set)
    sections: list["_Section"] = field(default_factory=list)

    def refuse(self, key: str, problem: str) -> NoReturn:
        raise A4Error(f"{FILE_NAME}: {self.prefix}{key} {problem}.")

    def refuse_unread(self) -> None:
        for key in sorted(self.values.keys() - self.read):
            known = get_close_matches(key.lower(), self.read, n=1) or sorted(self.read)
            self.refuse(key, f"is not a setting. Use {' or '.join(known)}")
        for section in self.sections:
            section.refuse_unread()

    def _take(self, key: str, default: Any, types: tuple[type, ...], wanted: str) -> Any:
        self.read.add(key)
        if key in self.values and type(self.values[key]) not in types:
            self.refuse(key, f"must be {wanted}, not {self.values[key]!r}")
        return self.values.get(key, default)

    def section(self, key: str) -> "_Section":
        values = self._take(key, {}, (dict,), f"a table, [{self.prefix}{key}]")
        self.sections.append(_Section(values, f"{self.prefix}{key}."))
        return self.sections[-1]

    def switch(self, key: str, default: bool) -> bool:
        return self._take(key, default, (bool,), "true or false, without quotes")

    def number(self, key: str, default: float, least: float = 0) -> float:
        value = self._take(key, default, (int, float), "a number, without quotes")
        if key in self.values and not least <= value <= 1e6:
            self.refuse(key, f"must be between {least:g} and a million")
        return float(value)

    def whole(self, key: str, default: int, least: int, most: int) -> int:
        value = self._take(key, default, (int,), "a whole number, without quotes")
        if key in self.values and not least <= value <= most:
            self.refuse(key, f"must be between {least} and {most}")
        return value

    def zone(self, key: str) -> ZoneInfo | None:
        name = self._take(key, None, (str,), 'a name such as "Europe/Amsterdam"')
        try:
            return None if name is None else ZoneInfo(name.strip())
        except (KeyError, ValueError, OSError):
            self.refuse(key, f'must be a name such as "Europe/Amsterdam", not {name!r}')

    def moment(self, key: str, zone: ZoneInfo | None) -> datetime:
        wanted = 'a time with the year first, such as "2027-03-27 23:59"'
        text = str(self._take(key, None, (str, date, datetime), wanted)).strip()
        try:
            moment = datetime.fromisoformat(re.sub(r" +(\d):", r" 0\1:", text.replace("/", "-")))
        except ValueError:
            self.refuse(key, f"must be {wanted}, not {text!r}")
        if not 1970 < moment.year < 3000:
            self.refuse(key, f"is in the year {moment.year}")
        if len(text) <= len("2027-03-27"):  # a day alone lasts to its end
            moment = datetime.combine(moment, time(23, 59))
        if moment.tzinfo is None:
            if zone is None:
                self.refuse(key, 'needs a zone. Set timezone = "Europe/Amsterdam" or the like')
            moment = moment.replace(tzinfo=zone)
            if moment.utcoffset() != moment.replace(fold=1).utcoffset():
                self.refuse(key, "falls in the hour when the clocks change. Add +01:00 or the like")
        return moment.astimezone(UTC)
