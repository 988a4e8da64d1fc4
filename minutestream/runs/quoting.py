"""The extractive tier: it answers by quoting the package, so it can miss the point but cannot invent."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from minutestream.context.candidates import Candidate
from minutestream.language.asking import Asked, Listing
from minutestream.language.wording import as_statement
from minutestream.render.answers import WORDINGS, Wordings
from minutestream.runs.archive import Meeting
from minutestream.runs.recall import Found
from minutestream.schemas.outputs import ActionRecorded, DecisionRecorded
from minutestream.schemas.runs import AnswerStatus

ANSWERABLE = 0.45  # the likelihood that the answer is in the package
NEAR_MISS = 0.25  # from which the closest is shown, though not as an answer
WORTH_QUOTING, DOUBTFUL = 0.1, 0.3  # of the best one's likelihood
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
    wordings = WORDINGS[asked.language]
    if asked.listing:
        return _listing(meeting, asked.listing, found, selected, wordings)
    likelihood = likelihood_in(found, selected)
    if likelihood < NEAR_MISS:
        return Reply("not_found", wordings.not_found(meeting.minutes), (), 1 - likelihood)
    lines = list(dict.fromkeys(_lines(meeting, found, selected, wordings, 1 if asked.is_brief else MOST_QUOTES)))
    if likelihood < ANSWERABLE:
        return Reply("not_found", wordings.near_miss.format(lines[0].text), (), 1 - likelihood)
    evidence = dict.fromkeys(
        source for line in sorted(lines, key=lambda line: line.is_note) for source in line.evidence
    )
    return Reply("answered", "\n".join(line.text for line in lines), tuple(evidence), likelihood)


def likelihood_in(found: Found, selected: Sequence[Candidate]) -> float:
    seen = {source for candidate in selected if candidate.found_by != "conversation" for source in candidate.sources}
    return min(1.0, sum(hit.likelihood for name, hit in found.hits.items() if name in seen))


def _lines(
    meeting: Meeting, found: Found, selected: Sequence[Candidate], wordings: Wordings, most: int
) -> Iterator[_Line]:
    relevant = sorted((c for c in selected if c.similarity > 0), key=lambda candidate: -candidate.score)
    quotable = [candidate for candidate in relevant if candidate.kind == "utterance"] or relevant
    best = quotable[0].similarity
    items = [found.entries[candidate.id] for candidate in selected if candidate.id in found.entries]
    for candidate in [c for c in quotable if c.similarity >= WORTH_QUOTING * best][:most]:
        if candidate.kind != "utterance":
            yield _Line(candidate.text, candidate.sources[:1])
            continue
        said = meeting.by_evidence[candidate.id]
        text = wordings.quote(said, as_statement(found.hits[candidate.id].quote), meeting.place_of(said))
        is_doubtful = candidate.similarity < DOUBTFUL * best
        yield _Line(wordings.perhaps.format(text) if is_doubtful else text, candidate.sources)
        # Words alone can mislead: the task may have gone to someone else, and the decision may no longer stand.
        for item in (item for item in items if candidate.id in item.evidence):
            if isinstance(item, ActionRecorded) and not is_doubtful and (item.owner or item.due_text):
                yield _Line(wordings.task_note.format(wordings.entry(item)), item.evidence, is_note=True)
            elif isinstance(item, DecisionRecorded) and item.status == "superseded":
                later = [d for d in items if isinstance(d, DecisionRecorded) and d.id == item.replaced_by]
                yield from (_Line(wordings.reversal_note.format(d.text), d.evidence[:1]) for d in later)


def _listing(
    meeting: Meeting, listing: Listing, found: Found, selected: Sequence[Candidate], wordings: Wordings
) -> Reply:
    minutes = meeting.minutes
    if listing == "speakers" and minutes.speakers:
        firsts = {utterance.speaker: meeting.cite(utterance) for utterance in reversed(meeting.said)}
        return Reply("answered", wordings.spoke(minutes.speakers), tuple(firsts[name] for name in minutes.speakers))
    listed = [candidate for candidate in selected if candidate.id in found.entries]
    lines = [_Line(f"- {wordings.entry(found.entries[c.id])}", c.sources[:1]) for c in listed]
    if listing == "overview" and minutes.open_topic:
        latest = [meeting.by_evidence[candidate.id] for candidate in selected if candidate.kind == "utterance"]
        lines += [_Line(wordings.quote(said, said.text[:300]), (meeting.cite(said),)) for said in latest]
    if not lines:
        return Reply("not_found", wordings.none_listed)
    left_out = sum(candidate.id in found.entries for candidate in found.candidates) - len(listed)
    text = "\n".join([line.text for line in lines] + [wordings.more.format(left_out)] * bool(left_out))
    return Reply("answered", text, tuple(dict.fromkeys(source for line in lines for source in line.evidence)))
