"""The operator's commands, their flags and their help."""

from pathlib import Path
from typing import Annotated

import typer

operate = typer.Typer()
letters = typer.Typer(no_args_is_help=True, help="List, show and retry the messages that workers refused.")
models = typer.Typer(no_args_is_help=True, help="Fetch the sentence encoder, or try the chat models.")


@operate.command()
def tail(
    context: typer.Context,
    topic: Annotated[str, typer.Argument(help="An output topic, such as meeting.minutes.")],
    meeting: Annotated[str | None, typer.Option(metavar="ID", help="Only this meeting of the tenant.")] = None,
    new: Annotated[bool, typer.Option("--new", help="Begin with what comes next, not with the first event.")] = False,
    count: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop after N events.")] = None,
) -> None:
    """Follow an output topic as JSON lines, across tenants."""
    from minutestream.cli.tail import Request, print_events

    print_events(context.obj, Request(topic, meeting, not new, count))


@operate.command()
def worker(context: typer.Context) -> None:
    """Turn what comes on Kafka into minutes, until stopped."""
    from minutestream.cli.worker import run_worker

    run_worker(context.obj)


@operate.command()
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


@operate.command()
def replay(context: typer.Context) -> None:
    """Rebuild derived state from the events, without the encoder."""
    from minutestream.cli.operate import run_replay

    run_replay(context.obj)


@operate.command()
def reset_offsets(context: typer.Context, topic: Annotated[str | None, typer.Argument()] = None) -> None:
    """Read a recreated TOPIC, or a new cluster, from the start."""
    from minutestream.cli.operate import run_reset

    run_reset(context.obj, topic)


@operate.command()
def backup(context: typer.Context, file: Path) -> None:
    """Write all tenants' events, tokens and artifacts to FILE. Workers may go on."""
    from minutestream.cli.backups import run_backup

    run_backup(context.obj, file)


@operate.command()
def restore(context: typer.Context, file: Path) -> None:
    """Fill an empty store from a backup."""
    from minutestream.cli.backups import run_restore

    run_restore(context.obj, file)


@letters.command("list")
def list_letters(context: typer.Context) -> None:
    """Print those not yet retried as JSON lines, oldest first."""
    from minutestream.cli.letters import print_letters

    print_letters(context.obj)


@letters.command()
def show(context: typer.Context, letter: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Print a letter's bytes as they came."""
    from minutestream.cli.letters import print_bytes

    print_bytes(context.obj, letter)


@letters.command()
def retry(
    context: typer.Context,
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID...")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every letter that is listed.")] = False,
) -> None:
    """Send letters in again."""
    from minutestream.cli.letters import retry_letters

    retry_letters(context.obj, ids or [], every=every)


@models.command()
def fetch(context: typer.Context, folder: Annotated[Path | None, typer.Argument()] = None) -> None:
    """Download the encoder, and write it to FOLDER for a machine that is offline."""
    from minutestream.cli.operate import fetch_encoder

    fetch_encoder(context.obj, folder)


@models.command()
def check(context: typer.Context) -> None:
    """Try each chat model, and say what is wrong."""
    from minutestream.cli.models import check_models

    raise typer.Exit(check_models(context.obj))


operate.add_typer(letters, name="dead-letters")
operate.add_typer(models, name="models")
