"""The results folder: locked while in use, and changed only when new results are complete."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from crlmrad.errors import InputError
from crlmrad.tasks.cache import write_atomically
from crlmrad.tasks.digests import file_digest

_PRIVATE = ".crlmrad"
_LITTER = {".DS_Store", ".gitkeep", ".gitignore", "Thumbs.db"}


@dataclass(frozen=True)
class ResultsFolder:
    """Write into `staging`, then `publish`. `command` names what the results are of."""

    path: Path
    command: str

    @property
    def cache(self) -> Path:
        return self.path / _PRIVATE / "cache"

    @property
    def staging(self) -> Path:
        return self.path / _PRIVATE / "staging"

    def published(self) -> dict[str, str]:
        """Our files in the folder, with the digests that they had when they were published."""
        return _manifest(self.path, "manifest").get("files", {})

    def publish(self) -> None:
        """Replace our earlier files with those in `staging`.

        The user's files stay. One of ours that they have edited moves to `edited/`.
        """
        files = {
            file.relative_to(self.staging).as_posix(): file_digest(file)
            for file in sorted(self.staging.rglob("*"))
            if file.is_file()
        }
        manifest = json.dumps({"command": self.command, "files": files}, indent=1)
        write_atomically(self.path / _PRIVATE / "pending.json", manifest.encode())
        self._swap()

    def _swap(self) -> None:
        """Carry out `pending.json`. After an interruption, calling this again finishes the job.

        Old files all go before new ones arrive, so the two are never seen together. `run.json`
        goes first and arrives last, so that a folder which has it is whole.
        """
        old, new = (_manifest(self.path, name).get("files", {}) for name in ("manifest", "pending"))
        arriving = [name for name in new if (self.staging / name).exists()]
        leaving = sorted({*arriving, *(old.keys() - new.keys())}, key=lambda n: n != "run.json")
        for name in leaving:
            self._retire(name, old.get(name))
        for name in sorted(arriving, key=lambda name: name == "run.json"):
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.staging / name).replace(self.path / name)
        (self.path / _PRIVATE / "pending.json").replace(self.path / _PRIVATE / "manifest.json")

    def _retire(self, name: str, digest: str | None) -> None:
        file = self.path / name
        if not file.exists() or not file.parent.resolve().is_relative_to(self.path):
            return
        if file.is_file() and file_digest(file) == digest:
            file.unlink()
        else:
            places = (self.path / "edited" / str(number) / name for number in count(1))
            kept = next(place for place in places if not place.exists())
            kept.parent.mkdir(parents=True, exist_ok=True)
            file.replace(kept)
        for parent in file.parents:
            if any(parent.iterdir()):
                break
            parent.rmdir()


def held_results(out: Path) -> str | None:
    """The command whose results `out` holds, if any."""
    return (_manifest(out, "pending") or _manifest(out, "manifest")).get("command")


@contextmanager
def open_results(out: Path | str, command: str = "run") -> Iterator[ResultsFolder]:
    """Lock `out`, which must be new, empty, or hold results of `command` or of `check`."""
    folder = ResultsFolder(Path(out).expanduser().resolve(), command)
    private = folder.path / _PRIVATE
    _claim(folder.path)
    lock = FileLock(private / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another crlmrad command is using {out}. Wait for it, or choose another folder."
        ) from None
    try:
        if (private / "pending.json").exists():
            folder._swap()
        if (held := held_results(folder.path)) not in (None, "check", command):
            raise InputError(
                f"{out} holds the results of `crlmrad {held}`, which `crlmrad {command}` would "
                "replace. Choose another folder."
            )
        shutil.rmtree(folder.staging, ignore_errors=True)
        folder.staging.mkdir()
        folder.cache.mkdir(exist_ok=True)
        for pattern in ("*.partial", "*.progress"):
            for leftover in folder.cache.glob(pattern):
                leftover.unlink(missing_ok=True)
        try:
            yield folder
        finally:
            if not (private / "pending.json").exists():
                shutil.rmtree(folder.staging, ignore_errors=True)
    finally:
        lock.release()


def _claim(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
        present = {entry.name for entry in path.iterdir()} - _LITTER
        if present and _PRIVATE not in present:
            raise InputError(
                f"{path} holds files that crlmrad did not write, such as {min(present)}. "
                "Choose a new or empty folder for the results."
            )
        (path / _PRIVATE).mkdir(exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(
            f"{path} cannot be the results folder ({error.strerror}). Choose another."
        ) from None


def _manifest(out: Path, name: str) -> dict:
    try:
        return json.loads((out / _PRIVATE / f"{name}.json").read_bytes())
    except (FileNotFoundError, NotADirectoryError, json.JSONDecodeError):
        return {}
