"""chDB allows one process a folder. This lock lets a second one wait, and then say who is in its way."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from minutestream.errors import StoreError

WAIT_SECONDS = 5.0


@contextmanager
def holding(home: Path) -> Iterator[None]:
    """The operating system frees the lock when its process dies, so a crash leaves nothing to clean up."""
    holder = home / "holder"
    try:
        lock = filelock.FileLock(home / "lock").acquire(timeout=WAIT_SECONDS)
    except filelock.Timeout as error:
        who = holder.read_text("utf-8") if holder.exists() else "another process"
        raise StoreError(
            f"the store in {home} is held by {who}, and one process can use it at a time. "
            "Try again when that has finished, or give --home another folder."
        ) from error
    with lock:
        command = " ".join([Path(sys.argv[0]).name, *sys.argv[1:3]])[:100]
        holder.write_text(f"process {os.getpid()} ({command})", "utf-8", errors="replace")
        try:
            yield
        finally:
            holder.unlink(missing_ok=True)
