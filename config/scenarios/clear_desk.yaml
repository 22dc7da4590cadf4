# The demo: what lies on a desk goes into the tray, though one grasp slips.
task: clear the desk
seed: 1
places:
  tray: {at: [0.46, -0.33], size: [0.38, 0.32], rim: 0.02}
objects:
  - {name: screwdriver, shape: screwdriver, color: red, at: [0.60, 0.00], yaw: 1.1}
  - {name: wrench, shape: wrench, at: [0.55, 0.31], yaw: 2.4}
  - {name: mug, shape: mug, color: blue, at: [0.50, 0.14], yaw: 0.9}
  - {name: glue, shape: bottle, size: [0.046, 0.046, 0.11], color: white, cap: orange, label: GLUE, at: [0.35, 0.17]}
  - {name: juice, shape: bottle, size: [0.052, 0.052, 0.13], color: yellow, cap: green, label: Juice, at: [0.36, 0.35], yaw: 0.3}
  - {name: tea, shape: box, size: [0.09, 0.056, 0.04], color: green, label: TEA, at: [0.42, -0.02], yaw: 1.9}
faults: {slip: 0.15, depth_noise: 0.001}
