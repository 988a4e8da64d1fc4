"""What the heir head sees of each person, to judge whom a sentence gives work to."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from minutestream.language.changes import cues_in, possible_names
from minutestream.language.people import is_promise, is_request, mention_of, possibly_named
from minutestream.language.vocabulary import Lexicon
from minutestream.models.acts import Acts
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors

_BEFORE = (
    r"(?:\b(?:from|off|of|for|with|than|not)|[从從替帮幫跟和]) ?$",
    r"(?:\b(?:to|is|it's|be|by|let|ask|put|give)|[给給由让讓请請归歸是成人]) ?$",
    r"(?:^|[,.?!:，。？] ?|\b(?:so|and|then) |那)$",
)
_AFTER = (
    r"(?:'ll| (?:will|can|is (?:going|taking|picking|now|the|in|doing|responsible)|takes?|took|owns?|leads?|picks?|"
    r"has (?:it|taken|agreed))\b|[来來接去管]|[负負][责責]|[牵牽][头頭])",
    r"(?:[,，]? ?(?:you|can you|could you|would you|please|你))",
    r"(?:'s| is| has)? (?:leav|left|off|away|out|on leave|busy|swamped|moving|can't|no longer|hand)"
    r"|[要休请請离離调調忙不没沒手]",
    r"'s(?:[.,]| now| from)",
    r"[,.?!，。？]|$",
)
_TAKES = re.compile(
    r"\b(?:give me|mine|i(?:'m| am|'ve| have)? (?:tak|pick|own|got|inherit))|[给給归歸]我|我[来來接负負]", re.I
)


def heir_features(
    sentences: Sequence[Sentence], acts: Sequence[Acts], place: int, speakers: Mapping[str, str], lexicon: Lexicon
) -> dict[str, Vectors]:
    """For the people who speak or are named about there."""
    said, before, after = sentences[place], sentences[max(0, place - 2) : place], sentences[place + 1 : place + 3]
    near = [*before, said, *after]
    speaking = {s.speaker for s in near}
    named = {name for s in near for name in possibly_named(s.text, speakers) if mention_of(name, s.text)}
    names = {name: person for name, person in speakers.items() if person in speaking or name in named}
    strangers = (name for name in possible_names(said.text) if not any(mention_of(known, name) for known in names))
    replier = next((p for p, s in enumerate(after, place + 1) if s.speaker != said.speaker), None)
    of_sentence = [acts[place].owns, acts[place].hands_over, is_promise(said.text), is_request(said.text)]
    of_sentence += [bool(_TAKES.search(said.text)), *cues_in(said.text)[:2], said.text.endswith(("?", "？"))]
    of_sentence += [any(mention_of(name, said.text) for name in names)]
    rows = {}
    for name, person in {**{name: name for name in strangers}, **names}.items():
        is_speaker, replies = person == said.speaker, replier is not None and person == sentences[replier].speaker
        of_reply = [acts[replier].owns, acts[replier].accepts] if replier and replies else [0.0, 0.0]
        mentioned = [any(mention_of(name, s.text) for s in part) for part in (before[-1:], before, after[:1])]
        spoke = [any(s.speaker == person for s in part) for part in (before[-1:], before, after)]
        own = [is_speaker, replies, name not in names, *of_reply, *mentioned, *spoke, *_how_named(name, said.text)]
        own += [(name not in names) * math.log1p(lexicon.get(name.lower(), (0,))[0]) / 2, said.text.startswith(name)]
        rows[person] = np.array([*own, *of_sentence, *(value * is_speaker for value in of_sentence)], np.float32)
    return rows


def _how_named(name: str, text: str) -> list[bool]:
    if not (found := mention_of(name, text)):
        return [False] * (1 + len(_BEFORE) + len(_AFTER))
    before, after = text[: found.start()], text[found.end() :].replace("’", "'")
    return [True, *(bool(re.search(p, before, re.I)) for p in _BEFORE), *(bool(re.match(p, after)) for p in _AFTER)]
