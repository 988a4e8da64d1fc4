"""Take forgotten meetings off the disk. Rows are blanked, never deleted: an empty slot would be open to a zombie."""

import time
from pathlib import Path

from minutestream.errors import StoreError
from minutestream.store.artifacts import Artifacts
from minutestream.store.database import Database
from minutestream.store.reader import LogReader, in_chunks

LOOK_SECONDS = 0.1
PATIENCE_SECONDS = 3600

# Losers are blanked too. A run goes whole, since its question and its other steps can tell of what it quoted.
# A dead letter whose tenant cannot be read may be this one's.
_HOLDS = """
    hasAny(meetings, {meetings:Array(String)}) AND type != 'meeting.forgotten'
    AND (tenant = {tenant:String} OR (type = 'message.refused' AND JSONExtractRaw(data, 'is_tenant_known') = 'false'))
"""
_LEFT = f"""
    SELECT DISTINCT if(key LIKE '%/memory/' OR length(meetings) > 1 OR type = 'call.dispatched', run, '') AS run
    FROM commits WHERE {_HOLDS}
"""
_OF_RUNS = "tenant = {tenant:String} AND run IN {runs:Array(String)}"
# An outside executor's answer is stored under a service, and may repeat what it was given.
_ANSWERS = """
    tenant = {tenant:String} AND type = 'tool.result'
    AND splitByChar('-', JSONExtractString(data, 'call_id'))[1] IN {runs:Array(String)}
"""
# An id is a digest of the content, and could confirm a guess at it. A request's is kept, to drop a repeat.
_BLANK = """
    ALTER TABLE commits UPDATE
        id = if(type IN ('memory.asked', 'action.requested', 'diagnosis.requested', 'feedback.given'), id, ''),
        type = 'erased', key = '', cause = NULL, correlation = '', actor = '',
        meetings = [], run = '', data = '', bytes = ''
    WHERE
"""
_OURS = "database = currentDatabase() AND table = 'commits'"
_VERSION = f"SELECT max(block_numbers.number[1]) AS version FROM system.mutations WHERE {_OURS}"
_FAILURES = (
    f"SELECT latest_fail_reason FROM system.mutations WHERE {_OURS} AND NOT is_done AND latest_fail_reason != ''"
)
# Naming _state makes the table list the parts that are being deleted, too.
_OLD_PARTS = f"SELECT name, _state FROM system.parts WHERE {_OURS} AND data_version < {{version:Int64}} LIMIT 1"
# A part is named all_<first block>_<last block>_<level>, and then the version of the last change to it, if any.
_OLD_DETACHED_PARTS = rf"""
    WITH extractGroups(name, 'all_(\\d+)_\\d+_\\d+(?:_(\\d+))?') AS numbers
    SELECT name FROM system.detached_parts
    WHERE {_OURS} AND greatest(toInt64OrZero(numbers[1]), toInt64OrZero(numbers[2])) < {{version:Int64}}
"""
_DROP_DETACHED = "ALTER TABLE commits DROP DETACHED PART {name:String} SETTINGS allow_drop_detached = 1"


class Eraser(LogReader):
    def __init__(self, database: Database, home: Path | None = None) -> None:
        """With a home folder, its artifacts go too."""
        super().__init__(database.fetch)
        self._database, self._home = database, home

    def sweep(self) -> None:
        """Returns when no file holds anything of a meeting that memory has let go of. It is safe to break off."""
        for key in self.unlearned():
            if self._home:
                Artifacts(self._home).erase(key)
        while self._blank_what_is_left():  # a late loser may land meanwhile
            self._wait_for_old_parts()
        self._wait_for_old_parts()  # of an earlier sweep that was broken off
        # What ClickHouse has set aside can be neither read nor blanked, so it goes whole.
        for part in self.rows(_OLD_DETACHED_PARTS, version=int(self.rows(_VERSION)[0]["version"])):
            self._database.command(_DROP_DETACHED, {"name": part["name"]})

    def _blank_what_is_left(self) -> bool:
        forgotten, has_found = self.unlearned(), False
        for tenant in {key.tenant for key in forgotten}:
            for meetings in in_chunks([key.name for key in forgotten if key.tenant == tenant]):
                if not (rows := self.rows(_LEFT, tenant=tenant, meetings=meetings)):
                    continue
                has_found = True
                # The runs first: once the rows that name the meeting are blank, nothing leads to them.
                for runs in in_chunks([row["run"] for row in rows if row["run"]]):
                    self._blank(f"({_ANSWERS}) OR ({_OF_RUNS})", tenant=tenant, runs=runs)
                self._blank(_HOLDS, tenant=tenant, meetings=meetings)
        return has_found

    def _blank(self, condition: str, **parameters: object) -> None:
        self._database.command(_BLANK + condition, parameters)

    def _wait_for_old_parts(self) -> None:
        version, deadline = self.rows(_VERSION)[0]["version"], time.monotonic() + PATIENCE_SECONDS
        while self.rows(_OLD_PARTS, version=int(version)):
            if (failures := self.rows(_FAILURES)) or time.monotonic() > deadline:
                cause = failures[0]["latest_fail_reason"] if failures else "a long query may hold the old parts"
                raise StoreError(f"the erasure is not finished: {cause}. Run forget again to wait for it.")
            time.sleep(LOOK_SECONDS)
