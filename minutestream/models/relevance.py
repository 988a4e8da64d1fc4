"""What the relevance head sees of a question and the sentences that were recalled for it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minutestream.language.claims import numbers_in
from minutestream.language.people import is_promise
from minutestream.language.text import has_han, language_of
from minutestream.language.vocabulary import Lexicon, words_of
from minutestream.models.acts import Acts
from minutestream.models.drift import Places
from minutestream.models.heads import Heads
from minutestream.models.network import Matched
from minutestream.models.query import Query
from minutestream.models.search import Recalled, SearchIndex
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors

REACHES = (25, 100, 350)  # words on each side: an exchange, a point, a discussion

Column = NDArray[Any]

_REASON = re.compile(r"\b(?:because|since|so|due to|cause|reason|why)\b|因为|所以|原因|导致|由于", re.IGNORECASE)
_SETTLES = re.compile(r"\b(?:let'?s|we'?ll|agreed?|decided?|go with|then)\b|那就|决定|定了|就这么", re.IGNORECASE)


def places_to_judge(index: SearchIndex, recalled: Recalled) -> Places:
    """With the sentence after each, because what is most like a question is often that question being asked."""
    places = np.concatenate(recalled)
    return np.unique(np.minimum(np.concatenate([places, places + 1]), len(index.sentences) - 1))


class _Said(NamedTuple):
    """For each sentence and each of the question's words."""

    bm25: Vectors
    exactly: Vectors
    in_a_like_word: Vectors
    in_meaning: Vectors
    in_part: Vectors


def match(index: SearchIndex, query: Query, places: Places, heads: Heads) -> Matched:
    bm25, centre = index.matches(query), heads.centre
    exactly, meant = (bm25 > 0).astype(np.float32), _likeness(index.vectors[:, 0], query.meanings, centre)
    said = _Said(bm25, exactly, np.maximum(exactly, index.near_matches(query)), meant, index.part_matches(query))
    columns = [*_by_meaning(index, query, centre), *_by_words(index, said), *_by_speaker(index, query)]
    columns += [*_by_acts(index), np.log(index.sizes), index.middles / index.sizes.sum()]
    of_question = [*(wants := query.asked.wants), np.log(len(query.words)), np.log(index.sizes.sum())]
    of_sentences = [[*_form(index, place, query, wants), *of_question] for place in places.tolist()]
    return Matched(
        sentences=np.hstack([np.stack(columns, axis=1)[places], of_sentences]).astype(np.float32),
        words=np.array(list(_of_words(query, exactly.sum(axis=0), centre, heads.lexicon)), np.float32),
        meanings=query.meanings,
        pairs=np.stack([near[places] for near in _nearness(index, said)], axis=2),
        manners=index.vectors[places, 1],
        manner=query.vectors[1],
    )


def _nearness(index: SearchIndex, said: _Said) -> Iterator[Vectors]:
    for found in said[1:]:
        yield found
        yield from (index.around(found, words, np.maximum) for words in REACHES[:2])
        yield np.broadcast_to(found.max(axis=0), found.shape)
    for found in (said.in_a_like_word, said.in_meaning):  # an answer follows the naming of its subject
        yield from (index.within(found, -words, 0) for words in REACHES[:2])
    yield np.maximum.accumulate(said.in_a_like_word)
    yield np.maximum.accumulate(said.in_a_like_word[::-1])[::-1]


def _of_words(query: Query, times_said: Vectors, centre: Vectors, lexicon: Lexicon) -> Iterator[list[float]]:
    tags = {word.key: word.tag[0] for word in words_of(query.asked.text)}
    for place, (word, meaning) in enumerate(zip(query.words, query.meanings, strict=True)):
        counts = np.log1p([*lexicon.get(word, (0, 0))[:2], times_said[place]])
        form = [
            has_han(word),
            min(len(word), 12),
            tags.get(word) == "n",
            tags.get(word) == "v",
            word.endswith(("ed", "ing")),
        ]
        position = [place / len(query.words), place == len(query.words) - 1]
        yield [*counts, *form, *position, float(meaning @ query.vectors[0]), float(meaning @ centre)]


