# Adds the three examples. Their folder must be on PYTHONPATH.
/**:
  ros__parameters:
    plugins:
      push: push_skill:Push
    planner:
      kind: push_planner:PushWhatIsTooWide
    perception:
      detector_model: color_detector:ColorDetector
