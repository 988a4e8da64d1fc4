"""A real llama-server, with a model so small that it answers wrongly. The checks must hold."""

import os

import pytest

from minutestream.models.llm.chat import ChatModel
from minutestream.render.minutes import fold_minutes
from minutestream.schemas.inputs import MeetingEnded
from minutestream.schemas.runs import ContextMeasured, ModelCompleted, ProviderUsage
from minutestream.streams.step import Step
from minutestream.tiers import Tier
from tests.builders import KEY, dialogue, inputs, only, through
from tools import llama

TALK = dialogue("""
    Ola: The gearbox on the big van is slipping again.
    Ola: Could you get a quote for a new gearbox by Friday?
    Raj: Yes, will do.
""")


@pytest.fixture(scope="module")
def tier():
    if not (program := llama.server_program()):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("this needs llama-server or micromamba.")
    with llama.serving(program, "--ctx-size", "2048", "--parallel", "1", "--threads", "1") as url:
        yield {
            "name": "tiny",
            "url": url,
            "model": "smol",
            "window": 1300,
            "output_reserve": 150,
            "latency_seconds": 240,
        }


def test_the_servers_count_is_that_of_the_models_own_tokenizer(tier):
    by_server, by_file = ChatModel(Tier(**tier)).counter(), ChatModel(Tier(**tier, tokenizer=llama.MODEL)).counter()
    text = 'Refunds time out {"n": 12} 退款超时'
    assert (by_server.is_exact, by_file.is_exact, by_server.count(text)) == (True, True, by_file.count(text))


def test_usage_is_near_the_estimate_and_a_question_without_an_answer_gets_none(asker, tier):
    asker.restart(tiers=[tier])
    trace = asker.ask("What is the name of the canteen's chef?")
    usage, call = trace.one(ProviderUsage), only(ModelCompleted, trace)[0]
    assert 0 <= usage.estimated_prompt_tokens - usage.prompt_tokens < only(ContextMeasured, trace)[0].fixed_reserve
    assert call.reply.lstrip("{ \n").startswith('"claims"')
    assert trace.answer.status == "not_found", call


def test_minutes_are_no_worse_with_it_on(asker, step, tier):
    key = KEY._replace(tenant="rewritten")
    asker.restart(Step(step.encoder, step.heads, rewrites=True), tiers=[tier])
    asker.runtime.send(inputs(*TALK, MeetingEnded(), key=key))
    asker.runtime.finish(key)
    events, plain = asker.commits.history(key), through(step, TALK)[-1]
    minutes = fold_minutes("m", events)
    assert len(only(ProviderUsage, [event.body for event in events])) == 1
    assert [(a.owner, a.due_text, a.evidence) for a in minutes.actions] == [
        ("Raj", "by Friday", plain.actions[0].evidence)
    ]
    assert minutes.decisions == plain.decisions
