"""Rolling captions, as YouTube writes them: each cue shows the line before it again."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from minutestream.language.fillers import without_noise_marks

_WORD_TIME = re.compile(r"<\d\d:\d\d:\d\d\.\d{3}><c>")


def are_rolling(cues: Sequence[Sequence[str]]) -> bool:
    filled = [lines for cue in cues if (lines := [line.strip() for line in cue if line.strip()])]
    # People repeat a whole cue ("Yeah." "Yeah."), but only a scrolling display repeats a part of one.
    scrolled = sum(before[-1] == after[0] and before != after for before, after in pairwise(filled))
    return scrolled >= max(2, len(filled) / 4) or any(_WORD_TIME.search(line) for cue in cues for line in cue)


def new_lines(cues: Sequence[Sequence[str]], plain: Callable[[str], str]) -> Iterator[list[str]]:
    """For each cue, the lines that were not on the screen before it."""
    shown = None
    for cue in cues:
        lines = [plain(line) for line in cue if line.strip()]
        # The top row holds the old line. Where it is blank or has word times, the words were really said again.
        if lines and lines[0] == shown and cue[0].strip() and not _WORD_TIME.search(cue[0]):
            del lines[0]
        shown = lines[-1] if lines else shown
        yield [without_noise_marks(line.replace(">>", " ")) for line in lines]
