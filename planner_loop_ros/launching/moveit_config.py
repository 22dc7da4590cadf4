"""What the nodes need from a MoveIt config package: the URDF, the SRDF and the joint limits."""

import shlex
import xml.etree.ElementTree as ET
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import xacro
from ament_index_python import PackageNotFoundError, get_package_share_path

from planner_loop_ros.config.yaml_file import read_yaml
from planner_loop_ros.core.declared import build
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.motion.robot import JointLimit, RobotSettings

FROM_TOPIC = "topic"


def package_file(name: str, folder: Path = Path()) -> Path:
    """A `package://` or `file://` address, or a path in `folder` or the working directory."""
    if name.startswith("package://"):
        package, _, rest = name.removeprefix("package://").partition("/")
        try:
            return get_package_share_path(package) / rest
        except (PackageNotFoundError, ValueError):
            raise BadInput(f"no package '{package}' is installed and sourced") from None
    path = Path(name.removeprefix("file://")).expanduser()
    return (folder / path if (folder / path).exists() else path).absolute()


def xacro_mappings(text: str) -> dict[str, str]:
    try:
        return dict(word.split(":=", 1) for word in shlex.split(text))
    except ValueError:
        raise BadInput(f"xacro_args must be NAME:=VALUE pairs, not {text!r}") from None


def expand(path: Path, mappings: dict[str, str]) -> str:
    try:
        return xacro.process_file(str(path), mappings=dict(mappings)).toxml()
    except Exception as error:  # xacro passes on whatever a file's own expressions raise.
        raise BadInput(f"cannot read {path}: {' '.join(str(error).split())}") from None


@dataclass(frozen=True)
class MoveItConfig:
    urdf: str
    """Empty if it is to come from the `robot_description` topic."""
    srdf: str
    limits: dict[str, Any]
    """The contents of `joint_limits.yaml`."""


def read_moveit_config(package: str, urdf: str, srdf: str, xacro_args: str) -> MoveItConfig:
    """`urdf` and `srdf` name the files; where they are empty, the package's own are found."""
    root = package_file(package if "/" in package else f"package://{package}")
    if not root.is_dir():
        raise BadInput(f"moveit_config: {root} is not a folder")
    assistant: dict[str, Any] = {}
    if (root / ".setup_assistant").exists():
        recorded = read_yaml(root / ".setup_assistant")["moveit_setup_assistant_config"]
        assistant = {key.lower(): value for key, value in recorded.items()}
    if original := assistant.get("urdf"):
        xacro_args = f"{original.get('xacro_args') or ''} {xacro_args}"
        if not (urdf or _candidates(root, "urdf")):
            urdf = f"package://{original['package']}/{original['relative_path']}"
    urdf = urdf or _only(root, "urdf") or FROM_TOPIC
    if not (srdf := srdf or assistant.get("srdf", {}).get("relative_path") or _only(root, "srdf")):
        raise BadInput(f"{root} holds no SRDF; name one with srdf:=FILE")
    mappings, limits_file = xacro_mappings(xacro_args), root / "config" / "joint_limits.yaml"
    return MoveItConfig(
        "" if urdf == FROM_TOPIC else expand(package_file(urdf, root), mappings),
        expand(package_file(srdf, root), mappings),
        (read_yaml(limits_file) or {}) if limits_file.exists() else {},
    )


def _candidates(root: Path, kind: str) -> list[str]:
    patterns = (f"{folder}/*.{kind}{end}" for folder in ("config", kind) for end in ("", ".xacro"))
    files = (path for pattern in patterns for path in sorted(root.glob(pattern)))
    return [str(path.relative_to(root)) for path in files if "macro" not in path.name]


def _only(root: Path, kind: str) -> str:
    if len(found := _candidates(root, kind)) > 1:
        raise BadInput(f"{root} holds {', '.join(found)}; choose one with {kind}:=FILE")
    return found[0] if found else ""


def scaling_shares(limits: dict[str, Any], speed: float) -> dict[str, float]:
    """What brings `arm.speed` down to the config's default scaling factors. MoveIt ignores 0."""
    return {
        kind: min(1.0, float(limits.get(f"default_{kind}_scaling_factor") or 1) / speed)
        for kind in ("velocity", "acceleration")
    }


def joint_limits(limits: dict[str, Any], settings: RobotSettings) -> dict[str, dict[str, float]]:
    """For each arm joint, the tightest of the URDF's, the MoveIt config's and the cell's limits."""
    urdf, arm = ET.fromstring(settings.robot_description), settings.arm
    joints = {joint.get("name"): joint for joint in urdf.findall("joint")}
    merged = {}
    for name in arm.joints:
        sources = (
            _urdf_limit(joints[name]),
            _moveit_limit((limits.get("joint_limits") or {}).get(name) or {}, name),
            settings.joint_limits.get(name.lower(), JointLimit()),
        )
        limit = {"max_acceleration": arm.max_acceleration}
        for key in asdict(sources[0]):
            if given := [value for each in sources if (value := getattr(each, key)) is not None]:
                limit[key] = max(given) if key == "min_position" else min(given)
        for kind, share in scaling_shares(limits, arm.speed).items():
            if f"max_{kind}" in limit:
                limit[f"max_{kind}"] *= share
        merged[name] = limit
    return merged


def _urdf_limit(joint: ET.Element) -> JointLimit:
    stated = {key: value for part in joint for key, value in part.items()}
    keys = ("velocity", "soft_lower_limit", "soft_upper_limit")
    velocity, lower, upper = (float(stated[key]) if key in stated else None for key in keys)
    return JointLimit(max_velocity=velocity or None, min_position=lower, max_position=upper)


def _moveit_limit(stated: dict[str, Any], name: str) -> JointLimit:
    given = {
        key: stated[key]
        for key in asdict(JointLimit())
        if key in stated and stated.get(f"has_{key[4:]}_limits", True)
    }
    return build(JointLimit, given, f"joint_limits.yaml: {name}")
