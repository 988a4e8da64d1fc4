"""A person's changes to the minutes themselves."""

from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any, Literal, get_args

from minutestream.agents.ledger import Entry, revised, with_due_date
from minutestream.agents.notes import Notes
from minutestream.errors import InputError
from minutestream.language.deadlines import resolve
from minutestream.schemas.corrections import (
    Correction,
    ItemAdded,
    ItemEdited,
    ItemRemoved,
    ItemRestored,
    SpeakerRenamed,
    SuggestionAccepted,
)
from minutestream.schemas.outputs import (
    OVERVIEW,
    ActionRecorded,
    DecisionRecorded,
    ItemRecorded,
    ItemWithdrawn,
    Output,
    QuestionRecorded,
    SuggestionRecorded,
    TopicSummarised,
)

Verdict = Literal["open", "accepted", "dismissed"]


def decide(state: Notes, correction: Correction) -> list[Output]:
    match correction:
        case ItemEdited(item=name):
            before = (state.overview if name == OVERVIEW else state.topics.get(name)) or _item(state, name)
            return list(revised(before, _edited(state, before, correction)))
        case ItemAdded():
            return _added(state, correction)
        case SuggestionAccepted():
            return _accepted(state, correction)
        case ItemRemoved(item=name) if name.startswith("S"):
            return list(_settled(_suggestion(state, name, "dismissed"), "dismissed"))
        case ItemRemoved(item=name) if name == OVERVIEW and state.overview:
            return list(revised(state.overview, replace(state.overview, text="", evidence=(), edited=("text",))))
        case ItemRemoved(item=name) if name not in state.removed:
            return [*_standing_again(state, name), ItemWithdrawn(name, _item(state, name).revision + 1)]
        case ItemRestored(item=name) if name.startswith("S"):
            return list(_settled(_suggestion(state, name, "open"), "open"))
        case ItemRestored(item=name):
            return list(_restored(state, name))
        case SpeakerRenamed():
            return list(_owners_renamed(state, correction))
    return []


def _item(state: Notes, name: str) -> ItemRecorded:
    if name not in state.ledger.items or name in state.removed:
        raise InputError(f"meeting {state.meeting!r} has no decision, task or question {name!r}.")
    if isinstance(record := state.ledger.items[name].record, SuggestionRecorded):
        raise InputError(f"{name} is a suggestion. Accept it, with any changes, or remove it.")
    return record


def _suggestion(state: Notes, name: str, status: Verdict) -> SuggestionRecorded:
    """One that can be given this status. A dismissed one can still be accepted."""
    record = state.ledger.items[name].record if name in state.ledger.items else None
    if not isinstance(record, SuggestionRecorded) or record.status == "withdrawn":
        raise InputError(f"meeting {state.meeting!r} has no suggestion {name!r}.")
    if record.status == "accepted" and status != "accepted":
        raise InputError(f"{name} was accepted. Remove the decision or task that it became.")
    return record


def _settled(suggestion: SuggestionRecorded, status: Verdict) -> Iterator[SuggestionRecorded]:
    return revised(suggestion, replace(suggestion, status=status, edited=("status",)))


def _accepted(state: Notes, accepted: SuggestionAccepted) -> list[Output]:
    """Its status counts as set by a person, so that no agent withdraws it. Accepting twice adds it once."""
    suggestion = _suggestion(state, accepted.item, "accepted")
    if suggestion.status == "accepted":
        return []
    source = (suggestion.speaker, suggestion.start, suggestion.evidence)
    record: ActionRecorded | DecisionRecorded
    if (accepted.kind or suggestion.kind) == "task":
        name = state.ledger.next_id(ActionRecorded)
        task = ActionRecorded(name, 1, suggestion.text, suggestion.owner, None, suggestion.due_text, *source)
        record = with_due_date(task, state.date)
    else:
        record = DecisionRecorded(state.ledger.next_id(DecisionRecorded), 1, suggestion.text, "standing", *source)
    edit = ItemEdited("", accepted.text, accepted.owner, accepted.due, record.status)
    return [_edited(state, record, edit), *_settled(suggestion, "accepted")]


