"""chDB allows one process a folder. This lock lets a second one wait, and then say who is in its way."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from minutestream.errors import StoreError

WAIT_SECONDS = 5.0


class StoreHeldError(StoreError):
    """Another process has the embedded store open."""


@contextmanager
def holding(home: Path, wait: float) -> Iterator[None]:
    """The operating system frees the lock when its process dies, so a crash leaves nothing to clean up."""
    holder = home / "holder"
    try:
        lock = filelock.FileLock(home / "lock").acquire(timeout=wait)
    except filelock.Timeout as error:
        who = holder.read_text("utf-8") if holder.exists() else "another process"
        raise StoreHeldError(
            f"the store in {home} is held by {who}, and one process can hold it at a time. "
            "Try again when that has finished, or give --home another folder."
        ) from error
    with lock:
        arguments = (argument for argument in sys.argv[1:3] if "@" not in argument)  # a URL may hold a password
        command = " ".join([Path(sys.argv[0]).name, *arguments])[:100]
        holder.write_text(f"process {os.getpid()} ({command})", "utf-8", errors="replace")
        try:
            yield
        finally:
            holder.unlink(missing_ok=True)
