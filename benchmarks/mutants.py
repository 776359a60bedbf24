"""Hand every mutant of the reference answers to the checks, and list those that survive.

    python benchmarks/mutants.py        (needs the `benchmark` dependency group)

cosmic-ray and mutmut make the mutants. The given functions are no exercise, so they are left alone.
"""

import ast
from collections.abc import Iterator

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names
from mutmut.mutation.file_mutation import create_mutations

from a4kit.assignment import assignments
from a4kit.runner.submission import parse_submission
from a4kit.runner.worker import Limits
from grading.reference import solution_with
from grading.scoring.grader import Grader
from grading.scoring.isolation import grading_launcher


def bare(source: str, function: str) -> str:
    """The function without docstring and annotations, whose mutants would mean nothing."""
    node = next(n for n in ast.parse(source).body if getattr(n, "name", "") == function)
    node.body, node.returns = node.body[1:], None
    for parameter in node.args.args:
        parameter.annotation = None
    return ast.unparse(node) + "\n"


def mutants(code: str) -> Iterator[str]:
    module, mutations, *_ = create_mutations("solution.py", code)
    for mutation in mutations:
        yield module.deep_replace(mutation.original_node, mutation.mutated_node).code
    for operator in map(get_operator, operator_names()):
        if not operator.arguments():
            occurrence = 0
            while mutant := mutate_code(code, operator(), occurrence):
                yield mutant
                occurrence += 1


def main() -> None:
    for assignment in assignments().values():
        grader = Grader(assignment, b"mutants")
        total, survivors = 0, []
        with grading_launcher(assignment) as launcher:
            for exercise in assignment.exercises:
                for function in exercise.functions:
                    code = bare(solution_with(assignment), function)
                    for mutant in sorted(set(mutants(code)) - {code}):
                        submission = parse_submission(
                            solution_with(assignment, mutant), "A4.py", assignment
                        )
                        with launcher.worker(submission, Limits(cpu_seconds=3)) as worker:
                            result = grader.trial(worker, exercise)
                        total += 1
                        if not result.findings:
                            changed = set(mutant.splitlines()) - set(code.splitlines())
                            survivors.append(f"{function}: {' '.join(map(str.strip, changed))}")
        print(
            f"{assignment.name}: {total} mutants, {len(survivors)} survive", *survivors, sep="\n  "
        )


if __name__ == "__main__":
    main()
