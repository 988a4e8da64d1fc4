from minutestream.settings import Settings
from tests.live.workers import until
from tests.web.server import Server


def test_a_running_server_ends_a_meeting_that_goes_silent(encoder):
    with Server(Settings(idle_seconds=0.5), encoder) as server, server.client("default") as api:
        api.push({"meeting": "m", "speaker": "Raj", "text": "I'll call the leasing company tomorrow."})
        assert [task["owner"] for task in until(lambda: api.ok("GET", "/tasks"))] == ["Raj"]
        assert api.ok("GET", "/meetings/m")["status"] == "ended"
