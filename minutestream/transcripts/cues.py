"""Timed cues: WebVTT (Zoom, Teams, YouTube and others), SRT, and the older Teams document.

The subtitle libraries skip a block that they cannot parse and misread Teams' times, so the cues are split here.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from minutestream.errors import InputError
from minutestream.language.sentences import ends_sentence
from minutestream.language.text import join
from minutestream.transcripts import rolling_captions
from minutestream.transcripts.front_matter import Line, is_notice, with_front_matter
from minutestream.transcripts.labels import MOSTLY, could_be_name, looks_like_name, speakers_among, split_label
from minutestream.transcripts.reading import Reading, Turn, in_time_order
from minutestream.transcripts.times import CLOCK, clock_seconds

_TIMING = re.compile(rf"\s*\[?({CLOCK}) ?--> ?({CLOCK})(?:\] *(?P<text>.*)|(?:\s+\S+:\S+)*\s*)")
_BROKEN_TIMING = re.compile(r"\s*\d+:[\d:.,]*\s*-+>?[\s\d:.,]*|\s*\d+:\d+:\S* -->.*")
_SERIAL = re.compile(r"\d+|[\da-f-]{36}(?:[/-]\d+)*")
_COMMENT = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? ([^<>]*)>")
# Only real tags go: Zoom does not escape a spoken "<".
_MARKUP = re.compile(rf"</?(?:[vcibu]|ruby|rt)(?:\.[\w.-]+)?>|</?(?:lang|font)\b[^<>]*>|<{CLOCK}>|\{{\\an\d\}}")
_ENTITY = re.compile(r"&#?\w{1,8};")
_SOUND = re.compile(r"(?:\[[^\[\]]{1,30}\]|[♪\s])+")


@dataclass
class Cue:
    line: int
    id: str | None
    start: float
    end: float
    lines: list[str] = field(default_factory=list)

    @property
    def spoken(self) -> list[str]:
        return [line.strip() for line in self.lines if line.strip()]


def read(lines: Sequence[Line]) -> Reading | None:
    timings = {index: found for index, line in enumerate(lines) if (found := _TIMING.fullmatch(line.text))}
    if not timings:
        return None
    top, cues = _split(lines, timings)
    if rolling_captions.are_rolling([cue.lines for cue in cues]):
        for cue, new in zip(cues, rolling_captions.new_lines([cue.lines for cue in cues], _plain), strict=True):
            cue.lines = new
    return with_front_matter(top, in_time_order(_turns([cue for cue in cues if cue.spoken])))


def _split(lines: Sequence[Line], timings: dict[int, re.Match[str]]) -> tuple[list[Line], list[Cue]]:
    """The lines above the first cue, and the cues."""
    # Older Teams files pad nothing, the milliseconds included.
    in_ms = any(re.search(r":\d(?!\d)", f"{found[1]} {found[2]}") for found in timings.values())
    starts = [-1, *timings, len(lines)]
    stretches = [list(lines[start + 1 : end]) for start, end in pairwise(starts)]
    cues = []
    for number, (index, found) in enumerate(timings.items()):
        cue_id = _take_id(stretches[number], is_top=number == 0)
        start, end = (clock_seconds(clock, fraction_in_ms=in_ms) for clock in found.group(1, 2))
        cues.append(Cue(lines[index].number, cue_id, start, end, [found["text"]] if found["text"] else []))
    _refuse_cut_off(cues[-1], stretches[-1])
    for cue, stretch in zip(cues, stretches[1:], strict=True):
        cue.lines += _payload(stretch)
    return [line for line in _without_comments(stretches[0]) if not line.text.isdigit()], cues


def _take_id(above: list[Line], *, is_top: bool) -> str | None:
    """Remove the next cue's id from the lines above its timing."""
    filled = [index for index, line in enumerate(above) if line.text.strip()]
    if not filled:
        return None
    last, text = filled[-1], above[filled[-1]].text.strip()
    touches_timing = last == len(above) - 1
    stands_apart = (is_top and last == 0) or (last > 0 and not above[last - 1].text.strip())
    if _SERIAL.fullmatch(text):
        is_id = (touches_timing and stands_apart) or ((touches_timing or stands_apart) and (is_top or len(filled) > 1))
    else:
        is_id = touches_timing and stands_apart and len(filled) > 1 and not ends_sentence(text)
    if not is_id:
        return None
    del above[last:]
    return text


