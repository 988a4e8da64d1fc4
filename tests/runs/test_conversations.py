from dataclasses import replace

import pytest

from minutestream.context.candidates import Candidate
from minutestream.context.checkpoints import checkpoint_of, conversation_in
from minutestream.context.conversation import Conversation, Exchange, ToolUse
from minutestream.runs import performer
from minutestream.schemas.events import Key
from minutestream.schemas.inputs import SpeechReceived
from minutestream.schemas.runs import (
    AnswerGiven,
    CheckpointSaved,
    ContextCompacted,
    ContextMeasured,
    ContextSelected,
    ContextValidated,
    QuestionAsked,
    RunCancelled,
    RunFinished,
    RunStarted,
)
from minutestream.streams.writer import LogWriter
from tests.builders import KEY, cited, inputs, only
from tests.runs.asker import QUESTION, good

SUBJECTS = [
    (QUESTION, 2),
    ("How many desks does the third floor have?", 11),
    ("Who gets quotes for lockers?", 17),
    ("When is the offer letter sent?", 22),
    ("Who adds a retry queue?", 7),
]


def earlier_run(asker, *tools, exchanges=1):
    """A finished run whose checkpoint holds these tool uses, and answers long enough to need compacting."""
    answer = "Refunds time out, and " + "the talk went on " * 150
    past = [
        Exchange(f"r{n}", f"Question {n}?", tools * (n == 0), "answered", answer, cited(1)) for n in range(exchanges)
    ]
    (cause,) = inputs(QuestionAsked("Earlier?"))
    asker.store([cause.leads_to(checkpoint_of("earlier", 1, "finished", Conversation(exchanges=tuple(past))))])
    return "earlier"


