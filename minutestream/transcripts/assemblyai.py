"""AssemblyAI's batch results and v3 live messages. Times are milliseconds."""

from minutestream.errors import InputError
from minutestream.language.text import join
from minutestream.transcripts.reading import Json, Message, Turn, speech
from minutestream.transcripts.words import group_words


def is_batch(document: Json) -> bool:
    if "audio_url" in document or {"text", "words", "utterances"} <= document.keys():
        return True
    words = document.get("words")
    first = words[0] if isinstance(words, list) and words else None
    return "text" in document and "start" not in document and isinstance(first, dict) and "text" in first


def read_batch(document: Json) -> list[Turn]:
    if document.get("status", "completed") != "completed":
        raise InputError(f"the AssemblyAI job's status is {document['status']!r}, so it holds no transcript.")
    if utterances := document.get("utterances"):
        return [_turn(utterance) for utterance in utterances]
    return group_words(map(_turn, document.get("words") or [])) or [Turn(None, document.get("text") or "")]


class Stream:
    """Each message restates its whole turn. A turn may end twice: raw, and then formatted."""

    vendor = "AssemblyAI"

    def __init__(self) -> None:
        self._sessions: list[str | None] = []
        self._ended: dict[int, Turn] = {}
        self._raw: set[int] = set()  # ended, but a formatted version may follow

    @staticmethod
    def speaks(message: Json) -> bool:
        others = ("Begin", "Termination", "SpeakerRevision", "Heartbeat", "Silence", "Warning", "LLMGatewayResponse")
        return message.get("type") in ("Turn", "Error", *others)

    def take(self, message: Json) -> list[Message]:
        match message["type"]:
            case "Begin" if message.get("id") not in self._sessions:
                rest = self.close()
                self._sessions.append(message.get("id"))
                self._ended = {}
                return rest
            case "Turn":
                return self._take_turn(message)
            case "Error":  # the session is over, so no formatted turn is coming
                return self.close()
            case "SpeakerRevision":
                return [line for revision in message["revisions"] for line in self._relabel(revision)]
        return []

    def close(self) -> list[Message]:
        raw, self._raw = sorted(self._raw), set()
        return [line for order in raw for line in self._line(order, self._ended[order], final=True)]

    def _take_turn(self, message: Json) -> list[Message]:
        order, words = int(message["turn_order"]), [_turn(word) for word in message.get("words") or []]
        text = message["transcript"] or join(word.text for word in words)
        turn = Turn(message.get("speaker_label"), text, *((words[0].start, words[-1].end) if words else ()))
        if order in self._ended and not (order in self._raw and message.get("turn_is_formatted")):
            return []
        if not message["end_of_turn"]:
            return self._line(order, turn, final=False)
        self._raw.discard(order)
        earlier = self.close()  # a later turn has ended, so no formatted version of these is coming
        self._ended[order] = turn
        if not message.get("turn_is_formatted"):
            self._raw.add(order)
        return earlier + self._line(order, turn, final=order not in self._raw)

    def _relabel(self, revision: Json) -> list[Message]:
        order = revision["turn_order"]
        if order not in self._ended:
            return []
        self._ended[order] = self._ended[order]._replace(speaker=revision.get("speaker_label"))
        return self._line(order, self._ended[order], final=order not in self._raw)

    def _line(self, order: int, turn: Turn, *, final: bool) -> list[Message]:
        source = f"connection{len(self._sessions)}" if len(self._sessions) > 1 else None
        return speech(str(order), turn, final=final, source=source)


def _turn(item: Json) -> Turn:
    return Turn(item.get("speaker"), item["text"], item["start"] / 1000, item["end"] / 1000)
