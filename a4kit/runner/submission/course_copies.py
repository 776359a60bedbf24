"""Notice when a student has edited a module of the course, which the grader takes from its own."""

import hashlib
import json

from a4kit.material import material_root
from a4kit.runner.submission.libraries import OPEN_MODULES

HANDED_OUT = "a4/checks/handed_out.json"


def describe_handout() -> bytes:
    """Make the file HANDED_OUT. In a handout, the modules themselves are the student's copies."""
    return json.dumps({"version": 1, "digests": _digests()}, indent=1).encode() + b"\n"


def differs_from_course(module: str, source: str) -> bool:
    record = material_root() / HANDED_OUT
    digests = json.loads(record.read_bytes())["digests"] if record.exists() else _digests(module)
    return digests.get(module) != _digest(source)


def _digests(only: str = "") -> dict[str, str]:
    patterns = (pattern for name in OPEN_MODULES for pattern in (f"{name}.py", f"{name}/*.py"))
    files = sorted(file for pattern in patterns for file in (material_root() / "a4").glob(pattern))
    named = {
        ".".join(file.relative_to(material_root()).with_suffix("").parts): file for file in files
    }
    return {
        module: _digest(file.read_text(encoding="utf-8"))
        for module, file in named.items()
        if only in ("", module)
    }


def _digest(source: str) -> str:
    return hashlib.sha256(" ".join(source.split()).encode(errors="replace")).hexdigest()[:16]
