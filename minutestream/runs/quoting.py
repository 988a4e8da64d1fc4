"""The extractive tier: it answers by quoting the package, so it can miss the point but cannot invent."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from minutestream.context.candidates import Candidate
from minutestream.language.asking import Asked
from minutestream.language.text import language_of
from minutestream.language.wording import as_statement
from minutestream.render.answers import WORDINGS
from minutestream.runs.archive import Meeting
from minutestream.runs.recall import Found
from minutestream.schemas.outputs import ActionRecorded, DecisionRecorded
from minutestream.schemas.runs import AnswerStatus

ANSWERABLE = 0.5  # the likelihood that the answer is in the package
WORTH_QUOTING = 0.1  # of the best one's likelihood
MOST_QUOTES = 3


class Reply(NamedTuple):
    status: AnswerStatus
    text: str
    evidence: tuple[str, ...] = ()
    confidence: float | None = None


class _Line(NamedTuple):
    text: str
    evidence: tuple[str, ...]
    is_note: bool = False


def quote(meeting: Meeting, asked: Asked, found: Found, selected: Sequence[Candidate]) -> Reply:
    if asked.listing:
        return _listing(meeting, asked, found, selected)
    likelihood = likelihood_in(found, selected)
    if likelihood < ANSWERABLE:
        return Reply("not_found", WORDINGS[language_of(asked.text)].not_found(meeting.minutes), (), 1 - likelihood)
    lines = list(dict.fromkeys(_lines(meeting, asked, found, selected)))
    evidence = dict.fromkeys(
        source for line in sorted(lines, key=lambda line: line.is_note) for source in line.evidence
    )
    return Reply("answered", "\n".join(line.text for line in lines), tuple(evidence), likelihood)


def likelihood_in(found: Found, selected: Sequence[Candidate]) -> float:
    seen = {source for candidate in selected if candidate.found_by != "conversation" for source in candidate.sources}
    return min(1.0, sum(hit.likelihood for name, hit in found.hits.items() if name in seen))


def _lines(meeting: Meeting, asked: Asked, found: Found, selected: Sequence[Candidate]) -> Iterator[_Line]:
    wordings = WORDINGS[language_of(asked.text)]
    relevant = sorted((c for c in selected if c.similarity > 0), key=lambda candidate: -candidate.score)
    quotable = [candidate for candidate in relevant if candidate.kind == "utterance"] or relevant
    chosen = [c for c in quotable if c.similarity >= WORTH_QUOTING * quotable[0].similarity][:MOST_QUOTES]
    items = [found.entries[candidate.id] for candidate in selected if candidate.id in found.entries]
    for candidate in chosen:
        if candidate.kind != "utterance":
            yield _Line(candidate.text, candidate.sources[:1])
            continue
        said = meeting.by_evidence[candidate.id]
        yield _Line(wordings.quote(said, as_statement(found.hits[candidate.id].quote)), candidate.sources)
        # Words alone can mislead: the task may have gone to someone else, and the decision may no longer stand.
        for item in (item for item in items if candidate.id in item.evidence):
            if isinstance(item, ActionRecorded) and candidate is chosen[0] and (item.owner or item.due_text):
                yield _Line(wordings.task_note.format(wordings.entry(item)), item.evidence, is_note=True)
            elif isinstance(item, DecisionRecorded) and item.status == "superseded":
                later = [d for d in items if isinstance(d, DecisionRecorded) and d.id == item.replaced_by]
                yield from (_Line(wordings.reversal_note.format(d.text), d.evidence[:1]) for d in later)


def _listing(meeting: Meeting, asked: Asked, found: Found, selected: Sequence[Candidate]) -> Reply:
    wordings, minutes = WORDINGS[language_of(asked.text)], meeting.minutes
    if asked.listing == "speakers" and minutes.speakers:
        firsts = {utterance.speaker: meeting.cite(utterance) for utterance in reversed(meeting.said)}
        return Reply("answered", wordings.spoke(minutes.speakers), tuple(firsts[name] for name in minutes.speakers))
    listed = [candidate for candidate in selected if candidate.id in found.entries]
    lines = [_Line(f"- {wordings.entry(found.entries[c.id])}", c.sources[:1]) for c in listed]
    if asked.listing == "overview" and minutes.open_topic:
        latest = [meeting.by_evidence[candidate.id] for candidate in selected if candidate.kind == "utterance"]
        lines += [_Line(wordings.quote(said, said.text[:300]), (meeting.cite(said),)) for said in latest]
    if not lines:
        return Reply("not_found", wordings.none_listed)
    left_out = sum(candidate.id in found.entries for candidate in found.candidates) - len(listed)
    text = "\n".join([line.text for line in lines] + [wordings.more.format(left_out)] * bool(left_out))
    return Reply("answered", text, tuple(dict.fromkeys(source for line in lines for source in line.evidence)))
