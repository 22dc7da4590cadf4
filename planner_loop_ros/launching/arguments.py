"""Launch arguments as people type them."""

from launch import LaunchContext
from planner_loop_ros.core.errors import BadInput

PACKAGE = "planner_loop_ros"
_FLAGS = {"true": True, "1": True, "on": True, "false": False, "0": False, "off": False}


def flag(context: LaunchContext, name: str) -> bool:
    if (text := context.launch_configurations[name]).lower() not in _FLAGS:
        raise BadInput(f"{name} must be true or false, not {text!r}")
    return _FLAGS[text.lower()]


def namespace(context: LaunchContext) -> str:
    """Absolute, and under whatever namespace an including launch file has pushed."""
    own = context.launch_configurations["namespace"]
    pushed = "" if own.startswith("/") else context.launch_configurations.get("ros_namespace", "")
    return "/" + "/".join(part for part in f"{pushed}/{own}".split("/") if part)
