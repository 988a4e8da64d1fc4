import pytest

from minutestream.schemas.inputs import MeetingEnded
from minutestream.streams.state import KeyState
from minutestream.transcripts.files import read_file
from tests.builders import ENGLISH, KEY, inputs
from tests.runs.asker import Asker


@pytest.fixture(scope="session")
def product_sync(step):
    """Its events, made once."""
    lines = [message.body for message in read_file(ENGLISH).messages]
    return step.run({KEY: KeyState(KEY)}, inputs(*lines, MeetingEnded()))


@pytest.fixture
def asker(commits, step, product_sync):
    asker = Asker(commits, step)
    asker.store(product_sync)
    yield asker
    asker.runtime.close()
