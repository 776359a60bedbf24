"""File contents by digest. Only `forget` removes any, so replaced work is not lost."""

from dataclasses import dataclass
from pathlib import Path

from a4kit.basics.files import digest
from a4kit.errors import A4Error
from grading.files import write_atomically


@dataclass(frozen=True)
class FileStore:
    folder: Path

    def put(self, data: bytes) -> str:
        name = digest(data)
        write_atomically(self.folder / name, data)
        return name

    def has(self, name: str) -> bool:
        return (self.folder / name).is_file()

    def get(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError as error:
            raise A4Error(
                f"Cannot read {error.filename}: {error.strerror}. Collect its source again."
            ) from None

    def read(self, digests: dict[str, str]) -> dict[str, bytes]:
        return {path: self.get(name) for path, name in digests.items()}
