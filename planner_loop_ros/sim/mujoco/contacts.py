"""The contacts of the last step, by the names of the things that touch."""

from dataclasses import dataclass

import mujoco
import numpy as np

from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.sim.mujoco.model import scene_name
from planner_loop_ros.sim.robots import SimulatedRobot

_INNER_FACE = 0.3
"""The least share of a push on a finger that is along its way open."""


@dataclass(frozen=True)
class Touch:
    thing: str
    """A link, or an object. It is the link if there is one, and else the load."""
    other: str
    force_n: float
    direction: Array
    """Of the force on `thing`."""
    by_robot: bool
    by_finger: bool
    between_fingers: bool
    """On a finger's inner face."""


class ContactReader:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, robot: SimulatedRobot) -> None:
        self._data, self._geom_bodies = data, model.geom_bodyid
        self._names = [model.body(n).name.removeprefix(scene_name("")) for n in range(model.nbody)]
        self._is_link = (model.body_rootid == model.body(robot.arm.base_frame).rootid).tolist()
        joints = [model.joint(name) for name in robot.finger_joints]
        self._opening_axes = {int(joint.bodyid[0]): data.xaxis[joint.id] for joint in joints}

    def read(self, load: str | None) -> list[Touch]:
        """One for each pair of things, with the forces along the contacts' normals added up."""
        if not self._data.ncon:
            return []
        contact = self._data.contact
        active = contact.efc_address >= 0
        # With an elliptic cone, a contact's first constraint is the one along its normal.
        forces_n = self._data.efc_force[contact.efc_address[active]]
        pushes = contact.frame[active, :3] * forces_n[:, None]
        pairs = self._geom_bodies[contact.geom[active]].tolist()
        rows: dict[tuple[int, int], list[int]] = {}
        for row, (body, other) in enumerate(pairs):
            if self._rank(other, load) > self._rank(body, load):
                body, other = other, body
            else:
                pushes[row] *= -1
            rows.setdefault((body, other), []).append(row)
        return [
            self._touch(*pair, force_n, pushes[own].sum(axis=0) / force_n)
            for pair, own in rows.items()
            if (force_n := float(forces_n[own].sum())) > 0
        ]

    def _rank(self, body: int, load: str | None) -> tuple[bool, bool, int]:
        return self._is_link[body], self._names[body] == load, body

    def _touch(self, body: int, other: int, force_n: float, direction: Array) -> Touch:
        axis = self._opening_axes.get(body)
        return Touch(
            *(self._names[body], self._names[other], force_n, direction, self._is_link[body]),
            by_finger=axis is not None,
            between_fingers=axis is not None and bool(np.dot(axis, direction) > _INNER_FACE),
        )
