"""The one stage of a batch that runs the encoder, for the new and revised utterances of all its meetings."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from minutestream.language.sentences import split_sentences
from minutestream.models.encoder import Encoder
from minutestream.models.vectors import pack
from minutestream.schemas.events import Event
from minutestream.schemas.outputs import UtteranceEncoded, UtteranceRecorded, UtteranceRevised

PORTION = 300  # sentences. The agents work on one portion while the next is encoded; a smaller one batches badly

Worded = UtteranceRecorded | UtteranceRevised


def with_vectors(events: Sequence[Event], encoder: Encoder) -> Iterator[Event]:
    """The events, each utterance followed by its vectors."""
    sentences = {e.id: split_sentences(e.body.text) for e in events if isinstance(e.body, Worded)}
    coming = _encoded(list(dict.fromkeys(text for texts in sentences.values() for text in texts)), encoder)
    vectors: dict[str, bytes] = {}
    for event in events:
        yield event
        if isinstance(event.body, Worded):
            texts, is_revision = tuple(sentences[event.id]), isinstance(event.body, UtteranceRevised)
            while not all(text in vectors for text in texts):
                vectors |= next(coming)
            packed = b"".join(vectors[text] for text in texts)
            yield event.leads_to(UtteranceEncoded(event.body.id, encoder.id, texts, packed, is_revision))


def _encoded(texts: Sequence[str], encoder: Encoder) -> Iterator[dict[str, bytes]]:
    portions = [texts[start : start + PORTION] for start in range(0, len(texts), PORTION)]
    with ThreadPoolExecutor(1) as ahead:
        for portion, vectors in zip(portions, ahead.map(encoder.encode, portions), strict=True):
            yield dict(zip(portion, map(pack, vectors), strict=True))
