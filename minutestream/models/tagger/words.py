"""A window's tokens as spoken words: where a span may start and end, and what it says."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from minutestream.language.fillers import blank_noise_marks
from minutestream.language.sentences import ends_sentence
from minutestream.language.text import HAN, join
from minutestream.models.tagger.tokens import Speech, Window
from minutestream.models.vectors import Vectors

Flags = NDArray[np.bool_]

# What a span's score is multiplied by for each full stop or change of speaker within it. Without this, the best start
# and the best end may belong to two different lines.
CROSSING = 0.15
LIKELY_STARTS = 12  # that are tried for a span

_MARKS = ".,;:!?)”，。；：！？）」"
_DIGIT = r"[\d零一二三四五六七八九十百千万萬亿億两兩]"
_LETTER = rf"[^\W{HAN}]"
# What is never cut: a word, a name such as node.js, an address, and a number with its sign, groups and unit mark.
_WHOLE = re.compile(
    rf"[$€£¥#+-]?(?:{_LETTER}|{_DIGIT})+(?:(?:['’.@:/&+-]+|(?<=\d)[, ](?=\d))(?:{_LETTER}|{_DIGIT})+)*[%+#]*|[{HAN}]"
)


class Words:
    def __init__(self, window: Window, utterances: Sequence[Speech]) -> None:
        self._window, self._ids = window, np.array([token.id for token in window.tokens])
        self._utterance_of = [window.sentences[sentence].utterance for sentence in window.sentence_of]
        self._texts: dict[int, str] = {}
        starts, ends = set[tuple[int, int]](), set[tuple[int, int]]()
        for place, tokens in groupby(zip(self._utterance_of, window.tokens, strict=True), lambda pair: pair[0]):
            own, text = [token for _, token in tokens], blank_noise_marks(utterances[place].text)
            self._texts[place] = text
            for word in _WHOLE.finditer(text, own[0].start, own[-1].end):
                starts.add((place, word.start()))
                ends.add((place, word.end()))
        breaks = [not self._runs_on(sentence) for sentence in range(len(window.sentences) - 1)]
        self._stops = np.cumsum([0, *breaks])[window.sentence_of]
        placed = list(zip(self._utterance_of, window.tokens, strict=True))
        self._can_start = np.array(
            [token.end > token.start and (place, token.start) in starts for place, token in placed]
        )
        # A token may hold the punctuation after its word too, as "17." does.
        last_ends = (token.start + len(self._texts[p][token.start : token.end].rstrip(_MARKS)) for p, token in placed)
        self._can_end = np.array(
            [end > token.start and (place, end) in ends for (place, token), end in zip(placed, last_ends, strict=True)]
        )

    def best_span(
        self, starts: Vectors, ends: Vectors, longest: int, *, within_sentence: bool = False
    ) -> tuple[range, float]:
        """The whole words with the highest product of the scores of their first and last token, and that product."""
        starts, ends = starts * self._can_start, ends * self._can_end
        firsts = np.argsort(-starts, kind="stable")[:LIKELY_STARTS]
        lasts = np.minimum(firsts[:, None] + np.arange(longest), len(starts) - 1)
        crossed = self._stops[lasts] - self._stops[firsts, None]
        scores = starts[firsts, None] * ends[lasts] * (0.0 if within_sentence else CROSSING) ** crossed
        row, step = divmod(int(scores.argmax()), longest)
        return range(int(firsts[row]), int(lasts[row, step]) + 1), float(scores.max())

    def mentions(self, span: range) -> list[range]:
        """Each place in the window where the span's words are said, its own included."""
        firsts = np.flatnonzero((sliding_window_view(self._ids, len(span)) == self._ids[span]).all(axis=1)).tolist()
        same = (range(first, first + len(span)) for first in firsts)
        return [other for other in same if other == span or (self._can_start[other[0]] and self._can_end[other[-1]])]

    def turn_of(self, sentence: int) -> Flags:
        """For each token, whether it is in the same turn as the sentence."""
        speakers = [said.speaker for said in self._window.sentences]
        turns = np.cumsum([0, *(one != other for one, other in pairwise(speakers))])
        return np.asarray(turns[self._window.sentence_of] == turns[sentence])

    def tokens_of(self, sentence: int) -> range:
        first = int(self._window.markers[sentence])
        return range(first, first + len(self._window.sentences[sentence].tokens))

    def whole_sentence(self, sentence: int) -> str:
        """Also what runs on from the line before it, or into the next."""
        return self.text(range(*self._sentence_around(self.tokens_of(sentence))))

    def rest_of_sentence(self, span: range) -> tuple[str, str]:
        """What the speaker says before and after the span, as far as the sentence goes. It may cross lines."""
        first, end = self._sentence_around(span)
        return self.text(range(first, span.start)), self.text(range(span.stop, end))

    def widened(self, span: range, before: int, after: int) -> range:
        """By so many characters of the rest of its sentence on each side."""
        first, end = self._sentence_around(span)
        start, stop = span.start, span.stop
        while start > first and (len(self.text(range(start, span.start))) < before or not self._can_start[start]):
            start -= 1
        while stop < end and (len(self.text(range(span.stop, stop))) < after or not self._can_end[stop - 1]):
            stop += 1
        return range(start, stop)

    def wider(self, span: range) -> list[range]:
        """The span from the start of its sentence, to its end, and both; and with its speaker's sentence before."""
        first, last = (int(self._window.sentence_of[token]) for token in (span.start, span.stop - 1))
        start, stop = self.tokens_of(first).start + 1, self.tokens_of(last).stop
        stop = 1 + max(token for token in range(span.stop - 1, stop) if self._can_end[token] or token < span.stop)
        spans = [range(start, span.stop), range(span.start, stop), range(start, stop)]
        if first > 0 and self._window.sentences[first - 1].speaker == self._window.sentences[first].speaker:
            spans.append(range(self.tokens_of(first - 1).start + 1, span.stop))
        return [other for other in dict.fromkeys(spans) if len(other) > len(span) + 2]

    def runs(self, span: range, flags: Flags) -> Iterator[tuple[bool, range]]:
        """The span in runs of whole words that have one flag. A word has that of its first token."""
        edges = [span.start, *(token for token in span[1:] if self._can_start[token]), span.stop]
        for flag, words in groupby(pairwise(edges), lambda word: bool(flags[word[0]])):
            run = list(words)
            yield flag, range(run[0][0], run[-1][1])

    def text(self, span: range) -> str:
        pieces = []
        for place, group in groupby(span, self._utterance_of.__getitem__):
            tokens = [self._window.tokens[token] for token in group]
            pieces.append(" ".join(self._texts[place][tokens[0].start : tokens[-1].end].split()))
        return join(pieces)

    def excerpt(self, tokens: Sequence[int]) -> list[str]:
        """The text of each unbroken run of the tokens."""
        runs = (list(run) for _, run in groupby(enumerate(tokens), lambda pair: pair[1] - pair[0]))
        return [self.text(range(run[0][1], run[-1][1] + 1)) for run in runs]

    def _sentence_around(self, span: range) -> tuple[int, int]:
        sentences = self._window.sentences
        first, last = int(self._window.sentence_of[span.start]), int(self._window.sentence_of[span.stop - 1])
        if first > 0 and self._runs_on(first - 1):
            first -= 1
        if last + 1 < len(sentences) and self._runs_on(last):
            last += 1
        return self.tokens_of(first).start, self.tokens_of(last).stop

    def _runs_on(self, sentence: int) -> bool:
        said, following = self._window.sentences[sentence : sentence + 2]
        return said.speaker == following.speaker and not ends_sentence(self.text(self.tokens_of(sentence)))