def _edited(state: Notes, before: Entry, edit: ItemEdited) -> Entry:
    text = "summary" if isinstance(before, TopicSummarised) else "text"
    given = {text: edit.text, "title": edit.title, "owner": edit.owner, "due_text": edit.due, "status": edit.status}
    changes: dict[str, Any] = {name: value or None for name, value in given.items() if value is not None}
    types = {field.name: field.type for field in fields(before) if (field.name, text) != ("status", "summary")}
    if lacking := [name.removesuffix("_text") for name in changes if name not in types]:
        raise InputError(f"{before.id} has no {lacking[0]} that could be set.")
    if edit.status and edit.status not in (statuses := get_args(types["status"])):
        raise InputError(f"the status of {before.id} is {' or '.join(statuses)}, not {edit.status}.")
    if edit.status == "standing":
        changes["replaced_by"] = None
    edited = tuple(sorted({*before.edited, *changes}))
    if "summary" in changes:
        changes["points"] = ()
    if edit.due is not None:
        changes["due"] = resolve(edit.due, state.date)
    return replace(before, edited=edited, **changes)


def _added(state: Notes, added: ItemAdded) -> list[Output]:
    """Adding the same twice adds it once, so that it is safe to try again."""
    if added.utterance and added.utterance not in state.talk.positions:
        raise InputError(f"the meeting has no utterance {added.utterance!r}.")
    said = state.talk.utterance(added.utterance) if added.utterance else None
    source = (said.speaker, said.start, tuple(state.setting.cite([said.id]))) if said else (None, None, ())
    blanks: dict[str, ItemRecorded] = {
        "decision": DecisionRecorded(state.ledger.next_id(DecisionRecorded), 1, "", "standing", *source),
        "task": ActionRecorded(state.ledger.next_id(ActionRecorded), 1, "", None, None, None, *source),
        "question": QuestionRecorded(state.ledger.next_id(QuestionRecorded), 1, "", *source),
    }
    record = _edited(state, blanks[added.kind], ItemEdited("", added.text, added.owner, added.due))
    standing = (item.record for name, item in state.ledger.items.items() if name not in state.removed)
    return [] if any(replace(known, id=record.id, revision=1) == record for known in standing) else [record]


def _restored(state: Notes, name: str) -> Iterator[ItemRecorded]:
    """It has missed the renames and the change of date since it was removed. Restoring twice changes nothing."""
    if name not in state.removed:
        _item(state, name)
        return
    record = state.ledger.items[name].record
    assert isinstance(record, ItemRecorded)
    speaker = next((said.speaker for said in state.cited(record.evidence)), None)
    record = replace(record, revision=record.revision + 2, speaker=speaker)  # the withdrawal took one
    if isinstance(record, ActionRecorded):
        record = replace(record, owner=state.setting.called(record.owner))
        record = record if "due_text" in record.edited else with_due_date(record, state.date)
    yield record
    for decision in (item.record for item in state.ledger.of(DecisionRecorded)):
        if state.successors.get(decision.id) == name and "status" not in decision.edited:
            yield from revised(decision, replace(decision, status="superseded", replaced_by=name))


def _standing_again(state: Notes, removed: str) -> Iterator[DecisionRecorded]:
    for item in state.ledger.of(DecisionRecorded):
        if item.record.replaced_by == removed:
            yield from revised(item.record, replace(item.record, status="standing", replaced_by=None))


def _owners_renamed(state: Notes, renamed: SpeakerRenamed) -> Iterator[ActionRecorded | SuggestionRecorded]:
    records = (item.record for item in state.ledger.items.values())
    tasks = [record for record in records if isinstance(record, ActionRecorded | SuggestionRecorded)]
    known = [*state.talk.speakers, *(task.owner for task in tasks if task.owner)]
    if renamed.speaker.casefold() not in map(str.casefold, known):
        spoken = {utterance.speaker for utterance in state.talk.utterances}  # the new name is already in the state
        present = (now for label, now in state.talk.speakers.items() if label != renamed.name or label in spoken)
        speakers = ", ".join(list(dict.fromkeys(present))[:20]) or "none"
        raise InputError(
            f"meeting {state.meeting!r} has no speaker or owner {renamed.speaker!r}. Speakers: {speakers}."
        )
    former, _, is_split = state.talk.names.latest
    others = set(state.talk.speakers.values()) - {former}
    for task in tasks:
        is_theirs = task.owner is not None and task.owner not in others and task.owner.casefold() == former.casefold()
        if is_theirs and (not is_split or _leaves_in_split(state, task, renamed.name)):
            yield from revised(task, replace(task, owner=renamed.name))


def _leaves_in_split(state: Notes, task: ActionRecorded | SuggestionRecorded, name: str) -> bool:
    """It was that speaker's before the merge, or of the merged speakers only that one has a word in it."""
    former, sources, _ = state.talk.names.latest
    speaking = {state.talk.source_of(said) for said in state.cited(task.evidence) if said.speaker == former}
    return name in state.former_owners[task.id] or (
        bool(speaking) and speaking <= sources and "owner" not in task.edited
    )
