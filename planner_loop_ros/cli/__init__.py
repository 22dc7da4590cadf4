"""The planner-loop command."""
