"""A run's steps, for people."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from minutestream.render.call_trace import described_call
from minutestream.render.route_trace import described_route
from minutestream.schemas import calls, drafts, runs
from minutestream.schemas.events import Body, Event

_REASONS: dict[runs.DropReason, str] = {
    "low_score": "others scored higher",
    "duplicate": "it says again what a better one says",
    "over_budget": "there was no room for it",
    "summarised": "with its call or result, it became a summary",
}


def render_trace(steps: Sequence[Event], *, with_messages: bool) -> str:
    first, bodies = steps[0], [step.body for step in steps]
    about = (
        f"meeting {first.key.name}"
        if first.key.kind == "meeting"
        else "no one meeting"
        if _has_job(bodies)
        else "all meetings"
    )
    lines = [f"Run {first.run} on {about}, by {first.actor}, {first.time:%Y-%m-%d %H:%M:%S} UTC"]
    for step in (step for step in steps if not isinstance(step.body, calls.RunKept | calls.CallDispatched)):
        head, *rest = [*_described(step.body, with_messages)] or [""]
        lines += [f"{step.type:18} {head}".rstrip(), *(f"{'':18} {line}" for line in rest)]
    usage = [body for body in bodies if isinstance(body, runs.ProviderUsage)]
    lines.append(f"Calls to chat models: {len(usage)}. Cost: {sum(call.cost for call in usage):.6g}.")
    if _has_job(bodies) and not isinstance(bodies[-1], runs.RunFinished):
        lines.append("It is not finished. A restarted worker, or `reconcile`, goes on from its stored calls.")
    elif not isinstance(bodies[-1], runs.RunFinished):
        saved = [body for body in bodies if isinstance(body, runs.CheckpointSaved)]
        is_writing = any(isinstance(body, runs.RunStarted) and body.kind == "rewrite" for body in bodies)
        start = "the last part that was written" if is_writing else "the start"
        point = f"checkpoint {saved[-1].version} ({saved[-1].stage})" if saved else start
        lines.append(f"It is not finished. A restarted worker goes on from {point}.")
    return "\n".join(lines) + "\n"


def why_not(steps: Sequence[Event], name: str) -> str:
    """What became of one candidate at each tier. An utterance may be named by its own id."""
    lines, names = [], (name, f"utterance:{steps[0].key.name}/{name}")
    for selection in (step.body for step in steps if isinstance(step.body, runs.ContextSelected)):
        entry = next((entry for entry in selection.entries if entry.id in names), None)
        if entry is None:
            fate = "was no candidate: it was not recalled, was withheld, or had not been said"
        else:
            fate = f"was dropped: {_REASONS[entry.dropped]}" if entry.dropped else "was shown"
            fate += f" (score {entry.score}, found by {entry.found_by})"
        lines.append(f"{selection.tier}: {name} {fate}.\n")
    return "".join(lines) or "This run made no package.\n"


def _described(body: Body, with_messages: bool) -> Iterator[str]:
    match body:
        case runs.ContextMeasured():
            yield from _measured(body)
        case runs.ContextSelected():
            yield from _selected(body)
            for message in body.messages if with_messages else ():
                yield from (f"[{message.role}]", *message.content.split("\n"))
        case runs.ContextCompacted():
            yield f"by {body.strategy}, from {body.tokens_before} to {body.tokens_after} tokens"
            yield f"folded the runs {', '.join(body.folded) or '(none)'} into:"
            yield from body.summary.split("\n")
            yield from [f"degraded, with a deadline of {body.deadline_seconds} s: {body.degraded}"] * bool(
                body.degraded
            )
        case runs.ModelCompleted():
            measures = {"confidence {:.2f}": body.confidence, "{} s": body.seconds}
            shown = "".join(f", {form.format(value)}" for form, value in measures.items() if value is not None)
            yield f"{body.tier} ({body.model}), {body.purpose}: {body.outcome}{shown}"
            yield from (f"{name}: {text!r}" for name, text in (("why", body.reason), ("reply", body.reply)) if text)
        case drafts.MinutesProposed():
            for entry in body.entries:
                yield f"{entry.kind}: {entry.text}" + (f" (held back: {entry.doubt})" if entry.doubt else "")
            yield from (f"withdrawn: {name}" for name in body.withdrawn)
        case runs.AnswerGiven():
            yield from (f"{body.status}, by {body.tier}", *body.answer.split("\n"), *body.evidence)
        case _:
            yield from _briefly(body)
            yield from described_call(body)
            yield from described_route(body)


def _has_job(bodies: Sequence[Body]) -> bool:
    return any(isinstance(body, runs.RunStarted) and body.job for body in bodies)


def _briefly(body: Body) -> Iterator[str]:
    match body:
        case runs.QuestionAsked() | runs.MemoryAsked():
            yield body.question + (f" (continues {body.continues})" if body.continues else "")
        case runs.RunStarted():
            yield (
                f"{body.job or body.kind}{'' if body.kind == 'answer' else f' of {body.subject}'}, attempt "
                f"{body.attempt}"
            )
            yield from [f"as of {body.as_of}"] * bool(body.as_of)
        case runs.NotesApplied():
            yield ", ".join(body.notes)
        case runs.RunClassified():
            yield body.level + f": {', '.join(body.reasons)}" * bool(body.reasons)
        case runs.ContextValidated():
            validity = "valid" if body.is_valid else f"not valid: {'; '.join(body.problems)}"
            unknown = f", outcome unknown: {', '.join(body.unknown)}" * bool(body.unknown)
            yield f"the tool trace is {validity} (calls: {body.calls}{unknown})"
        case runs.ProviderUsage():
            read, wrote = (count or "not reported" for count in (body.prompt_tokens, body.completion_tokens))
            drafts = f", drafts accepted {body.accepted_drafts} of {body.drafted_tokens}" * bool(body.drafted_tokens)
            estimate = body.estimated_prompt_tokens
            yield f"prompt {read} (estimated {estimate}), reply {wrote}{drafts}, cost {body.cost:.6g}"
        case runs.CheckpointSaved():
            yield f"version {body.version}, {body.stage}, {body.digest}"
        case runs.RewriteProposed():
            yield from (f"{wording.id or f'new {wording.kind}'}: {wording.text}" for wording in body.wordings)
        case runs.RunFinished():
            yield f"{body.status}: {body.reason}" if body.reason else body.status


def _measured(body: runs.ContextMeasured) -> Iterator[str]:
    yield (
        f"{body.tier}: budget {body.budget} = window {body.window} − output {body.output_reserve} − fixed "
        f"{body.fixed_reserve} − margin {body.safety_margin} − system {body.system} − tools {body.tool_schemas}"
    )
    counter = body.counter if body.is_exact else f"{body.counter}, an estimate"
    yield f"the goal takes {body.goal} and the candidates {body.offered}, counted by {counter}"
    yield from (f"withheld for {reason}: {count}" for reason, count in body.withheld.items())


def _selected(body: runs.ContextSelected) -> Iterator[str]:
    kinds = ", ".join(f"{kind} {tokens}" for kind, tokens in body.tokens_by_kind.items())
    yield f"{body.tier}: {body.tokens} tokens by {body.strategy} ({kinds})"
    entries = sorted(body.entries, key=lambda entry: entry.dropped or "")
    for reason, group in groupby(entries, lambda entry: entry.dropped):
        yield f"dropped, as {_REASONS[reason]}:" if reason else "shown:"
        yield from (f"  {entry.score:.2f} {entry.tokens:5}  {entry.id}  ({entry.found_by})" for entry in group)
