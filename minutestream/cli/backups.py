"""`backup` and `restore`."""

import os
import shutil
import tempfile
import zlib
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from minutestream.cli.arguments import Flags
from minutestream.cli.terminal import Terminal
from minutestream.errors import InputError
from minutestream.service.opening import open_service, step_for
from minutestream.service.restoring import restore
from minutestream.settings import load_settings
from minutestream.store.backup import MANIFEST, Manifest


def run_backup(flags: Flags, path: Path) -> None:
    settings, terminal = load_settings(flags), Terminal()
    if path.exists():
        raise InputError(f"{path} exists. Give the backup a new name.")
    try:
        # This file has no name, so nothing of it is left if the process is killed.
        with tempfile.TemporaryFile(dir=path.parent) as unfinished:
            with open_service(settings, terminal) as service:
                manifest = service.back_up(unfinished)
            _copy(unfinished, path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    if not manifest.rows:
        terminal.note("the store is empty. Check --home or --clickhouse.")
    terminal.note(f"{path} holds {manifest.rows:,} rows of all tenants. It is not encrypted.")


def run_restore(flags: Flags, path: Path) -> None:
    settings, terminal = load_settings(flags), Terminal()
    try:
        with ZipFile(path) as backup:
            manifest = Manifest.model_validate_json(backup.read(MANIFEST))
            known = restore(backup, manifest, settings, step_for(settings, terminal))
    except OSError as error:
        raise InputError(f"{path} cannot be restored: {error.strerror}.") from error
    except (BadZipFile, zlib.error, KeyError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} is damaged, or no backup that this minutestream reads ({cause}).") from error
    terminal.note(f"the store is as it was at {manifest.made:%Y-%m-%d %H:%M} UTC.")
    terminal.note(f"erasures are known up to {known.until:%Y-%m-%d %H:%M} UTC. Forget any later meeting again.")
    if not known.is_complete:
        terminal.note("no token was restored, since any may have been revoked since. Issue them again.")


def _copy(source: IO[bytes], path: Path) -> None:
    source.seek(0)
    with open(path, "xb", opener=partial(os.open, mode=0o600)) as file:
        try:
            shutil.copyfileobj(source, file)
            file.flush()
            os.fsync(file.fileno())
        except BaseException:
            path.unlink()
            raise
