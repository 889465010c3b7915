"""The conf folder that the kit's Hadoop client reads: links to the site's own files.

The site's shell scripts are left out, because they choose its Java and its jars, not the kit's.
"""

import os
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from course_lib.drafts import write_whole
from course_lib.errors import ClusterError
from course_lib.hadoop import config
from course_lib.hadoop.site_xml import site_xml

ASK_FOR_IT = "the folder with the cluster's core-site.xml and yarn-site.xml, often /etc/hadoop/conf"
ADJUSTMENTS = "for-this-version.xml"
RENAMED = {"mapred-site.xml": "mapred-of-the-site.xml"}
MAPRED_SITE = f"""\
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  <xi:include href="{ADJUSTMENTS}"/>
  <xi:include href="{RENAMED["mapred-site.xml"]}"><xi:fallback/></xi:include>
</configuration>
"""


def site_folder(given: str | os.PathLike[str]) -> Path:
    """The folder that the user means: the one with the XML files, one of them, or Hadoop's home."""
    path = Path(given).expanduser().resolve()
    candidates = [path.parent] if path.suffix == ".xml" else [path, path / "etc/hadoop"]
    folder = next((each for each in candidates if os.access(each / "core-site.xml", os.R_OK)), None)
    if folder is None:
        raise ClusterError(f"{path} has no core-site.xml that you can read.", remedy=ASK_FOR_IT)
    for file in _readable(folder):
        if file.name.endswith("-site.xml"):
            try:
                ElementTree.parse(file)
            except ElementTree.ParseError as error:
                raise ClusterError(f"{file} is not valid XML.", cause=str(error)) from None
    return folder


def link_conf(site: Path, folder: Path, jvm_flags: list[str]) -> None:
    own = {"mapred-site.xml": MAPRED_SITE, **config.client_files(jvm_flags)}
    for name, text in own.items():
        write_whole(folder / name, text)
    if not (folder / ADJUSTMENTS).exists():
        write_whole(folder / ADJUSTMENTS, site_xml({}))
    links = {RENAMED.get(file.name, file.name): file for file in _readable(site) if file.suffix != ".sh"}
    for link in filter(Path.is_symlink, list(folder.iterdir())):
        if link.name not in links:
            link.unlink()
    for name, file in links.items():
        with suppress(FileExistsError):
            (folder / name).symlink_to(file)


def adjust_to_version(folder: Path, version: str) -> None:
    """Our client writes `<ADD_OPENS>` into Java commands. Before 3.4, a NodeManager hands that to bash."""
    is_older = version.startswith(("3.0.", "3.1.", "3.2.", "3.3."))
    properties = {"mapreduce.jvm.add-opens-as-default": False} if is_older else {}
    write_whole(folder / ADJUSTMENTS, site_xml(properties))


def _readable(folder: Path) -> list[Path]:
    """A site keeps its servers' secrets in the same folder."""
    return [file for file in sorted(folder.iterdir()) if file.is_file() and os.access(file, os.R_OK)]
