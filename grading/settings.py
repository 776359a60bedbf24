"""course.toml: deadlines, the late rule, weights, the scale and limits."""

import json
import math
import tomllib
from collections.abc import Collection
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, NoReturn, TypeVar
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct, ValidationError, convert, field
from msgspec.structs import fields, replace

from a4kit.assignment import Assignment, assignments
from a4kit.basics.files import MEGABYTE
from a4kit.basics.text import decode
from a4kit.errors import A4Error
from grading.dates import read_moment
from grading.rules.facts import PARTS, LateRule, Number, Part, Scale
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
# points_per_day = 1     # off the grade, for each day or part of one; 1 unless set
#                          Or, in its place, a share of the grade: percent_per_day = 10
# limit = 3              # the most that lateness can cost, in points or in per cent
# slip_days = 2          # free days, for the whole course
# fail_after_days = 3
# canvas_deducts = true  # whether Canvas has a late policy of its own
grace_minutes = 0

[grading]
confine = true      # false runs students' code with your own rights
# cpu_seconds = 10  # for each exercise; the assignment's own limit unless set
# jobs = 2          # submissions graded at once; one per core unless set
"""
_ASSIGNMENT_TEMPLATE = """
[assignments.{name}]
# deadline = "2027-03-27 23:59"
release_model_answers = false
teams = true  # false if everyone works alone on this one, whatever teams the roster has

[assignments.{name}.weights]  # where they differ from [weights]
# code = 50
# report = 50

[assignments.{name}.late]  # whatever differs from [late]
# points_per_day = 0.5

[assignments.{name}.extensions]  # a student's own deadline
# s1234567 = "2027-04-03 23:59"

[assignments.{name}.handed_in]  # when a student handed in, where you know better than the clocks
# s1234567 = "2027-03-28 09:30"

[assignments.{name}.resit]  # opens, deadline, and perhaps cap and students. See docs/term.md
"""

# The kinds of value. The text is what an error asks for.
_Seconds = Annotated[float, Meta(ge=0.01, le=1e6), "a number from 0.01 up, without quotes"]
_Jobs = Annotated[int, Meta(ge=1, le=1024), "a whole number from 1 to 1024, without quotes"]
_Switch = Annotated[bool, "true or false, without quotes"]
_Text = Annotated[str | None, "text in quotes"]
_Ids = Annotated[list[str] | None, 'a list of ids in quotes, such as ["s1234567"]']
_Table = Annotated[dict[str, Any], "a table, with its name in [brackets]"]
_Section = TypeVar("_Section", bound=Struct)


class Weights(Struct, frozen=True):
    code: Number = 40
    report: Number = 60


class Resit(Struct, frozen=True):
    opens: datetime
    deadline: datetime
    cap: float
    students: list[str] | None  # as typed; None for everyone
    extensions: dict[str, datetime]
    handed_in: dict[str, datetime]


class AssignmentSettings(Struct, frozen=True):
    deadline: datetime | None  # all times are in UTC
    extensions: dict[str, datetime]  # by student, as typed
    handed_in: dict[str, datetime]
    release_model_answers: bool
    weights: dict[Part, float]  # of the parts that count. They add up to 1
    late: LateRule
    cpu_seconds: float
    resit: Resit | None
    teams: bool


class Settings(Struct, frozen=True):
    timezone: ZoneInfo | None
    scale: Scale
    confine: bool
    jobs: int | None  # None: one per core
    assignments: dict[str, AssignmentSettings]  # has every assignment


class _GradingSection(Struct, frozen=True):
    confine: _Switch = True
    cpu_seconds: _Seconds = 0  # 0 stands for not set, here and below
    jobs: _Jobs = 0


class _ResitSection(Struct, frozen=True):
    opens: Any = None
    deadline: Any = None
    cap: Number = math.inf
    students: _Ids = None
    extensions: _Table = field(default_factory=dict)
    handed_in: _Table = field(default_factory=dict)


class _AssignmentSection(Struct, frozen=True):
    weights: Weights
    late: LateRule
    deadline: Any = None
    extensions: _Table = field(default_factory=dict)
    handed_in: _Table = field(default_factory=dict)
    release_model_answers: _Switch = False
    teams: _Switch = True
    resit: _ResitSection = _ResitSection()


class _File(Struct, frozen=True):
    version: Number = 1
    material: _Text = None
    timezone: _Text = None
    weights: Weights = Weights()
    scale: _Table = field(default_factory=dict)
    late: LateRule = LateRule()
    grading: _GradingSection = _GradingSection()
    assignments: _Table = field(default_factory=dict)


def settings_template(material: str | None = None) -> str:
    """A new course.toml. `material` is the path of the lecturer's own copy, if there is one."""
    line = f"material = {json.dumps(material, ensure_ascii=False)}  # your copy of the course\n"
    sections = (_ASSIGNMENT_TEMPLATE.format(name=name) for name in assignments())
    return _TEMPLATE.format(material=line if material else "") + "".join(sections)


