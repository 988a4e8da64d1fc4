"""Whether a draft still applies, and its overview."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from minutestream.agents.ledger import revised, with_edits_of
from minutestream.agents.minutes.drafts.items import adopted_items
from minutestream.agents.minutes.drafts.topics import adopted_topics
from minutestream.agents.notes import Notes
from minutestream.agents.talk import digest_of
from minutestream.language.text import join
from minutestream.models.heads import Heads
from minutestream.privacy.masking import masked_kinds, restore
from minutestream.schemas.drafts import DraftEntry, MinutesProposed
from minutestream.schemas.outputs import (
    OVERVIEW,
    Output,
    OverviewRecorded,
)

AROUND = 20  # utterances


def adopted(heads: Heads, state: Notes, proposal: MinutesProposed) -> Iterator[Output]:
    """Nothing, if the speech was corrected meanwhile, or a topic's draft comes after that of the whole meeting."""
    span = range(proposal.first_position, proposal.last_position + 1)
    is_late = proposal.topic and state.overview and span.start <= state.overview.last_position
    if is_late or digest_of(state.talk.utterances[span.start : span.stop]) != proposal.basis:
        return
    entries = [_unmasked(state, entry) for entry in proposal.entries]
    yield from adopted_items(state, proposal, span, entries)
    if any(entry.kind == "topic" for entry in entries):
        yield from adopted_topics(heads, state, proposal.writer, span, entries)
    if proposal.topic is None:
        yield from _overview(state, proposal, [e for e in entries if e.kind == "overview" and not e.doubt])


def _unmasked(state: Notes, entry: DraftEntry) -> DraftEntry:
    """A writer sees "[email]". Readers of the minutes may read the transcript, and so get the address."""
    if not masked_kinds(f"{entry.text} {entry.owner}"):
        return entry
    # With the talk around, so that a value which could be either of two stays masked.
    spans = (
        state.talk.utterances[max(0, u.position - AROUND) : u.position + AROUND] for u in state.cited(entry.evidence)
    )
    originals = [text for span in spans for said in span for text in (said.text, said.speaker or "")]
    return replace(entry, text=restore(entry.text, originals), owner=entry.owner and restore(entry.owner, originals))


def _overview(state: Notes, proposal: MinutesProposed, sentences: Sequence[DraftEntry]) -> Iterator[Output]:
    overview = OverviewRecorded(
        id=OVERVIEW,
        revision=1,
        text=join(sentence.text for sentence in sentences),
        evidence=tuple(dict.fromkeys(line for sentence in sentences for line in sentence.evidence)),
        language=proposal.language,
        last_position=proposal.last_position,
        worded_by=proposal.writer,
    )
    yield from revised(state.overview, with_edits_of(state.overview, overview)) if state.overview else [overview]
