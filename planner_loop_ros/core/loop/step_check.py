"""Settles each call against the gripper and the next look. The skill's word is never enough."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from planner_loop_ros.core.calls import LOOK, PICK, PLACE, Reason, Result, Step
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.memory import MOVED_M, Hindrance, Memory, OpenCall, words
from planner_loop_ros.core.ports import SkillRules
from planner_loop_ros.core.recovery import Recovery
from planner_loop_ros.core.world import Look
from planner_loop_ros.core.world.grip import NEARBY_M, GripState, judge_grip
from planner_loop_ros.core.world.layout import DESK
from planner_loop_ros.core.world.scene import Scene, distance_xy

_NO_RESULT = Result(Reason.UNKNOWN, "the call was cut off")
_INTERRUPTED = (Reason.CANCELED, Reason.FAULT)
_UNPICKABLE = {
    Reason.UNREACHABLE: "is out of reach",
    Reason.TOO_WIDE: "is too wide for the gripper",
    Reason.TOO_FLAT: "is too flat to grasp",
}
_UNMOVED_M = 0.01


@dataclass(frozen=True)
class Check:
    call_id: str
    step: Step
    truth: Judgment
    """Of the step's postcondition; unknown while the object is out of sight."""
    text: str


class StepCheck:
    """Writes what one new look shows about earlier calls into the memory."""

    def __init__(
        self,
        memory: Memory,
        scene: Scene,
        before: Look | None,
        recovery: Recovery,
        extra_skills: Mapping[str, SkillRules],
    ) -> None:
        self._memory, self._scene, self._look = memory, scene, scene.look
        self._before = before or scene.look
        self._recovery, self._extra_skills = recovery, extra_skills
        self._checks: list[Check] = []

    def run(self) -> tuple[GripState, list[Check]]:
        memory = self._memory
        memory.forget_moved(self._scene.visible)
        for earlier in list(memory.unverified.values()):
            self._verify_placement(earlier)
        memory.settled = [each.step.object for each in self._checks if each.truth == Judgment.MET]
        memory.settled += self._reappeared()
        open_call, memory.pending = memory.pending, None
        if open_call:
            settle = {PICK: self._pick, PLACE: self._place, LOOK: self._look_call}
            settle.get(open_call.step.skill, self._extra)(open_call, open_call.result or _NO_RESULT)
        grip = judge_grip(self._look, memory.grasped)
        if memory.carrying and grip != GripState.HELD and memory.grasped:
            lost = OpenCall("", Step(PICK, memory.grasped.id), memory.serving)
            self._fail(lost, f"{memory.grasped.id} is no longer in the gripper")
        memory.carrying = grip == GripState.HELD
        if grip == GripState.EMPTY:
            memory.grasped = None
        return grip, self._checks

    def _reappeared(self) -> list[str]:
        visible = self._scene.visible
        return [
            was.id
            for was in (missing.last_seen for missing in self._before.missing if missing.hidden)
            if was.id in visible and math.dist(was.center, visible[was.id].center) < _UNMOVED_M
        ]

    def _pick(self, open_call: OpenCall, result: Result) -> None:
        memory, name = self._memory, open_call.step.object
        grip = judge_grip(self._look, memory.grasped)
        if grip == GripState.HELD:
            memory.blockers = {
                hindered: blocker
                for hindered, blocker in memory.blockers.items()
                if name not in (hindered, blocker.until_moved)
            }
            memory.guard.success(open_call.step)
            self._report(open_call, Judgment.MET, f"{name} is in the gripper")
            return
        if grip == GripState.DISBELIEVED and self._neighbor_vanished(name):
            memory.grasped = None
        if result.reason in _UNPICKABLE:
            memory.unpickable[name] = self._hindrance(f"{name} {_UNPICKABLE[result.reason]}", name)
        elif result.reason == Reason.OBSTRUCTED:
            self._note_blocker(open_call, result)
        claim = "the gripper reads as holding, but " if self._look.gripper_holds else ""
        where = self._scene.whereabouts(name) if name in self._scene.visible else "out of sight"
        self._fail(open_call, f"{claim}{name} is {where}, not in the gripper")

    def _neighbor_vanished(self, name: str) -> bool:
        """Whether the fingers may have closed on the object next to the one that was meant."""
        center = self._scene.visible[name].center
        return any(
            not missing.hidden
            and missing.last_seen.still
            and distance_xy(missing.last_seen.center, center) < NEARBY_M
            and self._before.find(other)
            for other, missing in self._scene.missing.items()
        )

    def _place(self, open_call: OpenCall, result: Result) -> None:
        memory, name = self._memory, open_call.step.object
        seen = self._scene.visible.get(name)
        if seen and seen.support is not None and not result.holding:
            memory.grasped = seen
        memory.carrying = False
        if judge_grip(self._look, memory.grasped).is_full:
            self._note_place_refusal(open_call, result)
            self._fail(open_call, f"{name or 'something'} is still in the gripper")
            return
        if not open_call.objective:
            memory.guard.success(None)
            self._report(open_call, Judgment.MET, "the gripper is empty")
        elif seen or result.reason in (Reason.OK, Reason.UNKNOWN, *_INTERRUPTED):
            memory.unverified[name] = open_call
            memory.guard.success(open_call.step)
            self._verify_placement(open_call)
            if name in memory.unverified:
                self._report(
                    open_call, Judgment.UNKNOWN, f"the gripper is empty; {name} is out of sight"
                )
        else:
            self._fail(open_call, f"{name} is out of sight")

    def _note_place_refusal(self, open_call: OpenCall, result: Result) -> None:
        if not open_call.objective:
            return
        name, target = open_call.step.object, open_call.step.target
        where, why = self._scene.phrase(target), ""
        if result.reason == Reason.OBSTRUCTED:
            self._note_blocker(open_call, result)
        elif result.reason == Reason.UNREACHABLE:
            why = f"{name} cannot be put {where}, which is out of reach"
        elif result.reason == Reason.NO_SPOT:
            tries = self._memory.tries_on(open_call.objective)
            tries.full_spots += 1
            if tries.full_spots >= self._recovery.max_spot_searches:
                why = f"there is no room for {name} {where}"
        if why:
            self._memory.dead_ends[open_call.objective] = self._hindrance(why, target)

    def _verify_placement(self, open_call: OpenCall) -> None:
        scene, memory, name, target = (
            self._scene,
            self._memory,
            open_call.step.object,
            open_call.step.target,
        )
        seen = scene.visible.get(name)
        unseen_base = scene.is_object(target) and target not in scene.present
        if seen is None or (unseen_base and scene.support[name] in (None, target)):
            return
        del memory.unverified[name]
        where = f"{name} is {scene.whereabouts(name)}"
        rests = scene.support[name] is not None and not scene.has_fallen(seen)
        if rests and (target == DESK or scene.is_at(name, target, nested=True)):
            if memory.roster.known[name].spot == open_call.origin_spot:
                memory.guard.shifted[name] = ""
            memory.guard.acted()
            self._report(open_call, Judgment.MET, where)
            return
        came_back = bool(
            (open_call.result or _NO_RESULT).reason == Reason.OK
            and open_call.origin
            and math.dist(seen.center, open_call.origin) <= MOVED_M
        )
        self._fail(open_call, f"{where}, not {scene.phrase(target)}", feeds_guard=came_back)

    def _look_call(self, open_call: OpenCall, result: Result) -> None:
        passed = result.reason == Reason.OK
        idle = passed and open_call.objective and self._nothing_changed()
        self._memory.guard.success(open_call.step if idle else None)
        view = f"{len(self._look.objects)} in view, {len(self._look.unseen)} patches unseen"
        self._report(open_call, Judgment.MET if passed else Judgment.UNMET, view)

    def _extra(self, open_call: OpenCall, result: Result) -> None:
        guard, rules = self._memory.guard, self._extra_skills.get(open_call.step.skill)
        why = rules.failure(open_call.step, self._before, self._look) if rules else "unknown skill"
        if why or result.reason not in (Reason.OK, Reason.UNKNOWN):
            self._fail(open_call, why or "the skill reports a failure")
            return
        if seen := self._scene.visible.get(open_call.step.object):
            guard.shifted[seen.id] = str([round(each / MOVED_M) for each in seen.center])
        guard.acted()
        guard.success(open_call.step if self._nothing_changed() else None)
        self._report(open_call, Judgment.MET, "its postcondition holds")

    def _nothing_changed(self) -> bool:
        before, visible = self._before, self._scene.visible
        return len(before.objects) == len(visible) and all(
            seen.id in visible and math.dist(seen.center, visible[seen.id].center) < _UNMOVED_M
            for seen in before.objects
        )

    def _note_blocker(self, open_call: OpenCall, result: Result) -> None:
        name, blocker = open_call.step.object, result.blocker
        if blocker not in self._scene.visible or blocker in (name, open_call.step.target):
            return
        tries = self._memory.tries_on(open_call.objective)
        tries.obstacles += 1
        if tries.obstacles > self._recovery.max_obstacles:
            why = f"{blocker} is in the way of {name}, and no more obstacles may be moved"
            self._memory.dead_ends[open_call.objective] = self._hindrance(why, blocker)
        else:
            self._memory.blockers[name] = self._hindrance(f"{blocker} is in the way", blocker)

    def _hindrance(self, why: str, name: str) -> Hindrance:
        seen = self._scene.visible.get(name) or self._before.find(name)
        return Hindrance(why, name, seen.center) if seen else Hindrance(why)

    def _fail(self, open_call: OpenCall, text: str, feeds_guard: bool = False) -> None:
        memory, reason = (
            self._memory,
            open_call.result.reason if open_call.result else Reason.UNKNOWN,
        )
        if reason not in _INTERRUPTED:
            said = (
                f"{open_call.result.message} ({reason.name})" if open_call.result and reason else ""
            )
            memory.fail(open_call.objective, open_call.step, said or text)
        if feeds_guard:
            memory.guard.acted()
            memory.guard.success(None)
        else:
            memory.guard.failure()
        self._report(open_call, Judgment.UNMET, text)

    def _report(self, open_call: OpenCall, truth: Judgment, text: str) -> None:
        self._checks.append(Check(open_call.call_id, open_call.step, truth, text))
        said = f" answered {open_call.result.reason.name}" if open_call.result else ""
        self._memory.note(f"{words(open_call.step)}{said}: {text}")
