"""Finding, decoding and repairing a student's files. Nothing here runs them or follows a link."""

from a4kit.runner.submission.choosing import find_submission, parse_submission, read_submission
from a4kit.runner.submission.folder import Folder
from a4kit.runner.submission.model import Submission

__all__ = ["Folder", "Submission", "find_submission", "parse_submission", "read_submission"]
