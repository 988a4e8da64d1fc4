"""English ways to name a day. Each rule is a pattern, and the day that it means on a given date."""

import datetime as dt
import re
from collections.abc import Callable

from minutestream.language import calendar
from minutestream.language.numbers import CARDINAL, ORDINAL, value_of

Rule = tuple[str, Callable[[re.Match[str], dt.date], dt.date | None]]

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = tuple("january february march april may june july august september october november december".split())

_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})"
_ON_WEEKDAY = rf"(?:(?:next |this )?(?:{'|'.join(WEEKDAYS)}),? )?"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|jan|feb|apr|aug|sept?|oct|nov|dec)"
_YEAR = r"(?:,? (?P<year>20\d\d))?"
_END_OF = r"(?:the )?(?:end|close) of (?:the )?"
_CLOSE_OF_DAY = rf"(?:{_END_OF}(?:day|play|business) (?:on )?|eod |first thing )?"
_PART_OF_DAY = r"(?: morning| afternoon| evening| night)?"
_NEXT = r"(?:this |(?P<next>next) )?"
# "The first" is a date only where no noun follows it.
_ENDS_PHRASE = r"(?= ?(?:$|[,.;?!]|(?:at|and|so|if|then|or|but|please|latest|i|we|you|okay|ok|yeah|when|for|to)\b))"

MARKER = r"(?:\b(?:by|before|until|till|due|no later than|on|for|ahead of)(?: lunchtime| noon)? )"
NOT_A_DEADLINE = r"\b(?:last|every|each|since|from|past|about|yesterday)(?: the)? $"

_UNIT = r"(?:(?:working|business) )?(?:hour|day|night|week|weekend|fortnight|month|quarter|year)s?"
_AMOUNT = rf"(?:(?:{CARDINAL}|an?|the|a few|a couple of|several) (?:or {CARDINAL} )?)?{_UNIT}"
_DAY_NAME = rf"(?:{'|'.join(WEEKDAYS)})"
_PERIOD = rf"(?:{'|'.join(MONTHS)}|q[1-4]|(?:(?:the )?(?:next|following|last)|this|that|the) {_UNIT})"
# Words beside a day that make it another day, or one of two.
SHIFT_BEFORE = (
    rf"\b(?:{_AMOUNT} (?:before|after|from|ahead of|prior to|past|following)|after|not (?:before|until|till)"
    rf"|no (?:earlier|sooner) than|(?:the )?(?:following|previous|week of|week starting)|the {ORDINAL}|the last"
    rf"|(?:the )?(?:{ORDINAL}|last) (?:{_UNIT}|half|{_DAY_NAME}) (?:of|in)"
    r"|(?:the )?(?:start|beginning|middle) of|early|mid"
    rf"|(?:(?:next )?{_DAY_NAME}|today|tonight|tomorrow|this {_UNIT}|the {ORDINAL}),? or)[ -]"
)
SHIFT_AFTER = (
    rf"(?:,? (?:(?:of|in) )?(?:the {_UNIT} (?:after|before)(?: (?:next|that|the \w+))?"
    rf"|(?:the )?(?:next|following) {_UNIT})"
    rf"| (?:of|in) {_PERIOD}| (?:after next|in {_AMOUNT}|onwards?|at the earliest|fortnight)"
    rf"| (?:after|before) (?:christmas|easter|thanksgiving|the (?:holidays?|break))"
    rf"|,? or (?:(?:on|by|maybe|next|the|early) )*(?:{_DAY_NAME}|tomorrow|{_UNIT}|{ORDINAL}|later|next))\b"
)
# Words beside a day that leave it that day.
IDLE = (
    rf"\b(?:(?:(?:at|by|before) )?{CARDINAL}(?:[:.]\d\d)?(?: ?[ap]\.?m| o'?clock)"
    rf"|(?:at|by|before) {CARDINAL}(?:[:.]\d\d)?"
    r"(?! (?:working|business|hour|day|week|month))|no later than|ahead of"
    r"|(?:at )?(?:the )?latest|some ?time|later|by|before"
    r"|until|till|due|on|for|in|at|the|noon|midday|lunch(?:time)?|morning|afternoon|evening|night|first thing"
    r"|end of (?:the )?day|eod|cob)\b"
)
TIME_WORD = rf"\b(?:{_UNIT}|{'|'.join(MONTHS)}|q[1-4]|by|before|after|until|next|soon|asap|shortly)\b"


