"""Between core's dataclasses and ROS messages."""

import array
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time

from planner_loop_ros import msg
from planner_loop_ros.core.calls import Call, Reason, Result, Step
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.goal import Description, Goal, Predicate, Relation
from planner_loop_ros.core.goals.verdict import Finding, Judgment, Verdict
from planner_loop_ros.core.world import MAX_OBJECTS, Look, MissingObject, SeenObject

_MAX_POINTS = 10_000
_MAX_EXTENT_M = 10.0


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def stamp_fields(time_s: float) -> dict[str, int]:
    return dict(zip(("sec", "nanosec"), divmod(round(time_s * 1e9), 10**9), strict=True))


def _read(cls: type, message: Any, **converted: object) -> Any:
    """The dataclass whose fields have the same names as the message's."""
    names = {field.name for field in fields(cls)} - set(converted)
    return cls(**{name: getattr(message, name) for name in names}, **converted)


def _object_message(seen: SeenObject) -> msg.SeenObject:
    points = array.array("f", seen.points.astype(np.float32).tobytes())
    numbers = {"center": np.array(seen.center, float), "size": np.array(seen.size, float)}
    plain = {"yaw": float(seen.yaw), "still": bool(seen.still), "support": seen.support or ""}
    return msg.SeenObject(**vars(seen) | numbers | plain | {"points": points})


def _object(message: msg.SeenObject) -> SeenObject:
    points = np.array(message.points, np.float32)
    numbers = np.concatenate([message.center, message.size, [message.yaw], points])
    if not (np.abs(numbers) < _MAX_EXTENT_M).all() or min(message.size) < 0:
        raise BadInput(f"the pose or size of '{message.id}' is not a number, or out of range")
    if len(points) % 3 or len(points) > 3 * _MAX_POINTS:
        raise BadInput(f"'{message.id}' must have x, y and z for at most {_MAX_POINTS} points")
    return _read(
        SeenObject,
        message,
        center=tuple(message.center.tolist()),
        size=tuple(message.size.tolist()),
        support=message.support or None,
        points=points.reshape(-1, 3),
    )


def call_message(call: Call, look: Look, base_frame: str) -> msg.SkillCall:
    scene = msg.Scene(
        objects=[_object_message(seen) for seen in look.objects],
        hidden=[_object_message(each.last_seen) for each in look.missing if each.hidden],
        intruders=[_object_message(seen) for seen in look.intruders],
        gripper_holds=bool(look.gripper_holds),
    )
    scene.header.frame_id, scene.header.stamp = base_frame, Time(**stamp_fields(look.stamp_s))
    held = [_object_message(call.held)] if call.held else []
    return msg.SkillCall(id=call.id, attempt=call.attempt, held=held, scene=scene, supervised=True)


def read_call(message: msg.SkillCall, step: Step, base_frame: str) -> tuple[Call, Look]:
    scene = message.scene
    if not 0 < len(message.id) <= 200:
        raise BadInput("a call needs an id of 1 to 200 characters")
    if scene.header.frame_id != base_frame:
        raise BadInput(f"the scene is in frame '{scene.header.frame_id}', not '{base_frame}'")
    if max(map(len, (scene.objects, scene.hidden, scene.intruders))) > MAX_OBJECTS:
        raise BadInput(f"the scene has more than {MAX_OBJECTS} objects")
    if len({each.id for each in (*scene.objects, *scene.hidden)}) < len(
        [*scene.objects, *scene.hidden]
    ):
        raise BadInput("two objects in the scene have the same id")
    look = Look(
        seconds(scene.header.stamp),
        tuple(map(_object, scene.objects)),
        missing=tuple(MissingObject(_object(each), hidden=True) for each in scene.hidden),
        intruders=tuple(map(_object, scene.intruders)),
        gripper_holds=scene.gripper_holds,
    )
    return Call(message.id, step, message.attempt, next(map(_object, message.held), None)), look


def result_message(result: Result) -> msg.SkillResult:
    return msg.SkillResult(**vars(result) | {"reason": int(result.reason)})


def read_result(message: msg.SkillResult) -> Result:
    return _read(Result, message, reason=Reason(message.reason))


def goal_messages(goal: Goal) -> list[msg.Predicate]:
    return [
        msg.Predicate(
            subtask=subtask,
            relation=str(predicate.relation),
            what=msg.Description(**asdict(predicate.what)),
            place=predicate.place,
            onto=[msg.Description(**asdict(predicate.onto))] if predicate.onto else [],
            excepting=[msg.Description(**asdict(each)) for each in predicate.excepting],
        )
        for subtask, _, predicate in goal.numbered()
    ]


def read_goal(messages: list[msg.Predicate]) -> Goal:
    subtasks: dict[int, list[Predicate]] = {}
    for message in sorted(messages, key=lambda each: each.subtask):
        predicate = Predicate(
            Relation(message.relation),
            _read(Description, message.what),
            message.place,
            next((_read(Description, each) for each in message.onto), None),
            tuple(_read(Description, each) for each in message.excepting),
        )
        subtasks.setdefault(message.subtask, []).append(predicate)
    return Goal(tuple(map(tuple, subtasks.values())))


def finding_messages(verdict: Verdict) -> list[msg.Finding]:
    return [msg.Finding(**vars(each) | {"truth": str(each.truth)}) for each in verdict.findings]


def read_verdict(messages: list[msg.Finding]) -> Verdict:
    return Verdict(tuple(_read(Finding, each, truth=Judgment(each.truth)) for each in messages))
