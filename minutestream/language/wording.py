"""Trim a spoken sentence, and give it written punctuation. Words are only ever taken away, so no fact is added."""

import re

from minutestream.language.fillers import without_false_starts
from minutestream.language.text import HAN, has_han, language_of
from minutestream.language.vocabulary import content_words

_EN_OPENERS = (
    r"ok(?:ay)?|(?:all |al)?right(?! (?:after|away|now))|so|well|and|but|oh|yeah|yes|yep|aye|sure|fine|good|great|cool"
    r"|now|then|anyway|actually|basically|also|plus|i mean|you know|in that case|tell you what|fair enough|go on"
    r"|thanks|thank you|agreed|exactly|of course|no problem|will do|mm-hmm|uh-huh|sorry|look|like|honestly|no"
    r"|(?:it is|it's|that's|that is) (?:decided|settled|agreed)"
)
# These open a sentence as often as they belong to it ("Good enough", "No deliveries"), so they need their comma.
_NEEDS_COMMA = r"good|great|fine|cool|sure|no|look|like|thanks|thank you|agreed|exactly|sorry|go on|will do"
_ZH_OPENERS = (
    "好的?|好[吧嘞啊]|行[吧啊]?|成|对[的啊了]?|對|是的|嗯+|哦|哎|啊|那行|那好|这样吧?|這樣吧?|可以|没问题|沒問題"
    "|收到|明白|得嘞|谢谢|另外|还有|還有|那?就这么定了|我同意|同意"
)
_POINTED_AT = "个個些样樣边邊里裡儿兒种種一两兩二三四五几幾天次时時会會台批块塊位条條家份张張款套年"  # after 那, "that"
_OPENERS = re.compile(
    rf"^(?!no\. \d)(?:(?:{_EN_OPENERS})[,.!:] |(?!(?:{_NEEDS_COMMA}|so far|well over)\b)(?:{_EN_OPENERS}) "
    rf"|(?:{_ZH_OPENERS})[，。！、]|所以说?|然[后後]呢?|那[么麼]|其实|但是|那(?:就(?!是)|(?![{_POINTED_AT}])))+",
    re.IGNORECASE,
)
_ASIDES = re.compile(r", (?:you know|i mean|like|sort of|kind of),|\b(?:you know|i mean), ", re.IGNORECASE)
_CLOSERS = re.compile(
    r"(?:, (?:then|please|okay|ok|yeah|right|mind|though|so|you know|i guess|i think|no problem|will you|would you)"
    r"| please|[吧啊呀哈嘛啦呗]"
    r"|，?(?:行吗|好吗|可以吗|行不行?|好不好|对吧))+(?=[.?!。？！]?$)",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r".+?(?:[.?!](?= [^a-z])|[。？！]|$)")


_CLAUSE_END = re.compile(
    rf"(?<=[.?!,;] )(?<!\bM[rs]\. )(?<!\bMrs\. )(?<!\bDr\. )(?<!\bSt\. )"
    rf"|(?<=[。？！，；])|(?<=[{HAN}] )(?=[{HAN}])"
    r"|(?<=\w )(?=(?:(?:so|and|then) )?(?:i'?ll|let me|let'?s|(?:can|could) you|what if|i was thinking)\b)"
    r"(?<!so )(?<!and )(?<!then )",
    re.IGNORECASE,
)
_QUALIFIES = re.compile(
    r"\b(?:if|unless|once|when|until|till|provided|as long as|only|except|otherwise|instead)\b|^(?:but|not)\b"
    r"|如果|要是|只要|除非|除了|的话|否则|不然|^等|^但",
    re.IGNORECASE,
)
# Contractions as recognisers write them, where no other word is spelt so.
_UNMARKED = re.compile(
    r"\b((?:don|doesn|didn|isn|aren|wasn|won|can|couldn|wouldn|shouldn|haven|hasn)(?=t\b)"
    r"|(?:that|there|what|he|she)(?=s\b)|(?:you|they)(?=(?:re|ve|ll)\b)|we(?=ve\b)|i(?=(?:m|ve)\b))[a-z]+"
)


def clauses_of(text: str) -> list[str]:
    """Joined, they give the text again."""
    return [clause for clause in _CLAUSE_END.split(text) if clause]


def qualifies(clause: str) -> bool:
    """Whether it sets a condition or an exception, which an item must never lose."""
    return _QUALIFIES.search(clause) is not None


def without_deadline(task: str, words: str) -> str:
    """The deadline has a place of its own, where it can be changed. It goes only where the rest stays whole."""
    said = re.escape(words)
    if has_han(words):
        shorter = re.sub(
            rf"(?:^|(?<=[，。])){said}[，就]?(?![的前以之早上下晚中，。\d一二两三四五六七八九十])", "", task
        )
    else:
        bound = "".join(rf"(?<!\b{word})" for word in "to of till until from for on is at by than the and or".split())
        is_idle = not words.lower().startswith(("for ", "until ", "till "))
        shorter = (
            re.sub(rf"{bound},? {said}(?=[.,]| and )|^{said}, ", "", task, flags=re.IGNORECASE) if is_idle else task
        )
    is_whole = all(content_words(part) or part in task for part in _SENTENCE.findall(shorter))
    return finished(shorter) if shorter and is_whole else task


def as_statement(text: str) -> str:
    return finished(_trimmed(text))


def without_openers(text: str) -> str:
    """A "no" stays, since it may be the answer."""
    found = _OPENERS.match(text)
    return text[found.end() :] if found and not re.search(r"\bno\b", found[0], re.IGNORECASE) else text


def _trimmed(text: str) -> str:
    fluent = without_false_starts(_ASIDES.sub(" ", text.replace("’", "'")))
    shorter = _CLOSERS.sub("", _OPENERS.sub("", fluent.strip()))
    return " ".join(shorter.split()) or text


def finished(text: str) -> str:
    text = _UNMARKED.sub(lambda found: f"{found[1]}'{found[0][len(found[1]) :]}", text.strip(" ,;:，；：、"))
    text = re.sub(r"\bi\b(?![.-]\w)", "I", text)
    text = re.sub(rf"(?<=[{HAN}]{{2}}) (?=[{HAN}]{{2}})", "，", text)  # recognisers mark a pause with a space
    if not text.endswith(tuple(".?!。？！…")):
        text += "。" if language_of(text) == "zh" else "."
    return capitalised(text) if " " in text else text


def capitalised(text: str) -> str:
    """A name such as iPhone keeps its own letters."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text
