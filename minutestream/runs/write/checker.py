"""Ask a chat model one narrow question of each entry, whether the speech bears it out, and repair what fails."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from minutestream.context.candidates import Candidate
from minutestream.context.package import Brief
from minutestream.language.phrases import Phrase
from minutestream.models.llm.protocol import CallError
from minutestream.privacy.masking import mask
from minutestream.runs.write import prompts
from minutestream.runs.write.calls import Calls, entry_of
from minutestream.runs.write.grounding import Grounding
from minutestream.schemas.drafts import DraftEntry
from minutestream.transcripts.limits import one_line

BEFORE, AFTER = 450, 350  # words around each citation that a call holds at least, if the window allows
REACH = 3000  # and at most
MOST_ENTRIES = 50  # in one call
CONTROL_TOKENS = 150
REASON_CHARACTERS = 300

# Two invented entries go into every check. A model that accepts one cannot judge the others.
_UNRELATED = Phrase("Buy a second-hand harpsichord for the entrance hall.", "为门厅购买一架二手羽管键琴。")
_OF_TRUE_WORDS = Phrase('Print the words "{}" on purple umbrellas.', "把“{}”印在紫色雨伞上。")


class Checker:
    def __init__(self, calls: Calls, confirmed: Sequence[DraftEntry] = ()) -> None:
        """`confirmed` are entries that a person has written or corrected."""
        self._calls, self._transcript, self._confirmed = calls, calls.transcript, confirmed
        words = " ".join(f"{entry.text} {entry.owner or ''} {entry.due_text or ''}" for entry in confirmed)
        self.grounding = Grounding(calls.transcript, words, has_checker=True)

    def judged(self, entries: Sequence[DraftEntry]) -> list[DraftEntry]:
        """They have been through the grounding. A title, and what has failed already, is not asked about."""
        brief, results = Brief(prompts.CHECK, "Give a verdict on each entry."), list(entries)
        places = [place for place, entry in enumerate(entries) if entry.kind != "topic" and not entry.doubt]
        for batch in self._batches(brief, entries, places):
            asked: list[tuple[int | None, DraftEntry]] = [(place, entries[place]) for place in batch]
            unrelated, of_true_words = self._controls(entries[batch[0]])
            asked.insert(2 * len(batch) // 3, (None, unrelated))
            asked.insert(len(batch) // 3, (None, of_true_words))
            shown = self._shown(brief, [entry for _, entry in asked])
            verdicts = {v.n: v for v in self._calls.ask(brief, shown, prompts.Verdicts, is_check=True).verdicts}
            for number, (place, entry) in enumerate(asked, self._transcript.first_entry):
                verdict = verdicts.get(number)
                if place is None and (verdict is None or verdict.supported):
                    raise CallError("low_confidence", "it cannot check minutes: it let an invented entry pass")
                if place is not None and not (verdict and verdict.supported):
                    results[place] = replace(entry, doubt=_reason(verdict))
        return results

    def repaired(self, entries: Sequence[DraftEntry]) -> list[DraftEntry]:
        """Each entry that has failed gets one try. If that fails too, it stays as it was, with its reason."""
        brief, results = Brief(prompts.REPAIR, "Repair the entries."), list(entries)
        places = [place for place, entry in enumerate(entries) if entry.kind != "topic" and entry.doubt and entry.text]
        repairs: dict[int, DraftEntry] = {}
        with suppress(CallError):  # the rest of the minutes have passed, and need no repair
            for batch in self._batches(brief, entries, places):
                shown = self._shown(brief, [entries[place] for place in batch])
                speech = [line for line in shown if line.kind == "utterance"]
                numbered = dict(enumerate(batch, self._transcript.first_entry))
                for new in self._calls.ask(brief, shown, prompts.Repairs).entries:
                    if (place := numbered.get(new.n)) is not None:
                        entry = entry_of(entries[place].kind, new.text, new.cites, speech, new.owner, new.due)
                        repairs[place] = replace(entry, id=entries[place].id)
            for place, entry in zip(repairs, self.judged(self.grounding.checked([*repairs.values()])), strict=True):
                results[place] = entries[place] if entry.doubt else entry
        return results

    def _batches(self, brief: Brief, entries: Sequence[DraftEntry], places: Sequence[int]) -> Iterator[list[int]]:
        """Entries that are near each other share a call, as many as there is room for with their passages."""
        transcript, calls = self._transcript, self._calls
        room = calls.room(brief) - CONTROL_TOKENS - calls.cost(self._confirmed_lines(brief, 0))
        batch, covered, used = list[int](), set[int](), 0

        def cost(entry: DraftEntry, passage: set[int]) -> int:
            return calls.cost([self._line(transcript.first_entry, entry), *transcript.lines(passage)])

        for place in sorted(places, key=lambda place: max(self._cited(entries[place]))):
            passage = set(transcript.around(self._cited(entries[place]), BEFORE, AFTER))
            if batch and (used + cost(entries[place], passage - covered) > room or len(batch) == MOST_ENTRIES):
                yield batch
                batch, covered, used = [], set(), 0
            used += cost(entries[place], passage - covered)
            batch.append(place)
            covered |= passage
        yield from [batch] if batch else []

    def _shown(self, brief: Brief, entries: Sequence[DraftEntry]) -> list[Candidate]:
        """The entries, and the speech that is nearest to what they cite."""
        transcript, calls = self._transcript, self._calls
        lines = [self._line(number, entry) for number, entry in enumerate(entries, transcript.first_entry)]
        lines += self._confirmed_lines(brief, len(entries))
        cited = sorted({position for entry in entries for position in self._cited(entry)})
        near = sorted(transcript.around(cited, REACH, REACH), key=lambda position: transcript.distance(position, cited))
        return [*lines, *calls.within(calls.room(brief) - calls.cost(lines), transcript.lines(near))]

    def _confirmed_lines(self, brief: Brief, after: int) -> list[Candidate]:
        numbered = enumerate(self._confirmed, self._transcript.first_entry + after)
        return self._calls.within(self._calls.room(brief) // 5, (self._transcript.entry_line(*e) for e in numbered))

    def _line(self, number: int, entry: DraftEntry) -> Candidate:
        cites = [position + 1 for position in self._cited(entry)]
        status = entry.status if entry.status in ("superseded", "done") else None
        details = {"status": status, "cites": cites, "unheard": self.grounding.unheard(entry), "fault": entry.doubt}
        return self._transcript.entry_line(number, entry, *details.items())

    def _cited(self, entry: DraftEntry) -> list[int]:
        transcript = self._transcript
        return transcript.positions_of(entry.evidence) or transcript.likeliest(entry.text, transcript.whole)

    def _controls(self, beside: DraftEntry) -> tuple[DraftEntry, DraftEntry]:
        language, (position, *_) = self._calls.language, self._cited(beside)
        words = (
            self._transcript.said[position].text[:40].rpartition(" ")[0] or self._transcript.said[position].text[:12]
        )
        evidence = (self._transcript.cite(position),)
        return (
            DraftEntry("decision", _UNRELATED(language), evidence),
            DraftEntry("task", _OF_TRUE_WORDS(language, words), evidence),
        )


def _reason(verdict: prompts.Verdict | None) -> str:
    """Never empty, since an entry without a doubt counts as passed."""
    if verdict is None:
        return "it got no verdict"
    return mask(one_line(verdict.reason or ""))[:REASON_CHARACTERS].rstrip(". ") or "the speech does not bear it out"


def check_is_trusted(entries: Sequence[DraftEntry], confidence: float) -> None:
    """A model whose entries mostly fail is not trusted with the rest."""
    doubts = [entry.doubt for entry in entries if entry.kind != "topic"]
    if doubts and (share := doubts.count(None) / len(doubts)) < confidence:
        example = next(filter(None, doubts))
        raise CallError("low_confidence", f"only {share:.0%} of its entries passed the checks (one of them: {example})")
