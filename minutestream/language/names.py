"""What speakers are called now, after any renames and merges."""

from dataclasses import dataclass, field
from typing import NamedTuple

from minutestream.schemas.corrections import SpeakerRenamed, UtteranceCorrected
from minutestream.schemas.events import Body
from minutestream.schemas.inputs import SpeechReceived


class Source(NamedTuple):
    """Where a name comes from: the recogniser's label, or a line whose speaker a person has set."""

    label: str = ""
    line: str = ""


class Renaming(NamedTuple):
    """What the latest rename did. A split takes one of several merged speakers out again."""

    former: str = ""
    sources: frozenset[Source] = frozenset()
    is_split: bool = False


@dataclass
class Names:
    latest: Renaming = field(default_factory=Renaming)
    _history: dict[Source, list[str]] = field(default_factory=dict)  # each one's names, the present one last
    _renamed: dict[str, Source] = field(default_factory=dict)  # by label in lower case

    def take(self, event: Body) -> None:
        match event:
            case SpeechReceived(speaker=str(label)) if Source(label) not in self._history:
                self._history[Source(label)] = [label, self.of(label) or label]
            case UtteranceCorrected(speaker=str(name)):
                self._history[Source(line=event.utterance)] = [name]
            case SpeakerRenamed():
                self._rename(event)

    def of(self, label: str | None) -> str | None:
        """A label that is new follows one that differs from it only in its letter case."""
        source = (
            Source(label) if label and Source(label) in self._history else self._renamed.get((label or "").casefold())
        )
        return self._history[source][-1] if source else label

    def source_of(self, lines: tuple[str, ...], label: str | None) -> Source:
        corrected = (source for line in lines if (source := Source(line=line)) in self._history)
        return next(corrected, Source(label or ""))

    def merged_into(self, name: str) -> list[str]:
        """The names that it can be split into again."""
        histories = [history for history in self._history.values() if history[-1] == name]
        before = (next((each for each in reversed(history) if each != name), None) for history in histories)
        former = [each for each in dict.fromkeys(before) if each]
        return [each for each in former if not all(each in history for history in histories)]

    def _rename(self, renamed: SpeakerRenamed) -> None:
        """Letter case counts only where it tells two speakers apart."""
        present = [history[-1] for history in self._history.values()]
        alike = (name for name in present if name.casefold() == renamed.speaker.casefold())
        former = renamed.speaker if renamed.speaker in present else next(alike, renamed.speaker)
        if former not in present:  # an owner who has not spoken
            self._history.setdefault(Source(former), [former])
        whole = {source for source, history in self._history.items() if history[-1] == former}
        part = {source for source in whole if renamed.name in self._history[source]} or whole
        for source in part:
            self._history[source].append(renamed.name)
            self._renamed[source.label.casefold()] = source
        self._renamed.pop("", None)
        self.latest = Renaming(former, frozenset(part), part != whole)
