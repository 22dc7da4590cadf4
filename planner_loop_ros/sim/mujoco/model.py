"""A scenario as a MuJoCo model."""

import re
from functools import cache

import mujoco
import numpy as np

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.world.layout import DESK, Vec3
from planner_loop_ros.sim.mujoco.objects import HARD, INTANGIBLE, ROBOT_BIT, add_object, add_part
from planner_loop_ros.sim.robots import OPTICAL_FRAME, SimulatedRobot
from planner_loop_ros.sim.scenario import Scenario
from planner_loop_ros.sim.scenario.rigid_body import Primitive
from planner_loop_ros.sim.scenario.table import FLOOR, FLOOR_Z, TABLE, TABLE_TOP

STEP_S = 0.001
STEPS_PER_TICK = 10
TICK_S = STEP_S * STEPS_PER_TICK
"""The controllers' period. Python runs once a tick, never once a step."""
SERVO_LAG_S = 0.02
"""An arm servo's damping over its stiffness."""
NEAR_M, FAR_M = 0.02, 8.0

_SATURATION_RAD = 0.004
_FINGER_DAMPING = 2000.0
_TABLE_RGB = (0.74, 0.68, 0.58)
_FIXTURE_RGB = (0.3, 0.33, 0.38)
_SKIN_RGB = (0.85, 0.62, 0.5)
# Fingertips at the origin, forearm along +x.
_VISITOR = (
    Primitive("box", (0.1, 0.085, 0.028), (0.12, 0, 0)),
    Primitive("box", (0.06, 0.02, 0.02), (0.1, 0.06, 0), (0, 0, -0.6)),
    Primitive("cylinder", (0.065, 0.065, 0.75), (0.54, 0, 0.02), (0, 1.52, 0)),
    *(Primitive("box", (0.08, 0.017, 0.018), (0.04, y, 0)) for y in (-0.033, -0.011, 0.011, 0.033)),
)


def scene_name(name: str) -> str:
    """Keeps a scenario's names apart from the robot's links."""
    return f"scene/{name}"


def build_model(scenario: Scenario, robot: SimulatedRobot, camera_offset: Vec3) -> mujoco.MjModel:
    """`camera_offset` is how far the camera really is from where the nodes are told it is."""
    spec = _robot_spec(robot.urdf).copy()
    _set_options(spec)
    _add_drives(spec, robot)
    _add_room(spec, scenario)
    _add_camera(spec, robot, camera_offset)
    for item in scenario.every_object():
        add_object(spec, scene_name(item.name), item.body)
    visitor = spec.worldbody.add_body(name="visitor", mocap=True, pos=(0, 0, -2 * FAR_M))
    for part in _VISITOR:
        add_part(visitor, part, _SKIN_RGB, **INTANGIBLE)
    try:
        return spec.compile()
    except ValueError as error:
        cause = " ".join(str(error).split()).removeprefix("Error: ")
        for item in scenario.every_object():
            if item.model and re.search(f"{re.escape(scene_name(item.name))}['/]", cause):
                raise BadInput(f"MuJoCo refuses the model {item.model}: {cause}") from None
        raise


@cache
def _robot_spec(urdf: str) -> mujoco.MjSpec:
    """Parsed once; MuJoCo's own asset cache keeps the meshes' hulls between compilations."""
    keep_links = '<mujoco><compiler fusestatic="false" discardvisual="false" strippath="false"/>'
    spec = mujoco.MjSpec.from_string(urdf.replace("</robot>", f"{keep_links}</mujoco></robot>"))
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for geom in spec.geoms:
        geom.contype, geom.conaffinity, geom.rgba = ROBOT_BIT, 0, (0.88, 0.88, 0.9, 1)
    for equality in spec.equalities:
        spec.delete(equality)
    return spec


def _set_options(spec: mujoco.MjSpec) -> None:
    spec.compiler.degree, spec.compiler.eulerseq = False, "XYZ"
    spec.memory = 32 << 20
    option = spec.option
    option.timestep = STEP_S
    option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    # An elliptic cone with hard friction keeps a held object from creeping.
    option.cone, option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 20
    option.tolerance = 1e-6
    # Objects at rest sleep: they cost nothing and cannot drift.
    option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    spec.stat.extent, spec.stat.center = 1.0, (0.4, 0, 0.15)
    visual = spec.visual
    visual.map.znear, visual.map.zfar = NEAR_M, FAR_M
    visual.quality.shadowsize = 0
    visual.quality.numslices, visual.quality.numstacks, visual.quality.numquads = 28, 2, 1
    # Mostly ambient light, so that side faces keep their colour.
    visual.headlight.ambient, visual.headlight.diffuse = (0.58,) * 3, (0.2,) * 3
    visual.headlight.specular = (0, 0, 0)


