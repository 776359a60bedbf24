"""One term with all that a term brings."""

import random
from datetime import datetime

from benchmarks.similar import honest, pdf
from tests.gradebook.helpers import ADA, BOB, CY, PCA, traces, work

DEE, EVE, FAY = "s1000004", "s1000005", "s1000006"


def test_a_whole_term(term):
    rows = [(ADA, "Owls"), (BOB, "Owls"), (DEE, ""), (EVE, ""), (FAY, "")]
    term.run("roster", term.file("r.csv", "id,team\n" + "".join(f"{a},{b}\n" for a, b in rows)))
    _, answers = honest(random.Random(0))
    copy = work(8) | {"report.pdf": pdf(answers) + b"\n% worth 9 "}
    stamp = {"timestamp.txt": b"2023-05-01 12:00:00 UTC"}
    folders = {DEE: copy, EVE: copy, FAY: work(2, 0)}
    download = term.zip(
        {f"{s}/{n}": d for s, own in folders.items() for n, d in (own | stamp).items()},
        time=(2023, 5, 1, 9, 0, 0),
    )
    term.collect(
        download, term.upload(0, code=7, report=4.5), term.upload(3, "Cy", code=6, report=9)
    )
    term.run("times", "pca", term.file("t.csv", f"id,extension\n{CY},2023-05-03"))
    term.run("excuse", "pca", BOB, PCA.exercises[-1].name)
    term.settle()
    assert len(term.marked) == 5
    assert f"{DEE}, {EVE}" in term.export().partition("identical")[2]
    assert f"1. {DEE} and {EVE}: identical code files, identical reports" in term.run(
        "similar", "pca"
    )
    term.run("feedback", "pca", "--output", "pages.zip")
    assert "Late: -1" in term.run("explain", "pca", CY)
    term.run("rule", "pca", EVE, "1", "--reason", "Copied")

    term.set_rules(
        '[assignments.pca.resit]\nopens = "2023-06-01"\ndeadline = "2023-06-30"\ncap = 6'
    )
    june = {"timestamp.txt": b"2023-06-20 12:00:00 UTC"}
    term.collect(term.zip({f"{FAY}/{n}": d for n, d in (work(8, 9) | june).items()}))
    term.collect(term.upload(0, "Cy", code=8, time=datetime(2023, 6, 20)))
    term.settle()
    term.run("forget", DEE, "--yes")
    assert traces(term.root, DEE[1:]) == []

    assert {id_: float(row["grade"]) for id_, row in term.rows().items()} == {
        ADA: 4 * 7 / 8 + 6 * 4.5 / 9,
        BOB: 4 * 7 / 7 + 6 * 4.5 / 9,
        CY: max(4 * 6 / 8 + 6 - 1, min(4 + 6, 6)),
        EVE: 1,
        FAY: max(4 * 2 / 8, min(4 + 6, 6)),
    }
