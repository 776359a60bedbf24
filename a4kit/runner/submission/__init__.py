"""Finding, decoding and repairing a student's file. Nothing here runs it or follows a link."""

from a4kit.runner.submission.files import code_files, parse_submission, read_submission
from a4kit.runner.submission.model import Submission

__all__ = ["Submission", "code_files", "parse_submission", "read_submission"]
