"""Dates as a course file, Moodle or a spreadsheet writes them. One that could mean two days is refused."""

import re
from datetime import date, datetime, time, tzinfo
from functools import cache

lazy from babel.dates import get_month_names
lazy from dateutil import parser

LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "fi", "pl", "ca", "tr", "ru")


def moment(value: object, zone: tzinfo) -> datetime:
    """A day with no time means the end of that day. Raises ValueError."""
    if isinstance(value, str):
        value = _parse(value)
    if not isinstance(value, date):
        raise ValueError(f"{value!r} is not a date")
    when = value if isinstance(value, datetime) else datetime.combine(value, time(23, 59, 59))
    return when if when.tzinfo else when.replace(tzinfo=zone)


def _parse(text: str) -> date:
    text = text.strip()
    if re.match(r"\d{4}[-/.]", text):
        readings = {parser.parse(text, yearfirst=True)}
    else:
        english = re.sub(r"(?<=\d)\.(?= )", "", re.sub(r"[^\W\d]+\.?", _in_english, text))
        # Two defaults expose a missing day, month or year, which would otherwise be filled in silently.
        defaults = {True: datetime(2000, 1, 1), False: datetime(2004, 3, 3)}
        try:
            readings = {
                parser.parse(english, default=rest, dayfirst=first) for first, rest in defaults.items()
            }
        except ValueError, OverflowError:
            raise ValueError(f"{text!r} is not a date") from None
    if len(readings) > 1:
        raise ValueError(f"{text!r} could be more than one day")
    return readings.pop() if ":" in text else readings.pop().date()


def _in_english(word: re.Match[str]) -> str:
    """Keeps months, AM, PM and UTC. Drops weekdays and words such as "Uhr"."""
    if word[0].upper() in ("AM", "PM", "UTC", "GMT"):
        return word[0].upper()
    if word[0].isupper() and 3 <= len(word[0]) <= 4 and word[0].lower() not in _months():
        raise ValueError(f"the time zone in {word.string!r} is not clear")
    return _months().get(word[0].rstrip(".").lower(), "")


@cache
def _months() -> dict[str, str]:
    english = get_month_names("abbreviated", locale="en")
    tables = [english, *(get_month_names(locale=language) for language in LANGUAGES)]
    return {name.lower().split()[-1]: english[number] for table in tables for number, name in table.items()}
