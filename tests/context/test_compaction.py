from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from minutestream.context.checkpoints import checkpoint_of, conversation_in, judge
from minutestream.context.compaction import FORGOTTEN, Thresholds, compact
from minutestream.context.conversation import Conversation, Exchange, Fact, Summary, ToolUse
from minutestream.context.package import cost_of
from minutestream.context.tool_trace import validate
from minutestream.models.counters import WORDS


def size(conversation):
    return sum(cost_of(candidate, WORDS) for candidate in conversation.candidates("acme"))


def exchange(run, question, status="answered", answer="On Monday.", outcome="success"):
    evidence = (f"utterance:m/{run}",) * (status == "answered")
    return Exchange(run, question, (ToolUse(f"c{run}", "search", "word " * 60, outcome),), status, answer, evidence)


conversations = st.lists(
    st.tuples(
        st.sampled_from(["When is the launch?", "Who pays?", "Why?"]),
        st.sampled_from(["answered", "not_found", "clarify"]),
        st.sampled_from(["On Monday.", "Not before the 17th, since refunds fail. " * 4]),
        st.sampled_from(["success", "success", "failure", "unknown"]),
    ),
    min_size=1,
    max_size=15,
).map(
    lambda rows: Conversation(exchanges=tuple(exchange(str(n), *row) for n, row in enumerate(rows)), subject="launch")
)


def unsettled(conversation):
    recent = (use for past in conversation.exchanges for use in past.tools if use.outcome != "success")
    return [*conversation.summary.unsettled_tools, *recent]


@given(conversations, st.integers(100, 2000))
def test_it_compacts_from_80_percent_down_to_55_and_keeps_what_must_stay(before, budget):
    after = compact(before, size, budget, Thresholds())
    if size(before) < 0.8 * budget:
        assert after == before
    elif size(after) > 0.55 * budget:
        assert len(after.exchanges) == 1
        assert replace(after.summary, unsettled_tools=(), gaps=()) == Summary()
    assert (after.exchanges[-1], after.subject) == (before.exchanges[-1], before.subject)
    assert unsettled(after) == unsettled(before)
    assert validate(after.candidates("acme")).problems == ()
    assert conversation_in(checkpoint_of("r", 1, "compacted", after)) == after


def test_the_summary_has_its_six_parts():
    exchanges = (
        exchange("1", "When is the launch?"),
        exchange("2", "Who pays?", "not_found"),
        exchange("3", "When is the launch?", answer="Not until the 17th.", outcome="unknown"),
        exchange("4", "Who owns it?", "clarify"),
        exchange("5", "And the budget?"),
    )
    summary = compact(Conversation(exchanges=exchanges), size, 300, Thresholds()).summary
    assert summary == Summary(
        current_facts=(Fact("When is the launch?", "Not until the 17th.", ("utterance:m/3",)),),
        past_facts=(Fact("When is the launch?", "On Monday.", ("utterance:m/1",)),),
        open_questions=("Who owns it?",),
        evidence=("utterance:m/1", "utterance:m/3"),
        unsettled_tools=exchanges[2].tools,
        gaps=("Who pays?",),
    )
    assert "search: unknown" in str(summary)
    assert compact(Conversation(exchanges=exchanges), size, 230, Thresholds()).summary.gaps[0] == FORGOTTEN


def test_a_checkpoint_is_new_a_repeat_a_conflict_or_stale():
    one, other = Conversation(subject="launch"), Conversation(subject="budget")
    stored = checkpoint_of("r", 2, "compacted", one)
    offered = [(3, other), (2, one), (2, other), (1, one)]
    verdicts = [judge(stored, checkpoint_of("r", version, "compacted", content)) for version, content in offered]
    assert (judge(None, stored), verdicts) == ("new", ["new", "repeat", "conflict", "stale"])
