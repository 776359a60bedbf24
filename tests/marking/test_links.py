"""`a4-grade mark`, on this computer's own address: a link opens marking, and nothing else does."""

import http.client
import json
import re
import shutil
import ssl
import subprocess
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from a4.checks.pca import assignment as PCA
from a4kit.basics.files import digest
from grading.marking.page import Request
from grading.marking.server import ROUTES
from tests.grades import load_marks, submission_id
from tests.marking.helpers import ADA, a4_grade, marking_server, report_of
from tests.marking.markers import history

TASK = "question_1"
ACTIONS = Request.__annotations__["action"].__args__
ELSEWHERE = [
    *("api/kernels", "api/contents", "lab", "formgrader", "formgrader/api/assignments"),
    *("files/secret.txt", "secret.txt", "gradebook.db", "course.toml", "marker_links/"),
    *("static/", "../secret.txt", "submissions/../../secret.txt"),
]


def fetch(link, path="", body=None, method=None, tls=None):
    """The status and the content, without following a redirection."""
    place = urlsplit(link)
    connection = (
        http.client.HTTPSConnection(place.netloc, context=tls)
        if tls
        else http.client.HTTPConnection(place.netloc)
    )
    with closing(connection):
        verb = method or ("POST" if body else "GET")
        connection.request(verb, place.path + path, body and json.dumps(body))
        reply = connection.getresponse()
        return reply.status, reply.read()


def test_every_route_with_no_link_a_withdrawn_one_and_a_good_one(course, capfd):
    page = f"submissions/{submission_id(course, PCA, ADA)}/"
    report = digest(report_of(course, ADA).read_bytes())
    requests = [  # with the status that a good link gets
        ("", None, 302),
        (page, None, 200),
        *((page, {"action": each, "task": TASK, "text": report}, 200) for each in ACTIONS),
        (f"{page}?report={report}&page=0", None, 200),
        (f"{page}?report={report}&page=99", None, 422),
        (f"{page}?report=../secret.txt&page=0", None, 422),
        (f"{page}?pdf=1", None, 200),
        (page, {"action": "export", "task": TASK}, 422),
        ("submissions/nobody/", None, 422),
        *((path, None, 404) for path in [*ELSEWHERE, f"{page}A4.py"]),
    ]
    first = (next(r for r in ROUTES if re.fullmatch(r, f"/link/{path}")) for path, *_ in requests)
    assert set(first) == set(ROUTES)

    with marking_server(course.root, "--marker=Kim", "--marker=Lee") as links:
        root = links["Kim"].rsplit("/", 2)[0]
        assert root.startswith("http://127.0.0.1:")
        fetch(links["Lee"], page)
        opened = json.loads(fetch(links["Lee"], page, {"action": "open", "task": TASK})[1])
        a4_grade(course.root, "mark", "--withdraw", "Lee")
        for path, body, status in requests:
            body = body and body | {"rubric": opened["rubric"]}
            before = course.database.read_bytes()
            for bad in (f"{root}/", f"{root}/{'0' * 32}/", links["Lee"]):
                assert fetch(bad, path, body)[0] == 403, path
            assert course.database.read_bytes() == before
            got, content = fetch(links["Kim"], path, body)
            assert got == status, (path, body, content)
            assert course.secret not in content
            assert str(course.root).encode() not in content
        for method in ("PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"):
            assert [fetch(links[n], page, method=method)[0] for n in links] == [405, 403]
    assert links["Kim"].split("/")[-2] not in capfd.readouterr().err


def test_a_link_survives_a_restart_and_gives_the_name_that_history_keeps(course):
    page = f"submissions/{submission_id(course, PCA, ADA)}/"
    with marking_server(course.root, "--marker=Kim") as links:
        port = urlsplit(links["Kim"]).port
        assert "stop it first" in a4_grade(course.root, "mark", "--port", port, code=1)
    with marking_server(course.root, "--marker=kim", "--marker=Lee", "--port", port) as again:
        assert (again["Kim"], list(again)) == (links["Kim"], ["Kim", "Lee"])

        def send(action, **mark):
            seen = json.loads(fetch(links["Kim"], page, {"action": "open", "task": TASK})[1])
            body = seen | {"action": action, "marker": "Lee", "changes": [seen | {"mark": mark}]}
            return fetch(links["Kim"], page, body | {"items": [None, None]})[0]

        assert send("save", manual=0.5, marker="Lee") == 200
        assert send("undo", manual=1, marker="Lee") == 422
    assert history(course, TASK) == [("Kim", 0.5)]
    assert load_marks(course, PCA)[ADA][TASK].marker == "Kim"
    assert {path.stat().st_mode & 0o077 for path in (course.links, *course.links.iterdir())} == {0}


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_with_a_certificate_it_speaks_https_and_links_name_a_proxy(course, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=a4 -addext subjectAltName=IP:127.0.0.1"
    )
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([*make.split(), *files], check=True, capture_output=True)
    options = "--marker=Kim", "--certificate", certificate, "--key", key, "--host=127.0.0.1"
    with marking_server(course.root, *options) as links:
        assert links["Kim"].startswith("https://127.0.0.1:")
        assert fetch(links["Kim"], tls=ssl.create_default_context(cafile=certificate))[0] == 302
    with marking_server(course.root, "--proxy=https://example.org/marking/") as proxied:
        assert proxied["Kim"] == f"https://example.org/marking{urlsplit(links['Kim']).path}"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("", "Say who marks"),
        ("--marker=", "1 to 60 characters"),
        ("--marker=Kim --host=0.0.0.0", "unencrypted"),
        ("--marker=Kim --proxy=http://example.org", "https://"),
        ("--marker=Kim --certificate=course.toml", "PEM certificate"),
        ("--withdraw=Kim", "has no link"),
    ],
)
def test_a_slip_is_explained_and_makes_no_link(course, options, said, monkeypatch):
    monkeypatch.setattr("tornado.netutil.bind_sockets", lambda *_: [])  # whatever happens
    code = 2 if said in ("Say who marks", "https://") else 1
    assert said in a4_grade(course.root, "mark", "--port=0", *options.split(), code=code)
    assert not list(course.links.glob("*"))
