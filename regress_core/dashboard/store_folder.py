"""One flat folder on any pyarrow filesystem, with atomic writes."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyarrow import fs

from regress_core.notes import InputError

UNFINISHED = ".part"


@dataclass(frozen=True)
class Folder:
    filesystem: fs.FileSystem
    path: str

    @classmethod
    def at(cls, location: str) -> "Folder":
        """A local path or a URI; when empty, the user's data folder."""
        try:
            if "://" in location:
                return cls(*fs.FileSystem.from_uri(location))
            path = Path(location).expanduser() if location else _data_folder()
            return cls(fs.LocalFileSystem(), path.absolute().as_posix())
        except (OSError, RuntimeError, pa.ArrowException):
            # The reason would quote the URI, which may hold a password.
            raise InputError("store.bad_location") from None

    @property
    def is_local(self) -> bool:
        return isinstance(self.filesystem, fs.LocalFileSystem)

    def create(self) -> None:
        if self.is_local:
            Path(self.path).mkdir(mode=0o700, parents=True, exist_ok=True)
        elif self.path:
            self.filesystem.create_dir(self.path)

    def names(self) -> list[str]:
        found = self.filesystem.get_file_info(fs.FileSelector(self.path, allow_not_found=True))
        return [info.base_name for info in found if info.is_file]

    def has(self, name: str) -> bool:
        return bool(self.filesystem.get_file_info(self._path_of(name)).is_file)

    def read(self, name: str) -> bytes:
        with self.filesystem.open_input_stream(self._path_of(name)) as stream:
            return bytes(stream.read())

    def touch(self, name: str) -> None:
        self._write(self._path_of(name), b"")

    def write(self, name: str, content: bytes) -> None:
        """Readers see all of `content` under `name`, or nothing."""
        self._write(self._path_of(name + UNFINISHED), content)
        self.filesystem.move(self._path_of(name + UNFINISHED), self._path_of(name))

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):  # Another replica may have been first.
            self.filesystem.delete_file(self._path_of(name))

    def _write(self, path: str, content: bytes) -> None:
        if not self.is_local:
            with self.filesystem.open_output_stream(path) as stream:
                stream.write(content)
            return
        # pyarrow can neither make a file private nor wait until it is on the disk.
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def _path_of(self, name: str) -> str:
        return f"{self.path.rstrip('/')}/{name}" if self.path else name


def _data_folder() -> Path:
    variable, usual = {
        "win32": ("LOCALAPPDATA", "AppData/Local"),
        "darwin": ("XDG_DATA_HOME", "Library/Application Support"),
    }.get(sys.platform, ("XDG_DATA_HOME", ".local/share"))
    given = Path(os.environ.get(variable, ""))
    return (given if given.is_absolute() else Path.home() / usual) / "regress-lab" / "shared"
