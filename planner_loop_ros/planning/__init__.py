"""Task text to goal, and goal to steps."""
