"""The days that spoken deadlines point at, counted from the day of the meeting. Weeks begin on Monday."""

import datetime as dt

from dateutil.relativedelta import relativedelta
from dateutil.relativedelta import weekday as nth_of

FRIDAY, SUNDAY = 4, 6
LAST = 31  # as a day of the month: its last, whichever that is


def coming_weekday(today: dt.date, weekday: int) -> dt.date:
    """Never today: nobody says "by Tuesday" on a Tuesday and means that evening."""
    return today + dt.timedelta((weekday - today.weekday() - 1) % 7 + 1)


def weekday_of_week(today: dt.date, weekday: int, weeks_ahead: int) -> dt.date:
    """A day of this week that is already past can only mean the coming one."""
    day = today + dt.timedelta(weekday - today.weekday(), weeks=weeks_ahead)
    return day if day >= today else day + dt.timedelta(weeks=1)


def day_of_month(today: dt.date, day: int, months_ahead: int | None = None) -> dt.date:
    """In the month given, or else the next such day."""
    if months_ahead is None:
        months_ahead = int(day < today.day)
    return today + relativedelta(months=months_ahead, day=day)


def day_of_year(today: dt.date, month: int, day: int) -> dt.date:
    """The next such day, unless it was within the last month: a date just missed is not next year's."""
    days = (today + relativedelta(years=years, month=month, day=day) for years in (-1, 0, 1))
    return next(day for day in days if day >= today - dt.timedelta(30))


def nth_weekday(in_month: dt.date, weekday: int, nth: int) -> dt.date:
    """The first is 1, and the last -1."""
    return in_month + relativedelta(day=1 if nth > 0 else LAST, weekday=nth_of(weekday, nth))


def end_of_quarter(today: dt.date, quarters_ahead: int = 0) -> dt.date:
    return day_of_month(today, LAST, -today.month % 3 + 3 * quarters_ahead)


def working_days_later(today: dt.date, count: int) -> dt.date:
    days = (today + dt.timedelta(ahead) for ahead in range(1, 2 * count + 4))
    return [today, *(day for day in days if day.weekday() <= FRIDAY)][count]


def later(today: dt.date, *, days: int = 0, months: int = 0) -> dt.date:
    return today + relativedelta(days=days, months=months)
