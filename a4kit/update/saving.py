"""Saving in JupyterLab, in a tab that was open during `a4 update`.

JupyterLab would see that the file has changed, and offer to drop either the corrections or the
unsaved work. So an update does not count as a change here, and a save keeps both.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from a4kit.errors import A4Error
from a4kit.notebooks.file import notebook_bytes
from a4kit.update.records import replaced
from a4kit.update.versions import note_corrections_seen, with_corrections
from a4kit.workspace.git import Repository


class CorrectedFiles(AsyncLargeFileManager):
    """If git is missing or fails, files are read and saved as usual."""

    async def get(
        self,
        path: str,
        content: bool = True,
        type: str | None = None,
        format: str | None = None,
        require_hash: bool = False,  # extensions look for this parameter by name
    ) -> dict[str, Any]:
        model = await super().get(path, content, type, format, require_hash)
        if known := model.get("hash"):
            repository = Repository(Path(self.root_dir))
            with suppress(A4Error, OSError):
                model["hash"] = replaced(repository).get(known, known)
                if content:  # only a tab that loads the file asks for both
                    note_corrections_seen(repository, path.strip("/"))
        return model

    async def save(self, model: dict[str, Any], path: str = "") -> dict[str, Any]:
        repository, name = Repository(Path(self.root_dir)), path.strip("/")
        with suppress(Exception):  # nothing may keep the work from being saved
            match model:
                case {"type": "notebook", "content": dict(notebook)}:
                    corrected = with_corrections(repository, name, notebook_bytes(notebook))
                    model["content"] = json.loads(corrected)
                case {"type": "file", "format": "text", "content": str(text)}:
                    model["content"] = with_corrections(repository, name, text.encode()).decode()
        return await super().save(model, path)
