"""The doctor with real TF and cv_bridge. Run as a script, this file is the cell's drivers."""

import json
import subprocess
import sys

import numpy as np
import pytest
import rclpy
import yaml
from cv_bridge import CvBridge
from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import CameraInfo, JointState
from std_msgs.msg import Header
from tf2_ros import StaticTransformBroadcaster

from planner_loop_ros.perception.camera.settings import CameraSettings
from planner_loop_ros.sim.isolation import private_environment

LIMIT = '<limit lower="-1" upper="1" velocity="1" effort="1"/>'
URDF = f"""<robot name="stub"><link name="base"/><link name="hand"/><link name="finger"/>
<joint name="turn" type="revolute"><parent link="base"/><child link="hand"/>{LIMIT}</joint>
<joint name="grip" type="prismatic"><parent link="hand"/><child link="finger"/>{LIMIT}</joint>
</robot>"""
CELL = {
    "robot_description": URDF,
    "arm": {"joints": ["turn"], "base_frame": "base", "tool_frame": "hand"},
    "gripper": {"joint": "grip"},
}


def drivers():
    """A camera 1 m over a bare table. TF has it as `calibrated`, but its images say `optical`."""
    rclpy.init()
    node, topics, bridge = rclpy.create_node("drivers"), CameraSettings(), CvBridge()
    mount = TransformStamped(header=Header(frame_id="base"), child_frame_id="calibrated")
    mount.transform.translation.x, mount.transform.translation.z = 0.5, 1.0
    mount.transform.rotation.x, mount.transform.rotation.w = 1.0, 0.0
    StaticTransformBroadcaster(node).sendTransform(mount)
    matrix = np.array([80.0, 0, 80, 0, 80, 60, 0, 0, 1])
    messages = {
        topics.color_topic: bridge.cv2_to_imgmsg(np.full((120, 160, 3), 99, np.uint8), "bgr8"),
        topics.depth_topic: bridge.cv2_to_imgmsg(np.ones((120, 160), np.float32), "32FC1"),
        topics.info_topic: CameraInfo(width=160, height=120, k=matrix),
        "joint_states": JointState(name=["turn", "grip"], position=[0.0, 0.04]),
    }
    publishers = [node.create_publisher(type(each), name, 2) for name, each in messages.items()]

    def publish():
        header = Header(stamp=node.get_clock().now().to_msg(), frame_id="optical")
        for publisher, message in zip(publishers, messages.values(), strict=True):
            message.header = header
            publisher.publish(message)

    node.create_timer(0.1, publish)
    print("ready", flush=True)
    rclpy.spin(node)


@pytest.fixture(scope="module")
def environment():
    with (
        private_environment() as environment,
        subprocess.Popen(
            [sys.executable, __file__], env=environment, stdout=subprocess.PIPE
        ) as process,
    ):
        try:
            assert process.stdout.readline() == b"ready\n"
            yield environment
        finally:
            process.terminate()


def examine(environment, folder, cell):
    (folder / "cell.yaml").write_text(yaml.safe_dump(cell))
    words = ["doctor", "--json", "--params", "cell.yaml", "--image", "a.png", "--wait", "6"]
    command = [sys.executable, "-m", "planner_loop_ros.cli.main", *words]
    done = subprocess.run(command, env=environment, cwd=folder, stdout=subprocess.PIPE, timeout=120)
    return {each["subject"]: each for each in json.loads(done.stdout)["findings"]}


def test_missing_tf_is_named(environment, tmp_path):
    finding = examine(environment, tmp_path, CELL)["camera pose"]
    assert finding["level"] == "FAIL"
    assert "TF has no pose of 'optical' in 'base'" in finding["text"]
    assert "publish the hand-eye calibration" in finding["text"]


def test_with_the_transform_the_table_is_where_it_should_be(environment, tmp_path):
    findings = examine(environment, tmp_path, CELL | {"camera": {"frame": "calibrated"}})
    assert findings["camera pose"]["text"] == "[0.500, 0.000, 1.000] in base"
    assert findings["table"]["level"] == "ok"


if __name__ == "__main__":
    drivers()
