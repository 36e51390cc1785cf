"""The `crlmrad` command: arguments in, progress and messages out."""

import errno
import logging
import signal
import sys
from collections.abc import Sequence

from crlmrad.cli.arguments import parser
from crlmrad.errors import InputError

_RESUME = "Finished work is kept, and the same command resumes from it."


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. Exits 0 when done, 2 on bad input, 130 on Ctrl-C and 1 on other failure."""
    options = parser().parse_args(arguments)
    log = logging.getLogger("crlmrad")
    log.setLevel(logging.INFO)
    log.handlers = [logging.StreamHandler()]
    log.propagate = False
    # A cluster announces the end of a job's time with SIGTERM.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    from crlmrad.tasks.failures import RenderError, WorkerLostError

    try:
        return options.main(options) or 0
    except InputError as error:
        return _fail(str(error), 2)
    except KeyboardInterrupt:
        return _fail(f"Interrupted. {_RESUME}", 130)
    except WorkerLostError as error:
        return _fail(f"{error} {_RESUME}", 1)
    except RenderError as error:
        return _fail(str(error), 1)
    except MemoryError:
        return _fail(f"Out of memory. Try fewer --jobs. {_RESUME}", 1)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return _fail(f"The disk is full ({error.strerror}). Free some space. {_RESUME}", 1)
        if error.filename is None:
            raise
        return _fail(f"{error.filename}: {error.strerror}.", 2)


def _fail(message: str, status: int) -> int:
    print(f"crlmrad: {message}", file=sys.stderr)
    return status
