# What a Gazebo cell sets beyond ../robots. Without a GPU, or on a busy computer, Gazebo runs
# well below real time and stands still while it draws, so the nodes are patient.
/**:
  ros__parameters:
    watchdog:
      node_timeout_s: 5.0
      startup_s: 120.0
      checker_timeout_s: 120.0
      joints_timeout_s: 10.0
      clock_timeout_s: 30.0
    camera: {timeout_s: 60.0}
    execution: {timeout_s: 20.0}
    gripper: {timeout_s: 30.0}
    motion: {timeout_s: 120.0}
    # Apart from a robot's journals, where `resume` would find a simulated task.
    journal: {directory: ~/.ros/planner_loop_sim}
