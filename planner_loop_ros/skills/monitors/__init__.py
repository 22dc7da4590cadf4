"""The monitors that watch each motion, in the order in which they are asked."""

from planner_loop_ros.skills.execution import Monitor
from planner_loop_ros.skills.monitors.grip import GripMonitor
from planner_loop_ros.skills.monitors.path import PathMonitor
from planner_loop_ros.skills.monitors.progress import ProgressMonitor

MONITORS: tuple[type[Monitor], ...] = (PathMonitor, GripMonitor, ProgressMonitor)
