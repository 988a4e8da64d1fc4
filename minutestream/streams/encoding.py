"""The one stage of a batch that runs the encoder: once, for the new and revised utterances of all its meetings."""

from collections.abc import Sequence

from minutestream.language.sentences import split_sentences
from minutestream.models.encoder import Encoder
from minutestream.models.vectors import pack
from minutestream.schemas.events import Event
from minutestream.schemas.outputs import UtteranceEncoded, UtteranceRecorded, UtteranceRevised

Worded = UtteranceRecorded | UtteranceRevised


def with_vectors(events: Sequence[Event], encoder: Encoder) -> list[Event]:
    """The events, each utterance followed by its vectors."""
    sentences = {e.id: split_sentences(e.body.text) for e in events if isinstance(e.body, Worded)}
    distinct = list(dict.fromkeys(text for texts in sentences.values() for text in texts))
    vectors = dict(zip(distinct, map(pack, encoder.encode(distinct)), strict=True)) if distinct else {}
    result = []
    for event in events:
        result.append(event)
        if isinstance(event.body, Worded):
            texts, is_revision = tuple(sentences[event.id]), isinstance(event.body, UtteranceRevised)
            packed = b"".join(vectors[text] for text in texts)
            result.append(event.leads_to(UtteranceEncoded(event.body.id, encoder.id, texts, packed, is_revision)))
    return result
