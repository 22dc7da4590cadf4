<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>planner_loop_ros</name>
  <version>0.1.0</version>
  <description>A closed planning loop that carries out tabletop tasks on a robot arm and reports the result truthfully.</description>
  <maintainer email="maintainers@users.noreply.plannerloopros.example">planner_loop_ros maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>

  <!-- The nodes and the command line -->
  <exec_depend>control_msgs</exec_depend>
  <exec_depend>cv_bridge</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>pinocchio</exec_depend>
  <exec_depend>python3-httpx</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-openai-pip</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>tf2_ros_py</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>vision_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <!-- Motion planning -->
  <exec_depend>moveit_kinematics</exec_depend>
  <exec_depend>moveit_msgs</exec_depend>
  <exec_depend>moveit_planners_ompl</exec_depend>
  <exec_depend>moveit_py</exec_depend>
  <exec_depend>moveit_ros_planning</exec_depend>
  <exec_depend>moveit_simple_controller_manager</exec_depend>
  <exec_depend>pilz_industrial_motion_planner</exec_depend>
  <exec_depend>shape_msgs</exec_depend>

  <!-- robot.launch.py -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2action</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>ros2run</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>xacro</exec_depend>

  <!-- gazebo.launch.py, which a robot's install leaves out -->
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">controller_manager</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">controller_manager_msgs</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">gripper_controllers</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">gz_ros2_control</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">joint_state_broadcaster</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">joint_trajectory_controller</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">moveit_resources_panda_description</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">moveit_resources_panda_moveit_config</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">python3-pil</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">robot_state_publisher</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">ros_gz_bridge</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">ros_gz_sim</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">ur_description</exec_depend>
  <exec_depend condition="$PLANNER_LOOP_GAZEBO == 1">ur_moveit_config</exec_depend>

  <test_depend>ament_cmake_test</test_depend>
  <test_depend>launch_testing</test_depend>
  <test_depend>launch_testing_ros</test_depend>
  <test_depend condition="$PLANNER_LOOP_GAZEBO == 1">parallel_gripper_controller</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend condition="$PLANNER_LOOP_GAZEBO == 1">robotiq_description</test_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
