"""Make a line of minutes from the words that the tagger chose, and stop a cut that would change their meaning."""

import re
from collections.abc import Sequence

from minutestream.language.claims import DENIAL
from minutestream.language.fillers import tidy, without_false_starts
from minutestream.language.numbers import CARDINAL
from minutestream.language.text import HAN, count_words, has_han, join, tokens
from minutestream.language.vocabulary import FUNCTION_WORDS, content_words
from minutestream.language.wording import capitalised, finished, without_openers

DENIAL_REACH = 6  # words before a clause within which a denial may govern it
CONDITION_REACH = 16
CLAUSE_REACH = 14  # words to the next mark; further than that, the recogniser has left marks out

_DENIAL = re.compile(
    rf"{DENIAL.pattern}|\b(?:against|rather than|instead of|doubt|unable)\b|反[对對]|避免|禁止|拒[绝絕]", re.IGNORECASE
)
# These deny all that follows, past a comma too, until the speaker turns to what is so.
_DENIES_THE_REST = re.compile(
    r"(?:\b(?:it'?s not that|it is not that|not saying|(?:doesn't|does not) mean)\b"
    r"|[并並]不是|不是[说說]|不代表|不表示)(?!.*(?:\bbut\b|[而但只]是|[.;。；]))",
    re.IGNORECASE,
)
# What follows these is wanted or asked about, and not said to be so.
_NOT_ASSERTED = re.compile(
    r"\b(?:whether|mak(?:e|ing) sure|ensur(?:e|ing)|hop(?:e|ing)|in (?:years|months) to come)(?: that)?,?$", re.I
)
# What follows these is another's view or a text's wording. Cut out alone, it would read as the speaker's own.
_REPORTED = re.compile(
    r"(?<!\bI )(?<!\bwe )(?<!that )\b(?:says|said|thinks|believes|claim(?:s|ed)|argue[sd]|states|stated|wrote)\b"
    r"|\b(?:they|people|some|others) (?:think|say|believe|claim|argue|feel)\b|\bthat (?:says|said)\b(?!,)"
    r"|\b(?:according to|announced|(?:might|could|may) (?:just )?say)\b|的[话話]，"
    r"|(?<![我们們也都还還是就])[都也就还還是]?(?:[认認][为為]|表示|主[张張]|[质質]疑|反映)|[人众眾者方友他她员員](?:[觉覺]得|[说說])",
    re.IGNORECASE,
)
_TURNS_ROUND = re.compile(r"[,，]? ?(?:but\b|however\b|但|不[过過]|可是)[^,，;；]*", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"[」”]?[,，]? ?(?:or (?!so\b|something|whatever)|或)[^,，;；.。]*", re.IGNORECASE)
# After these, a clause starts inside a phrase: "a cheaper way than a", "three to".
_INSIDE_PHRASE = re.compile(rf"\b(?:(?:from|than)(?: an?| the)?|{CARDINAL} (?:to|or|and))$", re.IGNORECASE)
_PLACE_AND_REGION = re.compile(r".*\b(?:in|from|of|at) [A-Z][a-z]+, ?\|[A-Z][a-z]{3,} ")  # "in Leeds, Yorkshire"
_AFTER_ITS_SUBJECT = re.compile(r"(?:believe|think|guess|suppose)\b")  # of "some, I believe, have paid"
# "If you could send it" and "if that's okay" are manners, and set no condition.
_CONDITION = re.compile(
    r"\b(?:(?<!know )(?<!see )(?<!wondering )(?<!sure )(?<!ask )(?<!check )if"
    r"(?! you(?:'d)? (?:could|can|would|want|like|don't mind)\b"
    r"| that(?:'s| is)? (?:ok|all ?right|fine|makes sense|works))"
    r"|unless|provided|as long as|assuming|subject to|on condition|in case|only (?:when|after|once)|except|until"
    r"|once (?!again|more|a |or ))"
    r"|如果|要是(?<!主要是)|假如|假[设設]|只要|除非|前提是|[万萬]一|若(?!干)",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"\b(?:maybe|might|probably|perhaps|possibly|hopefully)\b|可能|也[许許]|大概", re.IGNORECASE)
