"""A Maven repository in the cache, so that a student's project builds with no network."""

import shutil
from pathlib import Path

from course_lib.display import progress
from course_lib.toolchain.cache import build_once, place, run_step
from course_lib.toolchain.jars import MAVEN_REMEDY, check_sums, expected_sums, maven_variables
from course_lib.toolchain.prerequisites import find_jdk, find_maven

JOB_POM = Path(__file__).with_name("job-pom.xml")


def repository_place() -> Path:
    return place("maven-repository", JOB_POM.read_bytes())


def maven_repository() -> Path:
    """Hadoop's API and Maven's plugins, for `mvn --offline -Dmaven.repo.local=FOLDER package`."""
    build_once(folder := repository_place(), _fill)
    return folder


def _fill(repository: Path) -> None:
    """Maven fetches what a build needs, so build an empty project."""
    project = repository / ".project"
    project.mkdir()
    shutil.copyfile(JOB_POM, project / "pom.xml")
    with progress("Downloading Maven's plugins"):
        run_step(
            "download Maven's plugins",
            [find_maven(), "--batch-mode", f"-Dmaven.repo.local={repository}", "package"],
            project,
            variables=maven_variables(project, find_jdk()),
            remedy=MAVEN_REMEDY,
        )
    shutil.rmtree(project)
    # Maven 3.10 fetches just these files. Another version may leave some out.
    sums = expected_sums("job-pom.sha256")
    check_sums(repository, {name: sums[name] for name in sums if (repository / name).exists()})
    # These say which mirror each file came from. A student with other mirrors would be refused the file.
    for origin in list(repository.rglob("_remote.repositories")):
        origin.unlink()
