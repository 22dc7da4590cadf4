from dataclasses import replace

import numpy as np
import pytest

from planner_loop_ros.config.parameter_files import build_settings, read_parameters
from planner_loop_ros.config.share import share_dir
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.launching.moveit_config import joint_limits, read_moveit_config
from planner_loop_ros.motion.robot import JointLimit, Robot

PANDA = "moveit_resources_panda_moveit_config"


@pytest.fixture(scope="module")
def panda():
    return read_moveit_config(PANDA, "", "", "")


def robot(config, limits=None, **parameters):
    flat = read_parameters(share_dir() / "config" / "cells" / "franka.yaml", "skills")
    settings = build_settings(flat | {"robot_description": config.urdf} | parameters)
    merged = joint_limits(config.limits | (limits or {}), settings)
    return Robot(replace(settings, joint_limits={k: JointLimit(**v) for k, v in merged.items()}))


def test_a_setup_assistant_package_needs_no_further_arguments(panda):
    assert "panda_hand" in panda.urdf
    assert 'group name="panda_arm"' in panda.srdf


def test_a_package_without_a_urdf_leaves_it_to_the_driver():
    config = read_moveit_config("ur_moveit_config", "", "", "name:=ur5e")
    assert config.urdf == ""
    assert 'name="ur5e"' in config.srdf


def test_the_default_is_a_tenth_of_the_configs_limits_within_the_soft_limits(panda):
    arm = robot(panda)
    np.testing.assert_allclose(arm.max_velocity[[0, 6]], [0.2175, 0.261])
    np.testing.assert_allclose(arm.max_acceleration[[0, 1]], [0.375, 0.1875])
    assert arm.kinematics.upper[0] == pytest.approx(2.8973)


@pytest.mark.parametrize(("factor", "share"), [(0.2, 0.2), (0.9, 0.5), (1, 0.5), (0, 0.5)])
def test_scaling_factors_slow_the_arm_and_never_speed_it_up(panda, factor, share):
    arm = robot(panda, {"default_velocity_scaling_factor": factor}, **{"arm.speed": 0.5})
    assert arm.max_velocity[0] == pytest.approx(2.175 * share)
    assert arm.max_acceleration[0] == pytest.approx(3.75 * 0.5)


def test_the_tighter_of_the_cells_and_the_configs_limit_holds(panda):
    own = {f"joint_limits.panda_joint{n}.max_velocity": v for n, v in ((1, 1), (2, 9))}
    np.testing.assert_allclose(robot(panda, **own).max_velocity[:2], [0.1, 0.2175])


def test_a_limit_that_is_switched_off_is_not_read(panda):
    off = {"panda_joint1": {"has_acceleration_limits": False, "max_acceleration": 0}}
    assert robot(panda, {"joint_limits": off}).max_acceleration[0] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("no_such_config", "", "", ""), "no package 'no_such_config'"),
        (("planner_loop_ros", "", "", ""), "holds no SRDF"),
        ((PANDA, "absent.urdf", "", ""), "cannot read .*absent.urdf"),
        ((PANDA, "", "", "hand=true"), "NAME:=VALUE"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(BadInput, match=message):
        read_moveit_config(*arguments)
