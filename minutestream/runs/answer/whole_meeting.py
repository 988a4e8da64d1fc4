"""A chat model answers a question about a whole meeting, from its minutes and as much of its speech as fits."""

from collections.abc import Sequence
from dataclasses import replace

from minutestream.context.candidates import Candidate
from minutestream.context.package import Brief
from minutestream.language.text import Language, count_words, join
from minutestream.models.llm.chat import ChatModel
from minutestream.models.llm.protocol import CallError
from minutestream.privacy.masking import mask
from minutestream.runs.archive import Meeting
from minutestream.runs.cascade import Outcome
from minutestream.runs.journal import Journal
from minutestream.runs.quoting import Reply
from minutestream.runs.write import prompts
from minutestream.runs.write.calls import Calls, entry_of
from minutestream.runs.write.checker import Checker, check_is_trusted
from minutestream.runs.write.run import entries_of
from minutestream.runs.write.transcript import Transcript
from minutestream.schemas.drafts import DraftEntry

MOST_SENTENCES = 30
LAST_TURNS = 4


def answer_of_whole(
    models: Sequence[ChatModel],
    journal: Journal,
    meeting: Meeting,
    goal: str,
    language: Language,
    conversation: Sequence[Candidate],
) -> Outcome[Reply]:
    """Each sentence passes the checks of an entry in the minutes, or is left out. No sentence is no result."""
    transcript, failures = Transcript(meeting), []
    for model in (model for model in models if "answer" in model.tier.jobs):
        try:
            calls = Calls(model, journal, transcript, language, job="answer")
            brief = Brief(prompts.ANSWER, goal)
            shown = calls.within(calls.room(brief), _ranked(transcript, conversation))
            sentences = calls.ask(brief, shown, prompts.Answer).claims[:MOST_SENTENCES]
            citable = [line for line in shown if line.found_by != "conversation"]
            checker = Checker(calls, entries_of(meeting.minutes, only_edited=True))
            entries = checker.grounding.checked([entry_of("overview", s.text, s.cites, citable) for s in sentences])
            check_is_trusted(entries := checker.judged(entries), model.tier.confidence)
        except CallError as error:
            failures.append(f"{model.tier.name}: {mask(str(error))}")
        else:
            passed = [entry for entry in entries if not entry.doubt]
            evidence = tuple(dict.fromkeys(entry.evidence[0] for entry in passed))
            reply = Reply("answered", join(entry.text for entry in passed), evidence)
            return Outcome(model.tier.name, reply, "") if passed else Outcome(None, None, "")
    return Outcome(None, None, "; ".join(failures))


def _ranked(transcript: Transcript, conversation: Sequence[Candidate]) -> list[Candidate]:
    """The minutes, the last turns, the lines that the minutes cite, and then the rest of the speech, longest first."""
    minutes = transcript.meeting.minutes
    entries = entries_of(minutes)
    for topic in minutes.topics:
        entries.append(DraftEntry("topic", topic.title, (topic.first,)))
        entries += [DraftEntry("point", point.text, point.evidence) for point in topic.points]
        entries += [DraftEntry("summary", topic.summary, topic.evidence)] if topic.summary and not topic.points else []
    lines = [transcript.entry_line(n, e, ("status", e.status)) for n, e in enumerate(entries, transcript.first_entry)]
    latest = [turn for turn in conversation if not turn.call][-LAST_TURNS:]
    turns = [replace(turn, number=n) for n, turn in enumerate(latest, transcript.first_entry + len(lines))]
    cited = {position for entry in entries for position in transcript.positions_of(entry.evidence)}
    order = sorted(transcript.whole, key=lambda p: (p not in cited, -count_words(transcript.said[p].text)))
    return [*lines, *turns, *transcript.lines(order)]
