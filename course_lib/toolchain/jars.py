"""Fetch Hadoop's jars with Maven, and check each against its committed SHA-256 sum."""

import hashlib
import os
import re
import shutil
import ssl
import zipfile
from pathlib import Path

from course_lib.display import progress
from course_lib.errors import SetupError
from course_lib.toolchain.cache import run_step
from course_lib.toolchain.prerequisites import find_maven

HERE = Path(__file__).parent
HADOOP_VERSION = "3.5.0"
COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies"
# The NameNode's and DataNode's pages are only in this jar, beside test settings that must stay out.
JAR_WITH_WEB_PAGES = f"hadoop-hdfs-{HADOOP_VERSION}-tests.jar"
WEB_PAGES_JAR = f"hadoop-hdfs-{HADOOP_VERSION}-webapps.jar"
MAVEN_REMEDY = (
    "check the network, then run `course setup`; finished downloads are kept\n"
    "Maven reads mirrors and proxies from ~/.m2/settings.xml"
)


def expected_sums(listing: str = "jars.sha256") -> dict[str, str]:
    """The sum of every file that Maven fetches. Hadoop's jars are in the order of the class path."""
    lines = (HERE / listing).read_text().splitlines()
    return {name: checksum for checksum, name in map(str.split, lines)}


def class_path_names() -> list[str]:
    names = [name for name in expected_sums() if not name.endswith(("-sources.jar", "-tests.jar"))]
    return [*names, WEB_PAGES_JAR]


def jar_named(library: str) -> str:
    return next(name for name in class_path_names() if name.rpartition("-")[0] == library)


def fetch_jars(folder: Path, java_home: Path) -> None:
    shutil.copyfile(HERE / "pom.xml", folder / "pom.xml")
    # Maven fetches each library's description, then its jar.
    awaited = {Path(name).stem + suffix for name in expected_sums() for suffix in (".pom", ".jar")}
    with progress("Hadoop's jars", total=len(awaited)) as advance:

        def count_download(line: str) -> None:
            if (fetched := re.search(r"Downloaded from .*/(\S+) \(", line)) and fetched[1] in awaited:
                advance(1)

        run_step(
            "download Hadoop's jars",
            [find_maven(), "--batch-mode", "--update-snapshots", COPY_GOAL, "-DoutputDirectory=."],
            folder,
            variables=maven_variables(folder, java_home),
            remedy=MAVEN_REMEDY,
            on_line=count_download,
        )
    (folder / "trusted.jks").unlink(missing_ok=True)
    check_sums(folder, expected_sums())
    _keep_web_pages(folder)


def maven_variables(folder: Path, java_home: Path, *, offline: bool = False) -> dict[str, str]:
    """The environment for a Maven that runs in `folder`."""
    trust = "" if offline else trust_options(folder, java_home)
    options = f"-XX:TieredStopAtLevel=1 {trust} {os.environ.get('MAVEN_OPTS', '')}"
    return {"JAVA_HOME": str(java_home), "MAVEN_OPTS": options}


def trust_options(folder: Path, java_home: Path) -> str:
    """Have Maven trust what Python trusts too: conda's JDK does not know a campus proxy's certificate."""
    bundles = [ssl.get_default_verify_paths().cafile, os.environ.get("REQUESTS_CA_BUNDLE")]
    bundles += ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"]
    found = [Path(bundle).absolute() for bundle in bundles if bundle and Path(bundle).is_file()]
    command: list[str | Path] = [java_home / "bin" / "java", HERE / "TrustStore.java", "trusted.jks", *found]
    run_step("collect this machine's certificates for Maven", command, folder)
    return "-Djavax.net.ssl.trustStore=trusted.jks"  # relative, because Maven splits its options at spaces


def check_sums(folder: Path, sums: dict[str, str]) -> None:
    for name, expected in sums.items():
        path = folder / name
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != expected:
            raise SetupError(
                f"the download of {name} is not the file that the kit was tested with.",
                cause="its SHA-256 sum differs" if path.is_file() else "Maven did not fetch it",
                remedy=f"delete {name} from Maven's own cache (~/.m2/repository), then run `course setup`",
            )


def _keep_web_pages(folder: Path) -> None:
    with (
        zipfile.ZipFile(folder / JAR_WITH_WEB_PAGES) as source,
        zipfile.ZipFile(folder / WEB_PAGES_JAR, "w") as pages,
    ):
        for entry in source.infolist():
            if entry.filename.startswith("webapps/"):
                pages.writestr(entry, source.read(entry))
    (folder / JAR_WITH_WEB_PAGES).unlink()
