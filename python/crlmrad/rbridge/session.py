"""The embedded R session: started once a process, quiet, and used by one thread at a time."""

import errno
import signal
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import pandas as pd
from rpy2 import rinterface

from crlmrad.compendium import root
from crlmrad.errors import InputError
from crlmrad.rbridge.convert import frame_from_r, named_list, to_r

_LOCK = threading.Lock()

# Errors come back as values, so that R prints nothing. Notes from libraries are dropped: the
# functions of R/ turn those that matter, such as a fit that diverged, into NA.
_LOAD = """
function(folder) {
  code <- new.env(parent = baseenv())
  for (file in list.files(folder, "[.]R$", full.names = TRUE)) sys.source(file, code)
  function(name, arguments) {
    sink(nullfile())
    on.exit(sink())
    tryCatch(
      suppressMessages(suppressWarnings(as.data.frame(do.call(name, arguments, envir = code)))),
      error = function(error) structure(conditionMessage(error), class = class(error))
    )
  }
}
"""


def evaluate(function: str, arguments: Mapping[str, Any]) -> pd.DataFrame:
    """Run one function of `R/` and convert its answer."""
    with _LOCK:
        run = _start()
        with _interrupt_held():
            values = named_list({name: to_r(value) for name, value in arguments.items()})
            result = run(to_r(function), values)
            if "crlmrad_input_error" in result.rclass:
                raise InputError(result[0])
            if "error" in result.rclass:
                raise RuntimeError(f"R function {function}() failed: {result[0]}")
            return frame_from_r(result)


@cache
def _start() -> Any:
    with _interrupt_held(), warnings.catch_warnings():
        # Untrue of R as rpy2 starts it, which is without signal handlers of its own.
        warnings.filterwarnings("ignore", "R is not initialized by the main thread")
        try:
            rinterface.initr(interactive=False)
        except ValueError as error:
            # rpy2 has R list its environment in a temporary file, and found that cut short.
            if "Invalid environment variable row" not in str(error):
                raise
            raise OSError(errno.ENOSPC, "R could not write a temporary file") from None
        load: Any = rinterface.evalr(_LOAD)
        return load(to_r(str(root() / "R")))


@contextmanager
def _interrupt_held() -> Iterator[None]:
    """Deliver Ctrl-C once R has returned, to the handler that the caller had.

    Raised inside one of rpy2's callbacks, a KeyboardInterrupt would be printed and lost.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if received:
            signal.raise_signal(signal.SIGINT)
