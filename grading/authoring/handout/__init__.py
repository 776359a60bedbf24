"""The students' repository: what is in it, and how it is committed."""

from grading.authoring.handout.files import handout_files
from grading.authoring.handout.repository import write_handout

__all__ = ["handout_files", "write_handout"]
