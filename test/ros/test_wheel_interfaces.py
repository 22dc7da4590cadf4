"""The pip install's control_msgs must be the real ones on the wire."""

import json
import subprocess
from pathlib import Path

from ament_index_python import get_package_share_path

SOURCE = Path(__file__).parents[2] / "wheel" / "control_msgs"


def hashes(path):
    entries = json.loads(path.read_text())["type_hashes"]
    return {entry["type_name"]: entry["hash_string"] for entry in entries}


def test_type_hashes_equal_those_of_the_real_package(tmp_path):
    subprocess.run(["cmake", "-S", SOURCE, "-B", tmp_path, "-DBUILD_TESTING=OFF"], check=True)
    target = "control_msgs__rosidl_generator_type_description"
    subprocess.run(["cmake", "--build", tmp_path, "--target", target], check=True)
    ours = tmp_path / "rosidl_generator_type_description" / "control_msgs"
    names = [path.relative_to(SOURCE).with_suffix(".json") for path in SOURCE.glob("*/*.*")]
    assert len(names) >= 3
    for name in names:
        assert hashes(ours / name) == hashes(get_package_share_path("control_msgs") / name)
