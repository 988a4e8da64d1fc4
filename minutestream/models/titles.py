"""The phrases that could name a topic, and what the title head sees of each."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from minutestream.language.deadlines_en import MONTHS, WEEKDAYS
from minutestream.language.people import named_speaker
from minutestream.language.text import has_han, join
from minutestream.language.vocabulary import Word, words_of
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors, cosine

LONGEST = 4  # words in a phrase
MOST = 100  # phrases that are judged
EARLIER = 60  # sentences before a topic that it is compared with
UNSEEN = (0, 0)

# For each word, the training topics that said it, and those of them that had it in their title.
# The same is counted for the words that follow "the" under "the>", and for those before "is" under "<is".
Lexicon = Mapping[str, Sequence[int]]

_DETERMINERS = frozenset("the a an our this that these those your my their new 的 个 这个 那个 一下".split())
_INTRODUCERS = frozenset("about on to is next now then and last so okay right 说 说说 聊 是 关于 讲 看".split())
_DAYS = frozenset((*WEEKDAYS, *MONTHS))
_LINKS = frozenset(("of", "and", "的", "和"))


class Phrase(NamedTuple):
    keys: tuple[str, ...]
    text: str
    features: Vectors
    mentions: Sequence["Mention"]


class Mention(NamedTuple):
    sentence: int
    words: Sequence[Word]
    before: Word
    after: Word


def phrases_of(
    sentences: Sequence[Sentence], speakers: Collection[str], lexicon: Lexicon, earlier: Sequence[Sentence] = ()
) -> list[Phrase]:
    """`earlier` is the talk just before these sentences."""
    mentions: dict[tuple[str, ...], list[Mention]] = {}
    for mention in _mentions(sentences):
        mentions.setdefault(tuple(word.key for word in mention.words), []).append(mention)
    topic = _Topic(sentences, speakers, lexicon, earlier)
    likeliest = sorted(mentions, key=lambda keys: -topic.promise(keys, mentions[keys]))[:MOST]
    return [
        Phrase(
            keys,
            _written(mentions[keys][-1].words),
            topic.features(keys, mentions[keys]),
            mentions[keys],
        )
        for keys in likeliest
    ]


def _written(words: Sequence[Word]) -> str:
    return re.sub("['’]s$", "", join(word.text for word in words))


def _mentions(sentences: Sequence[Sentence]) -> Iterator[Mention]:
    edge = Word(".", "x")
    for place, sentence in enumerate(sentences):
        words = (edge, *words_of(sentence.text), edge)
        for start in range(1, len(words)):
            for end in range(start + 1, start + LONGEST + 1):
                last = words[end - 1]
                if last.is_content:
                    yield Mention(place, words[start:end], words[start - 1], words[end])
                elif end == start + 1 or last.key not in _LINKS:
                    break


class _Topic:
    def __init__(
        self, sentences: Sequence[Sentence], speakers: Collection[str], lexicon: Lexicon, earlier: Sequence[Sentence]
    ) -> None:
        self._sentences, self._lexicon = sentences, lexicon
        self._counts = Counter(word.key for sentence in sentences for word in words_of(sentence.text))
        self._speakers = {name: name for name in speakers}
        self._earlier = Counter(word.key for sentence in earlier for word in words_of(sentence.text))
        whole = np.sum([sentence.vector * len(sentence.content) for sentence in sentences], axis=0)
        self._centrality = [cosine(sentence.vector, whole) for sentence in sentences]

    def promise(self, keys: tuple[str, ...], mentions: Sequence[Mention]) -> float:
        return math.log(len(mentions)) + min(map(self._titleness, keys)) + len(keys) / 2 + (mentions[0].sentence < 3)

    def features(self, keys: tuple[str, ...], mentions: Sequence[Mention]) -> Vectors:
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
            any(named_speaker(word.text, self._speakers) for word in words),
            any(key in _DAYS or key.startswith(("周", "礼拜", "星期")) for key in content),
            not self._earlier,
            not self._earlier and mentions[-1].sentence < 3,
            *(f(math.log1p(self._earlier[key]) for key in content) for f in (min, max)),
            any(mention.before.tag == mention.after.tag == "x" for mention in mentions),
            first.before.tag == first.after.tag == "x" and first.sentence < 2,
            *(f(self._titleness(f"{mention.before.key}>") for mention in mentions) for f in (max, fmean)),
            *(f(self._titleness(f"<{mention.after.key}") for mention in mentions) for f in (max, fmean)),
            self._titleness(f"{first.before.key}>"),
            math.log1p(sum(self._centrality[place] for place in {mention.sentence for mention in mentions})),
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