_HEDGE = re.compile(rf"{_DOUBT.pattern}|\b(?:almost|only)\b|[几幾]乎|只", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"(?:he|she|they|it|this|that|these|those)\b(?!.{0,40}: )(?! (?:week|month|year|meeting)\b)"
    r"|(?:[他她它]|[这這那][个個些项項]|[该該]|有提到)(?!.{0,20}：)",
    re.IGNORECASE,
)
_ENDS_SUBORDINATE = re.compile(r"(?:(?<![小准準及按])[时時]候?|的[话話]|的部分|方面|在[^，]{2,16}上|之[前后後])。$")
_MARK = re.compile(r"[，。；：？！,;:?!]")
_NUMBER = re.compile(
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|hundred|thousand|million)\b|[二三四五六七八九十百千万萬]"
)
_CLAUSE_END = re.compile(r"[,;.?!](?: |$)|[，；。？！]")
_NEW_CLAUSE = re.compile(r"[;.?!] |, |[，；。？！]|\b(?:but|so|because)\b", re.IGNORECASE)
_PAUSE = re.compile(r"…|\.{2,}|(?<= )[–—-]+(?= )|(?<=\w)-{2,}|——")
_BROKEN_WORD = re.compile(r"(?<![\w-])[A-Za-z']{1,7}- (?!and |or |to )")
_COMMA_AFTER = re.compile(
    r"\b(the|a|an|to|of|for|with|and|or|but|our|my|your|their|we|i|will|would|be|into|from|about|some), ", re.IGNORECASE
)
_FILLER = re.compile(r",? \b(?:like|you know|i mean),(?= )|, (?:you know|i mean)\b(?= |$)", re.IGNORECASE)
_ARTICLE = re.compile(
    r"^(?:(?:the|a|an|this|that|these|those|our|your|my|some) |[这這那]一?[个個些]|我[们們]的?)+", re.IGNORECASE
)
_QUESTION_WORD = re.compile(r"(?:do|does|did|is|are|was|can|could|should|shall|will|would|wh(?!ether)\w+|how)\b", re.I)
_LOOSE_END = re.compile(r"(?:,? (?:and|but|or|the|because))+$")
_TASK_FRAME = re.compile(
    r"^(?:(?:can|could|would) you|(?:i|we)(?:'?ll| will| can|(?:'m|'re| am| are) go(?:ing to|nna))|let me(?! know))"
    r"(?: please| just| also)* (?!(?:not|never|be|have|need)\b)",
    re.IGNORECASE,
)
_PAIRS = (("「", "」"), ("“", "”"), ("（", "）"), ("(", ")"), ("《", "》"))


def with_qualifiers(before: str, clause: str, after: str) -> tuple[int, int]:
    """How many characters of the rest of its sentence a clause needs on each side, to keep a denial or a condition."""
    own_start = _clause_start(f"{before} ", len(before) + 1)
    denials = [
        found.start() for found in _DENIAL.finditer(before, own_start) if _is_within(before, found, DENIAL_REACH)
    ]
    conditions = [found.start() for found in _CONDITION.finditer(before) if _is_within(before, found, CONDITION_REACH)]
    starts = conditions[-1:] if not _CONDITION.match(clause) else []
    starts += [
        found.start() for found in _DENIES_THE_REST.finditer(before) if _is_within(before, found, CONDITION_REACH)
    ]
    starts += [found.start() for found in _NOT_ASSERTED.finditer(before)]
    starts += [own_start] if _INSIDE_PHRASE.search(before) else []
    starts += [
        _clause_start(before, found.start())
        for found in _REPORTED.finditer(before)
        if _is_within(before, found, CONDITION_REACH)
    ][-1:]
    starts += [found.start() for found in _DOUBT.finditer(before, own_start) if _is_within(before, found, DENIAL_REACH)]
    if _PLACE_AND_REGION.match(f"{before[-40:]}|{clause}"):
        starts.append(_clause_start(before, len(before) - 1))
    if denials:  # "I don't think we should" is taken from its subject on
        starts.append(own_start if count_words(before[own_start : denials[0]]) <= 4 else denials[0])
    condition = _CONDITION.search(after)
    is_attached = condition is not None and count_words(after[: condition.start()]) <= 4
    end = 0
    if condition and has_han(after) and _MARK.search(after.rstrip("。？！"), condition.end()):
        is_attached = False  # in Chinese, a condition that more follows belongs to what follows
    if condition and is_attached and not re.search(r"\b(?:and|so)\b|然[后後]|那|所以", after[: condition.start()]):
        ends = (found.start() for found in _CLAUSE_END.finditer(after, condition.end()))
        end = next((end for end in ends if count_words(after[condition.end() : end]) > 1), len(after))
    elif after.startswith(("的话", "的話")):
        end = 2
    elif alternative := _ALTERNATIVE.match(after):
        end = alternative.end()
    elif (objection := _TURNS_ROUND.match(after)) and _DENIAL.search(objection[0]):
        end = objection.end()
    return len(before[min(starts) :].strip()) if starts else 0, end


