"""Writing SDF and URDF elements."""

import xml.etree.ElementTree as ET


def words(*values: object) -> str:
    return " ".join(map(str, values))


def element(parent: ET.Element, path: str, *values: object) -> ET.Element:
    """New nested elements, the innermost of which holds the values."""
    for tag in path.split("/"):
        parent = ET.SubElement(parent, tag)
    parent.text = words(*values) or None
    return parent
