# Everyday shapes, two of them touching, seen through a noisy and slightly miscalibrated camera.
task: clear the desk
places:
  tray: {at: [0.45, -0.33], size: [0.36, 0.30], rim: 0.02}
objects:
  - {name: mug, shape: mug, color: red, at: [0.56, 0.22], yaw: 0.8}
  - {name: pen, shape: pen, color: blue, at: [0.58, -0.03], yaw: 1.1}
  - {name: bottle, shape: bottle, color: green, at: [0.36, 0.30]}
  - {name: bowl, shape: bowl, size: [0.068, 0.068, 0.036], color: white, at: [0.38, -0.04]}
  - {name: tin, shape: cylinder, size: [0.05, 0.05, 0.06], color: yellow, at: [0.42, 0.12]}
  - {name: eraser, shape: box, size: [0.05, 0.03, 0.025], color: pink, at: [0.47, 0.12]}
faults: {depth_noise: 0.002, depth_holes: 0.02, calibration_error: 0.005}
