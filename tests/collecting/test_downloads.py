import os
import stat
import zipfile
from datetime import UTC, datetime
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from a4.checks.pca import assignment as PCA
from a4.checks.ssc import assignment as SSC
from a4kit.errors import A4Error
from grading.demo.download import SimulatedUpload
from grading.reading import entries
from grading.reading.platforms import parse_label
from tests.collecting.helpers import (
    STUB,
    cases,
    code,
    collect,
    configure,
    entry,
    files_in,
    newest,
    pdf,
    standing,
    submitted,
    write,
    zipped,
)

WORK = {"A4.py": code(1), "A4_s1234567.pdf": pdf()}


@pytest.mark.parametrize(
    "prefix",
    [
        "41001-7702 - Ada Voorbeeld - May 1, 2023 926 PM/",
        "41001-7702 - Ada Voorbeeld - May 1, 2023 926 PM - ",
        "wrapper/41001-7702 - Ada Voorbeeld - May 1, 2023 9:26 PM/",
        "41001-7702 - avoorb Ada Voorbeeld - 1 May, 2023 9_26 PM/",
        "41001-7702 - Voorbeeld Ada 1234567- May 1, 2023 926 PM - ",
        "41001-7702 - s1234567 - Ada Voorbeeld- 1 May, 2023 926 PM - ",
        "41001-7702 - Ada Voorbeeld - 1 mei 2023 2126/",
        "voorbeeldada_5501_880123_",
        "voorbeeldada_LATE_5501_880123_",
        "Ada Voorbeeld_3301_assignsubmission_file/",
        "Ada Voorbeeld_3301_assignsubmission_file_/",
        "Ada Voorbeeld_3301_assignsubmission_file_",
        "s1234567/",
        "1234567/code/",
        "Voorbeeld, Ada/",
    ],
)
def test_every_layout(course, download, prefix):
    outcome = collect(course, PCA, [download({prefix + name: WORK[name] for name in WORK})])
    assert (submitted(course), outcome.unmatched) == (WORK, [])
    if "7702" in prefix:
        assert newest(course).upload.earliest == datetime(2023, 5, 1, 21, 26, tzinfo=UTC)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)), st.sampled_from(["A", "A - B"]))
def test_brightspace_names_round_trip(time, name):
    label = parse_label(SimulatedUpload(1, name, time, {}).folder + " - x - y.pdf")
    assert label.time == time.replace(second=0, microsecond=0)
    assert (label.name, label.file) == (name, "x - y.pdf")


def test_feedback_goes_to_the_newest_folder(course, download):
    new, old = entry(when="May 1, 2023 115 PM"), entry(when="May 1, 2023 1105 AM")
    collect(course, PCA, [download({f"{new}/A4.py": code(2), f"{old}/A4.py": code(1)})])
    assert standing(course).account("brightspace")[1].source == new


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_newest_of_each_file_wins_in_any_order(course, download, order):
    main = b"import tools\n" + code(2)
    uploads = [
        {"A4.py": code(1), "tools.py": b"x = 1", "report.pdf": pdf(1)},
        {"A4 (1).py": main, "A4_s1234567.pdf.pdf": pdf(2)},
        {"tools.py": b"x = 3"},
    ]
    for day in order:
        folder = entry(when=f"May {day + 1}, 2023 926 PM")
        collect(course, PCA, [download({f"{folder}/{n}": d for n, d in uploads[day].items()})])
    expected = {"A4 (1).py": main, "tools.py": b"x = 3", "A4_s1234567.pdf.pdf": pdf(2)}
    assert submitted(course) == expected


def test_an_older_undated_download_does_not_overwrite(course, download):
    moodle = "Zoe Muller Ostby_1_assignsubmission_file/A4.py"
    new = download({"voorbeeldada_5_902_A4-1.py": code(2), moodle: code(2)})
    old = download({moodle: code(1)}, time=(2023, 5, 2, 9, 0, 0))
    for source in (new, old, download({"voorbeeldada_5_901_A4.py": code(1)})):
        collect(course, PCA, [source])
    assert submitted(course) == {"A4.py": code(2)}
    assert submitted(course, "s0765432") == {"A4.py": code(2)}


