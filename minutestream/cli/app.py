"""The entry point: all the commands under one name."""

import atexit
import gc
import os
import socket
import sys
from typing import Annotated

import typer

from minutestream.cli.commands.act import act
from minutestream.cli.commands.correct import correct
from minutestream.cli.commands.meetings import meetings
from minutestream.cli.commands.memory import memory
from minutestream.cli.commands.operate import operate
from minutestream.cli.commands.route import route
from minutestream.cli.commands.serve import doors
from minutestream.cli.flags import SETTINGS_HELP, split_settings
from minutestream.cli.terminal import REFUSED, Terminal
from minutestream.errors import MinutestreamError, StoreError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(version("minutestream"))
        raise typer.Exit


@app.callback(epilog=SETTINGS_HELP)
def about(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Meeting minutes that cite their evidence. Start with: minutestream minutes TRANSCRIPT"""


app.add_typer(meetings)
app.add_typer(act)
app.add_typer(memory)
app.add_typer(route)
app.add_typer(doors)
app.add_typer(correct, name="correct")
app.add_typer(operate)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the heads' matrices are small, and idle threads spin
    if sys.platform == "darwin":  # PyTorch and FAISS each bring an OpenMP, and with threads the two crash there
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Starting makes a million objects that stay. Looking for garbage among them, then and at the exit, takes a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        if not hasattr(socket, "AF_UNIX"):
            raise StoreError("minutestream needs Linux or macOS. On Windows, install and run it in WSL.")
        flags, arguments = split_settings(sys.argv[1:])
        app(arguments, prog_name="minutestream", obj=flags)
    except MinutestreamError as error:
        Terminal().error(error)
        sys.exit(REFUSED)