def test_twenty_turns_hold_together_across_compaction_and_a_restart(asker):
    asker.restart(window=2200)
    traces = []
    for turn in range(20):
        question, line = SUBJECTS[turn // 2 % len(SUBJECTS)]
        if turn == 11:
            asker.restart(window=2200)
        traces.append(asker.ask("Who said that?" if turn % 2 else question, (traces and traces[-1].answer.run) or None))
        assert cited(line)[0] in traces[-1].answer.evidence, (turn, traces[-1].answer)
        assert traces[-1].one(ContextSelected).tokens <= traces[-1].one(ContextMeasured).budget
        assert traces[-1].one(ContextValidated).is_valid

    steps = [step for trace in traces for step in trace]
    compactions, saved = only(ContextCompacted, steps), only(CheckpointSaved, steps)
    budget, last = traces[0].one(ContextMeasured).budget, conversation_in(saved[-1])
    assert len(compactions) >= 2
    assert all(step.tokens_after <= 0.55 * budget < 0.8 * budget <= step.tokens_before for step in compactions)
    assert [checkpoint.version for checkpoint in saved] == list(range(1, 21 + len(compactions)))
    held = [run for step in compactions for run in step.folded] + [past.run for past in last.exchanges]
    assert held == [trace.answer.run for trace in traces]


def test_a_clarifying_question_is_answered_by_continuing(asker):
    first = asker.ask("What are my action items?").answer
    assert (first.status, first.answer) == ("clarify", "Which of these are you: Dev; Ines; Marta?")
    assert asker.ask("Dev", first.run).answer.evidence == cited(7)
    vague = asker.ask("When is it due?").answer
    assert (vague.status, cited(17)[0] in asker.ask("the quotes for lockers", vague.run).answer.evidence) == (
        "clarify",
        True,
    )


def test_a_crash_after_compaction_leaves_one_history(asker, chat):
    asker.restart(tiers=[chat.tier("small", chat.stalling(good), window=4000)])
    run = asker.send(QuestionAsked(QUESTION, continues=earlier_run(asker, exchanges=4)))
    assert chat.is_stalled.wait(60)
    asker.restart(tiers=[chat.tier("other", good, window=4000)])
    trace = asker.trace(run)
    chat.released.set()
    assert [started.attempt for started in only(RunStarted, trace)] == [1, 2]
    assert [(saved.version, saved.stage) for saved in only(CheckpointSaved, trace)] == [
        (2, "compacted"),
        (3, "finished"),
    ]
    compacted, finished = map(conversation_in, only(CheckpointSaved, trace))
    assert (finished.summary, finished.exchanges[:-1]) == (compacted.summary, compacted.exchanges)
    assert (trace.one(ContextCompacted).folded[0], trace.answer.tier) == ("r0", "other")
    assert chat.requests[0].lines == chat.requests[1].lines


def test_a_stalled_model_delays_no_speech_and_its_result_for_a_cancelled_run_changes_nothing(asker, chat):
    asker.restart(tiers=[chat.tier("small", chat.stalling(good))])
    run = asker.send(QuestionAsked(QUESTION))
    assert chat.is_stalled.wait(60)
    asker.send(SpeechReceived("99", "One more thing.", "Dev"))
    assert asker.commits.history(KEY, ["speech.received"])[-1].body.id == "99"

    (work,) = asker.runtime._effects._under_way.values()
    asker.send(RunCancelled(run))
    before = asker.commits.head(asker.commits.log_of(KEY))
    chat.released.set()
    work.result()
    assert asker.commits.head(asker.commits.log_of(KEY)) == before
    assert (asker.trace(run).status, only(AnswerGiven, asker.trace(run))) == ("cancelled", [])


def test_an_old_attempt_and_an_old_or_conflicting_checkpoint_change_nothing(asker, step):
    writer = LogWriter(asker.commits, asker.commits.log_of(KEY), step)

    def write(*events):
        return [event.body for event in writer.write(events, writer.head.checkpoint)]

    def saved(run, version, subject, ordinal):
        return run.event.leads_to(
            checkpoint_of(run.started.run, version, "compacted", Conversation(subject=subject)), ordinal
        )

    (asked,) = inputs(QuestionAsked(QUESTION))
    assert len(write(asked, asked)) == 2
    (first,) = writer.take_started()
    assert write(saved(first, 2, "a", 1), first.next_attempt())
    (second,) = writer.take_started()
    assert (
        write(saved(first, 3, "b", 2), first.next_attempt(), saved(second, 2, "a", 1), saved(second, 1, "b", 2)) == []
    )
    assert LogWriter(asker.commits, asker.commits.log_of(KEY), step).runs == writer.runs
    assert write(saved(second, 2, "b", 3)) == [
        RunFinished(asked.run, "failed", "a checkpoint's version came with other content")
    ]
    assert (write(asked), writer.head.checkpoint.runs_since) == ([], 0)


def test_an_orphan_tool_result_is_refused_by_name_before_any_call(asker, chat):
    asker.restart(tiers=[chat.tier("small", good)])
    trace = asker.ask(continues=earlier_run(asker, ToolUse("c7", None, "restarted", "success")))
    assert (trace.status, chat.requests, trace.one(ContextValidated).is_valid) == ("refused", [], False)
    assert "the call c7" in trace.one(RunFinished).reason


def test_an_unknown_outcome_stays_unknown_before_and_after_compaction(asker, chat):
    earlier = earlier_run(asker, ToolUse("c7", "restart payments", "no reply", "unknown"), exchanges=4)
    assert asker.ask(continues=earlier).one(ContextValidated).unknown == ("c7",)
    asker.restart(tiers=[chat.tier("small", good, window=4000)])
    assert "restart payments: unknown" in asker.ask(continues=earlier).one(ContextCompacted).summary
    assert chat.requests[0].number("restart payments: unknown", "summary")


def shortened(request):
    return {"facts": [{"text": "Refunds time out.", "cites": [line["n"] for line in request.lines[:-1]]}]}


@pytest.mark.parametrize(
    ("case", "strategy", "reason"),
    [("good", "model", ""), ("empty", "rule", "the summary is empty"), ("late", "rule", "no whole reply came within")],
)
def test_an_empty_or_late_summary_degrades_to_the_rule_and_says_why(asker, chat, case, strategy, reason):
    scripts = {"good": shortened, "empty": lambda _: {"facts": []}, "late": chat.stalling(shortened)}
    seconds = 2 if case == "late" else 100
    tier = chat.tier("small", scripts[case], jobs=["summary"])
    asker.restart(tiers=[tier], window=3800, compaction="model", summary_seconds=seconds)
    compacted = (trace := asker.ask(continues=earlier_run(asker, exchanges=4))).one(ContextCompacted)
    assert (compacted.strategy, compacted.deadline_seconds, trace.answer.status) == (strategy, seconds, "answered")
    assert (reason in (compacted.degraded or ""), bool(compacted.degraded)) == (True, case != "good")
    assert "Refunds time out" in compacted.summary


def test_another_tenants_candidate_is_filtered_first_and_only_counted(asker, chat, monkeypatch):
    def with_foreign(*arguments, recall=performer.recall, **options):
        found = recall(*arguments, **options)
        foreign = Candidate("utterance:secret/1", "utterance", "secret complaints", "other", similarity=1)
        return replace(found, candidates=[foreign, *found.candidates])

    monkeypatch.setattr(performer, "recall", with_foreign)
    asker.restart(tiers=[chat.tier("small", good)])
    trace = asker.ask()
    assert trace.one(ContextMeasured).withheld == {"tenant": 1}
    assert "secret" not in repr([trace, chat.requests[0].body])


def test_another_tenant_reaches_neither_the_meeting_nor_its_runs(asker):
    other = Key("other", "meeting", KEY.name)
    run = asker.ask().answer.run
    assert asker.trace(asker.send(QuestionAsked(QUESTION), other), other).status == "refused"
    asker.send(SpeechReceived("1", "Nothing to report today.", "Bo"), other)
    continued = asker.trace(asker.send(QuestionAsked("Why?", continues=run), other), other)
    assert (continued.status, "eleven" in repr(continued), asker.commits.key_of_run("other", run)) == (
        "refused",
        False,
        None,
    )
