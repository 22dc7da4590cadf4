# The three caps, at their defaults. Pass a copy with `planner-loop sim --params FILE`, or put the
# section in a cell's file.
/**:
  ros__parameters:
    budget:
      max_consecutive_failures: 4
      max_skill_calls: 50
      max_seconds: 1800
