"""The phrases that could name a topic, and what the title head sees of each."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from minutestream.language.text import has_han, join
from minutestream.language.vocabulary import Word, words_of
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors, cosine

LONGEST = 4  # words in a phrase
MOST = 150  # phrases that are judged
UNSEEN = (0, 0)

# For each word, the training topics that said it, and those of them that had it in their title.
Lexicon = Mapping[str, Sequence[int]]

_DETERMINERS = frozenset("the a an our this that these those your my their new 的 个 这个 那个 一下".split())
_INTRODUCERS = frozenset("about on to is next now then and last so okay right 说 说说 聊 是 关于 讲 看".split())
_LINKS = frozenset(("of", "and", "的", "和"))


class Phrase(NamedTuple):
    keys: tuple[str, ...]
    text: str
    features: Vectors


class _Mention(NamedTuple):
    sentence: int
    words: Sequence[Word]
    before: Word
    after: Word


def phrases_of(sentences: Sequence[Sentence], speakers: Collection[str], lexicon: Lexicon) -> list[Phrase]:
    mentions: dict[tuple[str, ...], list[_Mention]] = {}
    for mention in _mentions(sentences):
        mentions.setdefault(tuple(word.key for word in mention.words), []).append(mention)
    topic = _Topic(sentences, speakers, lexicon)
    likeliest = sorted(mentions, key=lambda keys: -topic.promise(keys, mentions[keys]))[:MOST]
    return [
        Phrase(keys, join(word.text for word in mentions[keys][-1].words), topic.features(keys, mentions[keys]))
        for keys in likeliest
    ]


def _mentions(sentences: Sequence[Sentence]) -> Iterator[_Mention]:
    edge = Word(".", "x")
    for place, sentence in enumerate(sentences):
        words = (edge, *words_of(sentence.text), edge)
        for start in range(1, len(words)):
            for end in range(start + 1, start + LONGEST + 1):
                last = words[end - 1]
                if last.is_content:
                    yield _Mention(place, words[start:end], words[start - 1], words[end])
                elif end == start + 1 or last.key not in _LINKS:
                    break


class _Topic:
    def __init__(self, sentences: Sequence[Sentence], speakers: Collection[str], lexicon: Lexicon) -> None:
        self._sentences, self._lexicon = sentences, lexicon
        self._counts = Counter(word.key for sentence in sentences for word in words_of(sentence.text))
        self._names = " ".join(speakers).lower()
        whole = np.sum([sentence.vector * len(sentence.content) for sentence in sentences], axis=0)
        self._centrality = [cosine(sentence.vector, whole) for sentence in sentences]

    def promise(self, keys: tuple[str, ...], mentions: Sequence[_Mention]) -> float:
        return math.log(len(mentions)) + min(map(self._titleness, keys)) + len(keys) / 2 + (mentions[0].sentence < 3)

    def features(self, keys: tuple[str, ...], mentions: Sequence[_Mention]) -> Vectors:
        first, words = mentions[0], mentions[0].words
        content = [key for key in keys if key not in _LINKS]
        titleness = [self._titleness(key) for key in content]
        repeats = [math.log(self._counts[key]) for key in content]
        commonness = [math.log1p(self._lexicon.get(key, UNSEEN)[0]) / 3 for key in content]
        contexts = [
            (
                mention.before.key in _DETERMINERS,
                mention.before.key in _INTRODUCERS,
                mention.before.key in ("to", "i'll", "we", "you", "i", "can", "will"),
                mention.before.is_content,
                mention.after.is_content,
                mention.before.tag == "x",
                mention.after.tag == "x",
                mention.after.key in _DETERMINERS,
                self._centrality[mention.sentence],
            )
            for mention in mentions
        ]
        row = [
            *(f(values) for values in (titleness, repeats, commonness) for f in (min, max)),
            *(values[end] for values in (titleness, commonness) for end in (0, -1)),
            *np.mean(contexts, axis=0),
            *contexts[0],
            *(len(keys) == size for size in range(1, LONGEST + 1)),
            math.log(len(mentions)),
            math.log(len({self._sentences[mention.sentence].speaker for mention in mentions})),
            math.log(len(self._sentences)) / 3,
            math.log1p(first.sentence),
            first.sentence == 0,
            first.sentence / len(self._sentences),
            (mentions[-1].sentence - first.sentence) / len(self._sentences),
            len(content) < len(keys),
            has_han("".join(keys)),
            any(len(key) > 1 and key in self._names for key in content),
            any(word.tag in ("m", "t", "q", "f") or word.text[0].isdigit() or "'" in word.key for word in words),
            *(word.tag.startswith(tag) for word in (words[0], words[-1]) for tag in ("n", "vn", "v", "a")),
            *(len(word.text) == 1 for word in (words[0], words[-1])),
            *(key.endswith(ending) for key in (keys[0], keys[-1]) for ending in (("ed", "ly"), "ing")),
        ]
        return np.array(row, dtype=np.float32)

    def _titleness(self, key: str) -> float:
        """How much likelier than an unseen word this one is to be in the title of a topic that says it."""
        said, titled = self._lexicon.get(key, UNSEEN)
        return math.log((titled + 0.3) / (said + 3) / 0.1)
