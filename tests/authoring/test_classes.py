"""An exercise that is a class, behind a given function and after a mistake in an earlier one."""

import json

from tests.authoring.courses import add_assignment, marked, scores
from tests.authoring.helpers import append, succeed
from tests.handout.helpers import read

SOLUTION = '''

class Centre:
    """Exercise 2. Take away the average row."""

    def fit(self, X):
        # BEGIN SOLUTION
        self.mean_ = extra_example(X)
        return self
        # END SOLUTION

    def predict(self, X):
        # BEGIN SOLUTION
        return X - self.mean_
        # END SOLUTION


def centred(X):
    return Centre().fit(X).predict(X)


def spread(X):
    """Exercise 3. Add up the distances to the average."""
    # BEGIN SOLUTION
    return np.abs(centred(X)).sum()
    # END SOLUTION
'''
CHECKS = """
from a4kit.exercise import Exercise

exercise = Exercise(title="T", points=2, hints=("a", "b"), mistakes={{}}, {})

@exercise.check("It must be right.")
def numbers(random):
    yield {{"X": random.normal(size=(5, 3))}}
"""
CLASS = """number=2, results={"Centre": ("moved",)}, methods=("fit", "predict"),
    calls=("model = Centre().fit(X)", "model.predict(X)")"""


def test_each_mistake_costs_its_own_exercise_alone(copy):
    append(copy / "solutions/extra.py", SOLUTION)
    append(copy / "a4/checks/extra/centre.py", CHECKS.format(CLASS))
    append(
        copy / "a4/checks/extra/spread.py", CHECKS.format('number=3, results={"spread": ("s",)}')
    )
    for name in ("Centre", "spread"):
        append(copy / "notebooks/extra.py", f'\n# %% [markdown] exercise="{name}"\n# Do it.\n')
    succeed(copy, "a4-grade build")
    right = read(copy / "solutions/extra.py")
    append(copy / "first.py", right.replace("np.mean", "np.max"))
    append(copy / "second.py", right.replace("X - self", "X + self"))

    said = succeed(copy, "a4-grade score --json --assignment extra first.py second.py")
    results = [json.loads(line)["exercises"] for line in said.splitlines()]
    assert [[exercise["score"] for exercise in each] for each in results] == [[0, 2, 2], [1, 0, 2]]


STACKS = """
class Stack:
    def __init__(self, items):
        self.items = list(items)

    def __len__(self):
        return len(self.items)

    def __iter__(self):
        yield from self.items

    def __str__(self):
        return f"Stack{self.items}"

    def pop(self):
        # BEGIN SOLUTION
        return self.items.pop()
        # END SOLUTION


class Counting(Stack):
    def pop(self):
        # BEGIN SOLUTION
        self.count = len(self)
        return super().pop(), self.count
        # END SOLUTION


class Given(Stack):
    def twice(self):
        return self.pop(), self.pop()
"""
USES = {
    "drain": "s = Stack(x); return [s.pop() for _ in range(len(s))], bool(s)",
    "rest": "s = Stack(x); s.pop(); return list(s), str(s), isinstance(s, Stack)",
    "refill": "s = Stack([]); s.items = x; return s.pop()",
    "two": "return Given(x).twice()",
}


def test_the_stand_in_for_a_class_has_operators_attributes_and_heirs(tmp_path):
    solution = STACKS + "".join(marked(f"{name}(x)", body) for name, body in USES.items())
    checks = {
        name: f"exercise = Exercise({number}, 'T', function='{name}', methods=('pop',))\n"
        f"exercise.expect('A', {{'x': [1, 2]}}, calls=('{name}(x).pop()',))"
        for number, name in enumerate(("Stack", "Counting"), start=1)
    }
    checks |= dict.fromkeys(USES, "exercise.expect('A', {'x': [1, 2, 3]})")
    add_assignment(tmp_path, "week", solution, checks)
    succeed(tmp_path, "a4-grade build")
    [results] = scores(tmp_path, "week", solution.replace("items.pop()", "items.pop(0)"))
    assert [each["score"] for each in results.values()] == [0, 1, 1, 1, 1, 1]
