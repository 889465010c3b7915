"""The kit's errors. Each says what happened, where, and what to try."""

from collections.abc import Iterator
from contextlib import contextmanager

RESTART = "cluster.status() shows what has stopped; if the cluster is your own, Cluster.start() restarts it"
RAISE_TIMEOUT = "look for a loop that never ends; if the job is just long, raise timeout_s"


class CourseError(Exception):
    """A summary line, then labelled details.

    >>> print(CourseError("there is no file a.txt.", remedy="check the name"))
    there is no file a.txt.
      Try:    check the name
    """

    def __init__(
        self,
        summary: str,
        *,
        record: str | None = None,
        cause: str | None = None,
        remedy: str | None = None,
        log: object = None,
    ) -> None:
        super().__init__(summary)
        self.summary = summary
        self.record = record
        self.cause = cause
        self.remedy = remedy
        self.log = log

    def __str__(self) -> str:
        details = {"Input:": self.record, "Cause:": self.cause, "Try:": self.remedy, "Log:": self.log}
        lines = [
            f"  {label:<8}{text}".replace("\n", "\n" + " " * 10) for label, text in details.items() if text
        ]
        return "\n".join([self.summary, *lines])

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback, which would be all the kit's own frames."""
        return f"{type(self).__name__}: {self}".split("\n")


class SetupError(CourseError):
    """Something that the kit needs is missing, or could not be fetched or built."""


class ClusterError(CourseError):
    """The cluster is not running, did not start, or did not answer in time."""


class HdfsError(CourseError):
    """HDFS could not do what was asked."""


class InvalidJob(CourseError):
    """A job was refused before any task ran."""


class JobFailed(CourseError):
    """A job started and did not succeed."""

    printed: tuple[str, ...] = ()  # what a function job had printed by then


class JobTimedOut(JobFailed):
    """A job passed its deadline and was stopped."""


class JobKilled(JobFailed):
    """Someone asked for the job to be stopped."""


@contextmanager
def expect_error(kind: type[Exception] = CourseError) -> Iterator[None]:
    """Show the error that a block raises and carry on. For the "break it" cells of a lesson.

    with expect_error():
        broken_job.simulate(["red fish"])
    """
    try:
        yield
    except kind as error:
        print(f"{type(error).__name__}: {error}")
    else:
        raise CourseError(
            f"this block was meant to raise {kind.__name__}, and it ran without an error.",
            remedy="if you have repaired the code, remove `with expect_error():`",
        )
