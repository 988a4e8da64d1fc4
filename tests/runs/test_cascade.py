import pytest

from minutestream.models.counters import load_counter
from minutestream.schemas.runs import ContextMeasured, ContextSelected, ModelCompleted, ProviderUsage
from tests.builders import cited, only
from tests.chat_server import Raw, tokens_in
from tests.runs.asker import ANSWER, QUESTION, good
from tools import llama
from tools.kafka.broker import free_port


def test_a_good_reply_is_the_answer_and_its_usage_is_reconciled(asker, chat, monkeypatch):
    monkeypatch.setenv("SMALL_KEY", "s3cret")
    options = {"options": {"seed": 1}, "omit": ["temperature"], "key_variable": "SMALL_KEY"}
    asker.restart(tiers=[chat.tier("small", good, input_price=2, output_price=10, **options), chat.tier("large", good)])
    trace = asker.ask()
    assert (trace.answer.answer, trace.answer.evidence, trace.answer.tier) == (ANSWER, cited(2), "small")
    assert (trace.outcomes, trace.status, trace.answer.degraded) == ([("small", "accepted")], "done", None)

    (request,), usage, measured = chat.requests, trace.one(ProviderUsage), trace.one(ContextMeasured)
    assert request.body["messages"] == [
        {"role": m.role, "content": m.content} for m in trace.one(ContextSelected).messages
    ]
    assert request.body["response_format"]["json_schema"]["schema"]["additionalProperties"] is False
    assert (request.body["seed"], "temperature" in request.body, request.lines[-1]) == (1, False, {"request": QUESTION})
    assert (request.headers["Authorization"], "s3cret" in repr(trace)) == ("Bearer s3cret", False)
    assert (measured.counter, measured.is_exact) == ("server:small", True)
    assert usage.estimated_prompt_tokens == sum(tokens_in(m["content"]) + 8 for m in request.body["messages"])
    assert (usage.prompt_tokens, usage.drafted_tokens, usage.accepted_drafts) == (
        usage.estimated_prompt_tokens - 8,
        8,
        5,
    )
    assert usage.cost == pytest.approx((usage.prompt_tokens * 2 + 20 * 10) / 1e6)


def claim(text, words):
    return lambda request: {"claims": [{"text": text, "cites": [request.number(words)]}]}


FAULTS = {
    "429": (lambda _: Raw(status=429), "rate_limited", "429"),
    "500": (lambda _: Raw(status=500, body=b"out of memory"), "unreachable", "out of memory"),
    "html": (lambda _: Raw(body=b"<html>"), "bad_output", "no chat completion"),
    "cut": (lambda _: Raw('{"claims": [{"te', finish_reason="length"), "cut_off", "cut off"),
    "prose": (lambda _: "Eleven, I think.", "bad_output", "schema"),
    "ollama": (lambda request: Raw(good(request), prompt_tokens=200), "prompt_truncated", "read 200 of"),
    "unsure": (lambda request: Raw(good(request), logprob=-2), "low_confidence", "unsure"),
    "number": (claim("Support had 12 complaints.", "eleven"), "low_confidence", "number 12"),
    "denial": (claim("Support had no complaints about refunds.", "eleven"), "low_confidence", "denial"),
    "name": (claim("Marta had eleven complaints.", "eleven"), "low_confidence", "Marta"),
    "invented": (claim("Angry shoppers threatened lawsuits.", "eleven"), "low_confidence", "of its words"),
    "elsewhere": (claim("Great news.", "Great news"), "low_confidence", "beside the point"),
    "citation": (lambda _: {"claims": [{"text": ANSWER, "cites": [999]}]}, "low_confidence", "cites"),
    "gives-up": (lambda _: {"claims": []}, "low_confidence", "found nothing"),
}


def test_each_fault_escalates_to_the_next_tier(asker, chat):
    asker.restart(tiers=[*(chat.tier(name, fault[0]) for name, fault in FAULTS.items()), chat.tier("large", good)])
    *failed, last = only(ModelCompleted, trace := asker.ask())
    for call, (name, (_, outcome, reason)) in zip(failed, FAULTS.items(), strict=True):
        assert (call.tier, call.outcome, reason in call.reason) == (name, outcome, True), call
    assert (last.outcome, trace.answer.tier, trace.status) == ("accepted", "large", "done")


