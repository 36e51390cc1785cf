"""What happens inside a worker, local or on a cluster."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from crlmrad.errors import InputError
from crlmrad.tasks import progress
from crlmrad.tasks.cache import Cache
from crlmrad.tasks.entries import Packed, packed
from crlmrad.tasks.sharing import Parcel

# A sum split over threads is added in another order, so one thread is what makes the numbers
# independent of the machine's cores and of the number of workers.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": "1",
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    # glibc would hand each freed image back to the system, and fault the next one in page by page.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(512 * 2**20),
}
_GROWTH_BEFORE_RESTART_BYTES = 2_000_000_000
_one_task_at_a_time = threading.Lock()


def start_local(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it ends."""
    from loky import process_executor

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Most collections free nothing, and each full one takes a tenth of a second.
    gc.set_threshold(10_000, 10, 100)
    # Under loky's own limit, loading the networks' libraries looks like a leak and ends the worker.
    process_executor._MAX_MEMORY_LEAK_SIZE = _GROWTH_BEFORE_RESTART_BYTES

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def perform(function: Callable[..., Any], arguments: tuple, progress_file: Path) -> Packed:
    """The pickled result of one task, as it goes into the cache."""
    with progress.reporting_to(progress_file):
        return packed(function(*arguments))


def perform_into(cache: Cache, key: str, call: Parcel) -> None:
    """`perform`, leaving the result in the cache.

    It must not go back through the pool's pipe: if a worker is killed halfway through a long
    message, the pool waits for the rest for ever.
    """
    perform(*call.open()).store(cache, key)


def perform_on_cluster(task: bytes, code: tuple[str, ...], expected: str) -> Packed:
    """`perform`, in a worker that we did not start and that may hold another installation."""
    from crlmrad.tasks.fingerprint import fingerprint

    # R and the seeds of several libraries are global to a process.
    with _one_task_at_a_time:
        os.environ.update(ENVIRONMENT)
        function, arguments, progress_file = pickle.loads(task)
        if fingerprint(function, code) != expected:
            raise InputError(
                "A Dask worker has another version of crlmrad or of a library that it uses. "
                "Start the workers from the same environment as this command."
            )
        if "torch" in sys.modules:
            sys.modules["torch"].set_num_threads(1)
        with threadpool_limits(1):
            return perform(function, arguments, progress_file)
