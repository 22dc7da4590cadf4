"""What one skill call has to work with. A plugin's skill gets the same."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from planner_loop_ros.core.calls import Call, Reason
from planner_loop_ros.core.declared import declare
from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.motion.planner import CollisionScene, Solid
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.motion.trajectory import Array, Trajectory
from planner_loop_ros.skills import obstacles
from planner_loop_ros.skills.effort import Effort, effort_from
from planner_loop_ros.skills.execution import Execution, SkillFailed
from planner_loop_ros.skills.footprints import Hand, tool_pose
from planner_loop_ros.skills.load import Load
from planner_loop_ros.skills.placing.spots import half_turned
from planner_loop_ros.skills.routes import Routes, Scenes
from planner_loop_ros.skills.store import SkillStore


@dataclass(frozen=True)
class SkillSettings:
    approach_m: float = declare(0.08, "Least length of the straight way down and up.", 0.02, 0.5)
    margin_m: float = declare(0.012, "Distance kept from obstacles while travelling.", 0, 0.2)
    blend: bool = declare(True, "Go from travelling to descending without a stop.")
    unknown_object_m: float = declare(
        0.08, "The size assumed for a held object that was never seen being picked.", 0.01, 0.5
    )


@dataclass(frozen=True)
class Visit:
    """The way to a pose from above, and back up."""

    pose: Array
    down: list[Trajectory]
    up: Trajectory


@dataclass(frozen=True)
class SkillContext:
    call: Call
    look: Look
    layout: Layout
    settings: SkillSettings
    robot: Robot
    hand: Hand
    routes: Routes
    execution: Execution
    store: SkillStore
    tried: list[Array]
    """The poses (x, y, z, yaw) of this step's earlier attempts."""

    def least_tried(self, poses: Sequence[Array]) -> list[int]:
        """The poses' indices, in their given order, but with those already tried last."""

        def times_tried(pose: Array) -> int:
            return sum(
                1
                for old in self.tried
                if np.linalg.norm(pose[:3] - old[:3]) < 0.007
                and abs(np.sin(pose[3] - old[3])) < 0.5
            )

        return sorted(range(len(poses)), key=lambda index: times_tried(poses[index]))

    def effort(self) -> Effort:
        return effort_from(self.robot, self.execution.read().joints)

    def target(self, object_id: str) -> SeenObject:
        """The object, provided that it is in view and safe to reach for."""
        if (seen := self.look.find(object_id)) is None:
            raise SkillFailed(Reason.REFUSED, f"'{object_id}' is not in the scene")
        if not seen.still:
            raise SkillFailed(Reason.REFUSED, f"{object_id} has not been seen at rest")
        return seen

    def grip(self) -> Load:
        """How the held object sits; a cautious guess if its pick is not on record."""
        known, held = self.store.grip, self.call.held
        if known and (held is None or held.id == known.object):
            return known
        return Load.assumed(max(held.size) if held else self.settings.unknown_object_m)

    def solids(self, held_id: str = "") -> list[Solid]:
        """Everything that stands on the table."""
        return [
            *obstacles.loose_obstacles(self.look, held_id),
            *obstacles.rims(self.layout),
            *obstacles.fixed_obstacles(self.layout),
        ]

    def scenes(
        self, solids: Sequence[Solid], width_m: float, grip: Load | None = None, touching: str = ""
    ) -> Scenes:
        table, held = obstacles.table(self.layout), grip.solid if grip else None
        wide = (obstacles.padded(solid, self.settings.margin_m) for solid in solids)
        close = (solid for solid in solids if solid.name != touching)
        return Scenes(
            CollisionScene((table, *wide), width_m, held),
            CollisionScene((table, *close), width_m, held),
        )

    def hover_m(self, pose: Array, drop_m: float, solids: Iterable[Solid]) -> float:
        """How far above `pose` something that hangs by `drop_m` clears its neighbours."""
        tops = [
            solid.top
            for solid in solids
            if np.hypot(*(pose[:2] - solid.center[:2])) < 0.08 + max(solid.size[:2]) / 2
            and solid.top < pose[2] + 0.2
        ]
        needed = max(tops, default=-np.inf) + 2 * self.settings.margin_m + drop_m - pose[2]
        return float(max(self.settings.approach_m, needed))

    def visit(
        self, scenes: Scenes, pose: Array, hover_m: float, grip: Load | None = None
    ) -> Visit | Reason:
        """Plan to (x, y, z, yaw), or to the same pose half a turn round if that is nearer."""
        routes, start = self.routes, self.execution.read().joints
        options = []
        for option in (pose, half_turned(pose, grip)):
            if self.robot.outside_workspace_m(option[:3]) == 0:
                above = routes.solve(tool_pose(np.add(option, (0, 0, hover_m, 0))), start)
                if above is not None:
                    options.append((routes.seconds_between(start, above), option, above))
        for _, option, above in sorted(options, key=lambda each: each[0]):
            if (descent := routes.line(scenes.close, above, -hover_m)) is None:
                continue
            down = routes.travel(scenes, start, above, descent)
            if down is not None and (up := routes.timed(descent[::-1])) is not None:
                return Visit(option, down, up)
        return Reason.NO_PATH if options else Reason.UNREACHABLE

    def follow(self, trajectories: Iterable[Trajectory], carrying: bool = False) -> None:
        for trajectory in trajectories:
            self.execution.follow(trajectory, carrying)

    def open_fully(self) -> None:
        """An empty gripper is left fully open, so that its width cannot pass for an object's."""
        self.execution.open_fingers()
        self.store.save_opening(self.robot.gripper.max_width_m)
