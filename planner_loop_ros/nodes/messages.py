"""Between core's dataclasses and ROS messages."""

from dataclasses import asdict, fields
from typing import Any

from builtin_interfaces.msg import Time

from planner_loop_ros import msg
from planner_loop_ros.core.calls import Call, Reason, Result, Step
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.goal import Description, Goal, Predicate, Relation
from planner_loop_ros.core.goals.verdict import Finding, Judgment, Verdict
from planner_loop_ros.core.world import Look
from planner_loop_ros.nodes.scene_message import (
    object_message,
    read_object,
    read_scene,
    scene_message,
)

_MAX_ID_LENGTH = 200


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def stamp_fields(time_s: float) -> dict[str, int]:
    return dict(zip(("sec", "nanosec"), divmod(round(time_s * 1e9), 10**9), strict=True))


def _read(cls: type, message: Any, **converted: object) -> Any:
    """The dataclass whose fields have the same names as the message's."""
    names = {field.name for field in fields(cls)} - set(converted)
    return cls(**{name: getattr(message, name) for name in names}, **converted)


def call_message(call: Call, look: Look, base_frame: str) -> msg.SkillCall:
    scene = scene_message(look)
    scene.header.frame_id, scene.header.stamp = base_frame, Time(**stamp_fields(look.stamp_s))
    held = [object_message(call.held)] if call.held else []
    return msg.SkillCall(id=call.id, attempt=call.attempt, held=held, scene=scene, supervised=True)


def read_call(message: msg.SkillCall, step: Step, base_frame: str) -> tuple[Call, Look]:
    header = message.scene.header
    if not 0 < len(message.id) <= _MAX_ID_LENGTH:
        raise BadInput(f"a call needs an id of 1 to {_MAX_ID_LENGTH} characters")
    if header.frame_id != base_frame:
        raise BadInput(f"the scene is in frame '{header.frame_id}', not '{base_frame}'")
    call = Call(message.id, step, message.attempt, next(map(read_object, message.held), None))
    return call, read_scene(message.scene, seconds(header.stamp))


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
