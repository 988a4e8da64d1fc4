"""How many topics say each word, and how many have it in their title. Answers and memory weigh words by these."""

from collections import Counter
from collections.abc import Iterator, Sequence

from minutestream.language.text import tokens
from minutestream.language.vocabulary import FUNCTION_WORDS
from training.meetings import Meeting

RARE = 2  # a word that no more topics than this have said is left to count as unseen


def lexicon_of(meetings: Sequence[Meeting]) -> dict[str, list[int]]:
    said, titled = Counter[str](), Counter[str]()
    for topic, sentences in (spoken for meeting in meetings for spoken in meeting.spoken_topics()):
        if topic.title:
            words, title = {word for sentence in sentences for word in sentence.keywords}, set(_terms(topic.title))
            said.update(words)
            titled.update(word for word in words if set(_terms(word)) <= title)
    return {word: [count, titled[word]] for word, count in sorted(said.items()) if count > RARE}


def _terms(text: str) -> Iterator[str]:
    return (token.removesuffix("s") for token in tokens(text) if token not in FUNCTION_WORDS)
