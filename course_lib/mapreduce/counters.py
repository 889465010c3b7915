"""A job's counters, looked up by the names that Hadoop prints."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches

FRAMEWORK = "Map-Reduce Framework"
Name = tuple[str, str]  # the group, and the name within it


class Counters(Mapping[Name, int]):
    """`counters["Map input records"]`, or `counters["My group", "bad rows"]` if two groups share a name."""

    def __init__(self, values: Mapping[Name, int] | None = None) -> None:
        self._values = dict(values or {})

    @classmethod
    def total(cls, several: Iterable[Mapping[Name, int]]) -> Counters:
        sums: Counter[Name] = Counter()
        for counters in several:
            sums.update(counters)
        return cls(sums)

    def __getitem__(self, name: Name | str) -> int:
        found = [name] if name in self._values else [full for full in self._values if full[1] == name]
        if len(found) == 1:
            return self._values[found[0]]
        if found:
            raise KeyError(f"{name!r} is in several groups: use one of {found}")
        near = get_close_matches(str(name), [short for _, short in self._values], n=1, cutoff=0.8)
        advice = f"did you mean {near[0]!r}?" if near else f"if nothing was counted, use .get({name!r}, 0)"
        raise KeyError(f"there is no counter {name!r}: {advice}")

    def __iter__(self) -> Iterator[Name]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def groups(self) -> dict[str, dict[str, int]]:
        """The same numbers as `{group: {name: value}}`."""
        groups: dict[str, dict[str, int]] = {}
        for (group, name), value in self._values.items():
            groups.setdefault(group, {})[name] = value
        return groups

    def __repr__(self) -> str:
        lines = []
        for group, counters in self.groups().items():
            lines += [group, *(f"    {name}={value:,}" for name, value in counters.items())]
        return "\n".join(lines)
