<!-- A UR5e with a Robotiq 2F-85, on ros2_control's mock hardware. -->
<robot xmlns:xacro="http://wiki.ros.org/xacro" name="ur">
  <xacro:include filename="$(find ur_description)/urdf/ur.urdf.xacro"/>
  <xacro:include filename="$(find robotiq_description)/urdf/robotiq_2f_85_macro.urdf.xacro"/>
  <xacro:robotiq_gripper name="gripper" prefix="" parent="tool0" include_ros2_control="false">
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </xacro:robotiq_gripper>

  <xacro:macro name="mock_joint" params="name at">
    <joint name="${name}">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">${at}</param></state_interface>
      <state_interface name="velocity"><param name="initial_value">0</param></state_interface>
    </joint>
  </xacro:macro>
  <ros2_control name="mock" type="system">
    <hardware><plugin>mock_components/GenericSystem</plugin></hardware>
    <xacro:mock_joint name="shoulder_pan_joint" at="0.3"/>
    <xacro:mock_joint name="shoulder_lift_joint" at="-1.9"/>
    <xacro:mock_joint name="elbow_joint" at="1.7"/>
    <xacro:mock_joint name="wrist_1_joint" at="-1.371"/>
    <xacro:mock_joint name="wrist_2_joint" at="-1.571"/>
    <xacro:mock_joint name="wrist_3_joint" at="-1.871"/>
    <xacro:mock_joint name="robotiq_85_left_knuckle_joint" at="0.7929"/>
  </ros2_control>
</robot>
