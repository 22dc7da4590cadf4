# The arm starts parked over the desk and hides the purple block. The desk only looks clear.
task: clear the desk
arm_at: [0.008, 0.446, 0.076, -1.94, -0.048, 2.385, 0.897]
places:
  tray: {at: [0.44, -0.31], size: [0.28, 0.22], rim: 0.02}
objects:
  - {name: purple block, shape: box, size: [0.04, 0.04, 0.04], color: purple, at: [0.45, 0.06]}
