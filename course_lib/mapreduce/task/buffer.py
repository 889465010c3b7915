"""A map task's output, held in memory and grouped by key.

Sending "the" once with a thousand values costs far less than sending it a thousand times. Unless the job
has a combiner, every value still reaches the reducer.
"""

import copy
import math
import pickle
import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import cloudpickle

from .keys import not_a_key
from .steps import check_pair

SMALL_TYPES = frozenset({int, float, bool, type(None)})
UNCHANGEABLE_TYPES = SMALL_TYPES | {str, bytes}
OBJECT_BYTES = 40  # about what Python needs for a number, or for a string or tuple before its contents
VALUES_PER_BATCH = 5000

Groups = dict[Any, list[Any]]


class Buffer:
    def __init__(self) -> None:
        self.groups: Groups = defaultdict(list)
        self.value_bytes = 0  # roughly

    def add(self, yielded: Iterable[Any], most_bytes: float = math.inf) -> bool:
        """Take in what the student's code yields, until the values pass `most_bytes`. False if none came.

        This loop runs for every pair of a job, so it calls as little as it can.
        """
        groups, pair, last_number, full = self.groups, None, None, False
        for pair in yielded:
            if type(pair) is not tuple or len(pair) != 2:
                check_pair(pair)
            key, value = pair
            if value is last_number:  # the very same object again takes no more room
                pass
            elif type(value) in SMALL_TYPES:
                last_number = value
                self.value_bytes += OBJECT_BYTES
            else:
                value = self._snapshot(value)
                full = self.value_bytes > most_bytes
            try:
                groups[key].append(value)
            except TypeError:
                raise not_a_key(key) from None
            if full:
                break
        return pair is not None

    def take(self) -> Groups:
        groups, self.groups, self.value_bytes = self.groups, defaultdict(list), 0
        return groups

    def _snapshot(self, value: Any) -> Any:
        """The value as it is now. Hadoop writes it out at once, so the reducer must not see later changes."""
        kind = type(value)
        if kind is str or kind is bytes:
            self.value_bytes += OBJECT_BYTES + len(value)
            return value
        if kind is tuple or kind is list:
            self.value_bytes += OBJECT_BYTES * (1 + len(value))
            characters = 0
            for item in value:
                if type(item) is str:
                    characters += len(item)
                elif type(item) not in SMALL_TYPES:
                    return kind(map(self._snapshot, value))
            self.value_bytes += characters
            return kind(value)  # copies a list, and leaves a tuple as it is
        if kind in SMALL_TYPES:
            return value
        self.value_bytes += sys.getsizeof(value)
        if kind is dict:
            return dict(zip(value, self._snapshot(list(value.values())), strict=True))
        if isinstance(value, tuple) and UNCHANGEABLE_TYPES.issuperset(map(type, value)):
            return value
        if isinstance(value, dict) and UNCHANGEABLE_TYPES.issuperset(map(type, value.values())):
            return copy.copy(value)
        return copy.deepcopy(value)


def count_values(groups: Groups) -> int:
    return sum(map(len, groups.values()))


def batches(key: Any, values: list[Any]) -> list[bytes]:
    """A key and its values, ready to travel. `pickle.loads` gives back `(key, some of the values)`."""
    if len(values) > VALUES_PER_BATCH:
        starts = range(0, len(values), VALUES_PER_BATCH)
        return [batches(key, values[start : start + VALUES_PER_BATCH])[0] for start in starts]
    try:
        return [pickle.dumps((key, values))]
    except pickle.PicklingError, AttributeError:  # a class from the notebook has no module
        return [cloudpickle.dumps((key, values))]
