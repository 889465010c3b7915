"""One task of a pydoop module in the simulator, in the order that pydoop calls its classes."""

import pickle
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain, groupby
from operator import index, itemgetter
from random import Random
from typing import Any

from course_lib.mapreduce.counters import FRAMEWORK
from course_lib.mapreduce.partitioners import hash_partition
from course_lib.mapreduce.pydoop.context import Context, as_given, as_text, pickled
from course_lib.mapreduce.records import read_records
from course_lib.mapreduce.simulator.attempt import SimulatedTask
from course_lib.mapreduce.simulator.mixing import mixed
from course_lib.mapreduce.simulator.shuffle import Record
from course_lib.mapreduce.splits import Split
from course_lib.mapreduce.task.failure import Misuse
from course_lib.mapreduce.task.pydoop_module import check_roles
lazy from course_lib.mapreduce.pydoop.program import PydoopProgram

COMBINED_AT_ONCE = 400_000


class Loop:
    def __init__(self, program: PydoopProgram, task: SimulatedTask, context: Context, options: Any) -> None:
        self.program, self.task, self.context, self.options = program, task, context, options
        self.random = None if program.seed is None else Random(f"{program.seed} {task.number}")
        shuffled = task.kind == "map" and task.reducers and options["private_encoding"]
        self.serialize = pickled if shuffled else as_text if options["auto_serialize"] else as_given
        self.by_hash = lru_cache(2**16)(partial(hash_partition, reducers=task.reducers))
        self.sent: list[tuple[int, bytes, bytes]] = []
        context.handle_pair = self._send

    def map(self, factory: Any, split: Split) -> None:
        context = self.context
        context.combiner = factory.create_combiner(context)
        if context.combiner and self.program.combiner_runs:
            context.handle_pair = context.hold
        context.mapper = factory.create_mapper(context)
        context.partitioner = factory.create_partitioner(context)
        check_roles(context, self.task.reducers)
        self._deliver(self._mapping(split), "Map output records")
        self.task.counters[FRAMEWORK, "Map input records"] = context.records

    def reduce(self, factory: Any, records: Iterator[Record]) -> None:
        self.context.reducer = factory.create_reducer(self.context)
        check_roles(self.context, self.task.reducers)
        self._deliver(self._reducing(records), "Reduce output records")

    def _mapping(self, split: Split) -> Iterator[None]:
        context, raw_keys, raw_values = self.context, self.options["raw_keys"], self.options["raw_values"]
        for records in read_records(split, self.program.delimiter):
            for offset, line in records:
                context.key = offset.to_bytes(8) if raw_keys else offset
                context.value = line if raw_values else line.decode("utf-8", "surrogateescape")
                context.records += 1
                context.mapper.map(context)
            if len(context.emitted) > COMBINED_AT_ONCE:
                self._combine()
            yield
        context.mapper.close()
        if context.combiner:
            self._combine()
            context.handle_pair = self._send
            context.combiner.close()

    def _combine(self) -> None:
        context = self.context
        for runs_left in reversed(range(self.program.combiner_runs)):
            groups: dict[Any, list[Any]] = {}
            for key, value in context.emitted:
                groups.setdefault(key, []).append(value)
            context.emitted, context.handle_pair = [], context.hold if runs_left else self._send
            for context.key in sorted(groups):
                values = groups[context.key]
                now = len(values) // 2 + 1 if runs_left else len(values)  # the rest wait for the next run
                context.emitted += [(context.key, value) for value in values[now:]]
                context.values = iter(values[:now])
                context.combiner.reduce(context)
            context.handle_pair = context.hold

    def _reducing(self, records: Iterator[Record]) -> Iterator[None]:
        context, counters = self.context, self.task.counters
        load: Any = pickle.loads if self.options["private_encoding"] else bytes
        counters.update({(FRAMEWORK, f"Reduce input {name}"): 0 for name in ("groups", "records")})

        def counted(values: list[Record]) -> list[Record]:
            counters[FRAMEWORK, "Reduce input records"] += len(values)
            return values

        for key, same_key in groupby(records, itemgetter(0)):
            counters[FRAMEWORK, "Reduce input groups"] += 1
            arriving = chain.from_iterable(map(counted, mixed(same_key, self.random)))
            context.key, context.values = load(key), (load(value) for _, value in arriving)
            context.reducer.reduce(context)
            for _ in arriving:  # Hadoop sends them all, read or not
                pass
            yield
        context.reducer.close()

    def _send(self, key: Any, value: Any) -> None:
        key, value = self.serialize(key, value)
        reducer, reducers = 0, self.task.reducers
        if self.context.partitioner:
            reducer = index(self.context.partitioner.partition(key, reducers))
            if reducers > 1 and not 0 <= reducer < reducers:
                raise Misuse(f"the partitioner chose reducer {reducer}", f"return 0 to {reducers - 1}")
        elif reducers > 1 and self.task.kind == "map":
            reducer = self.by_hash(key)
        self.sent.append((reducer if reducers > 1 else 0, key, value))

    def _deliver(self, steps: Iterator[None], counter: str) -> None:
        """Pass on what has been emitted after each step, so that memory stays bounded."""
        task = self.task

        def batches() -> Iterator[list[tuple[int, bytes, bytes]]]:
            for _ in chain(steps, [None]):
                sent, self.sent = self.sent, []
                task.counters[FRAMEWORK, counter] += len(sent)
                yield sent

        records = chain.from_iterable(batches())
        if task.kind == "map" and task.reducers:
            task.spill(records)
        else:
            lines = (key + self.program.separator + value for _, key, value in records)
            task.write_part(lines, self.program.codec)
