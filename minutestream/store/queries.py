"""The reader's SQL."""

from minutestream.store.rows import READ


def winners(condition: str) -> str:
    """The winning rows of one log that meet a condition. Only the slots that hold such rows are compared."""
    return f"""
        FROM commits WHERE log = {{log:UInt16}} AND {condition} AND (seq, _block_number) IN (
            SELECT seq, min(_block_number) FROM commits
            WHERE log = {{log:UInt16}} AND seq IN (SELECT seq FROM commits WHERE log = {{log:UInt16}} AND {condition})
            GROUP BY seq)
    """


def winners_anywhere(condition: str) -> str:
    return f"""
        FROM commits WHERE {condition} AND (log, seq, _block_number) IN (
            SELECT log, seq, min(_block_number) FROM commits
            WHERE (log, seq) IN (SELECT log, seq FROM commits WHERE {condition}) GROUP BY log, seq)
    """


def standings(condition: str) -> str:
    return f"""
        SELECT key, max(type = 'meeting.forgotten') AS is_forgotten, argMax(data, (seq, ordinal)) AS latest
        {winners_anywhere(f"type IN ('meeting.restricted', 'meeting.forgotten') AND {condition}")} GROUP BY key
    """


UNLEARNED = f"""
    SELECT DISTINCT tenant, JSONExtractString(data, 'meeting') AS meeting
    {winners_anywhere("type = 'meeting.unlearned'")}
"""
_CHANGES = "tenant = {tenant:String} AND type IN ('minutes.issued', 'transcript.closed', 'meeting.forgotten')"
LAST_CHANGES = f"""
    SELECT key, argMaxIf(id, (seq, ordinal), type != 'transcript.closed') AS last {winners_anywhere(_CHANGES)}
    GROUP BY key HAVING countIf(type != 'minutes.issued') > 0 ORDER BY min(time), key
"""
WITH_IDS = f"SELECT {READ} FROM commits PREWHERE log IN {{logs:Array(UInt16)}} AND id IN {{ids:Array(String)}}"
NAMING = "SELECT 1 FROM commits WHERE tenant = {tenant:String} AND has(meetings, {meeting:String}) LIMIT 1"
HELD_BEFORE = f"""
    WITH JSONExtract(if(type = 'meeting.described', data, ''), 'date', 'Nullable(String)') AS date
    SELECT key {winners_anywhere("type IN ('meeting.described', 'speech.received')")}
    GROUP BY key HAVING coalesce(toDate32OrNull(argMax(date, (seq, ordinal))), toDate32(max(time))) < {{day:Date32}}
"""
HEAD = """
    SELECT seq, data FROM commits
    WHERE log = {log:UInt16} AND type = 'checkpoint'
      AND seq = (SELECT seq FROM commits WHERE log = {log:UInt16} ORDER BY log DESC, seq DESC LIMIT 1)
    ORDER BY _block_number LIMIT 1
"""
HISTORY = f"""
    SELECT {READ} {winners("key = {key:String} AND seq > {after:UInt64} AND type IN {types:Array(String)}")}
    ORDER BY seq, ordinal
"""
HISTORIES = f"""
    SELECT {READ} {winners("key IN {keys:Array(String)} AND type IN {types:Array(String)}")} ORDER BY seq, ordinal
"""
HAS = "SELECT 1 FROM commits WHERE log = {log:UInt16} AND key = {key:String} AND run = '' LIMIT 1"
STEPS = f"SELECT {READ} {winners('key = {key:String} AND run IN {runs:Array(String)}')} ORDER BY seq, ordinal"
KEY_OF_RUN = "SELECT key FROM commits WHERE tenant = {tenant:String} AND run = {run:String} LIMIT 1"
UNFINISHED = f"""
    SELECT key, run {winners("seq >= {since:UInt64} AND type IN ('run.started', 'run.finished')")}
    GROUP BY key, run HAVING argMax(type, (seq, ordinal)) = 'run.started' ORDER BY min(seq)
"""
BETWEEN = f"""
    SELECT {READ} FROM commits
    WHERE log = {{log:UInt16}} AND seq > {{after:UInt64}} AND seq <= {{until:UInt64}}
      AND type IN {{types:Array(String)}} AND (seq, _block_number) IN (
        SELECT seq, min(_block_number) FROM commits
        WHERE log = {{log:UInt16}} AND seq > {{after:UInt64}} AND seq <= {{until:UInt64}} GROUP BY seq)
    ORDER BY seq, ordinal
"""
STORED = f"SELECT id {winners('id IN {ids:Array(String)}')}"
BY_ID = f"SELECT {READ} {winners('id = {id:String} AND tenant = {tenant:String}')} LIMIT 1"
OPEN = f"""
    SELECT key, max(seq) AS heard {winners("seq >= {since:UInt64} AND type IN {types:Array(String)}")}
    GROUP BY key HAVING argMax(type, (seq, ordinal)) = 'speech.received'
"""
# Of each log that no worker has written, the commit from which on its open meetings were last heard.
OPEN_SINCE = """
    SELECT log, min(JSONExtractUInt(data, 'open_since')) AS since FROM commits
    WHERE type = 'checkpoint' AND (log, seq) IN (SELECT log, max(seq) FROM commits GROUP BY log)
    GROUP BY log HAVING max(JSONExtractString(data, 'cluster')) = ''
"""
COMMITTED_BEFORE = """
    SELECT max(seq) AS last FROM commits WHERE log = {log:UInt16} AND seq >= {since:UInt64} AND type = 'checkpoint'
        AND time < now64(6) - toIntervalMillisecond({milliseconds:UInt64})
"""
MEETINGS = """
    SELECT DISTINCT key FROM commits WHERE tenant = {tenant:String} AND type IN ('meeting.described', 'speech.received')
    LIMIT {most:UInt32}
"""
TITLES = """
    WITH nullIf(JSONExtractString(if(type = 'meeting.described', data, ''), 'title'), '') AS named,
        toDate32OrNull(JSONExtractString(if(type = 'meeting.described', data, ''), 'date')) AS day
    SELECT any(meetings[1]) AS meeting, coalesce(argMax(named, (seq, ordinal)), '') AS title,
        coalesce(argMax(day, (seq, ordinal)), toDate32(min(time))) AS held FROM commits
    WHERE tenant = {tenant:String} AND type IN ('meeting.described', 'speech.received') GROUP BY key
    ORDER BY held DESC, min(time) DESC
"""
ASKED = """
    SELECT run, any(JSONExtractString(data, 'question')) AS question, toDate(any(time)) AS day
    FROM commits WHERE tenant = {tenant:String} AND type = 'answer.given' AND actor = {user:String}
        AND NOT hasAny(meetings, {hidden:Array(String)})
    GROUP BY run ORDER BY any(time) DESC LIMIT 2000
"""
OPEN_TICKETS = """
    SELECT meetings FROM (
        SELECT argMax(meetings, (seq, ordinal)) AS meetings, argMax(data, (seq, ordinal)) AS latest
        FROM (SELECT * FROM commits WHERE tenant = {tenant:String} AND type = 'subject.recorded'
            AND has(meetings, {meeting:String}))
        GROUP BY JSONExtractString(data, 'id'))
    ARRAY JOIN JSONExtractArrayRaw(latest, 'tickets') AS ticket
    WHERE JSONExtractString(ticket, 'status') = 'open'
      AND startsWith(JSONExtractString(ticket, 'evidence', 1), concat('utterance:', {meeting:String}, '/'))
"""
LETTERS = """
    SELECT id, time, topic, origin, meeting_id, toUInt32(size) AS size, reason FROM dead_letters
    WHERE tenant = {tenant:String} AND NOT retried AND id NOT IN (
        SELECT id FROM commits WHERE type = 'message.refused' AND hasAny(meetings, {hidden:Array(String)}))
"""
TASKS = """
    SELECT owner, due, text, due_text, status, meeting_id AS meeting, id, title, date, evidence
    FROM (SELECT * FROM actions WHERE tenant = {tenant:String}) AS tasks
    LEFT JOIN (SELECT meeting_id, title, date FROM meetings WHERE tenant = {tenant:String}) AS held USING meeting_id
    ORDER BY lowerUTF8(owner), due, date, meeting, length(id), id
"""
ANY_AFTER = """
    SELECT 1 FROM commits
    WHERE log = {log:UInt16} AND seq > {after:UInt64} AND type IN {types:Array(String)} AND key = {key:String} LIMIT 1
"""
