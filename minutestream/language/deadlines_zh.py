"""Chinese ways to name a day, in simplified and traditional characters."""

import datetime as dt
import re

from minutestream.language import calendar
from minutestream.language.deadlines_en import Rule
from minutestream.language.numbers import HAN_NUMBER, value_of

_WEEK = "[个個]?(?:周|週|星期|礼拜|禮拜)"
_ITS_WEEKDAY = rf"(?:[（(]?{_WEEK}[一二三四五六日天][）)]?)?"
_AHEAD = "(?P<ahead>下下|下|这|這|本)"
_MONTH = rf"(?P<month>{HAN_NUMBER}) ?月份?"
# "三号仓库" is a number, not a date.
_DAY = rf"(?P<day>{HAN_NUMBER}) ?[号號日](?![楼樓线線机機仓倉门門车車床房厅廳馆館位店库庫炉爐棚泊井]){_ITS_WEEKDAY}"

_TIME_OF_DAY = rf"(?:一?早上?|[上中下]午|晚上)?(?:{HAN_NUMBER}[点點]半?|下班)?"

MARKER = rf"{_TIME_OF_DAY}[之以]?[前内內]"
NOT_A_DEADLINE = r"(?:(?<![晚早马馬加线線会會台])上[个個]?|每[个個]?|去年|[过過]去|最近|[从從第])$"

_AMOUNT = rf"(?:{HAN_NUMBER}|[几幾半])[个個]?(?:工作日|天|日|周|週|星期|礼拜|禮拜|月)"
# Words beside a day that make it another day, or one of two.
SHIFT_BEFORE = (
    rf"(?:[明后後今]年|(?:下+|[这這本])[个個]?(?:月|季度)|{HAN_NUMBER}月份?|下+{_WEEK}|[过過]了|[过過]完|(?:春[节節]|[国國][庆慶]|[节節年])[后後]"
    rf"|(?:第{HAN_NUMBER}|最[后後]一)(?:{_WEEK}|[个個])?|下(?=下下)|(?:{_WEEK}[一二三四五六日天]|[今明]天)(?:或者?|[、到至]))的?"
)
SHIFT_AFTER = (
    rf"(?:的?(?:[之以]?[前后後]的?{_AMOUNT}|第{HAN_NUMBER}[个個]?(?:天|工作日|{_WEEK}[一二三四五六日天]?)|[上中下]旬"
    rf"|最[后後]一[个個]?(?:工作日|{_WEEK}[一二三四五六日天]?))|[之以][后後]|[过過][后後]|[后後](?![天台端续續面勤])"
    rf"|(?:或者?|[、到至])(?:下?{_WEEK}[一二三四五六日天]|[明后後]天|{HAN_NUMBER}[号號日]))"
)
# Words beside a day that leave it that day.
IDLE = rf"一?早上?|[上中下]午|傍晚|晚上|{HAN_NUMBER}[点點]半?|下班|[之以]?[前内內]|最[晚迟遲]|截止到?|在|[于於]"
TIME_WORD = "[前后後内內天周週月年]|[尽盡儘]快|下次"


def _ahead(found: re.Match[str]) -> int:
    return (found["ahead"] or "").count("下")


def _weekday(found: re.Match[str], today: dt.date) -> dt.date:
    weekday = min("一二三四五六日天".index(found["weekday"]), calendar.SUNDAY)
    if found["ahead"]:
        return calendar.weekday_of_week(today, weekday, _ahead(found))
    return calendar.coming_weekday(today, weekday)


def _day(found: re.Match[str]) -> int:
    return {"初": 5, "中": 15}.get(found["part"], calendar.LAST)


