"""Releases a scenario's falling objects in turn: `python -m ...gazebo.heap SCENARIO FOLDER`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from planner_loop_ros.core.errors import Fault
from planner_loop_ros.sim.gazebo.editor import WorldEditor
from planner_loop_ros.sim.gazebo.poses import Poses, moving, watch_poses
from planner_loop_ros.sim.gazebo.world import model_names
from planner_loop_ros.sim.scenario import Scenario, load_scenario

_APPEARS_S, _SETTLES_S = 60.0, 5.0


def release(scenario: Scenario, folder: Path, stream: Iterator[Poses]) -> None:
    """Each comes to rest before the next."""
    editor, models, poses = WorldEditor(scenario, folder), model_names(scenario), next(stream)
    for item in scenario.released():
        editor.add(item, poses)
        deadline_s = poses.sim_seconds + _APPEARS_S
        while models[item.name] not in (poses := next(stream)).entries:
            if poses.sim_seconds > deadline_s:
                raise Fault(f"Gazebo did not add '{item.name}'")
        deadline_s = poses.sim_seconds + _SETTLES_S
        names, poses = moving(stream, models.values())
        while names and poses.sim_seconds < deadline_s:
            names, poses = moving(stream, models.values())
        print(f"released {item.name}", flush=True)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(watch_poses()) as stream:
        release(load_scenario(Path(sys.argv[1])), Path(sys.argv[2]), stream)


if __name__ == "__main__":
    main()
