"""The planner node, with the retry tree in place of the loop."""

import time

from bench.runners.retry_tree import RetryTree
from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.outcome import Ending
from planner_loop_ros.core.ports import Ports
from planner_loop_ros.nodes import planner


class TreeLoop:
    def __init__(self, ports: Ports, settings: Settings, _: object, __: object, memory: Memory):
        self._tree, self._task = RetryTree(ports, settings, time.sleep), memory.text

    def run(self, *_: object) -> Ending:
        return self._tree.run(self._task)

    def save(self) -> None:
        """The tree keeps no journal."""


if __name__ == "__main__":
    planner.Loop = TreeLoop
    planner.main()
