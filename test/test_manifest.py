"""What `rosdep install` brings, with and without the simulation."""

import re

import pytest
from catkin_pkg.package import parse_package

from planner_loop_ros.config.share import share_dir

SIMULATION = re.compile(r"gz|gazebo|moveit_resources|^ur_|robotiq|^controller_manager")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("environment", [{}, {"PLANNER_LOOP_GAZEBO": "1"}])
def test_gazebo_comes_only_when_asked_for(environment):
    package = parse_package(share_dir())
    package.evaluate_conditions(environment)
    depends = [*package.build_depends, *package.exec_depends, *package.test_depends]
    names = {depend.name for depend in depends if depend.evaluated_condition}
    assert "moveit_py" in names
    assert any(map(SIMULATION.search, names)) == ("ros_gz_sim" in names) == bool(environment)