def _weekday(found: re.Match[str]) -> int:
    return WEEKDAYS.index(found["weekday"].lower())


def _month(found: re.Match[str]) -> int:
    return [name[:3] for name in MONTHS].index(found["month"][:3].lower()) + 1


def _dated(found: re.Match[str], today: dt.date) -> dt.date:
    if found["year"]:
        return dt.date(int(found["year"]), _month(found), value_of(found["day"]))
    return calendar.day_of_year(today, _month(found), value_of(found["day"]))


def _counted(found: re.Match[str], today: dt.date) -> dt.date:
    count, unit = value_of(found["count"]), found["unit"].lower()
    if unit == "month":
        return calendar.later(today, months=count)
    if unit in ("working day", "business day"):
        return calendar.working_days_later(today, count)
    return calendar.later(today, days={"hour": count // 24, "day": count, "week": 7 * count}.get(unit, 14 * count))


def _nth_weekday(found: re.Match[str], today: dt.date) -> dt.date:
    last = calendar.day_of_year(today, _month(found), calendar.LAST)
    return calendar.nth_weekday(last, _weekday(found), -1 if found["nth"].lower() == "last" else value_of(found["nth"]))


def _ahead(found: re.Match[str]) -> int:
    return int(bool(found["next"]))


RULES: list[Rule] = [
    (r"20\d\d-\d\d-\d\d", lambda f, _: dt.date.fromisoformat(f[0])),
    (rf"{_ON_WEEKDAY}{_MONTH}\.? (?:the )?(?P<day>{ORDINAL}|\d\d?){_YEAR}", _dated),
    (rf"{_ON_WEEKDAY}(?:the )?(?P<day>{ORDINAL}|\d\d?) (?:of )?(?!may (?:be|have|not|need)){_MONTH}{_YEAR}", _dated),
    (
        rf"the (?P<day>{ORDINAL}) of (?:this|the|(?P<next>next)) month",
        lambda f, t: calendar.day_of_month(t, value_of(f["day"]), _ahead(f) or None),
    ),
    (rf"{_WEEKDAY},? the (?P<day>{ORDINAL})", lambda f, t: calendar.day_of_month(t, value_of(f["day"]))),
    (rf"the (?P<day>{ORDINAL}){_ENDS_PHRASE}", lambda f, t: calendar.day_of_month(t, value_of(f["day"]))),
    (rf"(?:the )?(?P<nth>first|second|third|fourth|last) {_WEEKDAY} (?:of|in) {_MONTH}", _nth_weekday),
    (rf"{_WEEKDAY},? (?:of |in )?the week after next", lambda f, t: calendar.weekday_of_week(t, _weekday(f), 2)),
    (rf"{_WEEKDAY},? (?:of )?this week", lambda f, t: calendar.weekday_of_week(t, _weekday(f), 0)),
    (rf"a week (?:on|from) {_WEEKDAY}", lambda f, t: calendar.later(calendar.coming_weekday(t, _weekday(f)), days=7)),
    (rf"{_WEEKDAY} (?:week|after next)", lambda f, t: calendar.later(calendar.coming_weekday(t, _weekday(f)), days=7)),
    (rf"next (?:week,? (?:on )?)?{_WEEKDAY}", lambda f, t: calendar.weekday_of_week(t, _weekday(f), 1)),
    (rf"{_WEEKDAY},? (?:of )?next week", lambda f, t: calendar.weekday_of_week(t, _weekday(f), 1)),
    (
        rf"{_CLOSE_OF_DAY}(?:this |this coming )?{_WEEKDAY}{_PART_OF_DAY}",
        lambda f, t: calendar.coming_weekday(t, _weekday(f)),
    ),
    (r"(?:the )?day after tomorrow", lambda _, t: calendar.later(t, days=2)),
    (
        rf"{_CLOSE_OF_DAY}tomorrow{_PART_OF_DAY}|in the morning|first thing",
        lambda _, t: calendar.later(t, days=1),
    ),
    (
        rf"today|tonight|this (?:morning|afternoon|evening|arvo)|{_END_OF}(?:day|play|business|shift)|eod|cob"
        rf"|after (?:this|the) (?:call|meeting)|(?:right |straight )?after this{_ENDS_PHRASE}|(?:right|straight) away",
        lambda _, t: t,
    ),
    (rf"(?:{_END_OF}{_NEXT}week|eow)", lambda f, t: calendar.weekday_of_week(t, calendar.FRIDAY, _ahead(f))),
    (r"(?:early|(?:the )?(?:start|beginning) of) next week", lambda _, t: calendar.weekday_of_week(t, 0, 1)),
    (r"(?:the )?middle of next week", lambda _, t: calendar.weekday_of_week(t, 2, 1)),
    (r"(?:the )?week after next", lambda _, t: calendar.weekday_of_week(t, calendar.FRIDAY, 2)),
    (r"(?:this|(?P<next>next)) week", lambda f, t: calendar.weekday_of_week(t, calendar.FRIDAY, _ahead(f))),
    (r"(?:(?<=before )|(?<=by ))the weekend", lambda _, t: calendar.weekday_of_week(t, calendar.FRIDAY, 0)),
    (
        r"(?:this|over the|at the|(?P<next>next)) weekend",
        lambda f, t: calendar.weekday_of_week(t, calendar.SUNDAY, _ahead(f)),
    ),
    (rf"{_END_OF}{_NEXT}month|month[ -]end|eom", lambda f, t: calendar.day_of_month(t, calendar.LAST, _ahead(f))),
    (r"(?:this|(?P<next>next)) month", lambda f, t: calendar.day_of_month(t, calendar.LAST, _ahead(f))),
    (rf"{_END_OF}{_MONTH}", lambda f, t: calendar.day_of_year(t, _month(f), calendar.LAST)),
    (rf"(?:mid[ -]|the middle of ){_MONTH}", lambda f, t: calendar.day_of_year(t, _month(f), 15)),
    (rf"{_END_OF}{_NEXT}quarter|quarter[ -]end", lambda f, t: calendar.end_of_quarter(t, _ahead(f))),
    (rf"{_END_OF}q(?P<number>[1-4])", lambda f, t: calendar.day_of_year(t, 3 * int(f["number"]), calendar.LAST)),
    (rf"{_END_OF}{_NEXT}year|year[ -]end", lambda f, t: dt.date(t.year + _ahead(f), 12, 31)),
    (
        rf"(?:in|within|inside|give me)(?: the next)? (?P<count>{CARDINAL}|an?|(?<=within )the)[ -]"
        r"(?P<unit>hour|(?:working |business )?day|week|fortnight|month)s?",
        _counted,
    ),
    (rf"(?P<count>{CARDINAL}|a) (?P<unit>day|week|fortnight|month)s? (?:from (?:now|today)|today)", _counted),
]

# Tried only where no rule above fits: an hour alone means today, and an event has no date that we know.
FALLBACKS: list[Rule] = [
    (rf"(?:by|before) {CARDINAL}(?::\d\d| thirty)?(?: ?[ap]m| o'?clock|{_ENDS_PHRASE})", lambda _, t: t),
    (r"(?:by|before) (?:noon|midday|midnight|lunch(?:time)?|dinner|dark)|after lunch", lambda _, t: t),
    (r"before (?:i|we|you) (?:go home|leave|log off|close)|in (?:the next )?half (?:an )?hour", lambda _, t: t),
    (r"(?:before|ahead of|in time for) (?:the|our) (?:next )?[a-z-]+(?: meeting| call| review)?", lambda *_: None),
    (
        r"(?:by|for|before) (?:the |our )?next (?:meeting|call|review|time|session)|(?:this|next) sprint",
        lambda *_: None,
    ),
    (r"(?:by|before) (?:christmas|easter|thanksgiving|half[ -]term)", lambda *_: None),
]
