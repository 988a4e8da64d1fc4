"""Turn a spoken sentence into a line of minutes. Words are only ever taken away, so no fact is added."""

import re

from minutestream.language.text import language_of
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
    rf"^(?:(?:{_EN_OPENERS})[,.!:] |(?!(?:{_NEEDS_COMMA}|so far|well over)\b)(?:{_EN_OPENERS}) "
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
_TASK_FRAME = re.compile(
    r"(?:(?:can|could|would|will) (?:you|someone|somebody)|i(?:'?ll| will| can| shall|(?:'?m| am) go(?:ing to|nna))"
    r"|(?:i|we|you|someone|somebody)(?:'ll)? (?:needs? to|have to|has to|should)|i(?:'d like| need| want) you to"
    r"|let me|we(?:'ll| will)|please)(?: (?:please|just|also|maybe|then|go and|quickly))*+"
    r" (?!(?:not|never|be|have|need)\b)"
    r"|麻烦你?|请你|你(?:来|去|帮我)?(?![们們的这那俩看说])|我(?:来|會|会(?!后))?(?![们們的这那俩也就是觉看想不没])",
    re.IGNORECASE,
)
_DECISION_FRAME = re.compile(
    r"(?:i (?:think|reckon|say|suggest|propose)(?: that)? )?"
    r"(?:let'?s|why don'?t we|(?:shall|should|can|could) we|we should)(?: just)? (?!not\b|say\b)"
    r"|i (?:think|reckon|suggest|propose)(?: that)? (?=we\b)|我?(?:觉得|建议)，?|要不然?(?!要)",
    re.IGNORECASE,
)
_ASSENT = re.compile(
    r"(?:(?:that |it )?(?:works|sounds \w+|makes sense|suits me)(?: for me| to me)?|good (?:idea|point|call|plan)|deal"
    r"|perfect|brilliant|lovely|understood|noted|no worries|happy to)[.!]",
    re.IGNORECASE,
)
_ASKED = re.compile(r"([^。？]*?)(?:能不能|可不可以|(?<![功性可不])能|可以)([^。？]{4,}?)吗?？")
_SENTENCE = re.compile(r".+?(?:[.?!](?= [^a-z])|[。？！]|$)")


def as_statement(text: str) -> str:
    return _finished(_trimmed(text))


def as_task(text: str) -> str:
    """ "Could you ring the bank?" and "I'll ring the bank" are both "Ring the bank." """
    return _unframed(_ASKED.sub(r"\1\2。", text), _TASK_FRAME)


def as_decision(text: str) -> str:
    return _unframed(text, _DECISION_FRAME)


def _unframed(text: str, frame: re.Pattern[str]) -> str:
    """A frame goes only from the start of a sentence, so a condition that stands before it is never lost."""
    parts = [_trimmed(part) for part in _SENTENCE.findall(text)]
    if len(parts) > 1 and frame.match(parts[1]) and _ASSENT.fullmatch(parts[0]):
        del parts[0]  # "Works for me. I'll ring the bank."
    kept = []
    for part in [part for part in parts if content_words(part)] or [_trimmed(text)]:
        if (found := frame.match(part)) and content_words(rest := part[found.end() :]):
            part = re.sub("吗?[?？]$", "", rest)
        kept.append(_finished(part))
    return ("" if language_of(text) == "zh" else " ").join(kept)


def _trimmed(text: str) -> str:
    shorter = _CLOSERS.sub("", _OPENERS.sub("", _ASIDES.sub(" ", text.replace("’", "'")).strip()))
    return " ".join(shorter.split()) or text


def _finished(text: str) -> str:
    text = re.sub(r"\bi\b(?![.-]\w)", "I", text.strip(" ,;:，；：、"))
    if not text.endswith(tuple(".?!。？！…")):
        text += "。" if language_of(text) == "zh" else "."
    first_word = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first_word.islower() and first_word[0].isascii() and " " in text else text
