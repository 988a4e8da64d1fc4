"""All that a meeting has said, as it now stands, and who has said it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from minutestream.language.names import Names, Source
from minutestream.language.vocabulary import content_words
from minutestream.models.links import LEAD
from minutestream.models.sentence import Sentence, sentences_of
from minutestream.schemas.corrections import SpeakerRenamed
from minutestream.schemas.events import Body, derive_id
from minutestream.schemas.inputs import SpeechReceived
from minutestream.schemas.outputs import UtteranceEncoded, UtteranceRecorded, UtteranceRevised, UtterancesReattributed


@dataclass
class Talk:
    utterances: list[UtteranceRecorded] = field(default_factory=list)
    positions: dict[str, int] = field(default_factory=dict)  # by the id of any line
    names: Names = field(default_factory=Names)
    _encoded: dict[str, UtteranceEncoded] = field(default_factory=dict)  # packed, which takes far less memory
    _known_as: dict[str, str] = field(default_factory=dict)
    _labels: dict[str, str] = field(default_factory=dict)  # the speaker of each line, as it came

    @property
    def speakers(self) -> Mapping[str, str]:
        """Each name that a speaker has or has had, and their name now. People go on saying the old one."""
        return self._known_as

    def take(self, event: Body) -> None:
        self.names.take(event)
        match event:
            case SpeechReceived(speaker=str(label)):
                self._labels[event.line_id] = label
                self._known_as.setdefault(label, self.names.of(label) or label)
            case UtteranceRecorded():
                self.utterances.append(event)
                self.positions |= dict.fromkeys(event.lines, event.position)
            case UtteranceEncoded():
                self._encoded[event.id] = event
            case UtteranceRevised():
                self._change(self.utterance(event.id).after(event))
            case UtterancesReattributed():
                for name in event.utterances:
                    self._change(replace(self.utterance(name), speaker=event.speaker))
            case SpeakerRenamed():
                former, sources, is_split = self.names.latest
                for label, name in self._known_as.items():
                    if name == former and (Source(label) in sources or not is_split):
                        self._known_as[label] = event.name
                self._known_as[event.name] = event.name

    def source_of(self, utterance: UtteranceRecorded) -> Source:
        return self.names.source_of(utterance.lines, self._labels.get(utterance.id))

    def utterance(self, line: str) -> UtteranceRecorded:
        return self.utterances[self.positions[line]]

    def sentences(self, utterances: Iterable[UtteranceRecorded]) -> list[Sentence]:
        return [s for u in utterances if u.id in self._encoded for s in sentences_of(u, self._encoded[u.id])]

    def closest_sentence(self, utterance: UtteranceRecorded, text: str) -> tuple[list[Sentence], list[Sentence]]:
        """The utterance's sentence that shares most words with the text, if any, and those that lead up to it."""
        if not (encoded := self._encoded.get(utterance.id)) or not encoded.sentences:
            return [], []
        words = content_words(text)
        place = max(range(len(encoded.sentences)), key=lambda n: len(content_words(encoded.sentences[n]) & words))
        own = sentences_of(utterance, encoded)[: place + 1]
        earlier = self.utterances[max(0, utterance.position - LEAD) : utterance.position] if place < LEAD else []
        return own[-1:], [*self.sentences(earlier), *own[:-1]][-LEAD:]

    def _change(self, utterance: UtteranceRecorded) -> None:
        self.utterances[utterance.position] = utterance
        if utterance.speaker:
            self._known_as[utterance.speaker] = utterance.speaker


def digest_of(said: Iterable[UtteranceRecorded]) -> str:
    """It changes with any word or speaker."""
    return derive_id([(utterance.speaker, utterance.text) for utterance in said])
