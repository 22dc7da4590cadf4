# The two camera mounts, and the desk region that each can see.
fixed:
  # Faces the robot, 27 degrees from straight down; the table's near corners just fit.
  fovy_deg: 48.5
  parameters:
    camera: {pose: [1.15, 0.0, 1.05, 0.6875694, 0.6875694, -0.1650708, -0.1650708]}
    desk: {at: [0.575, 0.0], size: [0.75, 1.2], z: 0.0}
wrist:
  fovy_deg: 62.0
  attach: [wrist_camera.urdf]
  parameters:
    camera: {frame: camera_optical_frame, on_wrist: true}
    desk: {at: [0.49, 0.0], size: [0.42, 0.86], z: 0.0}