def test_downloading_old_work_again_does_not_make_it_new(course, download):
    files = {"Ada Voorbeeld_1_assignsubmission_file/A4.py": code(1)}
    collect(course, PCA, [download(files, time=(2023, 4, 1, 9, 0, 0))])
    collect(course, PCA, [download({f"{entry()}/A4.py": code(2)}), download(files)])
    assert submitted(course) == {"A4.py": code(2)}


def test_a_zipped_handout_in_a_zip_gives_only_this_assignment(course, download):
    handout = {
        "work/a4/reduction.py": code(1),
        "work/a4/clustering.py": b"def run_k_means(): return 1",
        "work/a4/cli.py": b"given = True",
        "work/notebooks/pca.ipynb": b"{}",
        "work/notebooks/ssc.ipynb": b"{ }",
        "work/A4_s1234567.pdf": pdf("pca"),
        "work/SSC_s1234567.pdf": pdf("ssc"),
        "work/.venv/lib/A4.py": code(0),
        "__MACOSX/work/._A4_s1234567.pdf": b"junk",
    }
    inner = zipped({"work.zip": zipped(handout)})
    source = download({"part1.zip": zipped({"index.html": b"", f"{entry()}/all.zip": inner})})
    outcome = collect(course, PCA, [source])
    expected = {"a4/reduction.py": code(1), "pca.ipynb": b"{}", "A4_s1234567.pdf": pdf("pca")}
    assert (submitted(course), outcome.unused, outcome.unmatched) == (expected, {}, [])
    collect(course, SSC, [source])
    assert submitted(course, assignment="ssc")["SSC_s1234567.pdf"] == pdf("ssc")


def test_a_zipped_class_folder_and_a_name_that_only_looks_like_canvas(empty_course, download):
    files = {"class/ada/notes_2023_5_1.pdf": pdf(), "class/bo/A4.py": code(1)}
    assert collect(empty_course, PCA, [download(files)]).changed == ["ada", "bo"]


def test_rival_code_is_pointed_out(course, download):
    files = {"s1234567/a4/reduction.py": code(1), "s1234567/A4.py": code(2)}
    assert collect(course, PCA, [download(files)]).unused == {"s1234567": ["A4.py"]}


def test_other_files_are_kept_and_named(course, download):
    extra = {"report.docx": b"words", "plot.pdf": pdf("plot"), "scratch.py": b"pass"}
    forged = {"timestamp.txt": b"2020-01-01 00:00:00 UTC"}
    files = {f"{entry()}/{name}": data for name, data in (WORK | extra | forged).items()}
    assert collect(course, PCA, [download(files)]).unused == {"s1234567": sorted(extra | forged)}
    assert files_in(course.root / "unused/pca/s1234567") == extra | forged
    assert newest(course).time.year == 2023


def test_a_report_from_a_word_processor_holds_the_grade_until_it_is_converted(course, download):
    collect(course, PCA, [download({f"{entry()}/report.docx": b"words"})])
    assert "not a PDF" in cases(course)["s1234567"]
    write(course.submitted("s1234567", "pca"), {"report.pdf": pdf()})
    assert cases(course) == {}


def test_the_other_assignments_download_is_refused(course, download):
    with pytest.raises(A4Error, match="is for pca, not for ssc"):
        collect(course, SSC, [download({f"{entry()}/{name}": WORK[name] for name in WORK})])


def test_a_stub_never_replaces_work(course, download):
    later = entry(when="May 9, 2023 926 PM")
    collect(course, PCA, [download({f"{entry()}/A4.py": code(1), f"{later}/reduction.py": STUB})])
    assert submitted(course) == {"A4.py": code(1)}


