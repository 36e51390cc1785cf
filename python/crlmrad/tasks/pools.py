"""Where tasks run: processes on this machine, or the workers of a Dask scheduler."""

import os
import pickle
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crlmrad.errors import InputError
from crlmrad.tasks import worker
from crlmrad.tasks.cache import Cache
from crlmrad.tasks.sharing import SharedArrays

_WORKER_MEMORY_GB = 2
_CONNECT_TIMEOUT_S = 15


@dataclass(frozen=True)
class Task:
    """One call of `function`, with the `fingerprint` of the `code` that it depends on."""

    key: str
    name: str
    function: Callable[..., Any]
    arguments: tuple
    cost: float
    memory_gb: float | None
    code: tuple[str, ...]
    fingerprint: str
    progress_file: Path


def default_jobs() -> int:
    """One worker for each core that we may use, as far as the memory allows."""
    import loky

    return min(loky.cpu_count(), _room_for(_WORKER_MEMORY_GB))


def _room_for(memory_gb: float) -> int:
    import psutil

    return max(1, int(psutil.virtual_memory().total / 1024**3 / memory_gb))


class LocalPool:
    """Spawned processes. They do not import the caller's script, so it needs no main guard."""

    crashes: tuple[type[BaseException], ...] = (BrokenExecutor,)

    def __init__(self, jobs: int, cache: Cache) -> None:
        import loky

        warnings.filterwarnings(
            "ignore", "A worker (stopped|was restarted) while some", module="loky"
        )
        self._jobs, self._cache, self._shared = jobs, cache, SharedArrays(cache.folder)
        self._executor = loky.ProcessPoolExecutor(
            jobs, initializer=worker.start_local, initargs=(os.getpid(),), env=worker.ENVIRONMENT
        )

    def capacity(self, memory_gb: float | None) -> int:
        return min(self._jobs, _room_for(memory_gb)) if memory_gb else self._jobs

    def submit(self, task: Task) -> Future:
        call = self._shared.pack((task.function, task.arguments, task.progress_file))
        return self._executor.submit(worker.perform_into, self._cache, task.key, call)

    def keep(self, task: Task, future: Future) -> None:
        """Raise what the task raised. Its worker has put the result in the cache."""
        future.result()

    def rest(self) -> None:
        """Forget the arguments of the tasks so far."""
        self._shared.clear()

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)
        self.rest()


class DaskPool:
    """The workers of a running scheduler, which itself gives a lost worker's tasks to another."""

    def __init__(self, address: str, cache: Cache) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            raise InputError("--scheduler needs Dask: pip install distributed") from None
        try:
            self._client = Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({error}). "
                "Give the address that `dask scheduler` printed, such as tcp://HOST:8786."
            ) from None
        warnings.filterwarnings("ignore", "Sending large graph")
        self.crashes: tuple[type[BaseException], ...] = (KilledWorker,)
        self._executor = self._client.get_executor(pure=False)
        self._cache = cache

    def capacity(self, memory_gb: float | None) -> int:
        # More than can run at once: the backlog is what makes an adaptive cluster grow.
        return 2 * len(self._client.nthreads()) + 8

    def submit(self, task: Task) -> Future:
        # As bytes, or Dask would search the arguments for tasks of its own.
        content = pickle.dumps((task.function, task.arguments, task.progress_file), protocol=5)
        return self._executor.submit(
            worker.perform_on_cluster, content, task.code, task.fingerprint
        )

    def keep(self, task: Task, future: Future) -> None:
        """Put the result in the cache, which a cluster's workers need not see."""
        future.result().store(self._cache, task.key)

    def rest(self) -> None:
        """Dask forgets a task's arguments by itself."""

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
