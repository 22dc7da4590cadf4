# Mock hardware has no safety state and no camera, and test machines are busy.
safety: {topic: ""}
camera: {timeout_s: 0.5}
watchdog: {node_timeout_s: 5, startup_s: 120, joints_max_age_s: 2, joints_timeout_s: 10}
execution: {timeout_s: 20}
motion: {timeout_s: 120}
