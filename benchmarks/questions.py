"""Time warm questions, from one answer of `ask --batch` to the next. No question comes twice."""

import json
import statistics
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.cold_start import COMMAND, write_meeting
from minutestream.language.text import language_of
from training.relevance import invented_questions

QUESTIONS = 100


def measure(folder: Path, language: str, hours: int) -> None:
    command, batch = [str(COMMAND), "--home", str(folder / f"{language}-{hours}")], folder / "questions.jsonl"
    subprocess.run([*command, "minutes", write_meeting(folder, language, hours)], check=True, capture_output=True)
    texts = dict.fromkeys(question.text for asked in invented_questions().values() for question in asked)
    chosen = [text for text in texts if language_of(text) == language][: QUESTIONS + 1]
    batch.write_text("\n".join(json.dumps({"question": text}) for text in chosen), "utf-8")
    asking, started = [*command, "ask", "--batch", str(batch), "--format", "json"], time.perf_counter()
    with subprocess.Popen(asking, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        times = [time.perf_counter() for _ in process.stdout or []]
    if process.returncode:
        raise SystemExit("ask failed")
    waits = [1000 * (later - earlier) for earlier, later in pairwise(times)]
    median, slow = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    print(f"ask, {hours} h, {language}: first {times[0] - started:.1f} s   median {median:.0f} ms   p95 {slow:.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for language, hours in (("en", 1), ("zh", 1), ("en", 4)):
            measure(Path(scratch), language, hours)


if __name__ == "__main__":
    main()
