# The camera rides on the hand, and sees a smaller desk region from the look poses.
task: clear the desk
camera: wrist
places:
  tray: {at: [0.46, -0.29], size: [0.28, 0.22], rim: 0.02}
objects:
  - {name: red block, shape: box, size: [0.04, 0.04, 0.04], color: red, at: [0.54, 0.12], yaw: 0.3}
  - {name: cyan cylinder, shape: cylinder, size: [0.045, 0.045, 0.07], color: cyan, at: [0.42, 0.25]}
  - {name: yellow block, shape: box, size: [0.07, 0.03, 0.03], color: yellow, at: [0.45, -0.02], yaw: -0.8}
faults: {depth_noise: 0.001}
