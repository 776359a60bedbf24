"""What checking an exercise or a whole submission found, as plain data."""

from dataclasses import dataclass
from typing import Any, Literal, Self

Status = Literal["passed", "failed", "waiting", "not started"]
# By a saved notebook's word: with which code and versions it passed, and the ids of those checks.
Passes = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass(frozen=True)
class ExerciseResult:
    name: str
    number: int
    score: float
    max_score: float
    status: Status
    message: str  # plain text: a headline, then indented lines
    mistakes: tuple[str, ...] = ()  # the short names of the mistakes that were recognised
    failed_public: tuple[str, ...] = ()  # in grading: the ids of the checks that fail a public case

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        failed = tuple(data.get("failed_public", ()))
        return cls(**{**data, "mistakes": tuple(data["mistakes"]), "failed_public": failed})

    def disagreement(self, passes: Passes) -> str:
        """What to say if it fails a public check that the saved notebook shows passing."""
        ways = [how for how, ids in passes if not set(ids).isdisjoint(self.failed_public)]
        if not ways:
            return ""
        return (
            f"Exercise {self.number}, {self.name}, fails public checks here that passed in the "
            f"saved notebook. There they ran with {ways[-1]}."
        )


@dataclass(frozen=True)
class SubmissionResult:
    path: str
    assignment: str
    exercises: tuple[ExerciseResult, ...]
    file: str | None  # the graded file within `path`; None when no code was found
    notes: tuple[str, ...] = ()  # about the file, for the student
    flags: tuple[str, ...] = ()  # what the instructor should look at
    imports: tuple[str, ...] = ()  # the course's modules that it uses

    @property
    def score(self) -> float:
        return round(sum(exercise.score for exercise in self.exercises), 6)

    @property
    def max_score(self) -> float:
        return sum(exercise.max_score for exercise in self.exercises)

    def to_dict(self) -> dict[str, Any]:
        totals = {"score": self.score, "max_score": self.max_score}
        fields = vars(self) | {"exercises": [vars(each).copy() for each in self.exercises]}
        return {"path": self.path, "assignment": self.assignment, **totals, **fields}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        exercises = tuple(map(ExerciseResult.from_dict, data["exercises"]))
        lists = (tuple(data.get(name, ())) for name in ("notes", "flags", "imports"))
        return cls(data["path"], data["assignment"], exercises, data["file"], *lists)
