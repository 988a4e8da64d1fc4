"""The commands, their flags and their help. Each imports its own module only when it runs."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from minutestream.cli.terminal import REFUSED, Terminal
from minutestream.errors import MinutestreamError

SETTINGS = ("--home", "--tenant", "--user", "--timezone", "--encoder", "--kafka", "--clickhouse")

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
models = typer.Typer(no_args_is_help=True, help="Manage the sentence encoder.")

Meeting = Annotated[str | None, typer.Option(metavar="ID", help="The meeting's id.")]
Date = Annotated[str | None, typer.Option(metavar="DAY", help="The meeting's date, such as 2026-03-02.")]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(version("minutestream"))
        raise typer.Exit


@app.callback()
def settings(
    context: typer.Context,
    home: Annotated[str | None, typer.Option(metavar="FOLDER", help="Where the store is kept.")] = None,
    tenant: Annotated[str | None, typer.Option(metavar="NAME", help="Whose meetings these are.")] = None,
    user: Annotated[str | None, typer.Option(metavar="NAME", help="Who acts, as recorded in each event.")] = None,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="For times typed without a zone.")] = None,
    encoder: Annotated[str | None, typer.Option(metavar="FOLDER", help="A folder from `models fetch`.")] = None,
    kafka: Annotated[str | None, typer.Option(hidden=True)] = None,
    clickhouse: Annotated[str | None, typer.Option(hidden=True)] = None,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Meeting minutes that cite their evidence. Start with: minutestream minutes TRANSCRIPT

    Each option below is also a MINUTESTREAM_ variable and a key in minutestream.toml.
    """
    context.obj = {name: value for name, value in context.params.items() if f"--{name}" in SETTINGS}


@app.command()
def minutes(
    context: typer.Context,
    files: Annotated[list[Path] | None, typer.Argument(help="Transcripts, in any known format.")] = None,
    meeting: Meeting = None,
    date: Date = None,
    output_format: Annotated[
        Literal["md", "json", "docx", "html"] | None,
        typer.Option("--format", case_sensitive=False, help="By default, that of --out's suffix, or md."),
    ] = None,
    out: Annotated[str | None, typer.Option(metavar="PATH", help="A file, or a folder for one file each.")] = None,
    language: Annotated[
        Literal["en", "zh"] | None,
        typer.Option(case_sensitive=False, help="Of the headings; by default, the meeting's."),
    ] = None,
) -> None:
    """Give the minutes of transcripts, or of a stored --meeting."""
    from minutestream.cli.minutes import Request, write_minutes

    raise typer.Exit(write_minutes(context.obj, Request(files or [], meeting, date, output_format, out, language)))


@app.command()
def read(file: Annotated[Path, typer.Argument(help="A transcript, or - for a pipe.")]) -> None:
    """Print a transcript as native JSON lines, and store nothing."""
    from minutestream.cli.read import print_lines

    print_lines(file)


@app.command()
def push(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A transcript or native lines, or - for a pipe.")],
    meeting: Meeting = None,
    date: Date = None,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="Names a further part of the meeting.")] = None,
    speed: Annotated[float | None, typer.Option(min=0.01, metavar="X", help="Play at X times speaking pace.")] = None,
    leave_open: Annotated[bool, typer.Option("--open", help="Do not end the meeting.")] = False,
) -> None:
    """Send speech or signals in, and print the id of each meeting."""
    from minutestream.cli.push import Request, push_input

    raise typer.Exit(push_input(context.obj, Request(file, meeting, date, source, speed, leave_open)))


@app.command()
def sql(
    context: typer.Context,
    query: str,
    output_format: Annotated[
        str | None,
        typer.Option("--format", metavar="F", help="A ClickHouse format, such as JSONEachRow or CSVWithNames."),
    ] = None,
) -> None:
    """Query the store, across tenants. SHOW TABLES lists the views."""
    from minutestream.cli.operate import run_query

    run_query(context.obj, query, output_format)


@app.command()
def replay(context: typer.Context) -> None:
    """Rebuild derived state from the events, without the encoder."""
    from minutestream.cli.operate import run_replay

    run_replay(context.obj)


@models.command()
def fetch(context: typer.Context, folder: Annotated[Path | None, typer.Argument()] = None) -> None:
    """Download the encoder, and write it to FOLDER for a machine that is offline."""
    from minutestream.cli.operate import fetch_encoder

    fetch_encoder(context.obj, folder)


app.add_typer(models, name="models")


def settings_first(arguments: list[str]) -> list[str]:
    """Settings may stand after the command too, but the parser wants them before it."""
    front: list[str] = []
    back: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            back += [argument, *remaining]
        elif argument in SETTINGS and (value := next(remaining, None)) is not None:
            front += [argument, value]
        else:
            (front if "=" in argument and argument.partition("=")[0] in SETTINGS else back).append(argument)
    return front + back


def main() -> None:
    try:
        app(settings_first(sys.argv[1:]), prog_name="minutestream")
    except MinutestreamError as error:
        Terminal().error(error)
        sys.exit(REFUSED)
