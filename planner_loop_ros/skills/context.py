"""What one skill call has to work with. A plugin's skill gets the same."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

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
from planner_loop_ros.skills.grip import Grip, half_turned
from planner_loop_ros.skills.heights import MEASURED, Heights
from planner_loop_ros.skills.postures import solve
from planner_loop_ros.skills.routes import MappedScene, Routes, Scenes
from planner_loop_ros.skills.store import SkillStore

_SAME_POSE_M, _SAME_TURN_COSINE = 0.007, 0.87
_FARTHER_M = (0.06, 0.13)
_NEIGHBOURHOOD_M, _OVERHEAD_M = 0.08, 0.2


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
    """The way to a pose, and back out."""

    pose: Array
    """The tool's, 4x4."""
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
    """The tool's poses in this step's earlier attempts."""
    _maps: dict[frozenset[str], Heights] = field(default_factory=dict)

    def least_tried(self, poses: Sequence[Array]) -> list[int]:
        """The poses' indices, in their given order, but with those already tried last."""

        def times_tried(pose: Array) -> int:
            return sum(
                1
                for old in self.tried
                if np.linalg.norm(pose[:3, 3] - old[:3, 3]) < _SAME_POSE_M
                and abs(pose[:3, 1] @ old[:3, 1]) > _SAME_TURN_COSINE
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

    def grip(self) -> Grip:
        """How the load sits: by its pick if that is on record, and by what shows in the hand."""
        held, tool = self.call.held, self.robot.kinematics.tool_pose(self.execution.read().joints)
        grip = self.store.grip and self.store.grip.holding(held)
        grip = grip or Grip.assumed(max(held.size) if held else self.settings.unknown_object_m)
        return grip.grown_to(self.look.load.points, tool)

    def heights(self, *without: str) -> Heights:
        """The map, less these objects."""
        key = frozenset(without) & {seen.id for seen in obstacles.things(self.look)}
        if key not in self._maps:
            self._maps[key] = Heights(self.look, self.layout.desk.z, key)
        return self._maps[key]

    def solids(self, held_id: str = "") -> list[Solid]:
        """Boxes around everything that stands on the table, or could."""
        held = self.look.load.object if held_id else ""
        things = [seen for seen in obstacles.things(self.look) if seen.id not in (held, held_id)]
        return [
            *map(obstacles.solid_of, things),
            *self.heights(held, held_id).other_solids(),
            *obstacles.fixtures(self.look, self.layout),
        ]

    def scenes(
        self, solids: Sequence[Solid], width_m: float, grip: Grip | None = None, touching: str = ""
    ) -> Scenes:
        """An object that is not among `solids` is left out of the map too."""
        table, held = obstacles.table(self.layout), grip.solid if grip else None
        wide = (obstacles.padded(solid, self.settings.margin_m) for solid in solids)
        ids = {seen.id for seen in obstacles.things(self.look)}
        unmapped = (s for s in solids if s.name not in ids and not s.name.startswith(MEASURED))
        left_out = ids - {solid.name for solid in solids}
        heights = self.heights(touching, *left_out)
        return Scenes(
            CollisionScene((table, *wide), width_m, held),
            MappedScene(CollisionScene((table, *unmapped), width_m, held), heights),
            self.heights(*left_out),
            self.settings.margin_m,
        )

    def hover_m(self, pose: Array, drop_m: float, solids: Iterable[Solid]) -> float:
        """How far above `pose` something that hangs by `drop_m` clears its neighbours."""
        tops = [
            solid.top
            for solid in solids
            if np.hypot(*(pose[:2] - solid.center[:2])) < _NEIGHBOURHOOD_M + max(solid.size[:2]) / 2
            and solid.top < pose[2] + _OVERHEAD_M
        ]
        needed = max(tops, default=-np.inf) + 2 * self.settings.margin_m + drop_m - pose[2]
        return float(max(self.settings.approach_m, needed))

    def visit(
        self, scenes: Scenes, pose: Array, hover_m: float, grip: Grip | None = None
    ) -> Visit | Reason:
        """The way straight down to (x, y, z, yaw)."""
        return self.approach(scenes, tool_pose(pose), hover_m, grip)

    def approach(
        self, scenes: Scenes, pose: Array, length_m: float, grip: Grip | None = None
    ) -> Visit | Reason:
        """Along the z axis of a 4x4 pose, or of the same half a turn round if that is nearer."""
        routes, start = self.routes, self.execution.read().joints
        options = []
        for option in (pose, half_turned(pose, grip)):
            inside = self.robot.outside_workspace_m(option[:3, 3]) == 0
            if inside and (above := self._back_from(option, length_m, start)) is not None:
                options.append((routes.seconds_between(start, above), option, above))
        for _, option, above in sorted(options, key=lambda each: each[0]):
            if visit := self._visit(scenes, option, length_m, start, above):
                return visit
        return Reason.NO_PATH if options else Reason.UNREACHABLE

    def _visit(
        self, scenes: Scenes, pose: Array, length_m: float, start: Array, above: Array
    ) -> Visit | None:
        routes = self.routes
        if (descent := routes.slide(scenes.close, above, pose[:3, 2] * length_m)) is None:
            return None
        if direct := routes.direct(scenes, start, descent):
            down: list[Trajectory] | None = [direct]
        else:
            # Beside something tall, the straight line starts farther out.
            for more_m in () if routes.is_clear(scenes, above) else _FARTHER_M:
                farther = self._back_from(pose, length_m + more_m, start)
                if farther is not None and routes.is_clear(scenes, farther):
                    descent = routes.slide(scenes.close, farther, pose[:3, 2] * (length_m + more_m))
                    break
            down = None if descent is None else routes.travel(scenes, start, descent[0], descent)
        if descent is None or down is None or (up := routes.timed(descent[::-1])) is None:
            return None
        return Visit(pose, down, up)

    def _back_from(self, pose: Array, distance_m: float, start: Array) -> Array | None:
        before = pose.copy()
        before[:3, 3] -= pose[:3, 2] * distance_m
        return solve(self.robot, before, start)

    def follow(self, trajectories: Iterable[Trajectory], carrying: bool = False) -> None:
        for trajectory in trajectories:
            self.execution.follow(trajectory, carrying)

    def open_fully(self) -> None:
        """An empty gripper is left fully open, so that its width cannot pass for an object's."""
        self.execution.open_fingers()
        self.store.save_opening(self.robot.gripper.max_width_m)
