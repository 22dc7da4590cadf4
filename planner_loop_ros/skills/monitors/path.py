"""Stops an arm that strays from the path that was checked for collisions."""

import numpy as np

from planner_loop_ros.skills.execution import Monitor, MotionSample, ProtectiveStop, WatchedMotion


class PathMonitor(Monitor):
    def __init__(self, motion: WatchedMotion) -> None:
        super().__init__(motion)
        # Distance is measured to the waypoints, and the arm is mostly between two.
        spacing = np.abs(np.diff(motion.trajectory.positions, axis=0)).max()
        self._allowed_rad = motion.settings.path_tolerance + spacing

    def check(self, sample: MotionSample) -> None:
        if sample.off_path_rad > self._allowed_rad:
            raise ProtectiveStop(f"the arm left the path given to {self.motion.controller}")
