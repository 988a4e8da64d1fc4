"""Reading for lists and pages: a tenant's meetings, and the feedback on a run."""

from pydantic import TypeAdapter

from minutestream.schemas.records import Record
from minutestream.schemas.routes import FeedbackGiven
from minutestream.store.reader import LogReader

_MEETINGS = """
    SELECT meeting_id AS meeting, coalesce(title, meeting_id) AS title, date, status, speakers, seconds, decisions,
        actions, notEmpty(readers) AS is_restricted
    FROM meetings WHERE tenant = {tenant:String} $matching
    ORDER BY status = 'active' DESC, coalesce(date, toDate32(first_received)) DESC, first_received DESC, meeting_id
    LIMIT {most:UInt32}
"""
_MATCHING = """
    AND meeting_id IN (
        SELECT meeting_id FROM (
            SELECT meeting_id, text FROM utterances WHERE tenant = {tenant:String}
            UNION ALL SELECT meeting_id, coalesce(title, meeting_id) FROM meetings WHERE tenant = {tenant:String})
        ARRAY JOIN arrayFilter(word -> positionCaseInsensitiveUTF8(text, word) > 0, {words:Array(String)}) AS found
        GROUP BY meeting_id HAVING uniqExact(found) = length({words:Array(String)}))
"""
_FEEDBACK_GIVEN = TypeAdapter(FeedbackGiven)
_FEEDBACK = """
    SELECT data FROM commits
    WHERE tenant = {tenant:String} AND type = 'feedback.given' AND JSONExtractString(data, 'run') = {run:String}
    ORDER BY seq DESC, ordinal DESC LIMIT 1
"""


def meetings(reader: LogReader, tenant: str, words: list[str], most: int) -> list[Record]:
    """Those whose title or speech has all the words. Live ones come first, and then the latest."""
    return reader.rows(_MEETINGS.replace("$matching", _MATCHING * bool(words)), tenant=tenant, words=words, most=most)


def feedback_on(reader: LogReader, tenant: str, run: str) -> FeedbackGiven | None:
    """The latest, which is the one that stands."""
    rows = reader.rows(_FEEDBACK, tenant=tenant, run=run)
    return next((_FEEDBACK_GIVEN.validate_json(row["data"]) for row in rows), None)
