import os
from pathlib import Path

import pytest

from minutestream.errors import StoreError
from minutestream.store.embedded import open_store
from tests.builders import command


def applied(store):
    return store.query("SELECT name FROM migrations ORDER BY applied", "TSV").decode().splitlines()


def test_migrations_run_once():
    with open_store(Path("store")) as store:
        first = applied(store)
    with open_store(Path("store")) as store:
        assert applied(store) == first
    assert first[0] == "0001_commit_log.sql"


def test_migrations_that_a_crash_interrupted_run_again():
    with open_store(Path("store")) as store:
        store._client.command("TRUNCATE TABLE migrations")
        store._client.command("DROP VIEW actions")
    with open_store(Path("store")) as store:
        assert store.query("SELECT count() FROM actions", "TSV") == b"0\n"


def test_a_store_from_a_newer_release_is_refused():
    with open_store(Path("store")) as store:
        store._client.command("INSERT INTO migrations (name) VALUES ('9999_future.sql')")
    with pytest.raises(StoreError, match="newer minutestream"), open_store(Path("store")):
        pass


def test_a_second_process_names_the_holder(store):
    second = command("sql", "SELECT 1")
    assert second.returncode == 2
    assert f"held by process {os.getpid()}" in second.stderr


@pytest.mark.parametrize(("home", "cause"), [("file/home", "Not a directory"), ("what?", "'?'")])
def test_a_folder_that_cannot_hold_the_store(home, cause):
    Path("file").touch()
    with pytest.raises(StoreError) as refusal, open_store(Path(home)):
        pass
    assert cause in str(refusal.value)


def test_what_a_crash_left_in_the_temporary_folder_is_removed():
    Path("store/tmp").mkdir(parents=True)
    Path("store/tmp/left.native").write_text("speech")
    with open_store(Path("store")):
        assert not list(Path("store/tmp").iterdir())
