"""Turns from a list of timed words, for vendors that give nothing larger."""

from collections.abc import Iterable

from minutestream.language.sentences import ends_sentence
from minutestream.language.text import join
from minutestream.transcripts.reading import Turn

LONG_PAUSE = 2.0  # seconds
ENOUGH = 40  # words after which a turn ends with its sentence
TOO_MANY = 200  # words after which it ends anyway


def group_words(words: Iterable[Turn]) -> list[Turn]:
    """A word without a speaker, such as a punctuation mark, stays with the word before it."""
    runs: list[list[Turn]] = []
    for word in words:
        if not runs or _starts_turn(runs[-1], word):
            runs.append([word._replace(speaker=runs[-1][0].speaker) if runs and word.speaker is None else word])
        else:
            runs[-1].append(word)
    return [
        Turn(
            run[0].speaker,
            join(word.text for word in run),
            next((word.start for word in run if word.start is not None), None),
            next((word.end for word in reversed(run) if word.end is not None), None),
        )
        for run in runs
    ]


def _starts_turn(run: list[Turn], word: Turn) -> bool:
    if word.speaker is not None and word.speaker != run[0].speaker:
        return True
    if word.start is None:
        return False
    ended = next((earlier.end for earlier in reversed(run) if earlier.end is not None), word.start)
    is_long = len(run) >= TOO_MANY or (len(run) >= ENOUGH and ends_sentence(run[-1].text))
    return is_long or word.start - ended > LONG_PAUSE
