"""Whether cited words bear a model's statement out. It errs towards no: a refusal only costs an escalation."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from minutestream.context.candidates import Candidate
from minutestream.language.asking import terms_of
from minutestream.language.claims import denies, numbers_in, says
from minutestream.language.entities import entities_in
from minutestream.language.people import mentioned_speakers, without_mentions
from minutestream.language.text import language_of
from minutestream.language.wording import clauses_of
from minutestream.models.encoder import Encoder
from minutestream.privacy.masking import masked_kinds


class Support(NamedTuple):
    share: float
    doubt: str = ""


def support(
    claim: str, cited: Sequence[Candidate], people: Mapping[str, str], encoder: Encoder, question: str = ""
) -> Support:
    """A claim may repeat the question's words, but they prove nothing."""
    if not cited:
        return Support(0, "it cites nothing")
    source = " ".join(candidate.text for candidate in cited)
    if unsaid := numbers_in(claim) - numbers_in(source):
        return Support(0, f"the number {min(unsaid):g} is not in what it cites")
    known = {*mentioned_speakers(f"{source} {question}", people), *(candidate.speaker for candidate in cited)}
    if strangers := [name for name in mentioned_speakers(claim, people) if name not in known]:
        return Support(0, f"{strangers[0]} is not in what it cites")
    if language_of(claim) != language_of(source):
        return _translated(claim, cited, encoder)
    names = [name for name in entities_in([claim], people) if not numbers_in(name)]
    if invented := [name for name in names if not says(f"{source} {question}", name)]:
        return Support(0, f"{invented[0]} is not in what it cites")
    if any(_turns_round(clause, clauses_of(source)) for clause in clauses_of(claim)):
        return Support(0, "it and what it cites differ in a denial")
    said, terms = set(terms_of(source)), set(terms_of(without_mentions(claim, people)))
    telling = terms - (set(terms_of(question)) - said)
    has_value = numbers_in(claim) or masked_kinds(claim) or mentioned_speakers(claim, people)
    if not (telling - set(terms_of(question)) or has_value):
        return Support(0, "it says nothing beyond the question")
    share = len(telling & said) / len(telling) if telling else 1.0
    return Support(share, f"only {share:.0%} of its words are in what it cites")


def _turns_round(clause: str, sources: Sequence[str]) -> bool:
    """Whether it denies and none of the clauses most like it does, or the other way round."""
    terms = set(terms_of(clause))
    shared = [len(terms.intersection(terms_of(source))) for source in sources]
    likest = [source for source, count in zip(sources, shared, strict=True) if count == max(shared) > 0]
    return all(denies(source) != denies(clause) for source in likest) if likest else False


def _translated(claim: str, cited: Sequence[Candidate], encoder: Encoder) -> Support:
    meanings = encoder.encode([claim, *(candidate.text for candidate in cited)])[:, 0]
    if denies(claim) and not any(denies(candidate.text) for candidate in cited):
        return Support(0, "it and what it cites differ in a denial")
    likeness = max(0.0, float((meanings[1:] @ meanings[0]).max()))
    return Support(likeness, f"its likeness to what it cites is only {likeness:.2f}")
