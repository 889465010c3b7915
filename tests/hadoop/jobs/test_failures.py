import subprocess
import sys
import time
from pathlib import Path

import pytest

from course_lib import Job, StreamingJob
from course_lib.errors import InvalidJob, JobFailed, JobKilled, JobTimedOut
from course_lib.hadoop.daemons import containers
from course_lib.hadoop.layout import Layout
from course_lib.hadoop.waiting import wait_until

pytestmark = pytest.mark.cluster
TRIPS = "2019-03-01,2,7.25\n" * 811 + "2019-03-02,,4.50\n2019-03-03,1,3.00\n"


def parse_row(line):
    day, passengers, _ = line.split(",")
    yield day, int(passengers)


def sleepy(line):
    time.sleep(600)


def failure_of(cluster, job, data, kind=JobFailed, **options):
    with pytest.raises(kind) as caught:
        cluster.run(job, data, **options)
    assert "\tat " not in str(caught.value)
    return caught.value


def final_state(cluster, job_id):
    return next(job.state for job in cluster.jobs() if job.id == job_id)


@pytest.mark.parametrize("engine", ["pydoop", "streaming"])
def test_a_failure_names_the_line_the_record_and_the_code(cluster, stored, engine):
    data = stored({"trips.csv": TRIPS})[1]
    options = {
        "split_bytes": 10_000,
        "engine": engine,
        "uber": engine == "streaming",
        "output": f"{data}-out",
    }
    failure = failure_of(cluster, Job(parse_row), data, **options)
    assert str(failure).startswith(
        "your mapper parse_row stopped on line 812 of trips.csv.\n"
        "  Input:  '2019-03-02,,4.50'\n"
        "  Cause:  ValueError in `int(passengers)`: invalid literal for int() with base 10: ''\n"
        "  Try:    job.simulate(['2019-03-02,,4.50'])\n"
        "  Log:    /"
    )
    assert "yield day, int(passengers)" in Path(failure.log).read_text()
    assert not cluster.hdfs.exists(f"{data}-out")


@pytest.mark.parametrize("engine", ["pydoop", "streaming"])
def test_a_failure_in_the_last_combiner_run_fails_the_job(cluster, stored, engine):
    def fussy(day, counts):
        yield day, 1 // (day != "2019-03-03")

    data = stored({"trips.csv": "2019-03-01,2,7.25\n2019-03-03,1,3.00"})[1]
    failure = failure_of(cluster, Job(parse_row, combiner=fussy), data, engine=engine, trial=False)
    assert failure.summary == "your combiner fussy stopped on the key '2019-03-03'."


def test_a_failing_script_shows_its_traceback_and_its_line(cluster, stored, tmp_path):
    (script := tmp_path / "word map.py").write_bytes(
        b"import sys\r\nfor line in sys.stdin:\r\n    print(int(line.split(',')[1]))\r\n"
    )
    failure = failure_of(cluster, StreamingJob(script), stored({"trips.csv": TRIPS})[1], uber=True)
    assert "stopped on line 812 of trips.csv" in failure.summary
    assert failure.record == "'2019-03-02,,4.50'" and "ValueError: invalid literal" in failure.cause


def test_mistakes_are_caught_before_any_job_starts(cluster, stored):
    def typo(day, counts):
        yield day, summ(counts)  # noqa: F821

    folder, data = stored({"trips.csv": TRIPS, "old/trips.csv": ""})
    trips, job, before = f"{data}/trips.csv", Job(parse_row), len(cluster.jobs())
    assert "NameError" in failure_of(cluster, Job(parse_row, typo), trips).cause
    assert "line 1 of trips.csv" in failure_of(cluster, Job(lambda line: [(int(line), 1)]), trips).summary
    for expected, inputs, options in [
        ("cluster.hdfs.put(", folder, {}),
        ("there is no 'red fish' in HDFS", ["red fish"], {}),
        ("has a folder inside it, old", data, {}),
        ("was only simulated", job.simulate([], in_process=True), {}),
        ("already exists", trips, {"output": f"{data}/old"}),
        ("mapreduce.job.reduces", trips, {"conf": {"mapreduce.job.reducers": 2}}),
        ("control character", trips, {"conf": {"my.separator": "\x01"}}),
        ("no engine", trips, {"engine": "spark"}),
        ("Invalid resource request", trips, {"conf": {"yarn.app.mapreduce.am.resource.mb": 10**6}}),
    ]:
        assert expected in str(failure_of(cluster, job, inputs, InvalidJob, **options))
    assert cluster.hdfs.exists(f"{data}/old/trips.csv") and len(cluster.jobs()) == before


