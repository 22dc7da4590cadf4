"""Labels from a user's own detector."""

from rclpy.node import Node
from rclpy.time import Time
from vision_msgs.msg import Detection3DArray

from planner_loop_ros.config.settings import Settings
from planner_loop_ros.nodes.drivers.camera_pose import Transforms, pose_matrix
from planner_loop_ros.nodes.drivers.polled_topics import drain, sensor_qos, subscribe
from planner_loop_ros.nodes.messages import seconds
from planner_loop_ros.perception.naming.labels import LabeledBox

MAX_AGE_S = 3.0
"""Detectors are slow, and their boxes only name what the fresh depth image shows."""


class DetectionFeed:
    def __init__(self, node: Node, settings: Settings) -> None:
        topic = settings.perception.detections_topic
        self._subscription = subscribe(node, Detection3DArray, topic, sensor_qos(1))
        self._transforms = Transforms(node, settings.arm.base_frame)
        self._latest = Detection3DArray()

    def boxes(self, stamp_s: float) -> list[LabeledBox]:
        for message in drain(self._subscription):
            self._latest = message
        header, detections = self._latest.header, self._latest.detections
        if not detections or abs(stamp_s - seconds(header.stamp)) > MAX_AGE_S:
            return []
        to_base = self._transforms.pose(header.frame_id, Time.from_msg(header.stamp))
        boxes = []
        for detection in detections:
            box = detection.bbox
            at, turn = box.center.position, box.center.orientation
            pose = to_base @ pose_matrix((at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w))
            size = (box.size.x, box.size.y, box.size.z)
            boxes += [
                LabeledBox(each.class_id, each.score, tuple(pose[:3, 3]), size, pose[:3, :3])
                for each in (result.hypothesis for result in detection.results)
            ]
        return boxes
