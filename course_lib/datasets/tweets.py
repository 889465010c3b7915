"""Synthetic tweets in the JSON of Twitter's streaming API (v1.1), with the oddities of a real stream.

Real tweets may not be passed on. Every account here is a number, and every text is made from phrases.py.
"""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from random import Random
from typing import Any

from course_lib.datasets.phrases import EMOJI, HASHTAGS, PLACES, SENTENCE_PARTS, Place
from course_lib.datasets.store import generated

Tweet = dict[str, Any]

DEFAULT_COUNT = 20_000
FIRST_DAY = datetime(2020, 3, 2, tzinfo=UTC)
DAYS = 7
FIRST_ID = 1_234_000_000_000_000_001  # above 2**53, so a float cannot hold it
SHORT_TEXT_LENGTH = 140
PHRASES = {language: [part.split("|") for part in parts] for language, parts in SENTENCE_PARTS.items()}

# An oddity comes at a fixed place in every hundred tweets, so that a small sample has them all.
ODD_TEXT = {3: "\n", 13: "\t", 23: " &amp; ", 33: "\u2028", 43: " \ud83d ", 53: " 😀 "}
LONG, NULL_ISLAND, NO_GEO_FIELD, REPEATED, DELETE, LIMIT, WARNING, KEEP_ALIVE = 7, 17, 27, 37, 47, 57, 67, 77


def tweets(count: int = DEFAULT_COUNT, seed: int = 0) -> Path:
    suffix = "" if (count, seed) == (DEFAULT_COUNT, 0) else f"-{count}-seed{seed}"
    return generated(f"synthetic-tweets{suffix}.jsonl", "tweets-1", stream_lines, count, seed)


def stream_lines(count: int, seed: int) -> Iterator[str]:
    """`count` different tweets among notices, blank lines and repeats, and then a line that is cut short."""
    random = Random(seed)
    for number in range(count):
        tweet = _tweet(number, count, random)
        line = _json(tweet) + "\r\n"
        yield line + _interruption(number, tweet, line)
    yield _json(_tweet(count, count + 1, random))[:90]


def _interruption(number: int, tweet: Tweet, line: str) -> str:
    """What the stream sends between this tweet and the next."""
    notices = {
        DELETE: {"delete": {"status": {"id": tweet["id"] + 1, "user_id": tweet["user"]["id"]}}},
        LIMIT: {"limit": {"track": number}},
        WARNING: {"warning": {"code": "FALLING_BEHIND", "percent_full": 60}},
    }
    if number % 100 in notices:
        return _json(notices[number % 100]) + "\r\n"
    return {REPEATED: line, KEEP_ALIVE: "\r\n"}.get(number % 100, "")


def _tweet(number: int, count: int, random: Random) -> Tweet:
    user = _favourite(range(1, max(count // 20, 50)), random)
    home = PLACES[(user - 1) * 5 % len(PLACES)]
    weekday, day, month, year, time, _ = format_datetime(FIRST_DAY + timedelta(DAYS * number / count)).split()
    tweet_id = FIRST_ID + number * 4096 + random.randrange(2000) * 2
    text = _text(number % 100, home.language, random)
    tweet = {
        "created_at": f"{weekday[:3]} {month} {day} {time} +0000 {year}",
        "id": tweet_id,
        "id_str": str(tweet_id),
        "text": text,
        "source": "synthetic",
        "truncated": False,
        "user": {"id": user, "screen_name": f"user{user:04}"},
        **_location(number % 100, home, random),
        "lang": home.language,
    }
    if len(text) > SHORT_TEXT_LENGTH:
        short = text[: SHORT_TEXT_LENGTH - 1] + "…"
        tweet |= {"text": short, "truncated": True, "extended_tweet": {"full_text": text}}
    return tweet


def _text(oddity: int, language: str, random: Random) -> str:
    def sentence() -> str:
        return ("" if language == "ja" else " ").join(_favourite(part, random) for part in PHRASES[language])

    text = sentence()
    if oddity in ODD_TEXT:
        text += ODD_TEXT[oddity] + sentence()
    while oddity == LONG and len(text) <= SHORT_TEXT_LENGTH:
        text += " " + sentence()
    if random.random() < 0.3:
        text += " #" + _favourite(HASHTAGS, random)
    if random.random() < 0.15:
        text += " " + _favourite(EMOJI, random)
    return text


def _location(oddity: int, home: Place, random: Random) -> Tweet:
    if oddity == NO_GEO_FIELD:
        return {}
    if oddity == NULL_ISLAND:
        return {"geo": _point(0, 0), "coordinates": _point(0, 0), "place": None}
    if random.random() < 0.6:
        return {"geo": None, "coordinates": None, "place": None}
    latitude = round(home.latitude + random.uniform(-0.01, 0.01), 4)
    longitude = round(home.longitude + random.uniform(-0.01, 0.01), 4)
    return {
        "geo": _point(latitude, longitude),
        "coordinates": _point(longitude, latitude),
        "place": {"name": home.name, "country_code": home.country_code},
    }


def _point(first: float, second: float) -> Tweet:
    return {"type": "Point", "coordinates": [first, second]}


def _favourite[Choice](choices: Sequence[Choice], random: Random) -> Choice:
    """A random choice that favours the first, as words and accounts do in real streams."""
    return choices[int(len(choices) * random.random() ** 2)]


def _json(record: object) -> str:
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return text.replace("\ud83d", r"\ud83d")  # half a surrogate pair has no UTF-8 form
