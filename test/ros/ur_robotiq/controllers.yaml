# The names that ur_robot_driver and ros2_robotiq_gripper use.
/**/controller_manager:
  ros__parameters:
    update_rate: 100
    joint_state_broadcaster: {type: joint_state_broadcaster/JointStateBroadcaster}
    scaled_joint_trajectory_controller: {type: joint_trajectory_controller/JointTrajectoryController}
    robotiq_gripper_controller: {type: parallel_gripper_action_controller/GripperActionController}
/**/scaled_joint_trajectory_controller:
  ros__parameters:
    joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint,
             wrist_3_joint]
    command_interfaces: [position]
    state_interfaces: [position, velocity]
/**/robotiq_gripper_controller:
  ros__parameters:
    joint: robotiq_85_left_knuckle_joint
