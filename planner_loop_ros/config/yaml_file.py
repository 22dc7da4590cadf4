"""The one place where users' YAML is parsed."""

import re
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from planner_loop_ros.core.errors import BadInput

MAX_YAML_BYTES = 256 * 1024
MAX_YAML_DEPTH = 32
_MAX_EXPANDED_BYTES = 2 * MAX_YAML_BYTES
"""Room for any file without aliases."""


class _StrictLoader(yaml.SafeLoader):
    """Aliases load at no cost, but whatever walks or prints the result pays for each use."""

    def __init__(self, text: bytes | str) -> None:
        super().__init__(text)
        self._depth = 0
        self._extents: dict[yaml.Node, tuple[int, int]] = {}
        """The bytes and the depth of each finished node, were its aliases written out."""

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event = self.peek_event()
        line = f"line {event.start_mark.line + 1}"
        too_deep = f"{line}: it is nested more than {MAX_YAML_DEPTH} levels deep"
        if self._depth >= MAX_YAML_DEPTH:
            raise BadInput(too_deep)
        self._depth += 1
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if not isinstance(event, yaml.AliasEvent):
            self._extents[node] = self._extent(node)
        elif node not in self._extents:
            raise BadInput(f"{line}: the alias '{event.anchor}' is inside its own anchor")
        size, depth = self._extents[node]
        if size > _MAX_EXPANDED_BYTES:
            raise BadInput(
                f"{line}: its aliases expand to more than {_MAX_EXPANDED_BYTES // 1024} KiB"
            )
        if depth > MAX_YAML_DEPTH:
            raise BadInput(too_deep)
        return node

    def _extent(self, node: yaml.Node) -> tuple[int, int]:
        if isinstance(node, yaml.ScalarNode):
            return len(node.value) + 1, 1
        children = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
        extents = [self._extents[child] for child in children]
        deepest = max((depth for _, depth in extents), default=0)
        return 1 + sum(size for size, _ in extents), 1 + deepest

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML keeps the last of two equal keys, which would silently drop a limit.
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise BadInput(f"line {key.start_mark.line + 1}: '{key.value}' is given twice")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# launch_ros writes lists into its parameter files with this tag.
_StrictLoader.add_constructor(
    "tag:yaml.org,2002:python/tuple", _StrictLoader.yaml_constructors["tag:yaml.org,2002:seq"]
)


def parse_yaml(text: bytes | str, source: str) -> Any:
    if len(text) > MAX_YAML_BYTES:
        raise BadInput(f"{source} is larger than the limit of {MAX_YAML_BYTES // 1024} KiB")
    try:
        return yaml.load(text, _StrictLoader)
    except BadInput as error:
        raise BadInput(f"{source} is refused at {error}") from None
    except (yaml.YAMLError, ValueError) as error:
        cause = str(error).replace("\xa0", "<no-break space>")
        cause = re.sub(r'in "<\w+ string>",', "at", " ".join(cause.split()))
        raise BadInput(f"{source} is not valid YAML: {cause}") from None


def read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            return parse_yaml(file.read(MAX_YAML_BYTES + 1), str(path))
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
