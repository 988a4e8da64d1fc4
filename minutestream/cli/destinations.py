"""Where each file's minutes go. All is checked before any work is done."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from minutestream.cli.terminal import output
from minutestream.errors import InputError


def destinations(stems: Sequence[str], inputs: Sequence[Path], out: str | None, suffix: str) -> list[Path | None]:
    """A path for each stem, or None for standard output."""
    if out is None:
        if suffix == "docx" and (sys.stdout.isatty() or len(stems) > 1):
            raise InputError("a Word document needs a place: give --out with a file or a folder.")
        return [None] * len(stems)
    path = Path(out).expanduser()
    if path.is_dir() or out.endswith(("/", os.sep)) or (len(stems) > 1 and not path.suffix and not path.exists()):
        # Letter case is ignored, as on Windows and macOS.
        if twice := [stem for stem, count in Counter(map(str.casefold, stems)).items() if count > 1]:
            raise InputError(f"two inputs are named {twice[0]!r}, and one's minutes would replace the other's.")
        paths = [path / f"{stem}.{suffix}" for stem in stems]
    elif len(stems) > 1:
        raise InputError(f"--out {out} is one file, but there are {len(stems)} inputs. Give a folder.")
    else:
        paths = [path]
    for target in filter(Path.exists, paths):
        if any(source.exists() and target.samefile(source) for source in inputs):
            raise InputError(f"the minutes would replace the transcript {target}. Give another --out.")
    return list(paths)


def deliver(data: bytes, path: Path | None) -> None:
    if path is None:
        output(data)
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. What is stored is unharmed.") from error
