"""In the cell's place: a still robot, with 30 Hz RGB-D and 500 Hz joint states."""

import sys
import time
from itertools import count
from pathlib import Path

import rclpy

from planner_loop_ros.nodes.embedded_cell.sensors import CameraPublisher, StatePublisher
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.driver_faults import DriverFaults
from planner_loop_ros.sim.isolation import require_private
from planner_loop_ros.sim.scenario import load_scenario

CAMERA_HZ, JOINTS_HZ = 30, 500


class _Still:
    """No physics and no rendering, so that the rates hold; and a robot's wall clock."""

    def __init__(self, cell: Cell) -> None:
        self.robot, self.joint_state, frame = cell.robot, cell.joint_state, cell.frame()
        self.frame, self.time_s = lambda: frame, time.time()


def main() -> None:
    require_private()
    rclpy.init()
    node = rclpy.create_node("busy_sensors")
    with Cell(load_scenario(Path(sys.argv[1]))) as cell:
        still, started_s = _Still(cell), time.time()
        publishers = (
            StatePublisher(node, still, DriverFaults(), JOINTS_HZ),
            CameraPublisher(node, still, DriverFaults(), CAMERA_HZ),
        )
        for tick in count():
            still.time_s = started_s + tick / JOINTS_HZ
            time.sleep(max(0.0, still.time_s - time.time()))
            for publisher in publishers:
                publisher.update()
            if tick % JOINTS_HZ == 0:
                print(f"{time.time() - still.time_s:.3f}", flush=True)


if __name__ == "__main__":
    main()
