"""The one place where users' YAML is parsed."""

import re
from pathlib import Path
from typing import Any

import yaml

from planner_loop_ros.core.errors import BadInput

MAX_YAML_BYTES = 256 * 1024


class _StrictLoader(yaml.SafeLoader):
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
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = str(error).replace("\xa0", "<no-break space>")
        cause = re.sub(r'in "<\w+ string>",', "at", " ".join(cause.split()))
        raise BadInput(f"{source} is not valid YAML: {cause}") from None


def read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            return parse_yaml(file.read(MAX_YAML_BYTES + 1), str(path))
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
