"""Cut an utterance into the sentences that are encoded and judged."""

import math
import re
from collections.abc import Iterable
from itertools import pairwise

from minutestream.language.fillers import tidy
from minutestream.language.text import HAN, count_words, join

SHORTEST = 5  # words; "Right." says nothing alone, so it goes with its neighbour
LONGEST = 45  # words; well inside the encoder's 128 tokens

_NO_TITLE = r"(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\bMrs\.)(?<!\b[Hh]on\.)(?<!\bProf\.)(?<!\b\w\.\w\.)"
_SENTENCE_BREAK = re.compile(rf"(?<=[.!?]){_NO_TITLE} |(?<=[。！？])(?![。！？”」）])|(?<=[{HAN}][!?])")
_SENTENCE_END = re.compile(rf"[.!?。！？…]{_NO_TITLE}[\"'”’」）)]*$")
_CLAUSE_BREAK = re.compile(r"(?<=[,;:]) |(?<=[，；：])")
_WORD_BREAK = re.compile(rf" |(?<=[{HAN}])(?=[{HAN}])")
# Where a run of speech is best cut, in the order of choice.
_PAUSES = (
    re.compile(r"(?<=[；;…])|(?<=[,，]) ?(?=(?:so|and|but|okay)\b|所以|但是|另外|然[后後]|那|第)", re.IGNORECASE),
    _CLAUSE_BREAK,
    re.compile(rf" (?=(?:so|and|but|okay|alright|yeah|because|um|uh)\b)|(?<=[{HAN}]) (?=[{HAN}])", re.IGNORECASE),
    _WORD_BREAK,
)
LONGEST_SPAN = 40  # words


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-12:]) is not None


def split_sentences(text: str) -> list[str]:
    """Tidied sentences of a useful length. Speech without any word has none."""
    pieces = [piece for sentence in _SENTENCE_BREAK.split(tidy(text)) for piece in _shorten(sentence)]
    return [sentence for sentence in _gather(pieces, SHORTEST) if count_words(sentence)]


def whole_sentences(text: str) -> list[str]:
    """Of written text, each as it stands."""
    return [sentence.strip() for sentence in _SENTENCE_BREAK.split(text) if sentence.strip()]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, with no word changed. A long one is cut at its likeliest pauses."""
    edges = [0, *(found.end() for found in _SENTENCE_BREAK.finditer(text)), len(text)]
    return [span for start, end in pairwise(edges) for span in _halved(text, start, end)]


def _halved(text: str, start: int, end: int) -> list[tuple[int, int]]:
    words, middle = count_words(text[start:end]), (start + end) // 2
    for pause in _PAUSES if words > LONGEST_SPAN else ():
        reach = (end - start) // 3
        if cuts := [found.end() for found in pause.finditer(text, middle - reach, middle + reach)]:
            cut = min(cuts, key=lambda cut: abs(cut - middle))
            return [*_halved(text, start, cut), *_halved(text, cut, end)]
    return [(start, end)] if words else []


def _shorten(sentence: str) -> list[str]:
    if count_words(sentence) <= LONGEST:
        return [sentence]
    return _gather([part for clause in _CLAUSE_BREAK.split(sentence) for part in _chop(clause)], LONGEST // 2)


def _chop(clause: str) -> list[str]:
    """Even parts of a clause that has no punctuation to cut at."""
    parts = math.ceil(count_words(clause) / (LONGEST * 2 // 3))
    if parts <= 1:
        return [clause]
    words = _WORD_BREAK.split(clause)
    size = math.ceil(len(words) / parts)
    return [join(words[start : start + size]) for start in range(0, len(words), size)]


def _gather(pieces: Iterable[str], least: int) -> list[str]:
    """Join neighbours until each group has `least` words. A scrap at the end goes to the group before it."""
    groups: list[list[str]] = []
    words = least
    for piece in pieces:
        if words >= least:
            groups.append([])
            words = 0
        groups[-1].append(piece)
        words += count_words(piece)
    if len(groups) > 1 and words < SHORTEST:
        groups[-2:] = [groups[-2] + groups[-1]]
    return [join(group) for group in groups]
