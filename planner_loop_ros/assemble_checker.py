"""From settings to a goal checker. Apart from `assemble`, so that it imports no planner."""

from planner_loop_ros.config.settings import Settings
from planner_loop_ros.perception.eyes import Camera, CameraChecker, CameraEyes
from planner_loop_ros.perception.naming.detector import load_detector


def build_checker(settings: Settings, camera: Camera) -> CameraChecker:
    perception = settings.perception
    detector = load_detector(perception.checker_model)
    return CameraChecker(settings, lambda: CameraEyes(camera, settings, perception, detector))
