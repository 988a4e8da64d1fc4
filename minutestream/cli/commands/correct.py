"""The `correct` commands, their flags and their help. Each stands for one native line."""

from pathlib import Path
from typing import Annotated, Literal

import typer

correct = typer.Typer(no_args_is_help=True, help="Correct a meeting's speakers, words or items.")

Meeting = Annotated[str, typer.Option(metavar="ID", help="The meeting's id.")]
Item = Annotated[str, typer.Argument(help="Such as D1, A1 or Q1. `correct show` lists them.")]
Owner = Annotated[str | None, typer.Option(metavar="NAME", help="A task's owner; '' for nobody.")]
Due = Annotated[str | None, typer.Option(metavar="DAY", help="A date, or words such as 'next Friday'; '' for none.")]


def _send(context: typer.Context, meeting: str, line_type: str, **fields: str | None) -> None:
    from minutestream.cli.correcting import send_correction

    send_correction(context.obj, meeting, {"type": line_type, **fields})


@correct.command()
def show(
    context: typer.Context,
    meeting: Meeting,
    utterances: Annotated[bool, typer.Option("--utterances", help="List what was said instead.")] = False,
) -> None:
    """List the meeting's items with their ids."""
    from minutestream.cli.correcting import print_ids

    print_ids(context.obj, meeting, of_utterances=utterances)


@correct.command()
def speaker(context: typer.Context, old: str, new: str, meeting: Meeting) -> None:
    """Rename a speaker, or merge one into another. Giving the former name back undoes a merge."""
    _send(context, meeting, "speaker.renamed", speaker=old, name=new)


@correct.command()
def utterance(
    context: typer.Context,
    line: Annotated[str, typer.Argument(metavar="ID", help="Its id or its evidence id.")],
    meeting: Meeting,
    text: Annotated[str | None, typer.Option(help="What was really said.")] = None,
    said_by: Annotated[str | None, typer.Option("--speaker", metavar="NAME", help="Who really said it.")] = None,
) -> None:
    """Fix an utterance, and derive the minutes again."""
    _send(context, meeting, "utterance.corrected", utterance=line, text=text, speaker=said_by)


@correct.command()
def edit(
    context: typer.Context,
    item: Item,
    meeting: Meeting,
    text: Annotated[str | None, typer.Option(help="The item's wording, or a topic's summary.")] = None,
    owner: Owner = None,
    due: Due = None,
    status: Annotated[str | None, typer.Option(help="open or done; for a decision, standing or superseded.")] = None,
    title: Annotated[str | None, typer.Option(help="A topic's title.")] = None,
) -> None:
    """Change an item or a topic."""
    _send(context, meeting, "item.edited", item=item, text=text, owner=owner, due=due, status=status, title=title)


@correct.command()
def add(
    context: typer.Context,
    kind: Annotated[Literal["decision", "task", "question"], typer.Argument(case_sensitive=False)],
    text: str,
    meeting: Meeting,
    owner: Owner = None,
    due: Due = None,
    line: Annotated[str | None, typer.Option("--utterance", metavar="ID", help="The one that it rests on.")] = None,
) -> None:
    """Add an item that was missed."""
    _send(context, meeting, "item.added", kind=kind, text=text, owner=owner, due=due, utterance=line)


@correct.command()
def suggestions(context: typer.Context, meeting: Meeting) -> None:
    """List the doubtful decisions and tasks, likeliest first, with the words behind each."""
    from minutestream.cli.correcting import print_suggestions

    print_suggestions(context.obj, meeting)


@correct.command()
def accept(
    context: typer.Context,
    item: Annotated[str, typer.Argument(help="Such as S1. `correct suggestions` lists them.")],
    meeting: Meeting,
    kind: Annotated[Literal["decision", "task"] | None, typer.Option(case_sensitive=False)] = None,
    text: Annotated[str | None, typer.Option(help="Its wording.")] = None,
    owner: Owner = None,
    due: Due = None,
) -> None:
    """Put a suggestion into the minutes."""
    _send(context, meeting, "suggestion.accepted", item=item, kind=kind, text=text, owner=owner, due=due)


@correct.command()
def remove(context: typer.Context, item: Item, meeting: Meeting) -> None:
    """Take an item out, or dismiss a suggestion."""
    _send(context, meeting, "item.removed", item=item)


@correct.command()
def restore(context: typer.Context, item: Item, meeting: Meeting) -> None:
    """Bring back an item that was removed, or a suggestion that was dismissed."""
    _send(context, meeting, "item.restored", item=item)


@correct.command()
def complete(context: typer.Context, item: Item, meeting: Meeting) -> None:
    """Mark a task as done."""
    _send(context, meeting, "item.edited", item=item, status="done")


@correct.command("import")
def import_minutes(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="Minutes as JSON, in the shape that `minutes --format json` prints.")],
    meeting: Meeting,
) -> None:
    """Replace the topics and items by minutes written elsewhere, after checking each entry."""
    from minutestream.cli.correcting import import_file

    import_file(context.obj, meeting, file)


@correct.command()
def header(
    context: typer.Context,
    meeting: Meeting,
    title: str | None = None,
    date: Annotated[str | None, typer.Option(metavar="DAY", help="Deadlines resolve again.")] = None,
) -> None:
    """Set the meeting's title or date."""
    _send(context, meeting, "meeting.described", title=title, date=date)
