import os
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import hypothesis
import pytest

from minutestream.models.encoder import Encoder, quieten_libraries
from minutestream.models.heads import load_heads
from minutestream.store.commit_log import CommitLog
from minutestream.store.embedded import open_embedded
from minutestream.streams.step import Step
from tests.chat_server import ChatServer
from tests.tools.desk import Desk
from tests.tools.receivers import Hooks, Mailbox
from tools.clickhouse_front import Front

# These go first, so that no process is left with one of them at the end.
LONGEST = {f"test_{name}" for name in "crashes processes erasure series leaks guard feedback page llama_server".split()}

_STATE = tempfile.TemporaryDirectory()  # for the lists of revocations, also of fixtures that outlast a test
os.environ["XDG_STATE_HOME"] = _STATE.name
quieten_libraries()  # as the product does, before a test of training imports them
hypothesis.settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests on Kafka go to one process, to share its broker. Each other file stays whole, for its fixtures."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("live" if item.path.parent.name == "live" else item.path.stem))
    items.sort(key=lambda item: (item.path.parent.name != "live", item.path.stem not in LONGEST))


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("MINUTESTREAM_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MINUTESTREAM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def encoder():
    return Encoder(probe_vectors=load_heads().probe_vectors)


@pytest.fixture(scope="session")
def step(encoder):
    return Step(encoder, load_heads())


@pytest.fixture
def database(tmp_path):
    with open_embedded(tmp_path / "home") as opened:
        yield opened


@pytest.fixture
def commits(database):
    return CommitLog(database)


@pytest.fixture(scope="session")
def clickhouse(tmp_path_factory):
    """A ClickHouse that speaks HTTP: the server that TEST_CLICKHOUSE names, or else a front on chDB."""
    if url := os.environ.get("TEST_CLICKHOUSE"):
        yield SimpleNamespace(url=url.rstrip("/"))
        return
    with Front(tmp_path_factory.mktemp("clickhouse")) as front:
        yield front


@pytest.fixture
def chat():
    with ChatServer() as server:
        yield server


@pytest.fixture
def hooks():
    with Hooks() as receiver:
        yield receiver


@pytest.fixture
def mail():
    with Mailbox() as mailbox:
        yield mailbox


@pytest.fixture
def desk(run, hooks, mail, monkeypatch):
    return Desk(run, hooks, mail, monkeypatch)


@pytest.fixture
def run(encoder, monkeypatch, capfdbinary):
    """The command line in this process, on the real engine, with the real encoder loaded only once."""
    from minutestream.cli.app import main
    from minutestream.service import opening

    monkeypatch.setattr(opening, "encoder_for", lambda *_: encoder)

    def run(*arguments, stdin=None):
        if stdin is not None:
            Path("stdin").write_bytes(stdin.encode())
        monkeypatch.setattr(sys, "argv", ["minutestream", *map(str, arguments)])
        with Path("stdin" if stdin is not None else os.devnull).open() as piped:
            monkeypatch.setattr(sys, "stdin", piped)
            with pytest.raises(SystemExit) as ended:
                main()
        out, err = capfdbinary.readouterr()
        return subprocess.CompletedProcess(arguments, ended.value.code or 0, out.decode(errors="replace"), err.decode())

    return run
