"""`eval`: the figures of a folder of labelled meetings, as one JSON object."""

from pathlib import Path

import orjson

from minutestream.cli.arguments import Flags
from minutestream.cli.terminal import Terminal, output
from minutestream.evaluation.labels import read_folder
from minutestream.evaluation.scoring import minutes_of, score
from minutestream.models.heads import load_heads
from minutestream.service import service
from minutestream.settings import load_settings
from minutestream.streams.step import Step


def print_figures(flags: Flags, folder: Path) -> None:
    settings, terminal, meetings = load_settings(flags), Terminal(), read_folder(folder)
    step, results = Step(service.encoder_for(settings, terminal), load_heads(settings.heads)), []
    for done, meeting in enumerate(meetings, 1):
        results.append((meeting, minutes_of(meeting, step)))
        terminal.progress(done / len(meetings))
    output(orjson.dumps({"meetings": len(meetings), **score(results)}, option=orjson.OPT_APPEND_NEWLINE))
