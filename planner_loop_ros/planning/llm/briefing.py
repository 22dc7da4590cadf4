"""What the model is told in one turn. It is made from that turn's state alone."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.situation import Situation
from planner_loop_ros.core.world.layout import DESK

_MAX_CHARS = 300
_MAX_LINES = 12


def briefing(situation: Situation, joints: Mapping[str, float]) -> dict[str, Any]:
    """What seldom changes comes first, where a server can reuse its work on the last turn."""
    look, memory, agenda = situation.look, situation.memory, situation.agenda
    skills = {name: inspect.getdoc(rules) or "" for name, rules in situation.extra_skills.items()}
    optional = {
        "out_of_sight": _few(name for name in situation.scene.missing if name != situation.held),
        "set_aside": _few(why for _, why in agenda.aside.values()),
        "failures": _few(
            f"{tries.failures} in a row, last: {tries.last_failure}"
            for tries in memory.tries.values()
            if tries.failures
        ),
        "history": _few(memory.history[:-1]),
        "last_report": situation.last_report[:_MAX_CHARS],
    }
    return {
        "goal": _few(map(str, situation.goal.subtasks[memory.subtask - 1])),
        "places": [*situation.scene.layout.places, DESK],
        **(
            {"more_skills": {name: doc[:_MAX_CHARS] for name, doc in skills.items()}}
            if skills
            else {}
        ),
        "objects": [_object(name, situation) for name in situation.scene.visible],
        "unmet": _few(f"{each.truth}: {each.why}" for each in situation.verdict.unmet),
        **{key: value for key, value in optional.items() if value},
        "joints_rad": {name: round(float(value), 2) for name, value in joints.items()},
        "left": {
            "calls": situation.calls_left,
            "seconds": round(situation.seconds_left),
            "looks": situation.looks_left,
        },
        "gripper": _gripper(situation) | {"width_mm": round(look.gripper_width_m * 1000)},
    }


def _object(name: str, situation: Situation) -> dict[str, Any]:
    seen, agenda = situation.scene.visible[name], situation.agenda
    entry: dict[str, Any] = {
        "id": name,
        "is": situation.scene.whereabouts(name),
        "xy_cm": [round(100 * value) for value in seen.center[:2]],
    }
    if seen.label:
        entry["label"] = seen.label[:_MAX_CHARS]
    if not seen.still:
        entry["moving"] = True
    if name in agenda.picks:
        entry["may_go_to"] = agenda.destination(name)
    elif (own := agenda.own.get(name)) and own.truth == Judgment.MET:
        entry["finished"] = True
    return entry


def _gripper(situation: Situation) -> dict[str, Any]:
    if held := situation.held:
        return {"holds": held, "may_go_to": situation.agenda.destination(held)}
    return {"holds": None}


def _few(lines: Iterable[str]) -> list[str]:
    every = [line[:_MAX_CHARS] for line in lines]
    more = len(every) - _MAX_LINES
    return every[:_MAX_LINES] + ([f"and {more} more"] if more > 0 else [])