@pytest.mark.parametrize("name", ["../out.py", "/tmp/out.py", "a\\..\\..\\out.py", "C:/out.py"])
def test_a_download_that_escapes_is_refused_whole(course, download, name):
    with pytest.raises(A4Error, match="escape"):
        collect(course, PCA, [download({f"{entry()}/A4.py": code(1), name: b""})])
    assert submitted(course) == {}


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth > 1 else {"A4.py": code(1)})


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("work.zip", zipped({"../A4.py": code(1)}), "escape"),
        ("work.zip", nested(4), "nested more than 3"),
        ("work.zip", b"PK half a download", "damaged"),
        ("work.zip", zipped({f"{n}.txt": b"" for n in range(5001)}), "5,000 files"),
        ("work.rar", b"Rar!", "only zips"),
    ],
    ids=range(5),
)
def test_a_bad_archive_holds_up_only_its_student(course, download, name, data, reason):
    other = entry("Zoë Müller-Østby", user=2)
    outcome = collect(
        course, PCA, [download({f"{entry()}/{name}": data, f"{other}/A4.py": code(1)})]
    )
    assert reason in cases(course)["s1234567"]
    assert outcome.unused["s1234567"]
    assert submitted(course, "s0765432") == {"A4.py": code(1)}
    collect(course, PCA, [download({f"{entry(when='May 2, 2023 926 PM')}/A4.py": code(1)})])
    assert cases(course) == {}


def test_size_limits(course, download, monkeypatch):
    monkeypatch.setattr(entries, "MAX_HAND_IN", 2**20)
    with pytest.raises(A4Error, match="unpacks to more than"):
        collect(course, PCA, [download({f"{entry()}/A4.pdf": bytes(2**21)})])
    monkeypatch.setattr(entries, "MAX_FILE", 1000)
    collect(course, PCA, [download({f"{entry()}/A4.pdf": pdf("x" * 1000)})])
    assert "larger than" in cases(course)["s1234567"]


def test_links_are_never_followed(course, download, tmp_path):
    secret = tmp_path / "secret"
    write(secret, {"A4.py": code("secret"), "A4.pdf": pdf("secret")})
    write(tmp_path / "class", {"s1234567/notes.txt": b""})
    for name in ("A4.py", "A4.pdf"):
        (tmp_path / "class/s1234567" / name).symlink_to(secret / name)
    (tmp_path / "class/s1234567/more").symlink_to(secret)
    (tmp_path / "class/s2000001").symlink_to(secret)
    os.mkfifo(tmp_path / "class/s1234567/pipe.txt")
    link = zipfile.ZipInfo(f"{entry('Zoe Muller-Ostby')}/A4.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    collect(course, PCA, [str(tmp_path / "class"), download({link: str(secret / "A4.py")})])
    stored = files_in(course.file_store) | files_in(course.root / "submitted")
    assert not any(b"secret" in data for data in stored.values())
    assert all("link" in cases(course)[s] for s in ("s1234567", "s2000001", "s0765432"))


def test_a_wrong_source_is_named(course, tmp_path):
    write(tmp_path, {"bad.zip": b"no", "list.csv": b"id,name\n1,Ada", "void/.DS_Store": b""})
    wrong = {"gone": "No such", "bad.zip": "not a zip", "list.csv": "roster", "void": "no files"}
    for name, message in wrong.items():
        with pytest.raises(A4Error, match=message):
            collect(course, PCA, [str(tmp_path / name)])


def test_a_report_that_was_replaced_can_be_put_back(course, download):
    configure(course, deadline="2023-04-30 23:59")
    later = entry(when="May 1, 2023 930 PM")
    source = download({f"{entry()}/A4.pdf": pdf(1), f"{later}/report.pdf": pdf(2)})
    collect(course, PCA, [source])
    kept = course.root / "unused/pca/s1234567/A4.pdf"
    write(course.submitted("s1234567", "pca"), {"A4.pdf": kept.read_bytes()})
    collect(course, PCA, [source])
    assert submitted(course) == {"A4.pdf": pdf(1)}
    assert newest(course).days == 1
