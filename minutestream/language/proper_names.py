"""The names in a written line, and whether they were said in talk that a recogniser may have misheard."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property

from minutestream.language.text import HAN, has_han
from minutestream.language.vocabulary import FUNCTION_WORDS, words_of

SOUNDS_ALIKE, INITIALS_ALIKE = 0.8, 0.66  # the share of letters. Letters that are spelled out are often misheard

_WORD = re.compile(rf"[^\W\d_{HAN}]+")
_CAPITALISED = re.compile(r"(?<![A-Za-z'’])[A-ZÀ-Þ][A-Za-zÀ-ÿ]{2,}")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:\"“(] ?)$")
# The first word has a capital anyway. It is a name if it acts, and does not end as plain nouns do.
_ACTS = re.compile(
    r"(?<!s)(?<!ing)(?<!ion)(?<!ment)(?<!ity)(?<!nce)(?<!one)(?<!body)(?:['’]s| (?:will|said|says|wants|thinks|agreed"
    r"|asked|reported|proposed|suggested|offered|noted|confirmed|explained|presented|raised|and [A-Z][a-z]+))\b"
)
_SURNAMES = frozenset(
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭萧蕭蔡潘董袁蒋蔣杜叶葉"
    "魏苏蘇吕呂丁沈姚卢盧姜崔钟鍾谭譚陆陸汪范廖贾賈韦韋邹鄒孟熊秦邱尹薛雷侯陶贺賀顾顧郝龚龔邵钱錢赖賴洪"
)


def names_in(line: str, *, is_title: bool = False) -> Iterator[str]:
    """Of people, bodies and products. Where a title has a capital in every word, its capitals show nothing."""
    is_title_case = is_title and not re.search(r"\b[a-z]{5}", line)
    for found in () if is_title_case else _CAPITALISED.finditer(line):
        is_first = _OPENS_SENTENCE.search(line[: found.start()]) is not None and not has_han(line)
        if found[0].lower() not in FUNCTION_WORDS and (not is_first or _ACTS.match(line, found.end())):
            yield found[0]
    for word in words_of(line) if has_han(line) else ():
        # The dictionary lacks most names, and then gives the surname as a word of its own.
        if word.text[0] in _SURNAMES and (word.tag.startswith("nr") or len(word.text) == 1):
            yield from re.findall(rf"(?={word.text})[{HAN}]{{2,3}}", line)[:1]


class Talk:
    def __init__(self, text: str) -> None:
        self._text = text

    def has(self, name: str) -> bool:
        """As it is written, apart from case, a plural and spaces. In Chinese, the surname or the last part may lack."""
        if has_han(name):
            return name[:2] in self._text or name[-2:] in self._text
        return any(word in self._words for word in _words_in(name)) if _words_in(name) else name in self._text

    def may_have(self, name: str) -> bool:
        """Also as something that sounds like it."""
        if self.has(name):
            return True
        if has_han(name):
            return _pinyin(name) in _pinyin(self._text)
        return any(self._sounds_like(word, is_initials=name.isupper()) for word in _words_in(name))

    def _sounds_like(self, word: str, *, is_initials: bool) -> bool:
        sound = _consonants(word)
        alike = [other for other in self._unusual if abs(len(other) - len(word)) <= 1 and _start(other) == _start(word)]
        if len(sound) >= 3 and any(_consonants(other) == sound for other in alike):
            return True
        return bool(get_close_matches(word, alike, 1, INITIALS_ALIKE if is_initials else SOUNDS_ALIKE))

    @cached_property
    def _words(self) -> set[str]:
        """Also runs of two and three, since a recogniser splits a name that it does not know."""
        return {"".join(run).removesuffix("s") for run in self._runs}

    @cached_property
    def _unusual(self) -> set[str]:
        """Some run of the commonest words sounds like almost any name."""
        return {"".join(run).removesuffix("s") for run in self._runs if FUNCTION_WORDS.isdisjoint(run)}

    @cached_property
    def _runs(self) -> list[list[str]]:
        spoken = _WORD.findall(self._text.lower())
        return [spoken[start : start + size] for size in (1, 2, 3) for start in range(len(spoken))]


def _words_in(name: str) -> list[str]:
    return [word.lower().removesuffix("s") for word in _WORD.findall(name)]


def _start(word: str) -> str:
    return word[:1].translate(_VOICED)


def _consonants(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", re.sub("[aeiouyhw]", "", word.replace("ph", "f").translate(_VOICED)))


_VOICED = str.maketrans("bdgvzcq", "ptkfskk")


def _pinyin(text: str) -> str:
    from pypinyin import lazy_pinyin  # it takes a fifth of a second

    return f" {' '.join(lazy_pinyin(text))} "
