"""What a race measured, and what may fairly be said about it."""

from dataclasses import dataclass
from statistics import median, median_low

from course_lib.display import size_text
from course_lib.timing.heats import Heat

HADOOP = "Hadoop"


@dataclass(frozen=True)
class Row:
    """One contestant at one size. `seconds` is the median run, which is `startup_s` plus `work_s`."""

    contestant: str
    input_bytes: int
    seconds: float | None = None
    spread_s: float = 0  # the slowest run less the quickest
    startup_s: float = 0
    work_s: float = 0
    upload_s: float = 0  # paid once, and not part of `seconds`
    peak_bytes: int = 0
    shuffle_bytes: int = 0
    times_s: tuple[float, ...] = ()
    outputs: tuple[str, ...] = ()  # the fingerprints of its answers: one, unless it disagrees with itself
    failure: str | None = None

    @classmethod
    def of(cls, contestant: str, input_bytes: int, heats: list[Heat], upload_s: float = 0) -> Row:
        times = tuple(heat.seconds for heat in heats)
        seconds, startup_s = median(times), median(heat.startup_s for heat in heats)
        return cls(
            contestant,
            input_bytes,
            seconds,
            spread_s=max(times) - min(times),
            startup_s=startup_s,
            work_s=seconds - startup_s,
            upload_s=upload_s,
            peak_bytes=max(heat.peak_bytes for heat in heats),
            shuffle_bytes=median_low(heat.shuffle_bytes for heat in heats),
            times_s=times,
            outputs=tuple(sorted({heat.output for heat in heats})),
        )


@dataclass(frozen=True, repr=False)
class Results:
    name: str
    rows: tuple[Row, ...]
    repeats: int
    cores: int
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def sizes(self) -> list[int]:
        return sorted({row.input_bytes for row in self.rows})

    @property
    def contestants(self) -> list[str]:
        return list(dict.fromkeys(row.contestant for row in self.rows))

    def at(self, size: int) -> list[Row]:
        """The rows of one size: quickest first if they can be ranked, and otherwise as they were entered."""
        rows = [row for row in self.rows if row.input_bytes == size]
        return sorted(rows, key=lambda row: row.seconds or float("inf")) if self.agree(size) else rows

    def answers(self, size: int) -> dict[str, list[str]]:
        """Who gave each answer."""
        found: dict[str, list[str]] = {}
        for row in self.rows:
            for output in row.outputs if row.input_bytes == size else ():
                found.setdefault(output, []).append(row.contestant)
        return found

    def agree(self, size: int | None = None) -> bool:
        return all(len(self.answers(each)) <= 1 for each in (self.sizes if size is None else [size]))

    def places(self, size: int) -> dict[str, int]:
        """Empty if the outputs differ. You are behind only those whose every run beat all of yours."""
        finished = [row for row in self.at(size) if row.times_s and self.agree(size)]
        return {
            row.contestant: 1 + sum(max(other.times_s) < min(row.times_s) for other in finished)
            for row in finished
        }

    def verdict(self, size: int) -> str:
        answers = self.answers(size)
        camps = [
            f"{int(output.split(':')[0]):,} pairs from {', '.join(who)}" for output, who in answers.items()
        ]
        if len(camps) > 1:
            return f"Not ranked, because the outputs differ: {'; other '.join(camps)}."
        return (
            f"The same {camps[0].split(' from ')[0]} from all who finished." if camps else "Nobody finished."
        )

    def __repr__(self) -> str:
        """With no times and no places, so that it is the same on every run."""
        lines = [f"Race: {self.name}, between {', '.join(self.contestants)}"]
        for size in self.sizes:
            lines.append(f"{size_text(size)}: {self.verdict(size)}")
            failed = [row for row in self.rows if row.input_bytes == size and row.failure]
            lines += [f"  {row.contestant} did not finish: {row.failure}" for row in failed]
        return "\n".join(lines)
