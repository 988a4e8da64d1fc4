"""FunASR JSON: a result, or a list of them. Times are milliseconds."""

from minutestream.transcripts.reading import Json, Turn


def is_batch(document: Json) -> bool:
    return "sentence_info" in document or ("key" in document and "text" in document)


def read_batch(document: Json) -> list[Turn]:
    turns = [_turn(entry) for entry in document.get("sentence_info") or []]
    rest = _uncovered(document.get("text") or "", turns)
    return [*turns, Turn(None, rest, turns[-1].end if turns else None)]


def _turn(entry: Json) -> Turn:
    # Some versions put the last character's time in `start`; the first timestamp is always right.
    start = entry["timestamp"][0][0] if entry.get("timestamp") else entry["start"]
    text = entry["text"] if "text" in entry else entry["sentence"]
    return Turn(entry.get("spk"), text, start / 1000, entry["end"] / 1000)


def _uncovered(text: str, turns: list[Turn]) -> str:
    """The end of the whole text, where the sentences stop short of it."""
    covered = sum(letter.isalnum() for turn in turns for letter in turn.text)
    letters = [index for index, letter in enumerate(text) if letter.isalnum()]
    return text[letters[covered] :] if covered < len(letters) else ""
