import re

from minutestream.schemas.events import Key
from minutestream.schemas.inputs import MeetingDescribed
from minutestream.store.checkpoint import Checkpoint, Head
from tests.builders import example_in, inputs


def test_the_documented_condition_shows_one_tenant_and_none_of_its_lost_writes(database, commits):
    """chDB has no users, so the condition is given as a filter on the table, which applies where a policy does."""
    for seq, tenant, meeting in [(1, "zeta", "theirs"), (1, "acme", "lost"), (2, "acme", "ours")]:
        events = inputs(MeetingDescribed("A title"), key=Key(tenant, "meeting", meeting))
        commits.commit(0, Head(seq, Checkpoint()), events)

    def seen(condition):
        filtered = "{'minutestream.commits': '" + condition.replace("'", "\\'") + "'}"
        return database.fetch(f"SELECT meeting_id FROM events SETTINGS additional_table_filters = {filtered}", {})

    condition = re.search("USING (.*) TO", example_in("docs/privacy.md", "sql"))[1]
    assert seen(condition) == b'{"meeting_id":"ours"}\n'
    assert b"lost" in seen("tenant = 'acme'")
