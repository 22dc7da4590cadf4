# Only the detector knows a sponge, and the red block is too wide to be picked up.
task: put the sponge in the tray and the red block in the dock
places:
  tray: {at: [0.42, -0.33], size: [0.2, 0.2], rim: 0.02}
  dock: {at: [0.52, 0.24], size: [0.2, 0.2], rim: 0}
objects:
  - {name: sponge, shape: box, size: [0.06, 0.04, 0.03], color: yellow, at: [0.62, -0.18]}
  - {name: red block, shape: box, size: [0.11, 0.11, 0.035], color: red, at: [0.5, 0.0]}
