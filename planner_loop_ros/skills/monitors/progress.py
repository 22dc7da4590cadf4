"""Ends a motion in which the arm stands still. Its duration is no guide: a speed slider may
stretch it at will.
"""

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.skills.drivers import Status
from planner_loop_ros.skills.execution import Monitor, MotionSample, ProtectiveStop


class ProgressMonitor(Monitor):
    def check(self, sample: MotionSample) -> None:
        if sample.still_s <= self.motion.settings.timeout_s:
            return
        if sample.status == Status.PENDING:
            raise Fault(f"{self.motion.controller} does not answer")
        # Some drivers only pause their goal during an emergency stop.
        raise ProtectiveStop(f"{self.motion.controller} has stopped making progress")
