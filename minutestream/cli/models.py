"""`models check`: try each chat model, and say what is wrong in its provider's own words."""

import time

from pydantic import ValidationError

from minutestream.cli.arguments import Flags
from minutestream.cli.terminal import Terminal, output_lines
from minutestream.errors import InputError
from minutestream.models.llm.chat import ChatModel
from minutestream.models.llm.protocol import CallError, Request
from minutestream.runs.cascade import Critique, limits_of
from minutestream.schemas.runs import ChatMessage
from minutestream.settings import load_settings
from minutestream.transcripts.limits import one_line

LEAST_WINDOW = 4096  # tokens, for the instructions, some minutes of talk and the reply

_MESSAGES = (
    ChatMessage("system", 'Reply with this JSON only: {"supported": true} or {"supported": false}.'),
    ChatMessage("user", 'Does "The roof is leaking" support "The roof leaks"?'),
)


def check_models(flags: Flags) -> int:
    """Returns the exit status. No meeting is sent."""
    if not (tiers := load_settings(flags).tiers):
        raise InputError("no chat model is set. Give --model local, or --model PROVIDER/NAME, as in ollama/qwen3:8b.")
    status = 0
    for tier in tiers:
        model = ChatModel(tier, Terminal().working)
        try:
            verdict = _tried(model)
        except CallError as error:
            verdict, status = f"failed: {one_line(str(error))}", 1
        finally:
            model.close()
        output_lines([f"{tier.name} ({tier.provider}): {verdict}"])
    return status


def _tried(model: ChatModel) -> str:
    limits, began = limits_of(model), time.monotonic()
    request = Request(_MESSAGES, Critique, limits.window, limits.output_reserve, wants_likelihood=True)
    completion = model.complete(request, model.tier.latency_seconds)
    try:
        Critique.model_validate_json(completion.content)
    except ValidationError:
        cause = "was cut off" if completion.is_cut_off else "is not the JSON that was asked for"
        raise CallError("bad_output", f"its reply {cause}: {completion.content[:200]!r}") from None
    where = "meetings leave this machine" if model.tier.is_external else "it counts as your own"
    facts = f"answered in {time.monotonic() - began:.1f} s; its window is {limits.window:,} tokens; {where}"
    return f"ok, {facts}" + (f". Minutes need {LEAST_WINDOW:,} tokens" if limits.window < LEAST_WINDOW else "")