def _add_drives(spec: mujoco.MjSpec, robot: SimulatedRobot) -> None:
    for name in robot.arm.joints:
        joint = spec.joint(name)
        joint.armature = 0.2
        effort = joint.actfrcrange[1]
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        # The set point is the actuator's state, and glides at the rate in `ctrl` between ticks.
        stiffness = effort / _SATURATION_RAD
        servo.dyntype, servo.biastype = mujoco.mjtDyn.mjDYN_INTEGRATOR, mujoco.mjtBias.mjBIAS_AFFINE
        servo.gainprm[0], servo.biasprm[:3] = stiffness, (0, -stiffness, -stiffness * SERVO_LAG_S)
        servo.forcerange = (-effort, effort)
    for name in robot.finger_joints:
        joint = spec.joint(name)
        joint.armature, joint.actfrclimited = 2.0, mujoco.mjtLimited.mjLIMITED_FALSE
        motor = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        motor.set_to_velocity(_FINGER_DAMPING)
        motor.forcerange = (-1, 1)
        for geom in joint.parent.geoms:
            geom.priority, geom.condim, geom.friction = 1, 4, (1.0, 0.005, 0)
            # The shortest time constant that is stable: a longer one lets a swung object slide.
            geom.solref, geom.solimp = (2 * STEP_S, 2), (0.99, 0.999, 0.0005, 0.5, 2)
            geom.rgba = (0.25, 0.25, 0.27, 1)
    coupling = spec.add_equality(
        type=mujoco.mjtEq.mjEQ_JOINT,
        name1=robot.finger_joints[1],
        name2=robot.finger_joints[0],
        solimp=(0.95, 0.99, 0.001, 0.5, 2),
        solref=(0.004, 1),
    )
    coupling.data[:5] = (0, 1, 0, 0, 0)
    spec.body(robot.arm.tool_frame).add_site(
        name="fingertips", pos=(0, 0, robot.arm.tool_offset_m), group=5
    )


def _add_room(spec: mujoco.MjSpec, scenario: Scenario) -> None:
    world = spec.worldbody
    world.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=(-0.25, -0.4, -1),
        diffuse=(0.25,) * 3,
        specular=(0, 0, 0),
        castshadow=False,
    )
    solid = {**HARD, "conaffinity": ROBOT_BIT, "friction": (0.6, 0, 0)}
    world.add_body(name=scene_name(FLOOR)).add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        size=(6, 6, 12),
        pos=(0, 0, FLOOR_Z),
        rgba=(0.42, 0.44, 0.47, 1),
        **solid,
    )
    add_part(world.add_body(name=scene_name(DESK)), TABLE_TOP, _TABLE_RGB, **solid)
    for dx, dy in ((-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)):
        leg = Primitive("box", (0.05, 0.05, -FLOOR_Z), (TABLE.at[0] + dx, dy, FLOOR_Z / 2 - 0.01))
        add_part(world, leg, _FIXTURE_RGB, **INTANGIBLE)
    for name, parts in scenario.fixtures().items():
        body = world.add_body(name=scene_name(name))
        for part in parts:
            add_part(body, part, _FIXTURE_RGB, **solid)
    for place in scenario.places.values():
        paint = Primitive("box", (*place.size, 0.0002), (*place.at, 0))
        add_part(world, paint, (0.62, 0.58, 0.52), **INTANGIBLE)


def _add_camera(spec: mujoco.MjSpec, robot: SimulatedRobot, offset: Vec3) -> None:
    if robot.camera_pose:
        pose = robot.camera_pose
        spec.worldbody.add_body(name=OPTICAL_FRAME, pos=pose[:3], quat=np.roll(pose[3:], 1))
    # MuJoCo's cameras look along -z with y up.
    spec.body(OPTICAL_FRAME).add_camera(
        name="camera", pos=offset, quat=(0, 1, 0, 0), fovy=robot.camera_fovy_deg
    )
