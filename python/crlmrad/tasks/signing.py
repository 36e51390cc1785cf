"""The secret with which a user signs their cache entries.

Loading a pickle can run any code, and results folders get sent around with their caches. The
secret stays in the user's home folder, so nobody else can make an entry that they will load.
"""

import logging
import os
import secrets
import tempfile
from functools import cache
from pathlib import Path

log = logging.getLogger(__name__)
_SECRET_BYTES = 32


def user_secret() -> bytes:
    """This user's secret, which is made on first use."""
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111
    return _secret_in(Path(state) / "crlmrad")


@cache
def _secret_in(folder: Path) -> bytes:
    file, secret = folder / "cache-secret", secrets.token_bytes(_SECRET_BYTES)
    try:
        if file.is_file() and len(stored := file.read_bytes()) == _SECRET_BYTES:
            return stored
        folder.mkdir(parents=True, exist_ok=True)
        # A temporary file can be read by its owner alone.
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as partial:
            partial.write(secret)
        Path(partial.name).replace(file)
    except OSError as error:
        log.warning(
            "No later run can reuse this one's work: the secret that signs it cannot be kept "
            "(%s). Set XDG_STATE_HOME to a private folder that you can write to.",
            error.strerror,
        )
    return secret
