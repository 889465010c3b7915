"""Hadoop's properties as the XML files that it reads them from."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from course_lib.hadoop.sharing import web_guard


def site_xml(properties: Mapping[str, object], comment: str | None = None) -> str:
    root = ElementTree.Element("configuration")
    if comment:
        root.append(ElementTree.Comment(comment))
    return _extended(root, properties)


def copy_conf(original: Path, folder: Path, properties: Mapping[str, str]) -> Path:
    """A conf folder with more properties. Only a Tool reads -D options, but every program reads these."""
    folder.mkdir(exist_ok=True)
    for file in filter(Path.is_file, original.iterdir()):
        shutil.copyfile(file, folder / file.name)
    for file in {folder / "mapred-site.xml", *folder.glob("*-site.xml")}:  # whichever Hadoop reads last
        root = ElementTree.parse(file).getroot() if file.exists() else ElementTree.Element("configuration")
        file.write_text(_extended(root, properties), "utf-8", "xmlcharrefreplace")
    return folder


def _extended(root: ElementTree.Element, properties: Mapping[str, object]) -> str:
    for name, value in properties.items():
        entry = ElementTree.SubElement(root, "property")
        ElementTree.SubElement(entry, "name").text = name
        ElementTree.SubElement(entry, "value").text = (
            str(value).lower() if type(value) is bool else str(value)
        )
        if name in web_guard.FINAL:
            ElementTree.SubElement(entry, "final").text = "true"
    ElementTree.indent(root)
    # Java's parser would turn a bare CR into LF.
    return ElementTree.tostring(root, encoding="unicode").replace("\r", "&#13;") + "\n"
