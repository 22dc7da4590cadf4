"""ROS parameter files, read more forgivingly than ROS reads them, and checked more strictly."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from planner_loop_ros.config.settings import Settings
from planner_loop_ros.config.yaml_file import MAX_YAML_DEPTH, read_yaml
from planner_loop_ros.core.declared import build, plain_name, suggest
from planner_loop_ros.core.errors import BadInput

NODES = ("planner", "skills", "goal_checker")
_MARKER = "ros__parameters"
_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")
_MAX_KEYS = 5000

Flat = dict[str, Any]
"""Values by dotted name."""


def is_ros_own(name: str) -> bool:
    return name.split(".")[0] in _ROS_OWN


def flatten(tree: Mapping[Any, Any]) -> Flat:
    flat: Flat = {}
    pending = [("", tree)]
    for visits, (prefix, branch) in enumerate(pending):
        for key, value in branch.items():
            name = prefix + plain_name(key)
            if visits + len(flat) > _MAX_KEYS:
                raise BadInput(f"there are more than {_MAX_KEYS} parameters")
            if isinstance(value, Mapping):
                pending.append((f"{name}.", value))
            elif name in flat:
                raise BadInput(f"'{name}' is given twice")
            else:
                flat[name] = value
    return flat


def build_settings(flat: Flat) -> Settings:
    tree: dict[str, Any] = {}
    for name in sorted(name for name in flat if not is_ros_own(name)):
        *path, last = name.split(".")
        if len(path) >= MAX_YAML_DEPTH:
            raise BadInput(f"'{name:.60}' is nested more than {MAX_YAML_DEPTH} levels deep")
        branch = tree
        for key in path:
            if branch.get(key) is None:
                branch[key] = {}
            if not isinstance(branch := branch[key], dict):
                raise BadInput(f"'{name}' is given, but so is a value for '{key}' as a whole")
        branch[last] = flat[name]
    return build(Settings, tree)


def _sections(flat: Flat) -> Iterator[tuple[str, str, Any]]:
    """Each value after its node pattern and its name. A file without sections is all `/**`."""
    if not any(_MARKER in name.split(".") for name in flat):
        for name, value in flat.items():
            if name.startswith("/"):
                raise BadInput(
                    f"'{name.split('.')[0]}' must hold `{_MARKER}:`, with two underscores"
                )
            yield "/**", name, value
        return
    for name, value in flat.items():
        node, marker, key = name.partition(f".{_MARKER}")
        if not marker:
            raise BadInput(f"'{name}' is not under a node's `{_MARKER}:`; check its indentation")
        if key:
            yield "/" + node.replace(".", "/").strip("/"), key[1:], value


def _matches(pattern: str, full_name: str) -> bool:
    parts = {"**": "(/[^/]+)*", "*": "/[^/]+"}
    expression = "".join(parts.get(part, "/" + re.escape(part)) for part in pattern.split("/")[1:])
    return re.fullmatch(expression, full_name.lower()) is not None


def read_parameters(path: Path, node: str, namespace: str = "") -> Flat:
    """What the file gives `node`. Sections for other nodes and other cells are passed over."""
    tree = read_yaml(path)
    prefix = f"/{namespace.strip('/')}".rstrip("/")
    ours = [f"{prefix}/{name}" for name in NODES]
    own_keys = {field.name for field in dataclasses.fields(Settings)}
    try:
        if not isinstance(tree, Mapping):
            raise BadInput("it must hold `key: value` pairs")
        entries = list(_sections(flatten(tree)))
        for pattern, name, _ in entries:
            last = pattern.rsplit("/", 1)[-1]
            if name.split(".")[0] in own_keys and last not in (*NODES, "*", "**"):
                raise BadInput(f"no node is called '{last}'; {suggest(last, [*NODES, '/**'])}")
        if entries and not any(_matches(entry[0], name) for entry in entries for name in ours):
            raise BadInput(f"'{entries[0][0]}' matches none of {', '.join(ours)}; use `/**`")
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    full_name = f"{prefix}/{node}"
    return {name: value for pattern, name, value in entries if _matches(pattern, full_name)}
