<!-- A camera beside the hand, looking along the approach. $tool is the arm's tool frame. -->
<robot name="wrist_camera">
  <link name="camera_link">
    <collision>
      <origin xyz="-0.008 0 -0.012"/>
      <geometry><box size="0.04 0.042 0.024"/></geometry>
    </collision>
    <inertial>
      <origin xyz="-0.008 0 -0.012"/>
      <mass value="0.06"/>
      <inertia ixx="1.2e-05" iyy="1.1e-05" izz="1.7e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="camera_mount" type="fixed">
    <parent link="$tool"/>
    <child link="camera_link"/>
    <origin xyz="0.06 0 0.05"/>
  </joint>
  <link name="camera_optical_frame"/>
  <joint name="camera_optical_joint" type="fixed">
    <parent link="camera_link"/>
    <child link="camera_optical_frame"/>
    <origin xyz="0 0 0" rpy="0 0 1.5707963268"/>
  </joint>
</robot>
