"""Fill a Jinja template. Run as a program, it takes a job on standard input, and limits its own time and memory."""

import pickle
import resource
import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import jinja2
from jinja2.exceptions import SecurityError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

from minutestream.render.markdown import escaped
from minutestream.render.page import NOT_SAID, clock

MOST_CHARACTERS = 10_000_000  # of a template, and of what it writes
CPU_SECONDS, MEMORY_BYTES = 3, 800_000_000
REFUSED = 2  # the exit status, with the reason on standard output

_NAME = "<template>"
_MARKUP = {"html", "htm", "xhtml", "xml", "svg"}


class TemplateFailedError(Exception):
    """Its text goes after the template's name."""


class Job(NamedTuple):
    source: str
    suffix: str
    values: Mapping[str, object] | None  # None: it is only compiled

    def run(self) -> str:
        try:
            template = self._sandbox().from_string(self.source)
            parts, size = [], 0
            for part in () if self.values is None else template.generate(self.values):
                parts.append(part)
                if (size := size + len(part)) > MOST_CHARACTERS:
                    raise SecurityError(f"it writes more than {MOST_CHARACTERS:,} characters")
            return "".join(parts)
        except MemoryError as error:
            raise TemplateFailedError(": it takes too much memory") from error
        except Exception as error:  # an expression in it can raise anything
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == _NAME]
            line = error.lineno if isinstance(error, jinja2.TemplateSyntaxError) else next(reversed(lines), None)
            cause = error.message if isinstance(error, jinja2.TemplateError) else error
            raise TemplateFailedError(f"{f', line {line}' if line else ''}: {cause}") from error

    def _sandbox(self) -> jinja2.Environment:
        sandbox = ImmutableSandboxedEnvironment(
            autoescape=self.suffix in _MARKUP,
            finalize=_as_markdown if self.suffix in ("md", "markdown") else _as_text,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            optimized=False,
        )
        sandbox.globals = {"range": range, "dict": dict, "namespace": Namespace}
        sandbox.filters["clock"] = lambda seconds: NOT_SAID if seconds is None else clock(seconds)
        return sandbox


def _as_text(value: object) -> object:
    return "" if value is None else value


def _as_markdown(value: object) -> object:
    """Speech stays text. What the template marks as `safe` is left alone."""
    return value if hasattr(value, "__html__") else escaped(str(_as_text(value)))


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    try:
        sys.stdout.buffer.write(Job(*pickle.load(sys.stdin.buffer)).run().encode(errors="replace"))
    except TemplateFailedError as error:
        sys.stdout.buffer.write(str(error)[:1000].encode(errors="replace"))
        sys.exit(REFUSED)


if __name__ == "__main__":
    main()
