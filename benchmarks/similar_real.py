"""How many planted copies `similar` finds among real students' code, and how many copydetect does.

    python -m benchmarks.similar_real FOLDER... [--given PATH]... [--classes 20]

A FOLDER holds the answers to one task, as .py files. With several, their answers are joined.
A class is 100 different answers, and ten more that are copies of those: with all variables renamed,
the functions shuffled, the comments gone and the layout redone. copydetect runs if it is installed.

Real answers hold real copies and second tries, which are counted apart. Neither tool decides which
those are: a pair is one if three quarters of the shorter answer's lines are in the other.
"""

import argparse
import ast
import random
import tempfile
import warnings
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path

import numpy as np

from grading.similarity.ranking import Ranking
from grading.similarity.works import Writing

SIZE, PLANTED, TOP = 100, 10, 12


def python_files(path):
    return sorted(path.rglob("*.py")) if path.is_dir() else [path]


def different_answers(folder, given):
    answers = set()
    for path in set(python_files(folder)) - set(given):
        with suppress(SyntaxError):
            if ast.parse(text := path.read_text("utf-8")).body:
                answers.add(text)
    return sorted(answers)


def disguised(source, chance):
    tree = ast.parse(source)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    arguments = [node for node in ast.walk(tree) if isinstance(node, ast.arg)]
    own = {n.id for n in names if isinstance(n.ctx, ast.Store)} | {n.arg for n in arguments}
    new = {name: f"v{chance.randrange(10**6)}" for name in sorted(own)}
    for node in names:
        node.id = new.get(node.id, node.id)
    for node in arguments:
        node.arg = new[node.arg]
    chance.shuffle(tree.body)
    return ast.unparse(tree)


@cache
def is_real_copy(one, other):
    one, other = ({line.strip() for line in text.splitlines()} - {""} for text in (one, other))
    return len(one & other) >= 0.75 * min(len(one), len(other))


def by_similar(sources, given):
    works = [Writing(str(at), code, team=frozenset([str(at)])) for at, code in enumerate(sources)]
    pairs = Ranking(works, [path.read_text("utf-8") for path in given]).ranked()
    return [tuple(int(work.name) for work in pair.works) for pair in pairs]


def by_copydetect(sources, given):
    """With its defaults. It has a share for each of the two files, so there are two rankings."""
    from copydetect import CopyDetector

    detector = CopyDetector(silent=True)
    with tempfile.TemporaryDirectory() as scratch:
        for at, source in enumerate(sources):
            (path := Path(scratch, f"{at}.py")).write_text(source, "utf-8")
            detector.add_file(str(path))
        for path in given:
            detector.add_file(str(path), "boilerplate")
        detector.run()
    shares = {}
    for (row, one), (_, other) in combinations(enumerate(detector.test_files), 2):
        both = detector.similarity_matrix[row, detector.ref_files.index(other)]
        if max(both) > detector.conf.display_t:
            shares[tuple(sorted(int(Path(each).stem) for each in (one, other)))] = both
    return {
        f"copydetect, {name} share": sorted(shares, key=lambda pair: -pick(shares[pair]))
        for name, pick in (("larger", max), ("smaller", min))
    }


def counts(ranking, students):
    """Planted in the top, the same with real copies in the way, and real and other pairs listed."""

    def kind(one, other):
        if other == one + SIZE:
            return "planted"
        tasks = zip(students[one % SIZE], students[other % SIZE], strict=True)
        return "real" if any(is_real_copy(*answers) for answers in tasks) else "other"

    kinds = [kind(*pair) for pair in ranking]
    apart = [each for each in kinds if each != "real"]
    found = apart[:TOP].count("planted"), kinds[:TOP].count("planted")
    return *found, kinds.count("real"), kinds.count("other")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--given", type=Path, action="append", default=[])
    parser.add_argument("--classes", type=int, default=20)
    options = parser.parse_args()
    warnings.simplefilter("ignore", SyntaxWarning)
    given = [file for path in options.given for file in python_files(path)]
    tasks = [different_answers(folder, given) for folder in options.folders]
    results = {}
    for seed in range(options.classes):
        chance = random.Random(seed)
        students = list(zip(*(chance.sample(answers, SIZE) for answers in tasks), strict=True))
        sources = ["\n".join(answers) for answers in students]
        sources += [disguised(source, chance) for source in sources[:PLANTED]]
        rankings = {"similar": by_similar(sources, given)}
        rankings |= by_copydetect(sources, given) if find_spec("copydetect") else {}
        for tool, ranking in rankings.items():
            results.setdefault(tool, []).append(counts(ranking, students))
    print(f"Different answers: {[len(answers) for answers in tasks]}. Means for a class:")
    for tool, rows in results.items():
        (apart, raw, real, other), found = np.mean(rows, axis=0), [row[0] for row in rows]
        print(
            f"{tool}: {apart:.2f} in the top {TOP} ({min(found)} to {max(found)}; nine or more in "
            f"{sum(n >= 9 for n in found)} classes), {raw:.2f} with real copies in the way. "
            f"Also listed: {real:.1f} real copies and {other:.1f} other pairs"
        )


if __name__ == "__main__":
    main()
