"""Whole transcripts, from the file to stored minutes and the search index."""

import shutil
import statistics
import time
from pathlib import Path

from benchmarks.speed.processes import running, timed
from benchmarks.speed.speech import HOUR, Speech, saved, words_in
from minutestream.cli.terminal import Terminal
from minutestream.models.token_table import DEFAULT_ENCODER
from minutestream.schemas.inputs import SpeechReceived
from minutestream.service.opening import open_service
from minutestream.service.service import Service
from minutestream.service.submission import Given
from minutestream.settings import Settings
from minutestream.transcripts.reading import Message

RUNS = 3


def from_the_command_line(folder: Path, speech: Speech) -> None:
    hours = [saved(folder / f"hour-{run}.jsonl", speech.meeting(HOUR)) for run in range(RUNS)]
    cold = (timed("minutes", hour, "--home", folder / hour.stem) for hour in hours)
    print(f"an hour's meeting, from a cold start: {sorted(cold)[RUNS // 2]}")
    with running("serve", f"--home={folder / 'served'}"):
        warm = (timed("minutes", hour, "--home", folder / "served") for hour in hours)
        print(f"an hour's meeting, with serve running: {statistics.median(cost.seconds for cost in warm):.1f} s")


def in_one_process(folder: Path, speech: Speech) -> None:
    """Both sides have their model loaded. The store is copied after the first hour, to compare its start-up."""
    hours, long = [speech.meeting(HOUR) for _ in range(RUNS)], speech.meeting(10 * HOUR)
    seconds, home = [], folder / "large"
    for meetings in (hours[:1], [*hours[1:], long]):
        with open_service(Settings(home=home), Terminal()) as service:
            service.warm_up()
            seconds += [_seconds_to_take(service, lines) for lines in meetings]
        if len(meetings) == 1:
            shutil.copytree(home, folder / "small", symlinks=True)
    words, ours, plain = sum(map(words_in, hours)), sum(seconds[:RUNS]), _seconds_to_encode(hours)
    print(f"whole pipeline: {words / ours:,.0f} words a second. Plain float32 encode: {words / plain:,.0f}")
    print(f"  ratio: {plain / ours:.2f}")
    print(f"a meeting of ten hours: {seconds[-1]:.0f} s, {seconds[-1] / (ours / RUNS):.1f} times an hour's")
    short = [saved(folder / f"short-{run}.jsonl", speech.meeting(100)) for run in range(RUNS)]
    for name, size in (("small", "1 hour"), ("large", f"{RUNS + 10} hours")):
        costs = sorted(timed("minutes", path, "--home", folder / name) for path in short)
        print(f"start-up, with 100 words, on a store of {size}: {costs[RUNS // 2].seconds:.1f} s")


def _seconds_to_take(service: Service, lines: list[SpeechReceived]) -> float:
    started = time.perf_counter()
    service.minutes(service.take_transcript([Message(line) for line in lines], Given("meeting")))
    return time.perf_counter() - started


def _seconds_to_encode(meetings: list[list[SpeechReceived]]) -> float:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(DEFAULT_ENCODER, device="cpu")
    model.encode(["Hello."])
    started = time.perf_counter()
    for lines in meetings:
        model.encode([line.text for line in lines])
    return time.perf_counter() - started
