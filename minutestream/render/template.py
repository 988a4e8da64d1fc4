"""A user's own Jinja template, for minutes or a skill. It runs in a process of its own, with limited time and memory.

Jinja's sandbox keeps a template from Python's insides, but a loop, a macro or a filter could still run without end.
"""

import pickle
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from minutestream.errors import InputError
from minutestream.language.text import Language
from minutestream.render import template_process
from minutestream.render.json import as_json
from minutestream.render.labels import LABELS
from minutestream.render.minutes import Minutes
from minutestream.render.template_process import CPU_SECONDS, MOST_CHARACTERS, REFUSED, Job, TemplateFailedError


class Template:
    def __init__(self, path: Path, *, is_built_in: bool = False) -> None:
        self._path, self._is_built_in = path, is_built_in
        suffixes = [suffix.lower() for suffix in path.suffixes if suffix.lower() not in (".j2", ".jinja", ".jinja2")]
        self.suffix = suffixes[-1].lstrip(".") if suffixes else "txt"
        try:
            with path.open(encoding="utf-8-sig") as file:
                self._source = file.read(MOST_CHARACTERS + 1)
        except OSError as error:
            raise InputError(f"the template {path} cannot be read: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise InputError(f"the template {path} must be text, saved as UTF-8.") from error
        if len(self._source) > MOST_CHARACTERS:
            raise InputError(f"the template {path}: it has more than {MOST_CHARACTERS:,} characters")

    def checked(self) -> "Template":
        """So that a mistake in it is reported before any work is done."""
        self._run(Job(self._source, self.suffix, None))
        return self

    def render(self, minutes: Minutes, language: Language | None = None) -> bytes:
        return self.filled({**as_json(minutes), "labels": LABELS[language or minutes.language]}).encode()

    def filled(self, values: Mapping[str, object]) -> str:
        return self._run(Job(self._source, self.suffix, values))

    def _run(self, job: Job) -> str:
        try:
            return job.run() if self._is_built_in else _in_own_process(job)
        except TemplateFailedError as error:
            raise InputError(f"the template {self._path}{error}") from error


def _in_own_process(job: Job) -> str:
    command = [sys.executable, "-P", "-m", template_process.__name__]  # -P: nothing is imported from the working folder
    done = subprocess.run(command, input=pickle.dumps(tuple(job)), capture_output=True, check=False)
    if done.returncode == REFUSED:
        raise TemplateFailedError(done.stdout.decode())
    if done.returncode:
        raise TemplateFailedError(f": it takes more than {CPU_SECONDS} seconds, or too much memory")
    return done.stdout.decode()
