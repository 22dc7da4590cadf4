"""Stops a carry as soon as the grip gives way."""

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.skills.execution import Monitor, MotionSample, SkillFailed, grip_gave_way


class GripMonitor(Monitor):
    def check(self, sample: MotionSample) -> None:
        motion, width_m = self.motion, sample.reading.gripper_width_m
        if not (motion.carrying and motion.settings.watch_gripper):
            return
        # Waiting until the fingers are shut would leave time to press down on what fell.
        gave_way = grip_gave_way(motion.start.gripper_width_m, width_m)
        if gave_way or not motion.robot.gripper.holds(width_m):
            raise SkillFailed(Reason.DROPPED, "the grip was lost")