def _payload(stretch: Sequence[Line]) -> list[str]:
    for line in stretch:
        if len(line.text) < 200 and _BROKEN_TIMING.fullmatch(line.text):
            raise InputError(f"line {line.number}: the cue's times are cut off or damaged: {line.text.strip()!r}.")
    return [line.text for line in _without_comments(stretch) if not is_notice(line.text.strip())]


def _without_comments(stretch: Sequence[Line]) -> Iterator[Line]:
    in_comment, after_blank = False, False
    for line in stretch:
        in_comment = bool(line.text.strip()) and (in_comment or (after_blank and bool(_COMMENT.match(line.text))))
        after_blank = not line.text.strip()
        if not in_comment:
            yield line


def _refuse_cut_off(cue: Cue, stretch: Sequence[Line]) -> None:
    texts = [line.text.strip() for line in stretch]
    while texts and not texts[-1]:
        texts.pop()
    tail = texts[len(texts) - texts[::-1].index("") :] if "" in texts[1:] else []
    begun_cue = tail and len(tail) <= 2 and re.fullmatch(r"[\da-f/-]*\d[\da-f/-]*|[\d:.,]+", tail[0])
    open_tag = texts and re.search(r"<(?:v(?: [^>]*)?|/v?)$", texts[-1][-100:])
    if begun_cue or open_tag or not (texts or cue.lines):
        raise InputError(f"line {cue.line}: the file is cut off in its last cue. Export or copy it again.")


def _turns(cues: Sequence[Cue]) -> list[Turn]:
    if any(_VOICE.search(line) for cue in cues for line in cue.lines):
        return [turn for cue in cues for turn in _voices(cue)]
    if _names_stand_alone(cues):
        return [_under_name(cue) for cue in cues]
    ids = Counter(cue.id for cue in cues if cue.id and not _SERIAL.fullmatch(cue.id) and could_be_name(cue.id))
    if ids.total() >= MOSTLY * len(cues) and len(ids) < ids.total():
        return [Turn(cue.id, _plain(join(cue.spoken)), cue.start, cue.end) for cue in cues]
    return _labelled(cues)


def _voices(cue: Cue) -> list[Turn]:
    unnamed, *rest = _VOICE.split(join(cue.spoken))
    pairs = [(None, unnamed), *zip(map(_plain, rest[::2]), rest[1::2], strict=True)]
    return [Turn(name, _plain(text), cue.start, cue.end) for name, text in pairs]


def _names_stand_alone(cues: Sequence[Cue]) -> bool:
    names = [cue.spoken[0] for cue in cues if len(cue.spoken) > 1 and cue.id is None and _is_name_line(cue.spoken[0])]
    return len(names) >= MOSTLY * len(cues) and (len(set(names)) <= len(names) / 2 or all(map(looks_like_name, names)))


def _is_name_line(line: str) -> bool:
    return could_be_name(line) and not split_label(line)


def _under_name(cue: Cue) -> Turn:
    first, *rest = cue.spoken
    if rest and (_is_name_line(first) or not ends_sentence(first)):
        return Turn(first, join(rest), cue.start, cue.end)
    return Turn(None, join(cue.spoken), cue.start, cue.end)


def _labelled(cues: Sequence[Cue]) -> list[Turn]:
    texts = [[_plain(line).removeprefix("- ") for line in cue.spoken] for cue in cues]
    speakers = speakers_among([split[0] for lines in texts if (split := split_label(lines[0]))], len(cues))
    turns: list[Turn] = []
    for cue, lines in zip(cues, texts, strict=True):
        groups: list[tuple[str | None, list[str]]] = [(_still_speaking(turns, lines[0]), [])]
        for line in lines:
            if (split := split_label(line)) and split[0] in speakers:
                groups.append((split[0], [split[1]]))
            elif not _SOUND.fullmatch(line):
                groups[-1][1].append(line)
        turns += [Turn(name, join(parts), cue.start, cue.end) for name, parts in groups if parts]
    return turns


def _still_speaking(turns: Sequence[Turn], text: str) -> str | None:
    """Subtitles name a speaker once for a sentence that runs over several cues."""
    if turns and text[:1].islower() and not ends_sentence(turns[-1].text):
        return None if turns[-1].speaker is None else str(turns[-1].speaker)
    return None


def _plain(text: str) -> str:
    decoded = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _MARKUP.sub("", text))
    return decoded.strip().removeprefix(">>").strip()
