"""Every check, in an order in which each rests on the ones before."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.core.world import Look
from planner_loop_ros.core.world.layout import Area
from planner_loop_ros.doctor import calibration, reach, wiring
from planner_loop_ros.doctor.findings import Diagnosis, fail, ok, skip, warn
from planner_loop_ros.doctor.survey import Survey
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.perception.annotate import annotate
from planner_loop_ros.perception.camera.frame import Frame
from planner_loop_ros.perception.camera.images import Decode, stamp_of, to_frame
from planner_loop_ros.perception.eyes import arm_view
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.observer import Observer

Locate = Callable[[Robot, Any, Array], Array]
"""The camera's pose for an image's header and the arm's joints; or `Fault`."""

_MOVED_RAD = 0.005


class Examination:
    def __init__(self, settings: Settings, survey: Survey, locate: Locate, decode: Decode) -> None:
        self._settings, self._survey, self._locate, self._decode = settings, survey, locate, decode
        self._robot: Robot | None = None
        self._frame: Frame | None = None
        self._look = Look(0.0, ())
        self._located = False

    def findings(self) -> Iterator[Diagnosis]:
        settings, survey = self._settings, self._survey
        yield from wiring.check_nodes(survey.graph)
        yield from wiring.check_clock(survey)
        yield from wiring.check_camera(settings, survey)
        yield from wiring.check_joints(settings, survey)
        yield from wiring.check_actions(settings, survey)
        yield from wiring.check_optional_topics(settings, survey.graph)
        yield self._load_robot()
        yield self._read_frame()
        robot, state = self._robot, self._joint_state()
        if robot:
            yield from reach.check_look_poses(robot)
            start = state[0] if state else (robot.kinematics.lower + robot.kinematics.upper) / 2
            yield from reach.check_reach(settings, robot, start)
        if robot and state and self._frame:
            yield from self._check_scene(robot, self._frame, *state)
        else:
            yield skip("calibration", "the robot, its joints and a frame")

    def picture(self) -> Array | None:
        """The frame in RGB, with the objects, and with the desk region and places in yellow."""
        if self._frame is None or not self._located:
            return self._frame.color if self._frame else None
        areas: tuple[Area, ...] = (self._settings.desk, *self._settings.places.values())
        return annotate(self._frame, replace(self._look, unseen=areas), self._settings.desk.z)

    def _load_robot(self) -> Diagnosis:
        if not self._settings.robot_description:
            topic = self._survey.graph.resolve("robot_description")
            text = f"no URDF in the parameters, from the nodes or on {topic}"
            return fail("robot", text, "start robot_state_publisher, or robot.launch.py")
        try:
            self._robot = Robot(self._settings)
        except BadInput as error:
            return fail("robot", str(error))
        arm = self._settings.arm
        if self._settings.motion.backend == "moveit" and not arm.group:
            return fail(
                "robot", "arm.group is not set", "name the arm's planning group in the SRDF"
            )
        chain = f"{len(arm.joints)} joints from {arm.base_frame} to {arm.tool_frame}"
        return ok("robot", f"{chain}, at {arm.speed:.0%} speed")

    def _messages(self, topic: str) -> list[Any]:
        stream = self._survey.streams.get(self._survey.graph.resolve(topic))
        return stream.latest if stream else []

    def _read_frame(self) -> Diagnosis:
        colors, depths, infos = (
            self._messages(topic) for topic, _ in wiring.camera_topics(self._settings).values()
        )
        if not (colors and depths and infos):
            return skip("frame", "all three camera topics")
        self._color, depth = min(
            ((color, depth) for color in colors[::-1] for depth in depths),
            key=lambda pair: abs(stamp_of(pair[0]) - stamp_of(pair[1])),
        )
        try:
            self._frame = to_frame(self._color, depth, infos[-1], np.eye(4), self._decode)
        except Fault as fault:
            return fail("frame", str(fault))
        return calibration.check_registration(self._frame)

    def _joint_state(self) -> tuple[Array, float, bool] | None:
        """The arm's positions, the gripper's opening, and whether the arm was moving."""
        settings, survey = self._settings, self._survey
        arm, hand = (
            survey.joints.get(survey.graph.resolve(topic), {})
            for topic in wiring.joint_topics(settings)
        )
        if not (arm.keys() >= set(settings.arm.joints) and settings.gripper.joint in hand):
            return None
        recent = [arm[name].latest for name in settings.arm.joints]
        return (
            np.array([positions[-1] for positions in recent]),
            settings.gripper.width_m(hand[settings.gripper.joint].latest[-1]),
            any(np.ptp(positions) > _MOVED_RAD for positions in recent),
        )

    def _check_scene(
        self, robot: Robot, frame: Frame, joints: Array, width_m: float, moving: bool
    ) -> Iterator[Diagnosis]:
        settings = self._settings
        if moving:
            yield warn("calibration", "not checked, as the arm is moving", "run this again at rest")
            return
        try:
            pose = self._locate(robot, self._color.header, joints)
        except Fault as fault:
            yield fail("camera pose", str(fault))
            return
        self._frame = frame = replace(frame, camera_pose=pose)
        self._located = True
        at = ", ".join(f"{part:.3f}" for part in pose[:3, 3])
        yield ok("camera pose", f"[{at}] in {settings.arm.base_frame}")
        yield from reach.check_view(settings, robot, joints, frame)
        table, level_pose = calibration.check_table(settings, frame)
        yield table
        if level_pose is None:
            return
        arm = arm_view(robot, joints, width_m)
        yield from calibration.check_landmarks(settings, frame, level_pose, arm)
        try:
            self._look = look = Observer(settings, settings.perception).observe(frame, arm)
        except (Fault, BadInput) as error:
            yield fail("objects", str(error))
            return
        yield ok("objects", ", ".join(seen.id for seen in look.objects) or "none in view")
        if look.intruders:
            x, y, _ = look.intruders[0].center
            text = f"something at [{x:.2f}, {y:.2f}] reaches in, and the arm will wait near it"
            yield warn("objects", text, "remove it, or add it to `obstacles`")
