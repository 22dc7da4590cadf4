import pytest

from planner_loop_ros.motion.hardware import GripperSettings


def test_a_gripper_may_be_commanded_in_half_widths_and_report_whole_ones():
    gripper = GripperSettings(joint_range=(0.0, 0.08), command_range=(0.0, 0.04))
    assert (gripper.command(0.06), gripper.width_m(0.06)) == pytest.approx((0.03, 0.06))


def test_a_joint_may_close_as_it_grows():
    gripper = GripperSettings(max_width_m=0.085, joint_range=(0.8, 0.0), command_range=(0.8, 0.0))
    assert (gripper.command(0.0), gripper.width_m(0.0)) == (0.8, 0.085)
    assert gripper.width_m(gripper.joint_position(0.03)) == pytest.approx(0.03)
    assert [gripper.holds(width_m) for width_m in (0.0, 0.03, 0.085)] == [False, True, False]
