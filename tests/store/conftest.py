import uuid

import pytest

from minutestream.service.access import open_database
from minutestream.settings import Settings


@pytest.fixture(params=["embedded", "server"])
def settings(request):
    """Every test of the store runs on chDB and over HTTP."""
    if request.param == "embedded":
        return Settings()
    return Settings(clickhouse=f"{request.getfixturevalue('clickhouse').url}/test_{uuid.uuid4().hex}")


@pytest.fixture
def database(settings):
    with open_database(settings) as opened:
        yield opened
