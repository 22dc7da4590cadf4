<!-- A parallel gripper that opens to 85 mm. $tool is the arm's tool frame. -->
<robot name="parallel_gripper">
  <link name="gripper_body">
    <collision>
      <origin xyz="0 0 0.039"/>
      <geometry><box size="0.06 0.11 0.078"/></geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 0.039"/>
      <mass value="0.7"/>
      <inertia ixx="0.0011" iyy="0.00056" izz="0.00092" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="gripper_mount" type="fixed">
    <parent link="$tool"/>
    <child link="gripper_body"/>
    <origin xyz="0 0 0"/>
  </joint>
  <link name="left_finger">
    <collision>
      <origin xyz="0 0.005 0.031"/>
      <geometry><box size="0.02 0.01 0.062"/></geometry>
    </collision>
    <inertial>
      <origin xyz="0 0.005 0.031"/>
      <mass value="0.03"/>
      <inertia ixx="9.9e-06" iyy="1.1e-05" izz="1.3e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="left_finger_joint" type="prismatic">
    <parent link="gripper_body"/>
    <child link="left_finger"/>
    <origin xyz="0 0 0.078"/>
    <axis xyz="0 1 0"/>
    <limit effort="140" lower="0" upper="0.0425" velocity="0.15"/>
  </joint>
  <link name="right_finger">
    <collision>
      <origin xyz="0 -0.005 0.031"/>
      <geometry><box size="0.02 0.01 0.062"/></geometry>
    </collision>
    <inertial>
      <origin xyz="0 -0.005 0.031"/>
      <mass value="0.03"/>
      <inertia ixx="9.9e-06" iyy="1.1e-05" izz="1.3e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="right_finger_joint" type="prismatic">
    <parent link="gripper_body"/>
    <child link="right_finger"/>
    <origin xyz="0 0 0.078"/>
    <axis xyz="0 -1 0"/>
    <limit effort="140" lower="0" upper="0.0425" velocity="0.15"/>
    <mimic joint="left_finger_joint"/>
  </joint>
</robot>