def test_the_trial_lets_a_reducer_that_needs_all_the_data_through(cluster, stored):
    def last_minus_first(key, numbers):
        numbers = sorted(numbers)
        yield key, numbers[49] - numbers[0]

    data = stored({"n.txt": "\n".join(map(str, range(50)))})[1]
    assert list(cluster.run(Job(lambda line: [("n", int(line))], last_minus_first), data).output) == [
        ("n", 49)
    ]


def test_counters_that_are_too_many_only_together_fail_the_job(cluster, stored):
    data = stored({name: "".join(f"{name}{number}\n" for number in range(70)) for name in "ab"})[1]
    failure = failure_of(cluster, Job(lambda line, task: task.count(line)), data, uber=True)
    assert "Hadoop allows 120" in failure.cause


def test_an_impossible_container_fails_with_yarns_reason(cluster, stored):
    conf = {"mapreduce.map.memory.mb": 10**6}
    failure = failure_of(cluster, Job(parse_row), stored({"a": "a,1,2"})[1], conf=conf)
    assert "larger than YARN allows" in failure.summary and "maxContainerCapability" in failure.cause


def test_a_memory_kill_is_explained(cluster, stored):
    def greedy(line):
        hoard = b"x" * 400 * 2**20
        time.sleep(60)
        yield line, len(hoard)

    options = {"conf": {"mapreduce.map.memory.mb": 256}, "uber": False, "trial": False}
    failure = failure_of(cluster, Job(greedy), stored({"a": "a"})[1], **options)
    assert "too much memory" in failure.summary and "of 256 MB physical memory" in failure.cause


def test_a_deadline_kills_the_job(cluster, stored):
    job = cluster.submit(Job(sleepy), stored({"a": "a"})[1], timeout_s=0.5, trial=False)
    with pytest.raises(JobTimedOut, match=r"killed after 0\.5 s"):
        job.wait()
    assert final_state(cluster, job.id) == "KILLED"


def test_a_hanging_task_has_its_log_shown(cluster, stored, tmp_path):
    def hangs(line):
        print("nodding off")
        (tmp_path / "asleep").touch()
        time.sleep(600)

    def pass_the_deadline(progress):
        if (tmp_path / "asleep").exists() and progress.state == "RUNNING":
            job._timeout_s = 0

    job = cluster.submit(Job(hangs), stored({"a": "a"})[1], trial=False)
    with pytest.raises(JobTimedOut, match=r"(?s)the logs end with.*nodding off.*loop that never ends"):
        job.wait(pass_the_deadline)


def test_an_interrupt_kills_that_job_and_nothing_else(cluster, stored):
    def interrupt(progress):
        if progress.state == "RUNNING":
            raise KeyboardInterrupt

    data = stored({"a": "a"})[1]
    other, job = (cluster.submit(Job(sleepy), data, trial=False) for _ in range(2))
    with pytest.raises(KeyboardInterrupt):
        job.wait(interrupt)
    assert final_state(cluster, job.id) == "KILLED" and not other.done
    other.kill()
    with pytest.raises(JobKilled):
        other.wait()


def test_a_job_ends_with_the_kernel_that_waits_for_it(cluster, stored):
    data = stored({"a": "a"})[1]
    cell = (
        "import time; from course_lib import Cluster, Job\n"
        "job = Job(lambda line: time.sleep(600), name='orphan')\n"
        f"Cluster.start().run(job, {str(data)!r}, trial=False)"
    )

    def wait_for(*states):
        for _ in range(600):
            if any(job.name == "orphan" and job.state in states for job in cluster.jobs()):
                return True
            time.sleep(0.2)

    with subprocess.Popen([sys.executable, "-c", cell]) as kernel:
        started = wait_for("WAITING", "RUNNING")
        kernel.kill()
    assert started and wait_for("KILLED")
    assert cluster.status().state == "running"


def test_a_job_that_has_ended_spares_the_next_ones_work_in_its_folder(cluster, stored):
    good, bad = stored({"good.csv": "2019-03-01,2,7.25\n"})[1], stored({"bad.csv": "no trip\n"})[1]
    job, unfinished = Job(parse_row), []

    def begin_again(output):
        cluster.hdfs.rm(output, recursive=True, missing_ok=True)
        cluster.hdfs.mkdir(folder := f"{output}/_temporary/1")
        unfinished.append(folder)

    for engine in ("pydoop", "streaming"):
        begin_again(cluster.run(job, good, engine=engine).path)
        failure_of(cluster, job, bad, engine=engine, trial=False, output=f"failed-{engine}")
        begin_again(f"failed-{engine}")
    wait_until(lambda: not containers(Layout.named(cluster.name)), "the ApplicationMasters to exit")
    assert [folder for folder in unfinished if not cluster.hdfs.exists(folder)] == []
