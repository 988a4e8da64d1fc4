"""The commands that open a door for others, their flags and their help."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from minutestream.cli.commands.memory import TextOrJson

doors = typer.Typer()
tokens = typer.Typer(no_args_is_help=True, help="Create, list and revoke the tokens of the page and the API.")


@doors.command()
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")] = 8470,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="To listen on.")] = "127.0.0.1",
    public_name: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A host name by which others reach it.")
    ] = None,
    play: Annotated[Path | None, typer.Option(metavar="FILE", help="Play this transcript as a live meeting.")] = None,
    speed: Annotated[float, typer.Option(min=0.01, metavar="X", help="Play at X times speaking pace.")] = 1.0,
) -> None:
    """Serve the page and the API, and print a link that logs in."""
    from minutestream.cli.serving import Request, run_server

    run_server(context.obj, Request(host, port, public_name or [], play, speed))


@doors.command()
def mcp(
    context: typer.Context,
    allow_write: Annotated[bool, typer.Option("--allow-write", help="Let the assistant submit minutes.")] = False,
) -> None:
    """Offer transcripts, minutes, search, answers, tasks and diagnoses as MCP tools, on standard input and output."""
    from minutestream.cli.serving import run_mcp

    run_mcp(context.obj, allow_write=allow_write)


@tokens.command()
def create(
    context: typer.Context,
    role: Annotated[Literal["viewer", "producer", "member", "admin"], typer.Option(case_sensitive=False)] = "member",
    label: Annotated[str, typer.Option(metavar="TEXT", help="What it is for.")] = "",
    days: Annotated[int, typer.Option(min=1, max=36_500, metavar="N", help="After which it expires.")] = 365,
) -> None:
    """Print a new token for the --tenant and the --user. It is shown only this once."""
    from minutestream.cli.tokens import create_token

    create_token(context.obj, role, label, days)


@tokens.command("list")
def list_tokens(context: typer.Context, output_format: TextOrJson = "text") -> None:
    """List the tenant's valid tokens."""
    from minutestream.cli.tokens import print_tokens

    print_tokens(context.obj, is_json=output_format == "json")


@tokens.command()
def revoke(context: typer.Context, token: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """End a token, and the streams that it has open."""
    from minutestream.cli.tokens import revoke_token

    revoke_token(context.obj, token)


doors.add_typer(tokens, name="tokens")