def to_punctuation(before: str, after: str) -> tuple[int, int]:
    """How many characters a Chinese clause needs on each side, so that no word with a meaning is cut off from it.

    Chinese marks no subject or tense, so a clause that is cut between two marks reads as a whole one that says
    something else.
    """
    head, tail = _MARK.split(before)[-1], _MARK.split(after)[0]
    is_subject_cut = has_han(head) and content_words(without_openers(tidy(head))) and count_words(head) <= CLAUSE_REACH
    is_end_cut = has_han(tail) and content_words(tail) and count_words(tail) <= CLAUSE_REACH
    return len(head.strip()) if is_subject_cut else 0, len(tail.strip()) if is_end_cut else 0


def dates_another_clause(sentence: str, deadline: str, line: str) -> bool:
    """Whether the deadline is said before the line's own words, in a clause that is about something else."""
    own = content_words(line) - content_words(deadline)
    before, _, after = sentence.partition(deadline)
    theirs = content_words(f"{_MARK.split(before)[-1]} {_MARK.split(after)[0]}")
    is_earlier = bool(after) and 2 * len(own & content_words(after)) > len(own)
    return is_earlier and len(theirs - own) >= 2 and 2 * len(theirs & own) < len(theirs)


def reads_alone(line: str) -> bool:
    """False if its subject is only pointed at, or its main clause is missing. A reader would supply a wrong one."""
    return not (_POINTS_BACK.match(line) or _ENDS_SUBORDINATE.search(line))


def _clause_start(text: str, place: int) -> int:
    return max((found.end() for found in _NEW_CLAUSE.finditer(text, 0, place)), default=0)


def _is_within(text: str, found: re.Match[str], words: int) -> bool:
    return count_words(text[found.end() :]) <= words


def can_drop(words: str, following: str) -> bool:
    """Whether words inside a line can go. A denial, condition, hedge or number goes only if it is said again."""
    if _AFTER_ITS_SUBJECT.match(words):
        return False
    again = " ".join(tokens(following)[: 8 + len(tokens(words))])
    marks = (found[0] for pattern in (_DENIAL, _CONDITION, _HEDGE, _NUMBER) for found in pattern.finditer(words))
    return all(f" {' '.join(tokens(mark))} " in f" {again} " for mark in marks)


def as_line(kind: str, pieces: Sequence[str]) -> str:
    """The pieces are unbroken runs of speech, with a cut between each two."""
    text = _cleaned(join([*(piece if has_han(piece) else piece.rstrip(",") for piece in pieces[:-1]), *pieces[-1:]]))
    text = _LOOSE_END.sub("", without_openers(text))
    if kind == "task":
        text = _TASK_FRAME.sub("", text)
    if kind == "question" and (_QUESTION_WORD.match(text) or text.endswith(("吗", "嗎", "呢"))):
        text += "？" if has_han(text) else "?"
    return finished(text) if text else ""


def as_title(phrase: str) -> str:
    """Empty if the phrase names nothing."""
    text = _ARTICLE.sub("", _cleaned(phrase))
    return capitalised(text) if content_words(text) and len(text) > 1 else ""


def with_subject(line: str, phrase: str) -> str:
    """The subject stands in front, as a label: there it does not change what the line says."""
    subject = as_title(phrase)
    if not subject or content_words(subject) <= content_words(line):
        return line
    return f"{subject}：{line}" if has_han(subject + line) else f"{subject}: {line}"


def with_outcome(motion: str, vote: str) -> str:
    motion = motion.rstrip(".。")
    return f"{motion}：{vote}" if has_han(motion) else f"{motion}: {vote}"


def _cleaned(text: str) -> str:
    text = _BROKEN_WORD.sub("", _PAUSE.sub(" ", text.replace("’", "'")))
    text = without_false_starts(tidy(_FILLER.sub("", " ".join(text.split()))))
    text = _COMMA_AFTER.sub(r"\1 ", text)
    # Recognisers put full stops and capitals at pauses, also in the middle of a sentence.
    text = re.sub(r"(?<=[a-z]{2})\. (?=[a-z])", " ", text)
    text = re.sub(r"(?<=[a-z,%] )[A-Z][a-z']+\b(?! [A-Z\d])", _lowered, text)
    for opening, closing in _PAIRS:
        if text.count(opening) != text.count(closing):
            text = text.replace(opening, "").replace(closing, "")
    if text.count('"') % 2:
        text = text.replace('"', "")
    return re.sub(rf"(?<=[{HAN}])[，、]+(?=[，。])", "", text).strip(" ,;:.，；：、。")


def _lowered(found: re.Match[str]) -> str:
    word = found[0].lower()
    is_common = word in FUNCTION_WORDS and word not in ("may", "will", "must", "should", "could") and word[:2] != "i'"
    return word if is_common else found[0]
