"""A node as ROS's tutorials would run it: plain subscriptions on a `MultiThreadedExecutor`.

Its callbacks do nothing, so this is the least that such a node costs.
"""

import runpy
import sys

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.executors import MultiThreadedExecutor

from planner_loop_ros.nodes import base
from planner_loop_ros.nodes.drivers import polled_topics as pulled

if __name__ == "__main__":
    pulled._NeverExecuted = MutuallyExclusiveCallbackGroup
    base.SingleThreadedExecutor = MultiThreadedExecutor
    runpy.run_module(f"planner_loop_ros.nodes.{sys.argv.pop(1)}", run_name="__main__")
