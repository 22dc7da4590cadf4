# Three plain objects go into the tray, though some grasps slip.
task: clear the desk
seed: 1
places:
  tray: {at: [0.44, -0.31], size: [0.28, 0.22], rim: 0.02}
objects:
  - {name: orange block, shape: box, size: [0.045, 0.04, 0.04], color: orange, at: [0.55, 0.16], yaw: -0.5}
  - {name: blue cylinder, shape: cylinder, size: [0.048, 0.048, 0.08], color: blue, at: [0.38, 0.24]}
  - {name: green block, shape: box, size: [0.09, 0.028, 0.028], color: green, at: [0.52, -0.03], yaw: 1.0}
faults: {slip: 0.3, depth_noise: 0.001}
