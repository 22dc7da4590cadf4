# A tower of three, built in order, with a hand that lets go a little off target.
task: stack the blue block on the red block, then the yellow block on the blue block
objects:
  - {name: red block, shape: box, size: [0.045, 0.045, 0.04], color: red, at: [0.50, -0.05]}
  - {name: blue block, shape: box, size: [0.04, 0.04, 0.04], color: blue, at: [0.42, 0.20], yaw: 0.5}
  - {name: yellow block, shape: box, size: [0.04, 0.04, 0.04], color: yellow, at: [0.60, 0.14], yaw: -0.3}
faults: {place_noise: 0.005, depth_noise: 0.001}
