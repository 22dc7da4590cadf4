# Where Gazebo's robots come from. Their cell parameters are those of ../robots.
# `finger_reach_m` is from a finger link's origin to its tip.
panda:
  moveit_config: moveit_resources_panda_moveit_config
  urdf: package://moveit_resources_panda_description/urdf/panda.urdf.xacro
  srdf: package://moveit_resources_panda_moveit_config/config/panda.srdf
  args: {}
  group: panda_arm
  finger_reach_m: 0.0538
ur5:
  moveit_config: ur_moveit_config
  urdf: package://ur_description/urdf/ur.urdf.xacro
  srdf: package://ur_moveit_config/srdf/ur.srdf.xacro
  args: {name: ur, ur_type: ur5}
  group: ur_manipulator
  finger_reach_m: 0.062
