# A Franka Panda with its hand. Paths are within example-robot-data's `robots` folder.
urdf: panda_description/urdf/panda.urdf
srdf: panda_description/srdf/panda.srdf
# These never collide with each other, nor with what is attached to the hand.
hand_links: [panda_link6, panda_link7, panda_hand, panda_leftfinger, panda_rightfinger]
look_poses:
  fixed:
    a_home: [0.0, -0.5, 0.0, -2.4, 0.0, 1.9, 0.785]
    b_left: [1.3, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785]
    c_right: [-1.3, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785]
  wrist:
    a_home: [0.0, -0.33, 0.0, -1.6, 0.0, 1.27, 0.785]
    b_left: [0.107, -0.27, 0.282, -1.627, 0.076, 1.367, 1.181]
    c_right: [-0.107, -0.27, -0.282, -1.627, -0.076, 1.367, 0.39]
parameters:
  arm:
    group: arm
    joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6,
             panda_joint7]
    base_frame: panda_link0
    tool_frame: panda_hand
    tool_offset_m: 0.1129
    speed: 0.5
    max_acceleration: 10.0
  gripper:
    joint: panda_finger_joint1
    max_width_m: 0.08
    joint_range: [0.0, 0.04]
    command_range: [0.0, 0.04]
    force_n: 40.0
    finger_length_m: 0.045
    finger_size_m: [0.018, 0.016]
  workspace: {min: [-0.4, -0.8, 0.0], max: [1.0, 0.8, 1.0]}
