"""What the pipeline asks of a tagger."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from minutestream.schemas.outputs import UtteranceRecorded
from minutestream.schemas.tags import SpeechTagged


class Passage(NamedTuple):
    """A stride of utterances to tag, with the talk around it."""

    before: Sequence[UtteranceRecorded]
    stride: Sequence[UtteranceRecorded]
    after: Sequence[UtteranceRecorded]
    speakers: Mapping[str, str]  # each name that a speaker has or has had, and their name now


class Tagger(Protocol):
    def tag(self, passage: Passage) -> SpeechTagged:
        """The result depends on the passage alone. Several threads may call this at once."""
