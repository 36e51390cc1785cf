"""Run tasks in parallel, each at most once."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from pathlib import Path
from typing import Any, Self

from crlmrad.errors import InputError
from crlmrad.tasks import progress
from crlmrad.tasks.cache import Cache
from crlmrad.tasks.digests import Digests
from crlmrad.tasks.entries import loaded
from crlmrad.tasks.failures import WorkerLostError
from crlmrad.tasks.fingerprint import fingerprint
from crlmrad.tasks.pools import DaskPool, LocalPool, Task, default_jobs


class Runner:
    """Cached, parallel `map`. Workers start when the first task that is not cached needs them.

    Even with one job the tasks run in a worker, so that they run alike for any number of jobs.
    `computed` and `reused` count the tasks so far, and `reached` holds the keys of their
    entries, each with the module of its function.
    """

    def __init__(self, cache: Path, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {jobs}.")
        self.cache = Cache(Path(cache).resolve())
        self.computed = 0
        self.reused = 0
        self.reached: dict[str, str] = {}
        self._jobs = jobs
        self._scheduler = scheduler
        self._pool: LocalPool | DaskPool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release_workers()

    def release_workers(self) -> None:
        """Stop the workers and free their memory. A later `map` starts new ones."""
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def work_locally(self, jobs: int) -> None:
        """From now on, use new workers that can open this machine's files: `jobs`, if allowed."""
        self.release_workers()
        self._jobs, self._scheduler = min(self._jobs or jobs, jobs), None

    def map[T](
        self,
        label: str,
        function: Callable[..., T],
        arguments: Sequence[tuple],
        *,
        code: tuple[str, ...],
        cost: Sequence[float] | None = None,
        identities: Sequence[Any] | None = None,
        names: Sequence[str] | None = None,
        memory_gb: float | None = None,
    ) -> list[T]:
        """`[function(*a) for a in arguments]`, reusing what an earlier run finished.

        A result is reused if the content of its arguments (or of its entry in `identities`) and
        the `fingerprint` of `code` are unchanged. Tasks of higher `cost` start first. `names` say
        which task is meant if one kills its worker. Tasks that need more `memory_gb` than a worker
        is reckoned to run fewer at a time.
        """
        digests, state = Digests(), fingerprint(function, code)
        keys = [digests.of((function, state, each)) for each in identities or arguments]
        home = getattr(function, "func", function).__module__
        results: dict[str, T] = {}
        missing: dict[str, Task] = {}

        def take(key: str) -> bool:
            if found := loaded(self.cache, key):
                results[key] = found.value
                self.reached |= dict.fromkeys(found.keys, home)
            return bool(found)

        for i, key in enumerate(keys):
            if take(key):
                self.reused += 1
                continue
            name = names[i] if names else f"task {i + 1} of {len(keys)}"
            weight = 1.0 if cost is None else max(float(cost[i]), 1e-9)
            file = self.cache.folder / f"{key}.progress"
            missing[key] = Task(
                key, name, function, arguments[i], weight, memory_gb, code, state, file
            )
        if missing:
            self.cache.folder.mkdir(parents=True, exist_ok=True)
            try:
                for task in self._compute(label, list(missing.values())):
                    if not take(task.key):
                        raise WorkerLostError("The cache was deleted during the run. Run again.")
                    self.computed += 1
            except BaseException:
                self.release_workers()
                raise
        return [results[key] for key in keys]

    def _compute(self, label: str, tasks: list[Task]) -> Iterator[Task]:
        waiting = deque(sorted(tasks, key=lambda task: -task.cost))
        with progress.progress_bar(label, sum(task.cost for task in tasks)) as bar:
            finished: list[Task] = []
            while waiting:
                suspects: list[Task] = []
                yield from self._until_crash(waiting, suspects, finished, bar)
                # Memory is the usual cause, so each suspect gets one more try on its own.
                for task in suspects:
                    again: list[Task] = []
                    yield from self._until_crash(deque([task]), again, finished, bar)
                    if again:
                        raise WorkerLostError(
                            f"{label}: the worker for {task.name} died twice, most likely for "
                            "lack of memory. Free some memory or use a larger machine."
                        )

    def _until_crash(
        self, waiting: deque[Task], lost: list[Task], finished: list[Task], bar: Any
    ) -> Iterator[Task]:
        """Work through `waiting`. If a worker dies, stop and add the unfinished tasks to `lost`."""
        pool = self._pool = self._pool or (
            DaskPool(self._scheduler, self.cache)
            if self._scheduler
            else LocalPool(self._jobs or default_jobs(), self.cache)
        )
        running: dict[Future, Task] = {}
        memory_gb = waiting[0].memory_gb
        try:
            while waiting or running:
                for _ in range(min(len(waiting), pool.capacity(memory_gb) - len(running))):
                    future = pool.submit(waiting[0])
                    running[future] = waiting.popleft()
                done, _pending = wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
                for future in done:
                    pool.keep(running[future], future)
                    yield running[future]
                    finished.append(running.pop(future))
                partly = sum(t.cost * progress.reported(t.progress_file) for t in running.values())
                reached = min(sum(task.cost for task in finished) + partly, bar.total)
                bar.set_postfix_str(f"{len(finished)} done", refresh=False)
                bar.update(max(reached - bar.n, 0))
            pool.rest()
        except pool.crashes:
            lost.extend(running.values() or [waiting.popleft()])
            self.release_workers()
        except CancelledError:
            raise WorkerLostError("The connection to the Dask scheduler was lost.") from None
