"""What a job may count on finding on the machines that run its tasks."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import packages_distributions

from course_lib.errors import InvalidJob, JobFailed

PYTHON_SETTING = "COURSE_WORKER_PYTHON"
USUAL_PYTHON = "python3"
VERSION = "{}.{}".format(*sys.version_info)


@dataclass(frozen=True)
class Workers:
    """By default, the nodes of the kit's own cluster. They have all that this computer has."""

    python: str = sys.executable
    have_kit: bool = True  # pydoop, and the kit's Java classes
    have_lzo: bool = True

    def engine(self, wanted: str | None) -> str:
        if wanted == "pydoop" and not self.have_kit:
            raise InvalidJob(
                "this cluster's workers do not have the kit's pydoop.",
                remedy="write it as Job(mapper=..., reducer=...) and leave out engine=; "
                "or run it with simulate(), or on a cluster of your own",
            )
        return wanted or ("pydoop" if self.have_kit else "streaming")

    def require_codecs(self, paths: Iterable[str]) -> None:
        """With no codec for a file, Hadoop would hand its compressed bytes to the mapper as text."""
        if not self.have_lzo and (path := next((each for each in paths if each.endswith(".lzo")), None)):
            raise InvalidJob(
                f"this cluster cannot read {path}.",
                cause="its io.compression.codecs has no LZO",
                remedy="store the file plain, or as .bz2, which Hadoop can also split",
            )

    def explain(self, stderr: str, log: object) -> JobFailed | None:
        """The error for a task that found no Python to suit it, or missed a package that is here."""
        choose = f"set {PYTHON_SETTING} to the path of a Python {VERSION} on the workers"
        if found := re.search(r"packed by Python (\S+), and this worker has Python (\d+\.\d+)", stderr):
            ours, theirs = found.groups()
            return JobFailed(
                f"your notebook runs Python {ours}, and the cluster's workers run Python {theirs}.",
                cause="a Job's functions travel as bytecode, which only the same version can run",
                remedy=f"{choose};\nor use a StreamingJob, whose scripts travel as text",
                log=log,
            )
        if "This worker has no Python called" in stderr:
            return JobFailed(f"the cluster's workers have no {self.python}.", remedy=choose, log=log)
        found = re.search(r"^ModuleNotFoundError: No module named '(\w+)", stderr, re.MULTILINE)
        if found and not self.have_kit and found[1] in packages_distributions():
            return JobFailed(
                f"your job uses {found[1]}, which is installed here but not on the cluster's workers.",
                remedy=f"do without it, or ask for a Python that has it and name that in {PYTHON_SETTING}",
                log=log,
            )
        return None
