"""Adds objects and their parts to a MuJoCo model."""

from typing import Any

import mujoco
import numpy as np

from planner_loop_ros.core.world.layout import Vec3
from planner_loop_ros.sim.scenario.meshes import TriangleMesh
from planner_loop_ros.sim.scenario.rigid_body import Form, Primitive, RigidBody, Skin

# Collision bits. Links do not collide with each other: avoiding that is the motion planner's job.
ROBOT_BIT, SCENE_BIT = 1, 2
HARD = {"contype": SCENE_BIT, "solref": (0.005, 1), "solimp": (0.95, 0.99, 0.001, 0.5, 2)}
INTANGIBLE = {"contype": 0, "conaffinity": 0}

_UNSEEN_GROUP = 3
_MAX_HULL_VERTICES = 128
_SLIDING_FRICTION, _TWISTING_FRICTION_M = 0.6, 0.002
_ROLLING_FRICTION = 0.06
"""As a share of the diameter. Without it a round thing never comes to rest."""
_MESH_ROLLING_FRICTION_M = 0.001


def add_object(spec: mujoco.MjSpec, name: str, rigid: RigidBody) -> None:
    inertia = rigid.inertia
    body = spec.worldbody.add_body(
        name=name,
        explicitinertial=True,
        mass=inertia.mass_kg,
        ipos=inertia.centre,
        fullinertia=inertia.tensor[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]],
    )
    body.add_freejoint()
    for index, part in enumerate(rigid.parts):
        is_mesh = isinstance(part, TriangleMesh)
        body.add_geom(
            **_geometry(spec, f"{name}/part {index}", part),
            **HARD,
            conaffinity=ROBOT_BIT | SCENE_BIT,
            group=_UNSEEN_GROUP,
            condim=6 if is_mesh or part.kind != "box" else 3,  # type: ignore[union-attr]
            friction=(_SLIDING_FRICTION, _TWISTING_FRICTION_M, _rolling_friction_m(part)),
        )
    for index, skin in enumerate(rigid.skins):
        _add_skin(spec, body, f"{name}/skin {index}", skin)


def add_part(body: mujoco.MjsBody, part: Primitive, rgb: Vec3, **attributes: Any) -> None:
    body.add_geom(**_primitive(part), rgba=(*rgb, 1), **attributes)


def _rolling_friction_m(part: Form) -> float:
    if isinstance(part, TriangleMesh):
        return _MESH_ROLLING_FRICTION_M
    return _ROLLING_FRICTION * part.size[0]


def _add_skin(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str, skin: Skin) -> None:
    geom = body.add_geom(**_geometry(spec, name, skin.form), **INTANGIBLE, rgba=(*skin.rgb, 1))
    if skin.texture is not None:
        height, width, _ = skin.texture.shape
        texture = spec.add_texture(
            name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height, nchannel=3
        )
        texture.data = skin.texture.tobytes()
        spec.add_material(name=name).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        geom.material = name


def _geometry(spec: mujoco.MjSpec, name: str, form: Form) -> dict[str, Any]:
    if isinstance(form, Primitive):
        return _primitive(form)
    mesh = spec.add_mesh(
        name=name,
        uservert=form.vertices.ravel().tolist(),
        userface=form.faces.ravel().tolist(),
        maxhullvert=_MAX_HULL_VERTICES,
        # The body's inertia is given. This is the one kind that any mesh has, closed or not.
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    if form.uv is not None:
        # MuJoCo counts rows from the top.
        mesh.usertexcoord = (form.uv * (1, -1) + (0, 1)).ravel().tolist()
        mesh.userfacetexcoord = list(range(form.faces.size))
    return {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": name}


def _primitive(part: Primitive) -> dict[str, Any]:
    x, y, z = np.divide(part.size, 2)
    kind, size = {
        "box": (mujoco.mjtGeom.mjGEOM_BOX, (x, y, z)),
        "cylinder": (mujoco.mjtGeom.mjGEOM_CYLINDER, (x, z, 0)),
        "capsule": (mujoco.mjtGeom.mjGEOM_CAPSULE, (x, z - x, 0)),
        "ellipsoid": (mujoco.mjtGeom.mjGEOM_ELLIPSOID, (x, y, z)),
    }[part.kind]
    if part.kind == "ellipsoid" and x == y == z:
        kind = mujoco.mjtGeom.mjGEOM_SPHERE
    return {"type": kind, "size": size, "pos": part.at, "euler": part.rpy}
