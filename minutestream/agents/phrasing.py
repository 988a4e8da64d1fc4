"""The words of an item. They all come from the talk: chatter is cut away, and what it is about is brought in."""

from collections.abc import Callable
from typing import NamedTuple

from minutestream.agents.exchange import Exchange
from minutestream.agents.setting import Setting
from minutestream.language import wording
from minutestream.language.noun_phrases import ARTICLES
from minutestream.language.people import named_speaker, without_names
from minutestream.language.pronouns import points_back, with_object
from minutestream.language.text import has_han, join
from minutestream.language.vocabulary import content_words
from minutestream.models import subjects
from minutestream.models.heads import Heads, Subject

NEEDED = 0.35  # the probability under which a clause at a statement's edge is cut
THIN = 2  # content words; an item with no more cannot be understood alone
# The probabilities from which a subject is brought in: for an item that is thin, one that points back, and any other.
NEEDED_SUBJECT, WANTED, UNASKED = 0.15, 0.22, 0.5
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
    text = written("".join(clauses[min(needed) : max(needed) + 1]).strip())
    if len(content_words(text)) < THIN:  # its subject may be in what was cut
        text = written("".join(clauses[: max(needed) + 1]).strip())
    return _with_subject(text, heads, exchange, setting)


def _with_subject(text: str, heads: Heads, exchange: Exchange, setting: Setting) -> Worded:
    earlier = exchange.earlier(subjects.LOOK_BACK)
    subject = heads.subject(exchange.sentence, earlier, setting.speakers)
    is_thin = len(content_words(text)) <= THIN
    least = NEEDED_SUBJECT if is_thin else WANTED if points_back(text) else UNASKED
    if subject and subject.likelihood >= least and _adds_to(text, subject.phrase.text, setting):
        return Worded(_joined(subject, text), (earlier[subject.phrase.mentions[-1].sentence].utterance.id,))
    lead = next((sentence for sentence in reversed(earlier[-3:]) if len(sentence.content) > 1), None)
    if lead and len(content_words(text)) < THIN:  # "Draft one." needs the words that it answers
        return Worded(
            join([wording.as_statement(without_names(lead.text, setting.speakers)), text]), (lead.utterance.id,)
        )
    return Worded(text)


def _adds_to(text: str, subject: str, setting: Setting) -> bool:
    words = content_words(subject)
    is_vague = subject.startswith(tuple("这那這")) or named_speaker(subject, setting.speakers) is not None
    said = content_words(text)
    return not is_vague and (len(said) <= THIN or 2 * len(words & said) < len(words))


def _joined(subject: Subject, text: str) -> str:
    """In doubt the subject goes in front, as a label: there a wrong one does not change what is said."""
    name, mention = subject.phrase.text, subject.phrase.mentions[-1]
    thing = f"the {name}" if mention.before.key in ARTICLES else name
    if subject.likelihood >= SURE and (whole := with_object(text, thing)):
        return whole
    return f"{name}：{text}" if has_han(name + text) else f"{wording.capitalised(name)}: {text}"
