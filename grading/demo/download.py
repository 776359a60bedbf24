"""Writing a download as Brightspace would, for simulated classes."""

import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

_ASSIGNMENT_ID = 7702


@dataclass(frozen=True)
class SimulatedUpload:
    user: int  # the platform's id, which is not the student number
    name: str
    time: datetime  # as the course's wall clock shows it
    files: dict[str, bytes]

    @property
    def folder(self) -> str:
        time = self.time
        clock = f"{time.hour % 12 or 12}{time:%M} {'AM' if time.hour < 12 else 'PM'}"
        day = f"{time:%b} {time.day}, {time.year}"
        return f"{self.user}-{_ASSIGNMENT_ID} - {self.name} - {day} {clock}"


def write_brightspace_zip(path: Path, uploads: Iterable[SimulatedUpload]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("index.html", "<p>A simulated download.</p>")
        for upload in uploads:
            for name, data in upload.files.items():
                archive.writestr(f"{upload.folder}/{name}", data)
    return path
