"""A restore brings back nothing that was erased or revoked, and no file outlives an erasure."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from minutestream.service import restoring
from minutestream.service.access import open_database
from minutestream.settings import Settings
from minutestream.store.embedded import open_embedded
from tests.privacy.disk import files_holding

MARKER = {"speaker": "Ola", "text": "The word is zqxjmarker."}


def with_later_erasure(desk):
    """Returns the line of the token that stays."""
    desk.hold(MARKER, meeting="secret").hold()
    leaked = desk.run("tokens", "create", "--label", "leaked").stdout.strip()
    desk.run("tokens", "create", "--label", "kept")
    desk.run("backup", "all.zip")
    desk.run("forget", "secret", "--yes")
    desk.run("tokens", "revoke", leaked)
    return desk.run("tokens", "list").stdout


def test_a_restore_here_applies_later_erasures_and_revocations_though_the_store_is_lost(desk):
    tokens = with_later_erasure(desk)
    shutil.rmtree("home")
    assert desk.run("restore", "all.zip").returncode == 0
    assert (desk.sql("SELECT meeting_id FROM meetings"), desk.run("tokens", "list").stdout) == ([["van"]], tokens)
    assert "kept" in tokens
    assert files_holding("zqxjmarker", Path("home")) == []


def test_on_a_server_they_are_read_from_the_old_database_on_any_machine(desk, clickhouse, monkeypatch, tmp_path):
    desk.set(clickhouse=f"{clickhouse.url}/old_{os.getpid()}")
    tokens = with_later_erasure(desk)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "elsewhere"))
    desk.set(clickhouse=f"{clickhouse.url}/new_{os.getpid()}")
    assert desk.run("restore", "all.zip").returncode == 0
    assert (desk.sql("SELECT meeting_id FROM meetings"), desk.run("tokens", "list").stdout) == ([["van"]], tokens)


def test_elsewhere_no_token_is_restored_and_it_says_what_is_known(desk, monkeypatch, tmp_path):
    with_later_erasure(desk)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "elsewhere"))
    said = desk.run("restore", "all.zip", "--home", "new").stderr
    assert "erasures are known up to 20" in said
    assert "Issue them again" in said
    assert desk.run("tokens", "list", "--home", "new").stdout == ""

    # The first restore has left a file here, which knows no more than the backup did.
    again = desk.run("restore", "all.zip", "--home", "newer").stderr
    assert again.replace("newer", "new") == said
    assert desk.run("tokens", "list", "--home", "newer").stdout == ""


def test_a_restore_that_was_broken_off_shows_nothing_until_it_is_run_again(desk, monkeypatch):
    with_later_erasure(desk)
    with monkeypatch.context() as patched:
        patched.setattr(restoring.Forgetting, "forget", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            desk.run("restore", "all.zip", "--home", "new")
    assert "run it again" in desk.run("minutes", "--meeting", "secret", "--home", "new").stderr
    assert desk.run("restore", "all.zip", "--home", "new").returncode == 0
    assert desk.run("sql", "SELECT meeting_id FROM meetings", "--home", "new", "--format", "TSV").stdout == "van\n"


def test_a_killed_backup_leaves_nothing(desk):
    desk.hold(MARKER)
    Path("out").mkdir()
    script = """if True:
        import os, zipfile
        from minutestream.cli.app import main
        zipfile.ZipFile.close = lambda self: (self.fp.flush(), os.kill(os.getpid(), 9))
        main()
    """
    killed = subprocess.run([sys.executable, "-c", script, "backup", "out/all.zip"], check=False)
    assert (killed.returncode, list(Path("out").iterdir())) == (-signal.SIGKILL, [])


def test_a_part_that_was_set_aside_is_erased_too(desk):
    desk.hold(MARKER)
    with open_embedded(Path("home")):
        part = next(path.parent for path in files_holding("zqxjmarker", Path("home/clickhouse/store")))
        shutil.copytree(part, part.parent / "detached" / f"broken-on-start_{part.name}")
    assert desk.run("forget", "van", "--yes").returncode == 0
    assert files_holding("zqxjmarker", Path("home")) == []


def test_a_server_is_told_to_log_no_query(clickhouse):
    with open_database(Settings(clickhouse=f"{clickhouse.url}/logs")) as database:
        sql = "SELECT value, changed FROM system.settings WHERE name = 'log_queries'"
        assert database.query(sql, "TSV") == b"0\t1\n"
