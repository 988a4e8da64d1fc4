"""What earlier releases stored opens whole. Everyone in it is invented.

Each folder in released/ is named after the release's last migration. It has a home folder and a backup, which that
release made, and what it showed of them. They are never made again.
"""

import json
import tarfile
from pathlib import Path

import pytest

from tests.builders import jsonl, rows_of, write

RELEASES = sorted((Path(__file__).parent / "released").iterdir())


def has_all_of(shown, stored):
    """A later release may show more fields."""
    if isinstance(stored, dict):
        return all(name in shown and has_all_of(shown[name], value) for name, value in stored.items())
    if isinstance(stored, list):
        return len(shown) == len(stored) and all(map(has_all_of, shown, stored))
    return shown == stored


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
@pytest.mark.parametrize("source", ["store", "backup"])
def test_it_opens_whole_and_goes_on(run, monkeypatch, release, source):
    monkeypatch.setenv("MINUTESTREAM_USER", "ana")
    monkeypatch.setenv("MINUTESTREAM_IDLE_SECONDS", "1e10")  # its open meeting has long been silent
    expected = json.loads((release / "expected.json").read_text("utf-8"))
    if source == "store":
        with tarfile.open(release / "store.tar.xz") as store:
            store.extractall(filter="data")
    else:
        assert run("restore", release / "backup.zip").returncode == 0

    def minutes(meeting):
        return json.loads(run("minutes", "--meeting", meeting, "--format", "json").stdout)

    assert int(run("sql", "SELECT count() FROM events", "--format", "TSV").stdout) == expected["events"]
    assert [name for name, stored in expected["minutes"].items() if not has_all_of(minutes(name), stored)] == []
    assert "Who gets a quote?" in run("trace", expected["run"]).stdout
    assert "BDM" in run("facts").stdout
    assert len(list(Path("home/artifacts").rglob("*.md"))) == 1
    assert ("laptop" in run("tokens", "list").stdout) is (source == "store")
    assert run("minutes", "--meeting", "board", "--user", "ben").returncode == 2
    assert "was forgotten" in run("push", write("gone.jsonl", jsonl({"meeting": "gone", "text": "Back."}))).stderr
    assert run("replay").returncode == 0

    more = {"meeting": "yard", "id": "2", "speaker": "Ola", "text": "Thank you."}
    run("push", write("more.jsonl", jsonl(more, {"meeting": "van", "title": "Van"})))
    assert (minutes("yard")["status"], minutes("van")["title"]) == ("ended", "The gearbox")
    assert run("correct", "restore", "A2", "--meeting", "van").returncode == 0
    tasks = rows_of(run("actions", "--format", "json").stdout)
    assert {(task["meeting"], task["owner"]) for task in tasks} >= {("van", "Raj"), ("van", "Ola"), ("yard", "Raj")}
