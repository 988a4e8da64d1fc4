"""The commands on the tenant's memory, their flags and their help."""

from typing import Annotated, Literal

import typer

memory = typer.Typer()
review = typer.Typer(help="List the changes that wait for a verdict, and accept or reject them.")

AsOf = Annotated[str | None, typer.Option(metavar="DAY", help="Leave out the meetings after this day.")]
TextOrJson = Annotated[Literal["text", "json"], typer.Option("--format", case_sensitive=False)]
Tickets = Annotated[list[str], typer.Argument(metavar="TICKET...")]
Overrule = Annotated[bool, typer.Option("--overrule", help="Reverse someone else's verdict.")]


@memory.command()
def facts(
    context: typer.Context,
    about: Annotated[
        str | None, typer.Argument(help="A person, a project, a service, or words of the subject.")
    ] = None,
    as_of: AsOf = None,
    every: Annotated[bool, typer.Option("--all", help="Past and revoked versions too.")] = False,
    output_format: TextOrJson = "text",
) -> None:
    """List what is known across meetings, and the notes."""
    from minutestream.cli.remembering import print_facts

    print_facts(context.obj, about, as_of, every=every, is_json=output_format == "json")


@memory.command()
def search(
    context: typer.Context,
    text: str,
    as_of: AsOf = None,
    limit: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="Of each kind.")] = 5,
    output_format: TextOrJson = "text",
) -> None:
    """Find tasks, decisions, topics, notes and past questions."""
    from minutestream.cli.remembering import print_results

    print_results(context.obj, text, as_of, limit, is_json=output_format == "json")


@memory.command()
def remember(
    context: typer.Context,
    text: str,
    scope: Annotated[
        Literal["user", "tenant"], typer.Option(case_sensitive=False, help="For your runs, or for everyone's.")
    ] = "user",
) -> None:
    """Keep a preference, convention or limit for later runs."""
    from minutestream.cli.remembering import give_note

    give_note(context.obj, text, scope)


@memory.command()
def revoke(context: typer.Context, entry: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Take back a fact, a whole subject or a note."""
    from minutestream.cli.remembering import revoke_entry

    revoke_entry(context.obj, entry)


@review.callback(invoke_without_command=True)
def list_tickets(
    context: typer.Context,
    every: Annotated[bool, typer.Option("--all", help="Those that are settled too.")] = False,
    output_format: TextOrJson = "text",
) -> None:
    from minutestream.cli.remembering import print_tickets

    if context.invoked_subcommand is None:
        print_tickets(context.obj, every=every, is_json=output_format == "json")


@review.command()
def accept(context: typer.Context, tickets: Tickets, overrule: Overrule = False) -> None:
    """Make each change a new version of its fact."""
    from minutestream.cli.remembering import give_verdicts

    give_verdicts(context.obj, tickets, "accepted", overrules=overrule)


@review.command()
def reject(context: typer.Context, tickets: Tickets, overrule: Overrule = False) -> None:
    """Keep each fact as it is."""
    from minutestream.cli.remembering import give_verdicts

    give_verdicts(context.obj, tickets, "rejected", overrules=overrule)


memory.add_typer(review, name="review")
