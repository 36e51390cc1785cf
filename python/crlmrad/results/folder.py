"""The results folder: locked while in use, and changed only when new results are complete."""

import json
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crlmrad.errors import InputError
from crlmrad.results.earlier import first_free, worth_keeping
from crlmrad.tasks.cache import Cache, write_atomically
from crlmrad.tasks.digests import file_digest
from crlmrad.tasks.locking import alone
from crlmrad.tasks.runner import Runner

log = logging.getLogger(__name__)
_PRIVATE = ".crlmrad"
_LITTER = {".DS_Store", ".gitkeep", ".gitignore", "Thumbs.db"}


@dataclass(frozen=True)
class ResultsFolder:
    """Write into `staging`, then `publish`. `command` and `origin` say whose results they are."""

    path: Path
    command: str
    origin: str = ""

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

        The user's files stay. One of ours that they have edited moves to `edited/`, and another
        study's results, or a frozen model that is replaced, to `earlier/`.
        """
        files = {
            file.relative_to(self.staging).as_posix(): file_digest(file)
            for file in sorted(self.staging.rglob("*"))
            if file.is_file()
        }
        new: dict[str, Any] = {"command": self.command, "origin": self.origin, "files": files}
        names, called = worth_keeping(_manifest(self.path, "manifest"), new)
        place = first_free(self.path, "earlier")
        new["kept"] = {name: f"{place}/{name}" for name in names}
        write_atomically(self.path / _PRIVATE / "pending.json", json.dumps(new, indent=1).encode())
        if names:
            log.warning("%s are kept in %s/ of the results folder.", called, place)
        self._swap()

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Publish after the `with` block. If it fails once `run.json` is written, the results are
        whole and only their report is missing, so they are published all the same."""
        try:
            yield
        except Exception as error:
            # A full disk can leave half a report.
            if (self.staging / "run.json").exists() and not isinstance(error, OSError):
                self.publish()
                log.warning("The results are complete and in their folder, but have no report.")
            raise
        self.publish()

    def drop_unreached(self, runner: Runner, also: Iterable[str] = ()) -> None:
        """Delete the cached work that a finished command had no use for."""
        Cache(self.cache).keep_only({*runner.reached, *also})

    def _swap(self) -> None:
        """Carry out `pending.json`. After an interruption, calling this again finishes the job.

        Old files all go before new ones arrive, so the two are never seen together. `run.json`
        goes first and arrives last, so that a folder which has it is whole.
        """
        pending = _manifest(self.path, "pending")
        old, new = self.published(), pending.get("files", {})
        arriving = [name for name in new if (self.staging / name).exists()]
        leaving = sorted({*arriving, *(old.keys() - new.keys())}, key=lambda n: n != "run.json")
        for name in leaving:
            self._retire(name, old.get(name), pending.get("kept", {}).get(name))
        for name in sorted(arriving, key=lambda name: name == "run.json"):
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.staging / name).replace(self.path / name)
        (self.path / _PRIVATE / "pending.json").replace(self.path / _PRIVATE / "manifest.json")

    def _retire(self, name: str, digest: str | None, place: str | None) -> None:
        file = self.path / name
        if not file.exists() or not _inside(self.path, name):
            return
        if not place and file.is_file() and file_digest(file) == digest:
            file.unlink()
        else:
            if not place:
                place = first_free(self.path, "edited", name)
                log.warning("Your edited %s is kept as %s.", name, place)
            (self.path / place).parent.mkdir(parents=True, exist_ok=True)
            file.replace(self.path / place)
        for parent in file.parents:
            if any(parent.iterdir()):
                break
            parent.rmdir()


def held_results(out: Path) -> str | None:
    """The command whose results `out` holds, if any."""
    return (_manifest(out, "pending") or _manifest(out, "manifest")).get("command")


@contextmanager
def open_results(
    out: Path | str, command: str = "run", origin: str = ""
) -> Iterator[ResultsFolder]:
    """Lock `out`, which must be new, empty, or hold results of `command` or of `check`."""
    folder = ResultsFolder(Path(out).expanduser().resolve(), command, origin)
    private = folder.path / _PRIVATE
    _claim(folder.path)
    busy = f"Another crlmrad command is using {out}. Wait for it, or choose another folder."
    with alone(private / "lock", busy):
        if pending := _manifest(folder.path, "pending"):
            # A folder that someone sent must not be able to move files out of itself.
            named = [*pending.get("files", {}), *pending.get("kept", {}).values()]
            if all(_inside(top, name) for name in named for top in (folder.path, folder.staging)):
                folder._swap()
        (private / "pending.json").unlink(missing_ok=True)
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


def _inside(folder: Path, name: str) -> bool:
    return (folder / name).parent.resolve().is_relative_to(folder)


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
    except FileNotFoundError, NotADirectoryError, json.JSONDecodeError:
        return {}