def named_material(root: Path) -> str | None:
    """The one setting that is needed before the course's assignments are known."""
    return _checked(_parse(root / FILE_NAME).get("material"), _Text, "material")


def load_settings(root: Path) -> Settings:
    """Read the course.toml in `root`. Whatever it leaves out has the template's value."""
    values = _parse(root / FILE_NAME)
    if _checked(values.get("version", 1), Number, "version") != 1:
        _refuse("version", "is not 1, so a newer release of a4 wrote this file")
    file = _overridden(_File(), values, "")
    _refuse_unknown(file.assignments, assignments(), "assignments", "an assignment of this course")
    zone = _zone(file.timezone)
    each = {name: _assignment(assignment, file, zone) for name, assignment in assignments().items()}
    return Settings(zone, _scale(file.scale), file.grading.confine, file.grading.jobs or None, each)


def _parse(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MEGABYTE:
            raise A4Error(f"{FILE_NAME} is larger than 1 MB.")
        if values := tomllib.loads(decode(path.read_bytes())):
            return values
        raise A4Error(
            f"{FILE_NAME} holds no settings, so the deadlines are unknown. Restore it, or delete "
            "it and run `a4-grade init .` for a new one."
        )
    except OSError as error:
        raise A4Error(f"Cannot read {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise A4Error(
            f"{FILE_NAME} is not valid TOML: {error}. "
            'Times go in straight quotes, as in "2027-03-27 23:59", and decimals take a point.'
        ) from None


def _overridden(defaults: _Section, values: object, where: str) -> _Section:
    """`defaults` with the table `values` laid over it, key by key."""
    table, kinds = _checked(values, _Table, where), {f.name: f.type for f in fields(defaults)}
    _refuse_unknown(table, kinds, where, "a setting")
    if isinstance(defaults, LateRule):
        defaults = _in_unit_of(table, defaults, where)  # type: ignore[assignment]
    changes = {}
    for key, value in table.items():
        if isinstance(section := getattr(defaults, key), Struct):
            changes[key] = _overridden(section, value, f"{where}.{key}")
        else:
            changes[key] = _checked(value, kinds[key], f"{where}.{key}")
    return replace(defaults, **changes)


def _in_unit_of(table: dict[str, Any], rule: LateRule, where: str) -> LateRule:
    """Points and per cent replace each other, and a limit holds only in its own unit."""
    if table.get("points_per_day") and table.get("percent_per_day"):
        _refuse(f"{where}.percent_per_day", "takes the place of points_per_day. Remove one")
    if "slip_days" in table and where != ".late":
        _refuse(f"{where}.slip_days", "is for the whole course. Move it to [late]")
    if ("points_per_day" if rule.percent_per_day else "percent_per_day") in table:
        return replace(rule, points_per_day=0, percent_per_day=0, limit=math.inf)
    return rule


def _checked(value: object, kind: Any, where: str) -> Any:
    try:
        return convert(value, kind)
    except ValidationError:
        _refuse(where, f"must be {kind.__metadata__[-1]}, not {value!r}")


def _refuse_unknown(keys: Collection[str], known: Collection[str], where: str, what: str) -> None:
    for key in sorted(set(keys) - set(known)):
        choices = get_close_matches(key.lower(), known, n=1) or sorted(known)
        _refuse(f"{where}.{key}", f"is not {what}. Use {' or '.join(choices)}, or remove it")


def _refuse(where: str, problem: str) -> NoReturn:
    raise A4Error(f"{FILE_NAME}: {where.removeprefix('.')} {problem}.") from None


def _assignment(assignment: Assignment, file: _File, zone: ZoneInfo | None) -> AssignmentSettings:
    where, values = f"assignments.{assignment.name}", file.assignments.get(assignment.name, {})
    own = _overridden(_AssignmentSection(file.weights, file.late), values, where)
    weights = _shares(own.weights, "weights" if own.weights == file.weights else f"{where}.weights")
    has_report = any(not question.bonus for question in assignment.questions)
    deadline = None if own.deadline is None else _moment(own.deadline, zone, f"{where}.deadline")
    return AssignmentSettings(
        deadline,
        _per_student(own.extensions, zone, f"{where}.extensions"),
        _per_student(own.handed_in, zone, f"{where}.handed_in"),
        own.release_model_answers,
        weights if has_report else {"code": 1},
        own.late,
        file.grading.cpu_seconds or assignment.cpu_seconds,
        _resit(own.resit, deadline, zone, f"{where}.resit"),
        own.teams,
    )


def _resit(
    own: _ResitSection, first: datetime | None, zone: ZoneInfo | None, where: str
) -> Resit | None:
    if own == _ResitSection():
        return None
    if own.opens is None or own.deadline is None:
        _refuse(where, "needs both opens and deadline")
    is_day = ":" not in str(own.opens)
    opens = _moment(f"{own.opens} 00:00" if is_day else own.opens, zone, f"{where}.opens")
    deadline = _moment(own.deadline, zone, f"{where}.deadline")
    if not (first or opens) <= opens < deadline:
        _refuse(f"{where}.opens", "must lie between the first deadline and the resit's")
    extensions = _per_student(own.extensions, zone, f"{where}.extensions")
    handed_in = _per_student(own.handed_in, zone, f"{where}.handed_in")
    return Resit(opens, deadline, own.cap, own.students, extensions, handed_in)


def _shares(weights: Weights, where: str) -> dict[Part, float]:
    total = weights.code + weights.report
    if round(total, 6) not in (1, 100):
        _refuse(f"{where}.code", f"and {where}.report add up to {total:g}, not 100")
    return {part: getattr(weights, part) / total for part in PARTS if getattr(weights, part)}


def _scale(values: dict[str, Any]) -> Scale:
    ends = _overridden(Scale(), values, "scale")
    scale = _overridden(Scale(cap=ends.maximum, fail=ends.minimum), values, "scale")
    if scale.maximum <= scale.minimum:
        _refuse("scale.maximum", "must be above scale.minimum")
    if scale.cap < max(scale.minimum, scale.fail):
        _refuse("scale.cap", "is the highest grade, so scale.minimum and .fail cannot be above it")
    return scale


def _zone(name: str | None) -> ZoneInfo | None:
    try:
        return None if name is None else ZoneInfo(name.strip())
    except (KeyError, ValueError, OSError):
        _refuse("timezone", f'must be a name such as "Europe/Amsterdam", not {name!r}')


def _per_student(times: dict[str, Any], zone: ZoneInfo | None, where: str) -> dict[str, datetime]:
    spelled: dict[str, str] = {}
    for student in times:
        if (other := spelled.setdefault(student_key(student), student)) != student:
            _refuse(f"{where}.{student}", f"is the same student as {other}")
    return {student: _moment(value, zone, f"{where}.{student}") for student, value in times.items()}


def _moment(value: object, zone: ZoneInfo | None, where: str) -> datetime:
    try:
        return read_moment(str(value) if isinstance(value, str | date) else "a number", zone)
    except ValueError as error:
        _refuse(where, str(error))
