"""Tasks for the runner's tests. Workers import them by name."""

import os
import random
import signal
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from crlmrad import InputError
from crlmrad.tasks import progress


def square(x):
    return x * x


def started_at(x):
    return time.monotonic_ns()


def figure(x):
    return {f"{x}.png": random.Random(1).randbytes(300_000)}


def span(x):
    start = time.monotonic_ns()
    time.sleep(0.1)
    return start, time.monotonic_ns()


def add_in_place(values, x):
    values += x
    return values.sum()


def refuse(x):
    if x == 2:
        raise InputError("P2: no liver. Draw one.")
    return x


def die(x):
    if x == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    return x


def die_once(x, mark):
    if x == 2 and not Path(mark).exists():
        Path(mark).write_text(str(os.getpid()))
        os.kill(os.getpid(), signal.SIGKILL)
    return x


def die_in_a_long_message(size):
    """Leave this worker to be killed halfway through sending anything that overfills a pipe."""
    send = Connection._send

    def send_half(connection, message):
        if len(message) > 65_536:
            send(connection, message[: len(message) // 2])
            os.kill(os.getpid(), signal.SIGKILL)
        send(connection, message)

    Connection._send = send_half
    return bytes(size)


def hang(mark):
    Path(mark).write_text(str(os.getpid()))
    time.sleep(600)


def report_progress(cache):
    progress.advance(0.25)
    progress.advance(0.5)
    return [progress.reported(file) for file in Path(cache).glob("*.progress")]


def threads():
    import numpy as np
    from threadpoolctl import threadpool_info

    np.ones((9, 9)) @ np.ones((9, 9))
    pools = {pool["num_threads"] for pool in threadpool_info()}
    return pools, os.environ["TF_NUM_INTRAOP_THREADS"]


@dataclass(frozen=True)
class Case:
    patient: str
    files: tuple[Path, ...]
    recipe: str = ""


def read(case, edit):
    """The mask's content. `edit` holds a file's name, which is overwritten first."""
    if Path(edit).exists():
        Path(Path(edit).read_text()).write_text("edited")
    return case.files[0].read_text()
