"""Waiting for other processes. The limit only keeps a broken test from hanging."""

import time

import psutil


def wait_until(condition, process=None):
    limit = time.monotonic() + 300
    while not condition():
        assert process is None or process.poll() is None, "the process ended too early"
        assert time.monotonic() < limit
        time.sleep(0.01)


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
