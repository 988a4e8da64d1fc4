"""Time the command line as a user meets it: each run is a new process with an empty store.

The meetings are the invented training talk, end to end, at speaking pace. No sentence is said twice.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from minutestream.language.text import count_words
from training.talk import read_talks

COMMAND = Path(sys.executable).with_name("minutestream")
TALK = Path(__file__).parent.parent / "training/talk"
WORDS_PER_SECOND = 2.5


def write_meeting(folder: Path, language: str, hours: int) -> Path:
    talks = [talk for path in sorted(TALK.glob(f"{language}-*.txt")) for talk in read_talks(path)]
    speakers = {line.text: line.speaker for talk in talks for line in talk.lines}
    cast: dict[str, str] = {}
    rows, clock = [], 0.0
    for text, speaker in speakers.items():
        if clock < hours * 3600:
            end = clock + count_words(text) / WORDS_PER_SECOND
            name = cast.setdefault(speaker, f"Speaker {len(cast) % 8}")
            rows.append(json.dumps({"speaker": name, "text": text, "start": clock, "end": end}))
            clock = end
    path = folder / f"{language}-{hours}h.jsonl"
    path.write_text("\n".join(rows), "utf-8")
    return path


def measure(label: str, *arguments: str | Path, runs: int) -> None:
    seconds, peaks = [], []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as home:
            started = time.perf_counter()
            quiet = subprocess.DEVNULL
            process = subprocess.Popen([COMMAND, "--home", home, *arguments], stdout=quiet, stderr=quiet)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"{label} failed")
            seconds.append(time.perf_counter() - started)
            peaks.append(usage.ru_maxrss * 1024)  # Linux counts it in KiB
    median = statistics.median(seconds)
    print(f"{label:32} median {median:6.2f} s   slowest {max(seconds):6.2f} s   {max(peaks) / 1e9:.2f} GB")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        english, chinese = (write_meeting(Path(scratch), language, hours=1) for language in ("en", "zh"))
        measure("--help", "--help", runs=9)
        measure("read, one hour", "read", english, runs=9)
        measure("minutes, one hour, English", "minutes", english, runs=3)
        measure("minutes, one hour, Chinese", "minutes", chinese, runs=3)
        measure("minutes, four hours, English", "minutes", write_meeting(Path(scratch), "en", hours=4), runs=1)


if __name__ == "__main__":
    main()
