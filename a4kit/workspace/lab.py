"""Start JupyterLab with a lesson on the left and the code to write on the right."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from a4kit.assignment import Assignment, assignments
from a4kit.material import PACKAGE

CONTROL_MARK = "a4_control"  # in the metadata of an output that is a lesson's slider or buttons

# Defaults only: whatever a student has chosen in JupyterLab's settings comes first.
_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    # Half a window is narrow.
    "@jupyterlab/notebook-extension:tracker": {"codeCellConfig": {"lineWrap": True}},
    "@jupyterlab/fileeditor-extension:plugin": {
        "editorConfig": {"lineNumbers": True, "lineWrap": True}
    },
    # A module whose tab was closed opens beside the lesson again.
    "@jupyterlab/application-extension:shell": {
        "layout": {"multiple": {"Editor": {"options": {"mode": "split-right"}}}}
    },
}


def open_lab(root: Path, assignment: Assignment, options: list[str]) -> None:
    from jupyterlab.labapp import LabApp
    from jupyterlab_server.workspaces_handler import WorkspacesManager

    # The kernel must be this Python and import this a4, whatever else is installed.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root), os.getenv("PYTHONPATH")]))
    with TemporaryDirectory() as folder:
        Path(folder, "overrides.json").write_text(json.dumps(_SETTINGS), encoding="utf-8")
        # Each kernel runs this first, so it can explain a missing name in whichever cell is run.
        Path(folder, "startup.py").write_text(f"import {PACKAGE}.lesson\n", encoding="utf-8")
        os.environ["PYTHONSTARTUP"] = str(Path(folder, "startup.py"))
        WorkspacesManager(folder).save("default", json.dumps(_side_by_side(assignment)))
        LabApp.launch_instance(
            [
                f"--ServerApp.root_dir={root}",
                f"--LabApp.workspaces_dir={folder}",
                f"--LabApp.app_settings_dir={folder}",
                "--ServerApp.contents_manager_class=a4kit.update.saving.CorrectedFiles",
                f"--ContentsManager.pre_save_hook={__name__}.save_controls_as_text",
                *options,
            ]
        )


def save_controls_as_text(model: dict[str, Any], **_: Any) -> None:
    """A control dies with its kernel. Saved as a widget, it would be an error message next time."""
    if model["type"] != "notebook":
        return
    for cell in model["content"]["cells"]:
        for output in cell.get("outputs", []):
            if CONTROL_MARK in output.get("metadata", {}):
                output["data"] = {"text/plain": output["data"]["text/plain"]}


def _side_by_side(assignment: Assignment) -> dict[str, Any]:
    """A JupyterLab workspace. An exercise's link brings its module to the front on the right."""
    notebook = assignment.notebook
    left = {f"notebook:{notebook}": {"data": {"path": notebook, "factory": "Notebook"}}}
    right = {
        f"editor:{module}": {"data": {"path": module, "factory": "Editor"}}
        for module in (each.file for each in assignments().values())
    }
    panels = [
        {"type": "tab-area", "widgets": list(tabs), "currentIndex": front}
        for tabs, front in ((left, 0), (right, list(assignments()).index(assignment.name)))
    ]
    dock = {"type": "split-area", "orientation": "horizontal", "children": panels, "sizes": [1, 1]}
    layout = {
        "main": {"dock": dock, "current": next(iter(left))},
        "left": {"collapsed": True, "visible": True},
    }
    return {
        "data": {"layout-restorer:data": layout, **left, **right},
        "metadata": {"id": "default"},
    }
