# A Franka Panda with its hand, under franka_ros2. With an FR3, write fr3 for panda, and use
# its own MoveIt config.
#
#   ros2 launch planner_loop_ros robot.launch.py cell:=franka.yaml \
#     moveit_config:=moveit_resources_panda_moveit_config
#
# Plan with a URDF whose collision shapes are meshes, as that one's are. Franka's coarse
# self-collision capsules reach beyond the fingertips and into the table, and forbid every motion.
# Copy this file, then measure the desk, the tray and the workspace, and check the look poses.
# Lengths are in metres, in the arm's base frame.
/**:
  ros__parameters:
    arm:
      group: panda_arm
      joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6,
               panda_joint7]
      base_frame: panda_link0
      tool_frame: panda_hand
      tool_offset_m: 0.1129
      controller_action: panda_arm_controller/follow_joint_trajectory
      # The driver's merged joint_states repeats old positions under new stamps.
      joint_states_topic: franka/joint_states
      speed: 0.1
      look_poses:
        a_home: [0.0, -0.5, 0.0, -2.4, 0.0, 1.9, 0.785]
        b_left: [1.3, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785]
        c_right: [-1.3, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785]
    gripper:
      action: panda_gripper/gripper_action
      kind: gripper_command
      joint: panda_finger_joint1
      joint_states_topic: panda_gripper/joint_states
      max_width_m: 0.08
      joint_range: [0.0, 0.04]
      # The driver takes half the width, and refuses more than the hand measured when homing.
      command_range: [0.0, 0.0395]
      force_n: 40
      finger_length_m: 0.045
      finger_size_m: [0.018, 0.016]
      # The driver makes a grasp of every closing move.
      narrows: false
    safety:
      topic: franka_robot_state_broadcaster/robot_state
      type: franka_msgs/msg/FrankaRobotState
      field: robot_mode
      normal: [1, 2]  # idle, move
    # The camera's pose comes from TF, where a hand-eye calibration puts it; or set camera.pose.
    camera:
      color_topic: camera/camera/color/image_raw
      depth_topic: camera/camera/aligned_depth_to_color/image_raw
      info_topic: camera/camera/color/camera_info
    desk: {at: [0.5, 0.0], size: [0.5, 0.9], z: 0.0}
    places:
      tray: {at: [0.44, -0.31], size: [0.28, 0.22], rim: 0.02}
    clear_into: tray
    workspace: {min: [-0.2, -0.6, 0.0], max: [0.8, 0.6, 0.8]}
    obstacles:
      wall: {at: [-0.6, 0.0, 0.6], size: [0.05, 2.0, 1.2]}
    no_pick:
      corner: {at: [0.7, 0.4], size: [0.1, 0.1]}
    budget: {max_consecutive_failures: 4, max_skill_calls: 50, max_seconds: 1800}
