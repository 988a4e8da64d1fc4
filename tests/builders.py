"""Short ways to make meetings. Everyone in the tests is invented."""

import datetime as dt
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from minutestream.schemas.events import Key, received
from minutestream.schemas.inputs import MeetingEnded, SpeechReceived
from minutestream.schemas.tags import SpeechTagged, TaggedLine
from minutestream.streams.state import KeyState

ROOT = Path(__file__).parent.parent
ENGLISH, CHINESE = ROOT / "examples/product-sync.vtt", ROOT / "examples/产品周会.vtt"
COMMAND = str(Path(sys.executable).with_name("minutestream"))
KEY = Key("default", "meeting", "m")
NOW = dt.datetime(2026, 3, 3, 10, tzinfo=dt.UTC)


def inputs(*bodies, key=KEY):
    return [received(key, body, time=NOW, actor="tester") for body in bodies]


def dialogue(text):
    pairs = [line.strip().split(": ", 1) for line in text.strip().splitlines()]
    return [SpeechReceived(str(number), said, speaker) for number, (speaker, said) in enumerate(pairs)]


def through(step, bodies, *, end=True):
    """The bodies of all events that these inputs lead to."""
    return [event.body for event in step.run({KEY: KeyState(KEY)}, inputs(*bodies, *[MeetingEnded()] * end))]


def cited(*lines):
    return tuple(f"utterance:m/{line}" for line in lines)


def tagged(kind, text, utterance, *, likelihood=0.9, clarity=0.9, **fields):
    return TaggedLine(kind, text, likelihood, clarity, (utterance,), **fields)


class ScriptedTagger:
    """It finds the lines that it was given, each in the stride that holds its utterance."""

    def __init__(self, lines):
        self._lines = lines

    def tag(self, passage):
        ids = [utterance.id for utterance in passage.stride]
        lines = tuple(line for name in ids for line in self._lines if line.utterances[0] == name)
        return SpeechTagged(passage.stride[0].position, passage.stride[-1].position, (-9.0,) * len(ids), lines)


def word_by_word(lines):
    return [
        SpeechReceived(
            f"{line.id}-{n}", word, line.speaker, round(line.start + n * 0.4, 3), round(line.start + n * 0.4 + 0.4, 3)
        )
        for line in lines
        for n, word in enumerate(line.text.split())
    ]


def only(kind, bodies):
    return [body for body in bodies if isinstance(body, kind)]


def example_in(page, language):
    """The first block of code in that language."""
    return (ROOT / page).read_text("utf-8").split(f"```{language}\n")[1].partition("```")[0]


def jsonl(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def rows_of(text):
    return [json.loads(line) for line in text.splitlines()]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return Path(name)


def command(*arguments, **options):
    """The installed command, in a process of its own."""
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False, **options)


def program(name):
    """Without it the test is skipped, except in CI."""
    if (path := shutil.which(name)) is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"this needs {name}, as Debian packages it.")
    return path
