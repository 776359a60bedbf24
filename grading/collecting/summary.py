"""The table with which `a4-grade collect` ends."""

from collections import Counter, defaultdict

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from grading.gradebook import kinds
from grading.ledger import wording
from grading.ledger.ledger import Ledger
from grading.ledger.standings import Standing, latest
from grading.rules.facts import BLANK
from grading.terminal import grouped, listed, printable

SHOW_ALL_UP_TO = 40  # students; in a larger class, those with nothing to remark are only counted

_STYLES = {"complete": "green", "late": "yellow", "unsettled": "magenta"}
_UNSETTLED = ("not collected", "unclear", "late")


def say(console: Console, text: str, style: str = "") -> None:
    console.print(Text(printable(text), style), soft_wrap=True)


def unmatched(ledger: Ledger) -> dict[str, tuple[str, tuple[str, ...]]]:
    """By its case: a description of the work, and the students whose it may be."""
    by_sender, found = defaultdict(list), {}
    for key in ledger.ownership.open:
        by_sender[key[: kinds.TICKET]].append(ledger.uploads[key])
    for ticket, uploads in by_sender.items():
        sources = listed(dict.fromkeys(upload.source for upload in uploads))
        files = listed(dict.fromkeys(file.path for upload in uploads for file in upload.files))
        remarks = [text for u in uploads for text in (*u.problems, *u.doubts, *u.notes)]
        match = ledger.ownership.open[uploads[-1].key]
        lines = dict.fromkeys(filter(None, [sources, files, match.reason, *remarks]))
        found[ticket] = "\n    ".join(lines), match.candidates
    return found


def print_summary(console: Console, ledger: Ledger, everyone: bool) -> None:
    standings, command = ledger.standings, f"a4-grade collect {ledger.name}"
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Student", "Name", "Status", "Remarks"):
        table.add_column(heading, overflow="fold", no_wrap=heading in ("Student", "Status"))
    counts, cases, waiting, dated = Counter[str](), [], [], []
    for each in standings.students:
        id_, statuses = each.student.id, _statuses(each)
        worded = [(h.ticket, *wording.word_hold(h, id_, each.policy)) for h in each.story.holds]
        unsettled = [(ticket, text) for ticket, status, text in worded if status in _UNSETTLED]
        statuses += ["unsettled"] if unsettled else []
        cases += [f"  {ticket}  {id_}: {text}" for ticket, text in unsettled if ticket]
        waiting += [(id_, text) for ticket, text in unsettled if not ticket]
        if "commit date alone" in each.verdict:
            dated.append(id_)
        counts.update(statuses)
        remarks = _remarks(each, ledger, everyone)
        is_plain = statuses == ["complete"] and not remarks
        if everyone or len(standings.students) <= SHOW_ALL_UP_TO or not is_plain:
            words = (Text(word, _STYLES.get(word, "red")) for word in statuses)
            cells = (Text(printable(text)) for text in (id_, each.student.name))
            table.add_row(*cells, Text("\n").join(words), Text(printable("\n".join(remarks))))
    if table.rows:
        console.print(table)

    strays = unmatched(ledger)
    tally = [f"{count} {status}" for status, count in sorted(counts.items())]
    tally += [f"{len(strays)} unmatched"] if strays else []
    changed = f"{len(standings.changed)} changed" if standings.changed else "Nothing changed"
    say(
        console,
        f"{ledger.name}: {', '.join(tally) or 'no students'}. {changed} in submitted/.",
        "bold",
    )
    if dated:
        said = f"On time by the commit date alone, which students control: {listed(dated)}."
        say(console, f"{said} Their work was first seen after the deadline.")
    if removed := standings.removed:
        say(console, f"Removed from the class, so their work is not graded: {listed(removed)}.")
    if any(each.unused for each in standings.students):
        say(console, f"Files that are not used are kept in unused/{ledger.name}/.")
    if waiting:
        say(console, "\n".join(["No grade yet:", *grouped(waiting)]), "magenta")
    if cases:
        say(console, "\nOpen cases", "bold red")
        say(console, "\n".join(cases))
    if strays:
        say(console, f"\nUnmatched, and kept in unmatched/{ledger.name}/", "bold red")
        say(console, "\n".join(f"  {ticket}  {text}" for ticket, (text, _) in strays.items()))
        say(console, f"Say whose it is: {command} --assign {next(iter(strays))}=STUDENT")
        say(console, f"Or nobody's:     {command} --dismiss {next(iter(strays))}")


def _statuses(each: Standing) -> list[str]:
    works = each.story.works
    lacking = [f"no {part}" for part in each.policy.weights if not works[part]]
    status = (*lacking, "complete")[0] if any(works.values()) else "missing"
    return [status, "late"] if each.is_late else [status]


def _remarks(each: Standing, ledger: Ledger, everyone: bool) -> list[str]:
    last, codes = latest(each.story.attempts[-1].works), each.story.works["code"]
    remarks = []
    if last and (last.timing.days or last.timing.upload.marked_late or everyone) and each.deadline:
        remarks.append(wording.word_timing(last, each.policy))
    if codes and codes[-1].file.rank == BLANK:
        remarks.append("the code is the untouched stub")
    reasons = (ledger[kinds.MATCHES][upload.key].reason for upload in each.facts.uploads)
    remarks += filter(None, dict.fromkeys((*each.remarks, *reasons, *each.warnings)))
    if each.unused:
        remarks.append(f"not used: {listed(sorted(each.unused))}")
    if ledger.students.is_imported and each.student.id not in ledger.students.roster:
        remarks.append("not on the roster")
    if (whole := sum(not attempt.missing for attempt in each.story.attempts)) > 1:
        remarks.append(f"The best of {whole} attempts counts.")
    if everyone and each.lead.code and (commit := each.lead.code.timing.upload.commit):
        remarks.append(f"commit {commit[:10]}")
    return remarks