def _counted(found: re.Match[str], today: dt.date) -> dt.date:
    count, unit = value_of(found["count"]), found["unit"]
    if unit == "月":
        return calendar.later(today, months=count)
    if unit == "工作日":
        return calendar.working_days_later(today, count)
    return calendar.later(
        today, days={"天": count, "日": count, "小时": count // 24, "小時": count // 24}.get(unit, 7 * count)
    )


RULES: list[Rule] = [
    (rf"(?P<year>20\d\d) ?年 ?{_MONTH} ?{_DAY}", lambda f, _: dt.date(*map(value_of, f.group("year", "month", "day")))),
    (rf"{_MONTH} ?{_DAY}", lambda f, t: calendar.day_of_year(t, value_of(f["month"]), value_of(f["day"]))),
    (rf"{_AHEAD}[个個]?月的?{_DAY}", lambda f, t: calendar.day_of_month(t, value_of(f["day"]), _ahead(f))),
    (_DAY, lambda f, t: calendar.day_of_month(t, value_of(f["day"]))),
    (
        rf"{_MONTH}(?P<part>[初中底末])(?:(?<=中)旬)?",
        lambda f, t: calendar.day_of_year(t, value_of(f["month"]), _day(f)),
    ),
    (
        rf"{_AHEAD}?[个個]?月?月(?P<part>[初中底末])(?!旬)",
        lambda f, t: calendar.day_of_month(t, _day(f), _ahead(f) or None),
    ),
    (rf"{_AHEAD}[个個]?月", lambda f, t: calendar.day_of_month(t, calendar.LAST, _ahead(f))),
    (rf"{_AHEAD}?(?:{_WEEK}的?)?{_WEEK}(?P<weekday>[一二三四五六日天])(?!定|起|下(?![午班]))", _weekday),
    (rf"{_AHEAD}?[个個]?[周週]末", lambda f, t: calendar.weekday_of_week(t, calendar.SUNDAY, _ahead(f))),
    (rf"下{_WEEK}初", lambda _, t: calendar.weekday_of_week(t, 0, 1)),
    (rf"{_AHEAD}{_WEEK}", lambda f, t: calendar.weekday_of_week(t, calendar.FRIDAY, _ahead(f))),
    (r"大[后後]天", lambda _, t: calendar.later(t, days=3)),
    (r"[后後](?:天|儿)", lambda _, t: calendar.later(t, days=2)),
    (r"明(?:天|日|早|晚|儿个?)", lambda _, t: calendar.later(t, days=1)),
    (r"今(?:天|日|晚|儿个?)", lambda _, t: t),
    (rf"{_AHEAD}?[个個]?季度?[末底内內]", lambda f, t: calendar.end_of_quarter(t, _ahead(f))),
    (
        r"第?(?P<number>[一二三四1-4])季度?[末底内內]",
        lambda f, t: calendar.day_of_year(t, 3 * value_of(f["number"]), calendar.LAST),
    ),
    (r"(?:今年?|(?P<next>明年?))?年[底末内內]", lambda f, t: dt.date(t.year + bool(f["next"]), 12, 31)),
    (r"半[个個]月(?=[之以]?[内內后後])", lambda _, t: calendar.later(t, days=15)),
    (
        rf"(?P<count>{HAN_NUMBER})[个個]?(?P<unit>工作日|天|日|周|週|星期|礼拜|禮拜|月|小[时時])[之以]?[内內后後]",
        _counted,
    ),
]

FALLBACKS: list[Rule] = [
    (rf"(?:下班|收工|[午晚][饭飯]|天黑|{HAN_NUMBER}[点點]半?)[之以]?前|半[个個]?小[时時][之以]?[内內]", lambda _, t: t),
    (r"下午|中午|晚上|[会會][后後]|散[会會]|[一待等]会儿?", lambda _, t: t),
    (
        r"(?:下次.{1,3}|春[节節]|国庆|國慶|五一|元旦|中秋|[节節年]|放假|上[线線]|[开開][学學业業])[之以]?前",
        lambda *_: None,
    ),
    (r"[这這][两兩几幾]天", lambda *_: None),
]
