task: clear the desk
places:
  tray: {at: [0.44, -0.31], size: [0.28, 0.22], rim: 0.02}
objects:
  - {name: red block, color: red, at: [0.55, 0.16], yaw: 0.4}
  - {name: blue cylinder, shape: cylinder, color: blue, at: [0.4, 0.3]}
events:
  - {when: {approached: red block}, move: red block, to: [0.52, -0.02]}
  - {when: {seconds: 0}, remove: blue cylinder}
  - {when: {lifted: red block}, add: {name: green block, color: green, at: [0.53, -0.25]}}
  - {when: {placed: red block}, move: green block, to: [0.54, -0.24]}
