from types import SimpleNamespace

from grading import progress


def test_a_log_gets_the_time_left_at_the_pace_after_the_start_up(monkeypatch):
    clock = iter(range(100, 1000, 4))
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    lines = []
    assert list(progress.with_progress("Graded", range(8), 8, lines.append)) == list(range(8))
    assert lines == ["Graded 4 of 8, about 0:00:16 left", "Graded 7 of 8, about 0:00:04 left"]
