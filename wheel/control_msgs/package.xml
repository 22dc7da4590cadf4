<?xml version="1.0"?>
<package format="3">
  <name>control_msgs</name>
  <version>0.1.0</version>
  <description>
    Wire-compatible definitions of the control_msgs types that planner_loop_ros uses. Built by the
    pip install only, because no wheel provides them.
  </description>
  <maintainer email="maintainers@users.noreply.plannerloopros.example">planner_loop_ros maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
