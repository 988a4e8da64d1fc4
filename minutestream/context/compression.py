"""Shorten a long passage for one question, by whole clauses. It is only ever given recalled text."""

from collections.abc import Collection
from itertools import groupby

from minutestream.language.asking import terms_of
from minutestream.language.claims import denies, numbers_in
from minutestream.language.text import count_words
from minutestream.language.wording import clauses_of, qualifies

GAP = "… "


def compressed(text: str, terms: Collection[str], words: int) -> str:
    """Clauses with a number, a denial or a condition stay even beyond `words`. A cut is marked."""
    if count_words(text) <= words:
        return text
    clauses = clauses_of(text)
    kept = {place for place, clause in enumerate(clauses) if denies(clause) or numbers_in(clause) or qualifies(clause)}
    hits = [len(set(terms_of(clause)).intersection(terms)) for clause in clauses]
    worth = [2 * hit + sum(hits[max(0, place - 1) : place + 2]) for place, hit in enumerate(hits)]
    size = sum(count_words(clauses[place]) for place in kept)
    for rank, place in enumerate(sorted(range(len(clauses)), key=lambda place: -worth[place])):
        if place not in kept and (rank == 0 or size + count_words(clauses[place]) <= words):
            kept.add(place)
            size += count_words(clauses[place])
    runs = groupby(enumerate(clauses), lambda numbered: numbered[0] in kept)
    return "".join("".join(clause for _, clause in run) if is_kept else GAP for is_kept, run in runs).strip()