def _by_meaning(index: SearchIndex, query: Query, centre: Vectors) -> list[Column]:
    meanings = index.vectors[:, 0]
    whole, subject = _likeness(meanings, np.stack([query.vectors[0], query.subject]), centre).T
    manner, both = index.vectors[:, 1] @ query.vectors[1], (whole + subject) / 2
    columns = [meanings @ query.vectors[0], whole, subject, _standard(manner), _standard(both)]
    columns += [both - both.max(), np.full_like(both, both.max()), *(_shifted(both, by) for by in (1, 2, -1))]
    for words in REACHES:
        mean = index.around(both * index.sizes, words) / index.around(index.sizes, words)
        columns += [mean, mean - mean.max(), index.around(both, words, np.maximum)]
    return columns


def _by_words(index: SearchIndex, said: _Said) -> list[Column]:
    """A word that is rare in the meeting counts for more."""
    matches, is_said, like, meant, _ = said
    rarity = np.log(1 + len(matches) / (1 + is_said.sum(axis=0)))
    shares, is_absent = rarity / rarity.sum(), is_said.sum(axis=0) == 0
    columns = [_of_best(matches.sum(axis=1)), np.full(len(matches), is_absent.mean(), np.float32)]
    for found in (is_said, like, meant):
        columns += [cover := found @ shares, cover - cover.max(), _shifted(cover, 1), found.max(axis=1)]
        for words in REACHES[:2]:
            near = index.around(found, words, np.maximum)
            columns += [near @ shares, near.min(axis=1)]
    for found in (like, meant):
        columns += [np.where(is_absent, found, 1).min(axis=1), found @ is_absent / max(1, is_absent.sum())]
        columns += [np.full(len(found), found.max(axis=0).min(), np.float32)]
    return columns + [_of_best(np.log1p(index.around(is_said, words)) @ shares) for words in REACHES]


def _by_speaker(index: SearchIndex, query: Query) -> list[Column]:
    is_theirs = np.array([sentence.speaker in query.asked.people for sentence in index.sentences], np.float32)
    share = index.around(is_theirs * index.sizes, REACHES[1]) / index.around(index.sizes, REACHES[1])
    return [is_theirs, share, np.full_like(share, bool(query.asked.people))]


def _by_acts(index: SearchIndex) -> list[Column]:
    """What the sentence does, how it is met, and whether someone soon takes it back."""
    does = Acts(*index.acts.T)
    reply, later = Acts(*_shifted(index.acts, -1).T), Acts(*index.within(index.acts, 0, REACHES[1]).T)
    met = [reply.agrees, reply.accepts, reply.hands_over, reply.refuses]
    return [np.asarray(column) for column in (*does, *met, later.hands_over, later.reverses)]


def _form(index: SearchIndex, place: int, query: Query, wants: list[bool]) -> list[float]:
    sentence, before = index.sentences[place], index.sentences[max(0, place - 1)]
    gives = [
        _REASON.search(sentence.text) is not None,
        bool(numbers_in(sentence.text)),
        sentence.deadline is not None,
        is_promise(sentence.text),
        _SETTLES.search(sentence.text) is not None,
    ]
    fits = [wanted and given for wanted, given in zip(wants, gives, strict=False)]
    is_translated = language_of(sentence.text) != language_of(query.asked.text)
    return [
        *gives,
        *fits,
        _asks(sentence),
        _asks(before),
        sentence.index > 0,
        is_translated,
        len(sentence.content),
    ]


def _asks(sentence: Sentence) -> bool:
    return sentence.text.endswith(("?", "？"))


def _likeness(rows: Vectors, others: Vectors, centre: Vectors) -> Vectors:
    """Cosines, once what all talk has in common is taken out."""
    rows, others = rows - centre, others - centre
    return np.asarray(rows @ others.T / np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(others, axis=1)))


def _standard(values: Vectors) -> Vectors:
    return np.asarray((values - values.mean()) / (values.std() + 0.01))


def _of_best(values: Vectors) -> Vectors:
    return np.asarray(values / (values.max() + 1e-6))


def _shifted(values: Vectors, by: int) -> Vectors:
    return values[np.clip(np.arange(len(values)) - by, 0, len(values) - 1)]
