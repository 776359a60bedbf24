"""How fast `a4-grade similar` is, and how well it finds copied reports, in a simulated class.

    python -m benchmarks.similar [--students 300 3000] [--pairs 10] [--seed 2]

Honest students draw on the same known answers and phrases, so they share much by chance. In a
copied report every seventh word or so is replaced. For code, see similar_real.py.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import textwrap
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from a4.checks.pca import assignment as PCA
from grading.demo.code import simulated_source
from grading.material import BUNDLED
from grading.nbgrader.setup import init_course

WORDS = re.findall(r"\b[a-z]{2,}\b", (BUNDLED / "notebooks/pca.py").read_text("utf-8").lower())
FOLLOWERS = defaultdict(list)
for word, follower in pairwise([*WORDS, WORDS[0]]):
    FOLLOWERS[word].append(follower)


def phrase(chance, length):
    words = [chance.choice(WORDS)]
    while len(words) < length:
        words.append(chance.choice(FOLLOWERS[words[-1]]))
    return " ".join(words)


STOCK = [phrase(random.Random(number), 12) for number in range(200)]


def renamed(source, chance, share):
    for name in sorted(set(re.findall(r"(?m)^ +(\w{3,}) = ", source))):
        if chance.random() < share:
            source = re.sub(rf"(?<![.\"])\b{name}\b", f"{chance.choice(WORDS)}_{name[:2]}", source)
    return source


def honest(chance):
    source = simulated_source(PCA, chance.choice(["right", "wrong"]), chance.randrange(10**9))
    lines = []
    for line in renamed(source, chance, 0.2).splitlines()[:-1]:
        if re.match(r" +(\w+ = |return )", line) and chance.random() < 0.15:
            lines.append(f"    # {phrase(chance, chance.randint(4, 9))}")
        lines.append(line)
    answers = [
        " ".join(
            chance.choice(STOCK) if chance.random() < 0.3 else phrase(chance, 12) for _ in range(6)
        )
        for _ in PCA.questions
    ]
    return "\n".join(lines), answers


def reworded(text, chance):
    return " ".join(chance.choice(WORDS) if chance.random() < 1 / 7 else w for w in text.split())


def pdf(answers):
    """A page for each answer. Typesetting thousands of real reports would take an hour."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(answers)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(answers)}>>",
    ]
    for answer in answers:
        text = "BT/F 11 Tf 14 TL 60 780 Td" + "".join(f"({s})'" for s in textwrap.wrap(answer, 90))
        page = f"/MediaBox[0 0 595 842]/Resources{font}/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R{page}>>")
        objects.append(f"<</Length {len(text) + 3}>>stream\n{text} ET\nendstream")
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def write_class(course, size, n_pairs, seed):
    """Returns the planted pairs."""
    chance = random.Random(seed)
    works, ids = [honest(chance) for _ in range(size)], [f"s{2000000 + n}" for n in range(size)]
    for n in range(n_pairs):
        works[2 * n + 1] = works[2 * n + 1][0], [reworded(a, chance) for a in works[2 * n][1]]
    for id_, (code, answers) in zip(ids, works, strict=True):
        course.submitted(id_, "pca").mkdir(parents=True)
        (course.submitted(id_, "pca") / "A4.py").write_text(code, encoding="utf-8")
        (course.submitted(id_, "pca") / "report.pdf").write_bytes(pdf(answers))
    return [f"{ids[2 * n]} and {ids[2 * n + 1]}" for n in range(n_pairs)]


def children_cpu_time():
    return os.times().children_user + os.times().children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[300, 3000])
    parser.add_argument("--pairs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    command = [Path(sys.executable).parent / "a4-grade", "similar", "pca", "--top", "99999"]
    for size in options.students:
        with tempfile.TemporaryDirectory() as scratch:
            course = init_course(Path(scratch))
            planted = write_class(course, size, options.pairs, options.seed)
            start = children_cpu_time()
            said = subprocess.check_output(command, cwd=course.root, text=True)
            seconds = children_cpu_time() - start
        listed = re.findall(r"(?m)^ ?\d+\. (.*?):", said)
        found = f"{sum(pair in listed[:12] for pair in planted)} of {len(planted)} in the top 12"
        others = len(set(listed) - set(planted))
        print(f"{size} students: {found}, {others} other pairs listed, {seconds:.1f} s of CPU")


if __name__ == "__main__":
    main()
