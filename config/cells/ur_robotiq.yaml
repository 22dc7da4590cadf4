# A UR5e under ur_robot_driver, with a Robotiq 2F-85 under ros2_robotiq_gripper.
#
#   ros2 launch planner_loop_ros robot.launch.py moveit_config:=YOUR_CONFIG \
#     urdf:=topic cell:=ur_robotiq.yaml
#
# The URDF and the SRDF must include the gripper; ur_moveit_config alone describes a bare arm.
# Copy this file, then measure the desk, the tray and the workspace, and check the look poses.
# Lengths are in metres, in base_link, which is half a turn from the teach pendant's base.
/**:
  ros__parameters:
    arm:
      group: ur_manipulator
      joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint,
               wrist_3_joint]
      base_frame: base_link
      tool_frame: robotiq_85_base_link
      tool_offset_m: 0.163  # with the fingers shut, when they reach furthest
      tool_yaw: 1.5708
      controller_action: scaled_joint_trajectory_controller/follow_joint_trajectory
      speed: 0.1
      look_poses:
        a_home: [-0.3, -1.9, 1.7, -1.371, -1.571, -1.871]
        b_left: [1.0, -1.9, 1.7, -1.371, -1.571, -1.871]
        c_right: [-1.6, -1.9, 1.7, -1.371, -1.571, -1.871]
    gripper:
      action: robotiq_gripper_controller/gripper_cmd
      kind: parallel_gripper_command
      joint: robotiq_85_left_knuckle_joint
      max_width_m: 0.085
      # A knuckle's angle, which falls as the fingers open.
      joint_range: [0.7929, 0.0]
      command_range: [0.7929, 0.0]
      force_n: 40
      finger_length_m: 0.04
      finger_size_m: [0.024, 0.02]
    safety:
      topic: io_and_status_controller/safety_mode
      type: ur_dashboard_msgs/msg/SafetyMode
      field: mode
      normal: [1, 2]  # normal, reduced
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
    budget: {max_consecutive_failures: 4, max_skill_calls: 50, max_seconds: 1800}
