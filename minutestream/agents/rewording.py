"""Take a chat model's wordings into the minutes, and keep them for as long as the words that they rest on stand."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from minutestream.agents.ledger import Entry, Ledger, revised, with_due_date, with_edits_of
from minutestream.agents.notes import Notes
from minutestream.agents.talk import digest_of
from minutestream.language.vocabulary import content_words
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    ItemRecorded,
    ItemWithdrawn,
    Output,
    SuggestionRecorded,
    TopicSummarised,
)
from minutestream.schemas.runs import RewriteProposed, Wording


def reworded(state: Notes, proposal: RewriteProposed) -> Iterator[Output]:
    """Nothing, if the topic was corrected while the model read it."""
    topic, numbering = state.topics[proposal.topic], state.ledger.copy()
    if digest_of(state.said_in(topic)) != proposal.basis:
        return
    for wording in proposal.wordings:
        if wording.kind == "topic":
            changes: dict[str, Any] = {"title": wording.title, "summary": wording.text, "evidence": wording.evidence}
            changes["points"] = ()
            yield from _with(topic, proposal.tier, changes)
        elif wording.id in state.ledger.items:
            yield from _with(state.ledger.items[wording.id].record, proposal.tier, {"text": wording.text})
        elif wording.id is None and not _is_listed(wording, numbering):
            numbering.put(state.item_of(added := _added(state, numbering, wording, proposal.tier)))
            yield added
            for item in state.ledger.of(SuggestionRecorded):
                if item.record.status == "open" and item.record.evidence[0] == added.evidence[0]:
                    yield from revised(item.record, replace(item.record, status="withdrawn"))


def keeping_wordings(state: Notes, derived: Iterable[Output]) -> Iterator[Output]:
    """What was derived again, less what would only undo a model's wording or take back an item that it found."""
    for output in derived:
        if not isinstance(output, ItemRecorded | TopicSummarised | ItemWithdrawn) or output.id not in state.worded:
            yield output
            continue
        before = state.topics.get(output.id) or state.ledger.items[output.id].record
        if digest_of(state.cited(before.evidence)) != state.worded[output.id]:
            yield output if isinstance(output, ItemWithdrawn) else replace(output, worded_by=None)
        elif not isinstance(output, ItemWithdrawn):
            names = ("title", "summary", "evidence", "points") if isinstance(output, TopicSummarised) else ("text",)
            kept = replace(output, **{name: getattr(before, name) for name in (*names, "worded_by")})
            yield from [kept] * (replace(kept, revision=before.revision) != before)


def _with(before: Entry, tier: str, changes: dict[str, Any]) -> Iterator[Entry]:
    worded: dict[str, Any] = {"worded_by": tier}
    if (after := with_edits_of(before, replace(before, **changes))) != before:
        yield from revised(before, replace(after, **worded))


def _is_listed(wording: Wording, ledger: Ledger) -> bool:
    """One that a person has removed counts too. A line that is only taken for a reply may state an item of its own."""
    line, words = wording.evidence[0], content_words(wording.text)
    cited = (item.record for item in ledger.items.values() if line in item.record.evidence)
    records = (record for record in cited if not isinstance(record, SuggestionRecorded) or record.status == "dismissed")
    return any(record.evidence[0] == line or words & content_words(record.text) for record in records)


def _added(state: Notes, numbering: Ledger, wording: Wording, tier: str) -> ItemRecorded:
    said = state.cited(wording.evidence)[0]
    source = (said.speaker, said.start, wording.evidence)
    if wording.kind == "decision":
        name = numbering.next_id(DecisionRecorded)
        return DecisionRecorded(name, 1, wording.text, "standing", *source, worded_by=tier)
    name = numbering.next_id(ActionRecorded)
    task = ActionRecorded(name, 1, wording.text, wording.owner, None, wording.due_text, *source, worded_by=tier)
    return with_due_date(task, state.date)
