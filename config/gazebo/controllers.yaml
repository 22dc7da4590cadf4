# ros2_control in Gazebo. The launch file fills in the robot's joint names.
/**/controller_manager:
  ros__parameters:
    update_rate: 125
    joint_state_broadcaster: {type: joint_state_broadcaster/JointStateBroadcaster}
    arm_controller: {type: joint_trajectory_controller/JointTrajectoryController}
    gripper_controller: {type: effort_controllers/GripperActionController}
/**/arm_controller:
  ros__parameters:
    command_interfaces: [position]
    state_interfaces: [position, velocity]
/**/gripper_controller:
  ros__parameters:
    allow_stalling: true
    stall_timeout: 0.4
    goal_tolerance: 0.001
    max_effort: 40.0
    # Stiff enough to press a mug's wall with the full force.
    gains: {finger: {p: 12000.0}}
