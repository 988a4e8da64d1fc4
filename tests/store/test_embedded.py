import os
from pathlib import Path

import pytest

from minutestream.errors import StoreError
from minutestream.store.embedded import open_embedded
from tests.builders import command


def test_a_holder_that_does_not_answer_is_named():
    with open_embedded(Path("home")):
        second = command("sql", "SELECT 1")
    assert second.returncode == 2
    assert f"held by process {os.getpid()}" in second.stderr


@pytest.mark.parametrize(("home", "cause"), [("file/home", "Not a directory"), ("what?", "'?'")])
def test_a_folder_that_cannot_hold_the_store(home, cause):
    Path("file").touch()
    with pytest.raises(StoreError) as refusal, open_embedded(Path(home)):
        pass
    assert cause in str(refusal.value)


def test_what_a_crash_left_in_the_temporary_folder_is_removed():
    Path("store/tmp").mkdir(parents=True)
    Path("store/tmp/left.native").write_text("speech")
    with open_embedded(Path("store")):
        assert not list(Path("store/tmp").iterdir())
