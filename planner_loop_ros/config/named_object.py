"""Users' own code, named in a parameter as `module:object`."""

import pkgutil
from typing import Any

from planner_loop_ros.core.errors import BadInput


def load_named(name: str, key: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise BadInput(
            f"{key} is '{name}', which cannot be loaded: {error}; "
            "its module must be installed, or on PYTHONPATH"
        ) from None
