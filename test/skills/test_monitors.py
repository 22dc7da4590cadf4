import pytest

from planner_loop_ros.core.calls import Reason
from planner_loop_ros.skills import runner
from planner_loop_ros.skills.drivers import JointReading
from planner_loop_ros.skills.execution import Monitor, SkillFailed
from planner_loop_ros.skills.monitors import MONITORS
from test.skills.bench_top import call, episode, thing

RED = thing("red", [0.5, 0.1])


def test_one_more_monitor_in_the_list_can_stop_the_arm(monkeypatch):
    class Halfway(Monitor):
        def check(self, sample):
            if sample.reached_s > self.motion.trajectory.duration_s / 2:
                raise SkillFailed(Reason.OBSTRUCTED, "halfway")

    monkeypatch.setattr(runner, "MONITORS", (*MONITORS, Halfway))
    with episode(RED) as run:
        result = call(run, "pick", "red block")
        assert (result.reason, result.message) == (Reason.OBSTRUCTED, "halfway")
        assert (run.cell.arm.goal.status, run.store.latch) == ("canceled", "")


@pytest.mark.parametrize(("off_rad", "cause"), [(0.0, "making progress"), (1.0, "left the path")])
def test_an_arm_that_stalls_or_strays_latches_a_stop(off_rad, cause):
    with episode(RED, parameters={"execution.timeout_s": 0.3}) as run:
        stuck, follow = run.drivers.read(), run.drivers.follow

        def follow_and_stick(trajectory):
            stuck.joints[:] = trajectory.positions[0] + off_rad
            run.drivers.read = lambda: JointReading(
                run.cell.time_s, stuck.joints, run.cell.time_s, stuck.gripper_width_m
            )
            return follow(trajectory)

        run.drivers.follow = follow_and_stick
        assert call(run, "pick", "red block").reason == Reason.FAULT
        assert cause in run.store.latch
