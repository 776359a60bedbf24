"""The student's side of the engine, as the one wheel that a handout pins."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from a4kit.basics.files import digest
from a4kit.workspace.folder import KIT_FOLDER
from grading.authoring.files import filled, read_tree, write_tree
from grading.authoring.libraries import KIT, kit_requirements


def kit_wheel(onto: Path | None = None) -> tuple[str, bytes]:
    """Its path in the handout, and its bytes. `onto` is the handout that is being corrected.

    Installers know a wheel by its name, and uv refuses other bytes under a name that it has seen.
    So the version is a digest of the content, and a wheel that was handed out is never rebuilt.
    """
    from hatchling.builders.wheel import WheelBuilder

    files = read_tree(KIT, KIT.name)
    version = f"0+h{digest(repr(sorted(files.items())).encode())[:12]}"
    name = f"{KIT_FOLDER}/{KIT.name}-{version}-py3-none-any.whl"
    if onto and (onto / name).is_file():
        return name, (onto / name).read_bytes()
    fields = {"version": version, "requirements": json.dumps(kit_requirements())}
    files["pyproject.toml"] = filled("handout/kit.toml", fields).encode()
    with TemporaryDirectory() as folder:
        write_tree(Path(folder), files)
        [built] = WheelBuilder(folder).build(directory=folder, versions=["standard"])
        return name, Path(built).read_bytes()
