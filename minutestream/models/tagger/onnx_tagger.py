"""The shipped tagger, run by ONNX Runtime in 8-bit integers."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from minutestream.models.network import sigmoid
from minutestream.models.tagger.decoding import Decoder
from minutestream.models.tagger.outputs import Tag, segment_of
from minutestream.models.tagger.predictions import Predictions
from minutestream.models.tagger.protocol import Passage
from minutestream.models.tagger.tokens import (
    MOST_TOKENS,
    Indexes,
    TokenizedSentence,
    Window,
    attention_bias,
    fitting,
    positions,
    tokenize,
    tokenize_line,
)
from minutestream.models.token_table import TokenTable
from minutestream.models.vectors import Vectors
from minutestream.schemas.tags import LineKind, SpeechTagged, TaggedLine

FOLDER = Path(__file__).parent.parent / "weights"
BEFORE, AFTER = 120, 72  # tokens of context
NO_START = -9.0  # log odds, for an utterance without words


class OnnxTagger:
    def __init__(self, table: Callable[[], TokenTable], folder: Path = FOLDER) -> None:
        self._table, self._folder = table, folder

    def tag(self, passage: Passage) -> SpeechTagged:
        utterances = [*passage.before, *passage.stride, *passage.after]
        stride = range(len(passage.before), len(passage.before) + len(passage.stride))
        sentences = tokenize(self._table().tokenizer, utterances)
        starts: dict[int, float] = {}
        lines: list[TaggedLine] = []
        for window, wanted in _windows(sentences, stride):
            outputs = self._outputs([token.id for token in window.tokens], window.speaker_of, window.sentence_of)
            predictions = Predictions(window, outputs, _load(self._folder).weights, utterances)
            lines += Decoder(predictions, passage.speakers, self.clarity).lines(wanted)
            for sentence in wanted:
                start = float(predictions.sentence_logits[sentence, Tag.TOPIC_START])
                starts.setdefault(window.sentences[sentence].utterance, start)
        odds = tuple(round(starts.get(place, NO_START), 2) for place in stride)
        return SpeechTagged(passage.stride[0].position, passage.stride[-1].position, odds, tuple(lines))

    def clarity(self, kind: LineKind, text: str) -> float:
        """The probability that a reader who was not there understands the line, and would keep it."""
        ids = tokenize_line(self._table().tokenizer, text)
        logits = self._outputs(ids, np.full(len(ids), segment_of(kind)), np.zeros(len(ids), np.int64))[
            :, Tag.READS_ALONE
        ]
        return float(sigmoid((logits[0] + logits.mean()) / 2))

    def _outputs(self, ids: list[int], segments: Indexes, sentence_of: Indexes) -> Vectors:
        network = _load(self._folder)
        weights = network.weights
        rows = self._table().embed(ids) + weights["positions"][positions(sentence_of)] + weights["segments"][segments]
        last_layer = network.session.run(
            None, {"tokens": rows[None], "attention_bias": attention_bias(sentence_of)[None]}
        )[0][0]
        return np.asarray(last_layer @ weights["output_weight"].T + weights["output_bias"])


class _Network:
    def __init__(self, folder: Path) -> None:
        from minutestream.models.int8_model import session_for

        self.session = session_for((folder / "tagger.onnx").read_bytes())
        self.weights = {
            name: array.astype(np.float32) for name, array in load_file(folder / "tagger.safetensors").items()
        }


_loading, _cached_network = threading.Lock(), cache(_Network)


def _load(folder: Path) -> _Network:
    with _loading:
        return _cached_network(folder)


def _windows(sentences: Sequence[TokenizedSentence], stride: range) -> Iterator[tuple[Window, range]]:
    """Each with the sentences that are tagged in it. A long stride is shared out evenly among several."""
    own = [place for place, sentence in enumerate(sentences) if sentence.utterance in stride]
    if not own:
        return
    ends = np.cumsum([len(sentences[place].tokens) for place in own])
    count = -(-ends[-1] // (MOST_TOKENS - BEFORE - AFTER + 40))
    for _, group in groupby(zip(own, ends, strict=True), lambda pair: (pair[1] - 1) * count // ends[-1]):
        places = [place for place, _ in group]
        first, end = places[0], places[-1] + 1
        room = MOST_TOKENS - sum(len(sentence.tokens) for sentence in sentences[first:end])
        after = fitting(sentences[end : end + AFTER], min(AFTER + 30, room // 2))
        room -= sum(len(sentence.tokens) for sentence in sentences[end : end + after])
        before = fitting(sentences[max(0, first - BEFORE) : first][::-1], min(BEFORE + 30, room))
        yield Window(sentences[first - before : end + after]), range(before, before + end - first)
