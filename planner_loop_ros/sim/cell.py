"""The embedded cell: a MuJoCo robot, table and camera that behave like real drivers. No ROS."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import mujoco
import numpy as np

from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.sim.mujoco.arm_drive import ArmDrive, ArmGoal
from planner_loop_ros.sim.mujoco.bodies import Bodies
from planner_loop_ros.sim.mujoco.camera import Camera
from planner_loop_ros.sim.mujoco.collisions import CollisionLog
from planner_loop_ros.sim.mujoco.contacts import ContactReader
from planner_loop_ros.sim.mujoco.grasps import Grasps
from planner_loop_ros.sim.mujoco.gripper_drive import GripperDrive, GripperGoal
from planner_loop_ros.sim.mujoco.model import STEPS_PER_TICK, TICK_S, build_model
from planner_loop_ros.sim.mujoco.toppling import Toppling
from planner_loop_ros.sim.mujoco.visitor import Visitor
from planner_loop_ros.sim.robots import load_robot, start_positions
from planner_loop_ros.sim.scenario import Event, Scenario
from planner_loop_ros.sim.scenario.events import Events
from planner_loop_ros.sim.truth import Truth

_TICKS_PER_CHECK = 2
_SETTLING_STEPS = 100
_MOVING_RAD_S = 0.02
_MAX_HAPPENINGS = 10_000


@dataclass(frozen=True)
class JointState:
    stamp_s: float
    names: tuple[str, ...]
    """The arm's joints, then the two fingers."""
    positions: Array
    velocities: Array


class Cell:
    """Time passes only in `advance` and `finish`. Command it through `arm` and `gripper`."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.robot = scenario, load_robot(scenario)
        self._seed = np.random.SeedSequence(scenario.seed)
        rng = np.random.default_rng(self._seed.spawn(1)[0])
        direction = rng.standard_normal(3)
        offset = scenario.faults.calibration_error * direction / np.linalg.norm(direction)
        self.model = build_model(scenario, self.robot, tuple(offset))
        self.data = mujoco.MjData(self.model)
        self.arm = ArmDrive(self.model, self.data, self.robot.arm.joints)
        self.gripper = GripperDrive(self.model, self.data, self.robot.finger_joints)
        self.camera = Camera(self.model, self.data, scenario.faults, rng)
        self.fingertips: Array = self.data.site("fingertips").xpos
        self._bodies = Bodies(self.model, self.data, scenario, self.robot)
        self._visitor = Visitor(self.model, self.data, self._bodies)
        self._happened: deque[tuple[float, str, str]] = deque(maxlen=_MAX_HAPPENINGS)
        self._contacts = ContactReader(self.model, self.data, self.robot)
        self._ticks = 0
        self.watchers: list[Callable[[], None]] = []
        """Each is called after every tick."""
        self._put_robot_back()
        self._bodies.settle()
        self.restart()

    def restart(self) -> None:
        """Put the robot back too."""
        self._put_robot_back()
        self.reset()
        mujoco.mj_step(self.model, self.data, _SETTLING_STEPS)

    @property
    def time_s(self) -> float:
        return self._ticks * TICK_S

    def reset(self) -> None:
        """Put the objects back and re-arm the events. The robot and the clock carry on."""
        self._bodies.reset()
        self._happened.clear()
        self._first_motion_s: float | None = None
        self._events = Events(self.scenario.events, self._bodies, self.fingertips, self.fire)
        (seed,) = self._seed.spawn(1)
        self._grasps = Grasps(
            self._bodies, self.gripper, self.fingertips, self.scenario.faults, seed, self._report
        )
        self.gripper.tighten()
        mujoco.mj_forward(self.model, self.data)
        self._collisions = CollisionLog(self.gripper, self.fingertips, self._bodies.items)
        self._toppling = Toppling(self._bodies)

    def advance(self, seconds: float = TICK_S) -> None:
        """Run for this long, rounded up to whole ticks."""
        for _ in range(math.ceil(seconds / TICK_S - 1e-6)):
            self.arm.before_tick()
            self.gripper.before_tick()
            mujoco.mj_step(self.model, self.data, STEPS_PER_TICK)
            self._ticks += 1
            if self._ticks % _TICKS_PER_CHECK == 0:
                self._check()
            self._follow_contacts()
            for watcher in self.watchers:
                watcher()

    def finish(self, goal: ArmGoal | GripperGoal, timeout_s: float = 60.0) -> str:
        """Run until the goal ends or the time is up, and return its status."""
        deadline_s = self.time_s + timeout_s
        while goal.status == "running" and self.time_s < deadline_s:
            self.advance()
        return goal.status

    def joint_state(self) -> JointState:
        return JointState(
            self.time_s,
            (*self.robot.arm.joints, *self.robot.finger_joints),
            np.concatenate([self.arm.positions, [self.gripper.position] * 2]),
            np.concatenate([self.arm.velocities, [self.gripper.velocity] * 2]),
        )

    def frame(self) -> Frame:
        # A step leaves the bodies' poses one step behind the joints.
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)
        return self.camera.capture(self.time_s)

    def truth(self) -> Truth:
        return Truth(
            *(self.time_s, self._bodies.truth(), tuple(self._happened), self._visitor.closest_m),
            collisions=self._collisions.collisions(),
            toppled=tuple(self._toppling.toppled),
            grasps=self._grasps.count,
        )

    def fire(self, event: Event, count: int = 0) -> None:
        """Carry out an event now, whatever its cue."""
        present = self._bodies.present
        if self._grasps.held in (event.move, event.remove):
            self._grasps.take_away()
        if event.move in present and event.to:
            self._bodies.set_down(event.move, event.to)
            self._report("moved", event.move)
        elif event.remove in present:
            self._bodies.remove(event.remove)
            self._report("removed", event.remove)
        elif event.add and (event.add.at or event.add.on_top_of in present):
            name = event.additions()[count].name
            x, y = event.add.at or self._bodies.centre(event.add.on_top_of)[:2]
            self._bodies.set_down(name, (x, y))
            self._report("added", name)
        elif event.drop == self._grasps.held:
            self._grasps.lose("dropped")
        elif event.freeze_camera:
            self.camera.freeze(self.time_s, event.freeze_camera)
            self._report("camera_frozen", "")
        elif event.reach_in:
            self._visitor.reach_in(event.reach_in, self.time_s)
            self._report("reached_in", "")

    def close(self) -> None:
        self.camera.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _put_robot_back(self) -> None:
        self.arm.put(start_positions(self.scenario, self.robot))
        self.gripper.put_open()

    def _follow_contacts(self) -> None:
        load = self._grasps.held
        touches = self._contacts.read(load)
        self._collisions.update(self.time_s, touches, load)
        self._toppling.update([t for t in touches if not self._collisions.is_grasp(t)], load)

    def _check(self) -> None:
        now_s = self.time_s
        if self._first_motion_s is None and np.abs(self.arm.velocities).max() > _MOVING_RAD_S:
            self._first_motion_s = now_s
        self._grasps.update(_TICKS_PER_CHECK * TICK_S)
        self._events.update(None if self._first_motion_s is None else now_s - self._first_motion_s)
        self._visitor.update(now_s)

    def _report(self, what: str, name: str) -> None:
        self._happened.append((round(self.time_s, 3), what, name))
        if what in ("moved", "removed"):
            self._toppling.forget(name)
        self._events.cue(what, name)
