"""The table of exercises that GitHub shows under each push."""

from html import escape

from a4kit.checks.report import AssignmentResults, CheckReport
from a4kit.checks.results import ExerciseResult

_STATUS = {
    "passed": "✅ passed",
    "failed": "❌ failing",
    "waiting": "⏳ waiting",
    "not started": "⚪ not started",
}


def job_summary(report: CheckReport) -> str:
    return "\n".join(map(_section, report.sections))


def _section(section: AssignmentResults) -> str:
    if not section.started:
        return f"## {section.assignment.name}: not started\n"
    lines = [f"## {section.tally}", "", "| Exercise | Status | Points |", "|---|---|---|"]
    lines += [
        f"| {r.number}. `{r.name}` | {_STATUS[r.status]} | {_points(r)} |" for r in section.results
    ]
    failing = [r.message for r in section.results if r.status in ("failed", "waiting")]
    lines += [f"\n<pre>{escape(text)}</pre>" for text in (*section.notes, *failing)]
    return "\n".join([*lines, ""])


def _points(result: ExerciseResult) -> str:
    points = f"{result.score:g} of {result.max_score:g}"
    has_more = result.status == "passed" and result.score < result.max_score
    return f"{points}; the rest is for private checks" if has_more else points
