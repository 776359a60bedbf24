import re
import shlex

from a4.checks.pca import assignment as PCA
from a4kit.checks.records import public_arguments
from tests.gradebook.helpers import ADA, code


def test_explain_shows_a_secret_case_with_its_exception_and_replays_it(term):
    exercise = next(each for each in PCA.exercises if each.name == "only_num")
    public = {case["X"].tobytes() for check in exercise.checks for case in public_arguments(check)}
    choosy = (
        f"def only_num(X, idx):\n    if X.tobytes() not in {public}:\n"
        "        raise KeyError('never seen')\n    return np.delete(X, idx, axis=1)\n"
    )
    term.collect(term.upload(1, report=4.5, files={"A4.py": code(8) + choosy.encode()}))
    term.settle()
    said = term.run("explain", "pca", ADA)
    for fact in (
        *("1 day late by the platform's clock", "report.pdf: handed_in/", "a secret case"),
        *("X = array(", "raise KeyError('never seen')", "KeyError: 'never seen'"),
        *("question_1: nothing -> 0.5", "4.5 of 9 points", f"Grade: {term.grade()[0]}"),
    ):
        assert fact in said
    replay = shlex.split(re.search("Replay: a4-grade (.*)", said)[1])
    assert term.run(*replay).count("KeyError: 'never seen'") == 1
