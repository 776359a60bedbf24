import re
from datetime import UTC, datetime

import pytest

from a4kit.errors import A4Error
from grading.settings import load_settings, settings_template

ZONE = 'timezone = "Europe/Amsterdam"\n[assignments.pca]\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "course.toml").write_text(text, encoding=encoding)
        return load_settings(tmp_path)

    return load


def test_the_template_states_the_defaults(load):
    settings = load(settings_template())
    assert settings == load("")
    assert (settings.weights.code, settings.scale.cap, settings.confine) == (0.4, 10, True)
    assert settings.assignments["pca"].deadline is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_commented_setting_of_the_template_works(load, encoding):
    settings = load(
        re.sub(r"^# (\w+ = )", r"\1", settings_template(), flags=re.MULTILINE), encoding
    )
    assert (settings.jobs, settings.late.fail_after_days) == (2, 3)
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
        ("[assignments.pcaa]", "assignments.pcaa is not a setting. Use pca"),
        ("[weights]\ncoed = 50\nreport = 50", "weights.coed is not a setting"),
        ('[grading]\nconfine = "false"', "must be true or false"),
        ("[grading]\ncpu_seconds = true", "must be a number"),
        ("[grading]\ncpu_seconds = 0", "must be between"),
        ("[grading]\njobs = 1.5", "whole number"),
        ("[late]\npoints_per_day = nan", "must be between"),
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
