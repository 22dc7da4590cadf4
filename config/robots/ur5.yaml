# A UR5 with a plain parallel gripper. Paths are within example-robot-data's `robots` folder.
urdf: ur_description/urdf/ur5_robot.urdf
srdf: ur_description/srdf/ur5.srdf
attach: [parallel_gripper.urdf]
# These never collide with each other, nor with what is attached to the hand.
hand_links: [wrist_2_link, wrist_3_link, ee_link]
look_poses:
  fixed:
    a_home: [-0.3, -1.9, 1.7, -1.371, -1.571, -1.871]
    b_left: [1.0, -1.9, 1.7, -1.371, -1.571, -1.871]
    c_right: [-1.6, -1.9, 1.7, -1.371, -1.571, -1.871]
  wrist:
    a_home: [-0.27, -1.45, 0.6, -0.721, -1.571, -1.841]
    b_left: [0.217, -1.41, 0.602, -0.763, -1.571, -1.354]
    c_right: [-0.71, -1.41, 0.602, -0.763, -1.571, -2.281]
parameters:
  arm:
    group: arm
    joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint,
             wrist_3_joint]
    base_frame: base_link
    tool_frame: tool0
    tool_offset_m: 0.14
    speed: 0.5
    max_acceleration: 10.0
  gripper:
    joint: left_finger_joint
    max_width_m: 0.085
    joint_range: [0.0, 0.0425]
    command_range: [0.0, 0.0425]
    force_n: 40.0
    finger_length_m: 0.06
    finger_size_m: [0.02, 0.01]
  workspace: {min: [-0.4, -0.8, 0.0], max: [1.0, 0.8, 1.0]}
