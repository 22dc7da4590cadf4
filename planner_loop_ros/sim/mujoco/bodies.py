"""The scenario's objects as MuJoCo bodies: where they are, what they touch, and moving them."""

import math
from collections.abc import Iterator

import mujoco
import numpy as np

from planner_loop_ros.core.world.layout import Vec2, Vec3
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.mujoco.model import FAR_M, scene_name
from planner_loop_ros.sim.mujoco.objects import ROBOT_BIT, SCENE_BIT
from planner_loop_ros.sim.robots import SimulatedRobot
from planner_loop_ros.sim.scenario import Scenario
from planner_loop_ros.sim.scenario.table import FLOOR_Z
from planner_loop_ros.sim.truth import ObjectTruth

_AT_REST_M_S, _AT_REST_RAD_S = 0.005, 0.2
_SETTLING_STEPS, _MAX_SETTLING_ROUNDS = 50, 100
_WAKING_M_S = 0.002
_OVERLAP_M = 0.0005
_BEARING_NORMAL_Z = 0.3


class Bodies:
    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, scenario: Scenario, robot: SimulatedRobot
    ) -> None:
        self._model, self._data, self._scenario = model, data, scenario
        # Sleeping bodies have no contacts, so questions about contacts are put to a waking copy.
        self._probe = mujoco.MjData(model)
        self.items = {item.name: item for item in scenario.every_object()}
        self._ids = {name: model.body(scene_name(name)).id for name in self.items}
        self._names = {body: name for name, body in self._ids.items()}
        self._poses, self._twists = {}, {}
        for name, body in self._ids.items():
            joint = model.joint(model.body_jntadr[body])
            self._poses[name] = data.qpos[joint.qposadr[0] :][:7]
            self._twists[name] = data.qvel[joint.dofadr[0] :][:6]
        self._fingers = [int(model.joint(joint).bodyid[0]) for joint in robot.finger_joints]
        self._robot = model.body(robot.arm.base_frame).id
        hand = [*self._fingers, int(model.body_parentid[self._fingers[0]])]
        self._hand_geoms = [geom for body in hand for geom in self._geoms(body)]
        self.present: set[str] = set()
        self._start_poses: dict[str, Array] = {}
        self._start_ups = {name: item.rotation.as_matrix()[2] for name, item in self.items.items()}

    def settle(self) -> None:
        """Lay the desk out, releasing objects in turn. `reset` goes back to how it ends up."""
        centres, released = self._scenario.start_centres(), self._scenario.released()
        for name in self.items:
            self.set_tangible(name, False)
            if name in centres:
                self._put(name, centres[name])
            else:
                self.remove(name)
        self._wait_for_rest()
        for item in released:
            x, y = item.at or self.centre(item.on_top_of)[:2]
            self.set_down(item.name, (x, y))
            self._wait_for_rest()
        self._start_poses = {name: self._poses[name].copy() for name in self.present}

    def reset(self) -> None:
        for name in self.items:
            self.set_tangible(name, True)
            self.remove(name)
        for name, pose in self._start_poses.items():
            self._poses[name][:] = pose
            self._start_ups[name] = self.up(name)
            self.present.add(name)

    def centre(self, name: str) -> Array:
        return self._poses[name][:3]

    def up(self, name: str) -> Array:
        """The vertical, in the object's own axes."""
        w, x, y, z = self._poses[name][3:]
        return np.array([2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)])

    def is_at_rest(self, name: str) -> bool:
        twist = self._twists[name]
        return math.hypot(*twist[:3]) < _AT_REST_M_S and math.hypot(*twist[3:]) < _AT_REST_RAD_S

    def remove(self, name: str) -> None:
        """A model's bodies are fixed, so an absent one waits on the floor, out of any view."""
        item = self.items[name]
        z = FLOOR_Z + item.lowest_centre_m - (item.drop_from or 0.0)
        self._put(name, (3 * FAR_M + self._ids[name], 0, z))
        self.present.discard(name)

    def set_down(self, name: str, at: Vec2) -> None:
        """As the scenario has it stand or fall, above whatever already is at that spot."""
        self._put(name, (*at, self.items[name].lowest_centre_m))
        while self._overlaps(name):
            self._poses[name][2] += 0.002

    def shift(self, name: str, offset: Array) -> None:
        """Slide sideways, stopping short of whatever is in the way."""
        steps = math.ceil(np.linalg.norm(offset) / 0.001)
        for _ in range(steps):
            self._poses[name][:2] += offset / steps
            if self._overlaps(name):
                self._poses[name][:2] -= offset / steps
                return

    def set_tangible(self, name: str, to_robot: bool) -> None:
        bits = SCENE_BIT | (ROBOT_BIT if to_robot else 0)
        self._model.geom_conaffinity[list(self._geoms(self._ids[name]))] = bits
        # What hung still in the hand would otherwise fall asleep in the air.
        self._twists[name][2] -= 0.0 if to_robot else _WAKING_M_S

    def fingered(self) -> tuple[set[str], set[str]]:
        """The objects that each finger touches."""
        touched = set[str](), set[str]()
        for pair in self._model.geom_bodyid[self._data.contact.geom].tolist():
            for finger, names in zip(self._fingers, touched, strict=True):
                if finger in pair:
                    names.update(self._names[body] for body in pair if body in self._names)
        return touched

    def pinched(self) -> str | None:
        """The object that both fingers touch."""
        return min(set.intersection(*self.fingered()), default=None)

    def hand_is_clear(self, name: str, by_m: float) -> bool:
        return all(gap >= by_m for gap in self.hand_gaps_m(self._ids[name], by_m + 0.01))

    def hand_gaps_m(self, body: int, up_to_m: float) -> Iterator[float]:
        for geom in self._geoms(body):
            for part in self._hand_geoms:
                yield mujoco.mj_geomDistance(self._model, self._data, geom, part, up_to_m, None)

    def truth(self) -> dict[str, ObjectTruth]:
        touched, rests_on = set(), {body: set[str]() for body in self._names}
        for contact in self._contacts():
            one, other = self._model.geom_bodyid[contact.geom].tolist()
            for body, against, up in (
                (other, one, contact.frame[2]),
                (one, other, -contact.frame[2]),
            ):
                if self._model.body_rootid[against] == self._robot:
                    touched.add(body)
                elif body in rests_on and up > _BEARING_NORMAL_Z:
                    rests_on[body].add(self._model.body(against).name.removeprefix(scene_name("")))
        return {
            name: ObjectTruth(
                centre=tuple(self.centre(name).round(5).tolist()),
                tilt_rad=math.acos(np.clip(self.up(name) @ self._start_ups[name], -1, 1)),
                at_rest=self.is_at_rest(name),
                touched=body in touched,
                rests_on=tuple(sorted(rests_on[body])),
            )
            for name, body in self._ids.items()
            if name in self.present
        }

    def _wait_for_rest(self) -> None:
        """Twice running, since what rocks or bounces stands still for a moment at each turn."""
        was_at_rest = False
        for _ in range(_MAX_SETTLING_ROUNDS):
            mujoco.mj_step(self._model, self._data, _SETTLING_STEPS)
            at_rest = all(map(self.is_at_rest, self.present))
            if at_rest and was_at_rest:
                return
            was_at_rest = at_rest

    def _geoms(self, body: int) -> range:
        """An object's parts come before its skins, which are left out."""
        first, count = self._model.body_geomadr[body], self._model.body_geomnum[body]
        if body in self._names:
            count = np.count_nonzero(self._model.geom_contype[first : first + count])
        return range(first, first + count)

    def _put(self, name: str, centre: Vec3) -> None:
        self._poses[name][:] = (*centre, *np.roll(self.items[name].rotation.as_quat(), 1))
        self._twists[name][:] = 0
        self.present.add(name)

    def _contacts(self) -> Iterator[mujoco.MjContact]:
        self._probe.qpos[:] = self._data.qpos
        mujoco.mj_kinematics(self._model, self._probe)
        mujoco.mj_collision(self._model, self._probe)
        return iter(self._probe.contact)

    def _overlaps(self, name: str) -> bool:
        return any(
            contact.dist < -_OVERLAP_M and self._ids[name] in self._model.geom_bodyid[contact.geom]
            for contact in self._contacts()
        )