def test_exhaustion_degrades_visibly_and_failing_tiers_rest(asker, chat):
    slow = chat.tier("slow", chat.stalling(good), latency_seconds=0.5)
    busy = chat.tier("busy", lambda _: Raw(status=429, headers={"Retry-After": 600}))
    asker.restart(tiers=[slow, busy, chat.tier("gone", good, url=f"http://127.0.0.1:{free_port()}/v1")])
    first, second, third = asker.ask(), asker.ask(), asker.ask()
    assert [outcome for _, outcome in first.outcomes] == ["timed_out", "rate_limited", "unreachable", "accepted"]
    assert [outcome for _, outcome in second.outcomes] == ["timed_out", "resting", "unreachable", "accepted"]
    assert [outcome for _, outcome in third.outcomes] == ["resting", "resting", "resting", "accepted"]
    assert (first.status, first.answer.tier, first.answer.evidence[:1]) == ("degraded", "extractive", cited(2))
    assert "busy: the server answered 429" in first.answer.degraded


def test_a_negative_budget_makes_no_call_and_is_reported(asker, chat):
    asker.restart(tiers=[chat.tier("tiny", good, window=1000), chat.tier("zh", good, languages=["zh"])], window=1000)
    trace = asker.ask()
    assert (chat.requests, trace.outcomes, trace.status) == ([], [("tiny", "skipped"), ("zh", "skipped")], "refused")
    assert [report.budget < 0 for report in only(ContextMeasured, trace)] == [True, True]
    assert "window 1000 − output 800 − fixed 128 − margin 256" in trace.answer.answer


def test_each_tier_gets_a_package_for_its_own_window(asker, chat):
    asker.restart(tiers=[chat.tier("tiny", lambda _: "", window=1700), chat.tier("large", good)])
    trace = asker.ask()
    (tiny, large), budgets = only(ContextSelected, trace), [report.budget for report in only(ContextMeasured, trace)]
    assert tiny.tokens <= budgets[0] < large.tokens <= budgets[1]
    assert "over_budget" in {entry.dropped for entry in tiny.entries}
    assert {*cited(2, 22, 23, 24)} <= {entry.id for entry in tiny.entries if not entry.dropped}


@pytest.mark.parametrize("tokenizer", [None, "missing/tokenizer.json"])
def test_without_a_tokenizer_it_refuses_or_estimates_and_says_so(asker, chat, tokenizer):
    chat.has_tokenizer = False
    strict = chat.tier("strict", good, tokenizer=tokenizer, without_tokenizer="refuse")
    asker.restart(tiers=[strict, chat.tier("lenient", good, tokenizer=tokenizer)])
    trace = asker.ask()
    assert trace.outcomes == [("strict", "skipped"), ("lenient", "accepted")]
    assert (trace.one(ContextMeasured).counter, trace.one(ContextMeasured).is_exact) == ("estimate/1", False)
    real = sum(load_counter(llama.MODEL).count(message.content) for message in trace.one(ContextSelected).messages)
    assert real <= trace.one(ProviderUsage).estimated_prompt_tokens < 1.3 * real


def test_self_critique_can_turn_a_reply_down(asker, chat):
    def critic(verdict):
        return lambda request: {"supported": verdict} if request.shape == "Critique" else good(request)

    asker.restart(tiers=[chat.tier(str(v), critic(v), self_critique=True) for v in (False, True)])
    calls = [(call.purpose, call.outcome) for call in only(ModelCompleted, asker.ask())]
    assert calls[1::2] == [("answer", "low_confidence"), ("answer", "accepted")]
    assert chat.requests[1].lines[-1] == {"reply": good(chat.requests[0])}


def test_a_reply_in_the_askers_other_language_is_checked_by_meaning(asker, chat):
    wrong, right = (lambda r: good(r, "食堂的午饭很好吃。")), (lambda r: good(r, "客服上周收到十一起关于退款的投诉。"))
    asker.restart(tiers=[chat.tier("wrong", wrong), chat.tier("right", right)])
    assert asker.ask("客服收到多少退款投诉？").outcomes == [("wrong", "low_confidence"), ("right", "accepted")]
