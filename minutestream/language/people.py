"""Who is meant by a name in speech. People say "Renée" or "晓棠", and the transcript says the whole name."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache

from minutestream.language.deadlines_en import MONTHS, WEEKDAYS
from minutestream.language.text import HAN, has_han
from minutestream.language.vocabulary import FUNCTION_WORDS, words_of

_TITLES = "总|總|工|姐|哥|老师|老師|经理|經理|主任|师傅|師傅|医生|醫生"
_ROLES = frozenset("speaker spk unknown guest room team manager project lead user chair dr mr mrs ms prof hon".split())
NAME_CHARACTERS = 40
MOST_NAMESAKES = 30  # a word that more people have in their names, such as "Guest", names none of them
_FAMILIAR = re.compile(rf"[小老阿][{HAN}]|[{HAN}](?:{_TITLES})")
_PROPER_NAME = re.compile(r"(?:(?:Dr|Mr|Mrs|Ms|Prof)\.? )?[A-ZÀ-Þ][^\W\d_]+(?:[ -][A-ZÀ-Þ][a-zß-ÿ]+)?")
# "Parents will need a letter" has a capital too.
_WILL_DO = re.compile(r"[A-ZÀ-Þ][a-zß-ÿ]+(?<!s)(?<!ing) (?:will|is going to) (?!(?:be|need|have|not)\b)")
_ANY_WORD = re.compile(r"[^\W\d_]{2,}")

_PROMISE = re.compile(
    r"\b(?:i'?ll|i will|i can(?!'?t)|i'?m going to|let me(?! know))\b"
    r"|我(?:们.{0,3})?[来來去]|(?:^|[，。 那])我(?![们們的看想要说說]|觉得|覺得|建议|希望)[^你您]*$",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"\b(?:(?:can|could|would|will) you|some(?:one|body))\b|(?<![给給发發跟诉訴和找帮幫])[你您]|有人", re.IGNORECASE
)


def is_promise(text: str) -> bool:
    return _PROMISE.search(text.replace("’", "'")) is not None


def is_request(text: str) -> bool:
    return _REQUEST.search(text) is not None


def named_speaker(text: str, speakers: Mapping[str, str]) -> str | None:
    """The first person whom the text names, where the name fits only one. `speakers` gives each name's person."""
    mentions = {
        speaker: found for speaker in possibly_named(text, speakers) if (found := _called(speaker).search(text))
    }
    first = min((found.start() for found in mentions.values()), default=None)
    fitting = {speaker: len(found[0]) for speaker, found in mentions.items() if found.start() == first}
    longest = {speakers[speaker] for speaker, size in fitting.items() if size == max(fitting.values())}
    return longest.pop() if len(longest) == 1 else None


def mention_of(speaker: str, text: str) -> re.Match[str] | None:
    """Across meetings there are thousands of names, so a pattern is made only for one that the text could hold."""
    return None if _pieces(speaker).isdisjoint(_pieces(text)) else _called(speaker).search(text)


def mentioned_speakers(text: str, speakers: Mapping[str, str]) -> tuple[str, ...]:
    """Everyone whom the text names. A whole name goes before a part that another person shares."""
    named, candidates = [], possibly_named(text, speakers)
    for speaker in sorted((name for name in candidates if len(name) > 4), key=len, reverse=True):
        text, found = re.subn(rf"(?<![A-Za-z])(?i:{re.escape(speaker)})(?![A-Za-z])", " ", text)
        if found:
            named.append(speakers[speaker])
    return tuple(dict.fromkeys([*named, *(speakers[name] for name in candidates if _called(name).search(text))]))


def without_mentions(text: str, speakers: Collection[str]) -> str:
    for speaker in sorted(possibly_named(text, speakers), key=len, reverse=True):
        if mention_of(speaker, text):
            text = re.sub(rf"(?:{_called(speaker).pattern})(?:['’]s)?", " ", text)
    return text


def possibly_named(text: str, speakers: Collection[str]) -> list[str]:
    """Those who share a word with the text, in their own order. This keeps a meeting of hundreds quick."""
    index = _by_piece(tuple(speakers))
    return [name for _, name in sorted({entry for piece in _pieces(text) for entry in index.get(piece, ())})]


@lru_cache(maxsize=64)
def _by_piece(speakers: tuple[str, ...]) -> dict[str, list[tuple[int, str]]]:
    index = defaultdict(list)
    for entry in enumerate(speakers):
        for piece in _pieces(entry[1]):
            index[piece].append(entry)
    return {piece: entries for piece, entries in index.items() if len(entries) <= MOST_NAMESAKES}


@lru_cache(maxsize=16384)
def _pieces(text: str) -> frozenset[str]:
    return frozenset(re.findall(rf"[{HAN}]|\d+|[^\W\d_{HAN}]+", text.lower()))


def person_at(text: str, start: int, speakers: Mapping[str, str]) -> str | None:
    """The speaker whose name begins there, or else the name as it is said: work is also given to the absent."""
    rest = text[start : start + NAME_CHARACTERS]
    if speaker := named_speaker(
        rest, {name: speakers[name] for name in possibly_named(rest, speakers) if _is_first(name, rest)}
    ):
        return speaker
    if found := _FAMILIAR.match(rest):
        return found[0]
    if has_han(rest[:1]):
        word = words_of(rest)[0]
        return word.text if word.tag.startswith(("n", "j")) and len(word.text) > 1 else None
    found = (_ANY_WORD if text.islower() else _PROPER_NAME).match(rest)
    is_whole = found is not None and not text[start - 1 : start].isalpha()
    return found[0] if found and is_whole and found[0].lower() not in {*FUNCTION_WORDS, *WEEKDAYS, *MONTHS} else None


def person_who_will(sentence: str, speakers: Mapping[str, str]) -> str | None:
    """The Mia of "Mia will call the garage"."""
    return person_at(sentence, 0, speakers) if _WILL_DO.match(sentence) else None


def _is_first(speaker: str, text: str) -> bool:
    return (found := mention_of(speaker, text)) is not None and found.start() == 0


@lru_cache(maxsize=1024)
def _called(speaker: str) -> re.Pattern[str]:
    bare = re.sub(r"[(\[（].*", "", speaker).strip() or speaker
    forms = {re.escape(bare)} if len(bare) > 1 else set()
    for part in re.findall(rf"[{HAN}]+|[^\W\d_{HAN}]{{2,}}", bare):
        if has_han(part) and 2 <= len(part) <= 4:
            surname = part[1] if part[0] in "小老" else part[0]
            forms |= {part, part[-2:], f"[小老阿]{surname}", f"[小阿]{part[-1]}", f"{surname}(?:{_TITLES})"}
        elif not has_han(part) and part.lower() not in _ROLES:
            # "Will" is a name only with its capital; "kenji" is one in any case.
            forms.add(part if part.lower() in FUNCTION_WORDS else f"(?i:{part})")
    longest_first = sorted(forms, key=lambda form: (-len(form), form))
    return re.compile(f"(?<![A-Za-z])(?:{'|'.join(longest_first) or '(?!)'})(?![A-Za-z])")
