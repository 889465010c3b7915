"""What the measured costs suggest for more data and more machines. A model, not a measurement."""

from dataclasses import dataclass

from course_lib.display import size_text
from course_lib.errors import CourseError
from course_lib.timing.results import HADOOP, Results, Row

NETWORK_BYTES_PER_S = 125e6  # gigabit Ethernet


@dataclass(frozen=True)
class Projection:
    machines: int
    input_bytes: int
    hadoop_s: float
    pc: str  # the contestant that the model expects to be best on one PC
    pc_s: float
    assumptions: tuple[str, ...]


@dataclass(frozen=True)
class Cost:
    fixed_s: float
    s_per_byte: float
    from_slope: bool

    @classmethod
    def of(cls, rows: list[Row]) -> Cost:
        """The line through the smallest and the largest size, if they differ by more than noise does."""
        small, large = rows[0], rows[-1]
        growth = large.work_s - small.work_s
        if growth <= max(small.spread_s + large.spread_s, 0.3 * large.work_s):
            return cls(large.startup_s, large.work_s / large.input_bytes, from_slope=False)
        slope = growth / (large.input_bytes - small.input_bytes)
        return cls(large.startup_s + max(0, small.work_s - slope * small.input_bytes), slope, from_slope=True)

    def seconds(self, input_bytes: float) -> float:
        return self.fixed_s + self.s_per_byte * input_bytes


def can_project(results: Results) -> bool:
    finishers = _finishers(results)
    return results.agree() and HADOOP in finishers and len(finishers) > 1


def project(results: Results, machines: int, input_bytes: int) -> Projection:
    """Hadoop's time is its fixed cost, plus one machine's share of the work and of the shuffle."""
    if not can_project(results):
        raise CourseError("the model needs Hadoop and one other contestant to finish with the same output.")
    if machines < 1:
        raise CourseError(f"machines must be 1 or more, not {machines!r}.")
    finishers = _finishers(results)
    costs = {name: Cost.of(rows) for name, rows in finishers.items()}
    hadoop, largest = costs.pop(HADOOP), finishers[HADOOP][-1]
    share = input_bytes / machines
    crossing = share * largest.shuffle_bytes / largest.input_bytes * (machines - 1) / machines
    pc = min(costs, key=lambda name: costs[name].seconds(input_bytes))
    assumptions = [
        f"Hadoop pays {hadoop.fixed_s:.1f} s once, then each machine gets through "
        f"{size_text(1 / max(hadoop.s_per_byte, 1e-12))} a second, as this one did.",
        "The data is in HDFS already. Maps and reducers share the work evenly, and no task fails or lags.",
        "The shuffle grows in step with the input, and crosses a network of 1 Gbit/s for each machine.",
        f"Time grows in step with size beyond the {size_text(largest.input_bytes)} that was measured, "
        "and the PC never runs out of memory or disk.",
    ]
    if not hadoop.from_slope:
        assumptions.append(
            "Hadoop's time hardly grew with these sizes, so this overstates it. Race larger ones."
        )
    hadoop_s = hadoop.seconds(share) + crossing / NETWORK_BYTES_PER_S
    return Projection(machines, input_bytes, hadoop_s, pc, costs[pc].seconds(input_bytes), tuple(assumptions))


def _finishers(results: Results) -> dict[str, list[Row]]:
    rows = {name: [row for row in results.rows if row.contestant == name] for name in results.contestants}
    return {name: own for name, own in rows.items() if not any(row.failure for row in own)}
