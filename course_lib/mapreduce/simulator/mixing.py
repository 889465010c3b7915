"""Hadoop sorts keys and never values. We mix them, so code that counts on their order fails here too."""

from collections.abc import Iterator
from itertools import islice
from random import Random

MIXED_AT_ONCE = 20_000  # a hot key's values need not fit in memory
PILES = 7


def mixed[Value](values: Iterator[Value], random: Random | None) -> Iterator[list[Value]]:
    """The values again, in lists."""
    while some := list(islice(values, MIXED_AT_ONCE)):
        yield mix(some, random)


def mix[Value](values: list[Value], random: Random | None) -> list[Value]:
    """A new order, never the one given. Long lists are dealt into piles: a full shuffle would be slow."""
    if random is None:
        return values
    if len(values) < 3:
        return values[::-1]
    if len(values) <= 3 * PILES:
        places = sorted(range(len(values)), key=lambda _: random.random())
        if places[0] == 0 or places[-1] == len(values) - 1:
            places.reverse()
        return [values[place] for place in places]
    dealt = []
    for pile in mix(list(range(PILES)), random):
        dealt += values[pile::PILES][:: random.choice((1, -1))]
    return dealt
