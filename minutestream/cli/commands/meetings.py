"""The commands on meetings, their flags and their help."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from minutestream.cli.commands.act import Meeting
from minutestream.cli.commands.memory import AsOf, TextOrJson
from minutestream.errors import InputError

meetings = typer.Typer()

Date = Annotated[str | None, typer.Option(metavar="DAY", help="The meeting's date, such as 2026-03-02.")]
Service = Annotated[str | None, typer.Option(metavar="NAME", help="The service that the call or the alerts are about.")]
Readers = Annotated[str | None, typer.Option(metavar="NAMES", help="Only these users may read it: ana,ben.")]


@meetings.command()
def minutes(
    context: typer.Context,
    files: Annotated[list[Path] | None, typer.Argument(help="Transcripts in any known format, or recordings.")] = None,
    meeting: Meeting = None,
    date: Date = None,
    output_format: Annotated[
        Literal["md", "json", "docx", "html"] | None,
        typer.Option("--format", case_sensitive=False, help="By default, that of --out's suffix, or md."),
    ] = None,
    out: Annotated[str | None, typer.Option(metavar="PATH", help="A file, or a folder for one file each.")] = None,
    language: Annotated[
        Literal["en", "zh"] | None,
        typer.Option(case_sensitive=False, help="Of the headings, and of what a chat model writes."),
    ] = None,
    template: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own Jinja template.")] = None,
    readers: Readers = None,
    service: Service = None,
    rewrite: Annotated[bool, typer.Option("--rewrite", help="Have the chat model write them again.")] = False,
) -> None:
    """Give the minutes of transcripts, or of a stored --meeting."""
    from minutestream.cli.minutes import Request, write_minutes
    from minutestream.render.template import Template

    own = Template(template).checked() if template else None
    request = Request(files or [], meeting, date, output_format, out, language, own, readers, service, rewrite)
    raise typer.Exit(write_minutes(context.obj, request))


@meetings.command()
def actions(
    context: typer.Context,
    owner: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only those whose owner's name has this in it.")
    ] = None,
    due_by: Annotated[str | None, typer.Option(metavar="DAY", help="Only those due on or before this day.")] = None,
    meeting: Meeting = None,
    every: Annotated[bool, typer.Option("--all", help="Those that are done, too.")] = False,
    output_format: Annotated[
        Literal["table", "json", "csv"] | None,
        typer.Option("--format", case_sensitive=False, help="By default, that of --out's suffix, or table."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE")] = None,
) -> None:
    """List open tasks across meetings, by owner and date."""
    from minutestream.cli.actions import Request, list_tasks

    list_tasks(context.obj, Request(owner, due_by, meeting, every, output_format, out))


@meetings.command()
def ask(
    context: typer.Context,
    question: Annotated[str | None, typer.Argument(help="In English or Chinese.")] = None,
    meeting: Meeting = None,
    continues: Annotated[
        str | None, typer.Option("--continue", metavar="RUN", help="Follow that run up, or reply to its question.")
    ] = None,
    batch: Annotated[
        Path | None, typer.Option(metavar="FILE", help='JSON lines, each with "meeting" and "question".')
    ] = None,
    as_of: AsOf = None,
    output_format: TextOrJson = "text",
) -> None:
    """Answer a question with citations, from one --meeting or from all."""
    from minutestream.cli.ask import Request, print_answers

    request = Request(question, batch, meeting, continues, as_of, output_format == "json")
    raise typer.Exit(print_answers(context.obj, request))


@meetings.command()
def trace(
    context: typer.Context,
    run: str,
    why: Annotated[str | None, typer.Option(metavar="ID", help="Only what became of this utterance or item.")] = None,
    messages: Annotated[bool, typer.Option("--messages", help="Also the exact text that each model saw.")] = False,
    output_format: Annotated[Literal["text", "json", "otlp"], typer.Option("--format", case_sensitive=False)] = "text",
) -> None:
    """Show what a run saw, dropped, called and cost."""
    from minutestream.cli.ask import print_trace

    print_trace(context.obj, run, why, output_format, with_messages=messages)


@meetings.command()
def cancel(context: typer.Context, run: str) -> None:
    """End a run that is not finished, and undo what it has done."""
    from minutestream.cli.ask import cancel_run

    cancel_run(context.obj, run)


@meetings.command("eval")
def evaluate(
    context: typer.Context,
    words: Annotated[
        list[str], typer.Argument(metavar="[minutes|ask|routing] FOLDER", help="It holds the labelled data.")
    ],
    split: Annotated[str, typer.Option(metavar="NAME", help="For routing: the file beside train.jsonl.")] = "dev",
) -> None:
    """Score minutes, answers or routing on labelled data, and store nothing."""
    from minutestream.cli.evaluate import print_comparison, print_figures, print_routing

    if words[:-1] not in ([], ["minutes"], ["ask"], ["routing"]):
        raise InputError("give one folder: minutestream eval [minutes|ask|routing] FOLDER")
    if words[:-1] == ["routing"]:
        print_routing(context.obj, Path(words[-1]), split)
    else:
        (print_comparison if words[:-1] == ["ask"] else print_figures)(context.obj, Path(words[-1]))


@meetings.command()
def read(file: Annotated[Path, typer.Argument(help="A transcript, or - for a pipe.")]) -> None:
    """Print a transcript as native JSON lines, and store nothing."""
    from minutestream.cli.read import print_lines

    print_lines(file)


@meetings.command()
def push(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A transcript, native lines, a recording, or - for a pipe.")],
    meeting: Meeting = None,
    date: Date = None,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="Names a further part of the meeting.")] = None,
    speed: Annotated[float | None, typer.Option(min=0.01, metavar="X", help="Play at X times speaking pace.")] = None,
    leave_open: Annotated[bool, typer.Option("--open", help="Do not end the meeting.")] = False,
    readers: Readers = None,
    service: Service = None,
) -> None:
    """Send speech or signals in, and print each meeting's id."""
    from minutestream.cli.push import Request, push_input

    raise typer.Exit(push_input(context.obj, Request(file, meeting, date, source, speed, leave_open, readers, service)))


@meetings.command()
def restrict(
    context: typer.Context,
    meeting: str,
    readers: Annotated[list[str] | None, typer.Argument(metavar="USER...")] = None,
    lift: Annotated[bool, typer.Option("--lift", help="Open it to everyone again.")] = False,
) -> None:
    """Let only these users read a meeting, and all that comes of it."""
    from minutestream.cli.standing import restrict_meeting

    restrict_meeting(context.obj, meeting, readers or [], lift=lift)


@meetings.command()
def forget(
    context: typer.Context, meeting: str, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False
) -> None:
    """Erase a meeting and all that came of it, for good."""
    from minutestream.cli.standing import forget_meeting

    forget_meeting(context.obj, meeting, is_sure=yes)
