import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from grading.settings import LateRule, load_settings, settings_template

ZONE = 'timezone = "Europe/Amsterdam"\n[assignments.pca]\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "course.toml").write_text(text or "version = 1", encoding=encoding)
        return load_settings(tmp_path)

    return load


def test_the_template_states_the_defaults(load):
    settings = load(settings_template())
    assert settings == load("")
    pca = settings.assignments["pca"]
    assert (pca.weights["code"], settings.scale.cap, settings.confine) == (0.4, 10, True)
    assert pca.deadline is None


def test_an_assignments_own_rules_replace_the_courses_key_by_key(load):
    pca, ssc = load(
        "weights = {code = 30, report = 70}\nlate = {points_per_day = 2, grace_minutes = 5}\n"
        "[assignments.ssc]\nweights = {code = 100, report = 0}\nlate.points_per_day = 0"
    ).assignments.values()
    assert (pca.weights, pca.late) == ({"code": 0.3, "report": 0.7}, LateRule(2, grace_minutes=5))
    assert (ssc.weights, ssc.late) == ({"code": 1}, LateRule(0, grace_minutes=5))


def test_the_cpu_limit_is_the_assignments_unless_it_is_set(load, monkeypatch):
    monkeypatch.setitem(assignments(), "pca", replace(assignments()["pca"], cpu_seconds=3))
    assert load("").assignments["pca"].cpu_seconds == 3
    assert load("grading.cpu_seconds = 20").assignments["pca"].cpu_seconds == 20


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_commented_setting_of_the_template_works(load, encoding):
    settings = load(
        re.sub(r"^# (\w+ = )", r"\1", settings_template(), flags=re.MULTILINE), encoding
    )
    assert (settings.jobs, settings.assignments["pca"].late.fail_after_days) == (2, 3)
    assert settings.assignments["pca"].extensions == {
        "s1234567": datetime(2027, 4, 3, 21, 59, tzinfo=UTC)
    }


@pytest.mark.parametrize(
    "value",
    [
        '"2027-03-27 23:59"',
        '"2027/03/27 23:59"',
        '"2027-03-27"',
        "2027-03-27",
        "2027-03-27T23:59:00",
        "2027-03-27T22:59:00Z",
    ],
)
def test_spellings_of_a_deadline(load, value):
    deadline = load(f"{ZONE}deadline = {value}").assignments["pca"].deadline
    assert deadline == datetime(2027, 3, 27, 22, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[grading]\ncpu_second = 5", "grading.cpu_second is not a setting. Use cpu_seconds"),
        ("[assignments.pcaa]", "assignments.pcaa is not an assignment of this course. Use pca"),
        ("[assignments.trees]", "Use pca or ssc, or remove it"),
        ("timzone = 1", "course.toml: timzone is not a setting. Use timezone"),
        (ZONE + "late.grace = 1", "assignments.pca.late.grace is not a setting. Use"),
        (ZONE + "weights.code = 100", "assignments.pca.weights.report add up to 160"),
        ("[late]\npoints_per_day = 1\npercent_per_day = 5", "takes the place of points_per_day"),
        ("[assignments.pca.late]\nslip_days = 1", "is for the whole course"),
        (ZONE + "deadline = 20270327", "assignments.pca.deadline must be a time"),
        ("assignments.pca = 1", "assignments.pca must be a table"),
        ("[scale]\nfail = 11", "cannot be above it"),
        ("\0\1\2", "not valid TOML"),
        ("[weights]\ncoed = 50\nreport = 50", "weights.coed is not a setting"),
        ('[grading]\nconfine = "false"', "must be true or false"),
        ("[grading]\ncpu_seconds = true", "must be a number"),
        ("[grading]\ncpu_seconds = 0", "grading.cpu_seconds must be a number from 0.01"),
        ("[grading]\njobs = 1.5", "whole number"),
        ("[late]\npoints_per_day = nan", "must be a number from 0"),
        ("[late]\npoints_per_day = 0,5", "line 2"),
        ("[weights]\ncode = 50", "add up to 110"),
        ("[scale]\nminimum = 10", "must be above"),
        ("late = 1", "must be a table"),
        ("version = 2", "newer release"),
        ('timezone = "Amsterdam"', "Europe/Amsterdam"),
        ('[assignments.pca]\ndeadline = "2027-03-27 23:59"', "needs a zone"),
        (ZONE + 'deadline = "01-02-2027"', "year first"),
        (ZONE + 'deadline = "2027-03-28 02:30"', "clocks change"),
        (ZONE + 'deadline = "2027-10-31 02:30"', "clocks change"),
        (ZONE + "extensions = {s1 = 2027-04-01, 1 = 2027-04-02}", "same student"),
    ],
)
def test_mistakes_are_named(load, text, message):
    with pytest.raises(A4Error, match=re.escape(message)):
        load(text)
