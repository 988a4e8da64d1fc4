"""A run's state as a versioned checkpoint, and the rule by which one follows another."""

import hashlib
from typing import Literal

from pydantic import TypeAdapter

from minutestream.context.conversation import Conversation
from minutestream.schemas.runs import CheckpointSaved, Stage

Verdict = Literal["new", "repeat", "conflict", "stale"]

_CONVERSATION = TypeAdapter(Conversation)


def checkpoint_of(run: str, version: int, stage: Stage, conversation: Conversation) -> CheckpointSaved:
    content = _CONVERSATION.dump_json(conversation)
    digest = hashlib.sha256(stage.encode() + content).hexdigest()[:16]
    return CheckpointSaved(run, version, stage, digest, content.decode())


def conversation_in(checkpoint: CheckpointSaved) -> Conversation:
    return _CONVERSATION.validate_json(checkpoint.content)


def judge(stored: CheckpointSaved | None, offered: CheckpointSaved) -> Verdict:
    """Only a new one is stored."""
    if stored is None or offered.version > stored.version:
        return "new"
    if offered.version < stored.version:
        return "stale"
    return "repeat" if offered.digest == stored.digest else "conflict"
