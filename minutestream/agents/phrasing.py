"""The words of an item. They all come from the talk: chatter is cut away, and what it is about is brought in."""

from collections.abc import Callable
from typing import NamedTuple

from minutestream.agents.exchange import Exchange
from minutestream.agents.setting import Setting
from minutestream.language import wording
from minutestream.language.noun_phrases import ARTICLES
from minutestream.language.people import named_speaker, without_names
from minutestream.language.pronouns import points_back, with_object
from minutestream.language.text import has_han
from minutestream.language.vocabulary import content_words
from minutestream.models import subjects
from minutestream.models.heads import Heads, Subject

NEEDED = 0.35  # the probability under which a clause at a statement's edge is cut
THIN = 2  # content words; an item with no more cannot be understood alone
# The probabilities from which a subject is brought in: for an item that is thin or points back, and for any other.
WANTED, UNASKED = 0.25, 0.6
SURE = 0.45  # from which it takes a pronoun's place


class Worded(NamedTuple):
    text: str
    drawn_from: tuple[str, ...] = ()  # other utterances that gave it words


def task(heads: Heads, exchange: Exchange, setting: Setting) -> Worded:
    def written(text: str) -> str:
        deadline, text = exchange.deadline(), wording.as_task(text)
        return wording.without_deadline(text, deadline.words) if deadline else text

    return _worded(heads, exchange, setting, written)


def decision(heads: Heads, exchange: Exchange, setting: Setting) -> Worded:
    return _worded(heads, exchange, setting, wording.as_decision)


def question(heads: Heads, exchange: Exchange, setting: Setting) -> Worded:
    text = wording.as_question(without_names(exchange.sentence.text, setting.speakers))
    return _with_subject(text, heads, exchange, setting)


def _worded(heads: Heads, exchange: Exchange, setting: Setting, written: Callable[[str], str]) -> Worded:
    clauses = wording.clauses_of(without_names(exchange.sentence.text, setting.speakers) or exchange.sentence.text)
    keeps = heads.keeps(clauses)
    needed = [place for place, keep in enumerate(keeps) if keep >= min(NEEDED, max(keeps))]
    needed += [place for place, clause in enumerate(clauses) if wording.qualifies(clause)]
    return _with_subject(written("".join(clauses[min(needed) : max(needed) + 1]).strip()), heads, exchange, setting)


def _with_subject(text: str, heads: Heads, exchange: Exchange, setting: Setting) -> Worded:
    earlier = exchange.earlier(subjects.LOOK_BACK)
    subject = heads.subject(exchange.sentence, earlier, setting.speakers)
    is_wanted = len(content_words(text)) <= THIN or points_back(text)
    if not subject or subject.likelihood < (WANTED if is_wanted else UNASKED):
        return Worded(text)
    if named_speaker(subject.phrase.text, setting.speakers):
        return Worded(text)
    return Worded(_joined(subject, text), (earlier[subject.phrase.mentions[-1].sentence].utterance.id,))


def _joined(subject: Subject, text: str) -> str:
    """In doubt the subject goes in front, as a label: there a wrong one does not change what is said."""
    name, mention = subject.phrase.text, subject.phrase.mentions[-1]
    thing = f"the {name}" if mention.before.key in ARTICLES else name
    if subject.likelihood >= SURE and (whole := with_object(text, thing)):
        return whole
    return f"{name}：{text}" if has_han(name + text) else f"{wording.capitalised(name)}: {text}"
