"""The commands that act and diagnose, their flags and their help."""

from typing import Annotated, Literal

import typer

from minutestream.cli.commands.memory import TextOrJson

act = typer.Typer()

Meeting = Annotated[str | None, typer.Option(metavar="ID", help="The meeting's id.")]
Trace = Annotated[bool, typer.Option("--trace", help="Also show the run's trace.")]


@act.command()
def do(
    context: typer.Context,
    request: Annotated[str | None, typer.Argument(help='Such as "Send the minutes to the team".')] = None,
    meeting: Meeting = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the plan, recipients and content, and do nothing.")
    ] = False,
    continues: Annotated[
        str | None, typer.Option("--continue", metavar="RUN", help="Reply to that run's question.")
    ] = None,
    confirm: Annotated[str | None, typer.Option(metavar="RUN", help="Carry out the plan that that run showed.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Send what free words seem to ask for, without asking.")] = False,
    output_format: TextOrJson = "text",
    trace: Trace = False,
) -> None:
    """Plan a request as tool calls, and do it once or undo it."""
    from minutestream.cli.acting import Output, run_request

    line = {"request": request, "dry_run": dry_run, "continues": continues, "confirms": confirm, "yes": yes}
    raise typer.Exit(run_request(context.obj, line, meeting, Output(output_format == "json", trace)))


@act.command()
def diagnose(
    context: typer.Context,
    service: str,
    question: Annotated[str | None, typer.Option(metavar="Q", help="In English or Chinese.")] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Nothing later is seen. By default, now.")] = None,
    meeting: Annotated[
        str | None, typer.Option(metavar="ID", help="A call to read, beside those that are linked.")
    ] = None,
    output_format: TextOrJson = "text",
    trace: Trace = False,
) -> None:
    """Say whether a service has recovered, with evidence. It changes nothing."""
    from minutestream.cli.acting import Output, run_diagnosis

    line = {"service": service, "question": question, "at": at, "call": meeting}
    raise typer.Exit(run_diagnosis(context.obj, line, Output(output_format == "json", trace)))


@act.command()
def link(
    context: typer.Context,
    meeting: str,
    service: Annotated[str | None, typer.Argument()] = None,
    started: Annotated[str | None, typer.Option(metavar="TIME", help="When the call began.")] = None,
    lift: Annotated[bool, typer.Option("--lift", help="End the link.")] = False,
) -> None:
    """Make a meeting a call about a service, whose verdict then shows in its minutes."""
    from minutestream.cli.acting import link_call

    link_call(context.obj, meeting, service, started, lift=lift)


@act.command()
def runs(
    context: typer.Context,
    every: Annotated[bool, typer.Option("--all", help="Every request, question and diagnosis.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=10_000, metavar="N")] = 50,
    output_format: Annotated[Literal["text", "json", "otlp"], typer.Option("--format", case_sensitive=False)] = "text",
) -> None:
    """List the runs that wait for a person: unknown calls, failed compensations, plans to confirm."""
    from minutestream.cli.acting import print_runs

    print_runs(context.obj, limit, output_format, every=every)


@act.command()
def reconcile(
    context: typer.Context,
    name: Annotated[
        str | None, typer.Argument(metavar="[RUN|CALL]", help="By default, every run that is open.")
    ] = None,
    happened: Annotated[
        bool | None, typer.Option("--happened/--not-happened", help="What you found of a call that is unknown.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Compensate all that the run did.")] = False,
    output_format: TextOrJson = "text",
) -> None:
    """Settle unknown calls, retry failed compensations, and finish what a crash broke off."""
    from minutestream.cli.acting import Output, run_reconciliation

    raise typer.Exit(
        run_reconciliation(context.obj, name, Output(output_format == "json", False), happened=happened, undo=undo)
    )


@act.command()
def tools(context: typer.Context, output_format: TextOrJson = "text") -> None:
    """List the tools. As JSON, their whole manifests."""
    from minutestream.cli.acting import print_tools

    print_tools(context.obj, is_json=output_format == "json")
