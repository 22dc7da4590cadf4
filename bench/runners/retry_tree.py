"""Baseline (b): a py_trees retry tree on a 1 Hz timer, which goes home to look.

Where convention leaves a choice, the tree gets the better side of it: it waits for a tick only
after a motion, varies the grasp on a retry, and its trips home are not counted as calls.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from uuid import uuid4

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence
from py_trees.decorators import FailureIsSuccess, Repeat, Retry

from bench.runners.jobs import believed, jobs
from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.calls import LOOK, PICK, PLACE, Call, Reason, Step
from planner_loop_ros.core.errors import Fault, Stopped
from planner_loop_ros.core.outcome import Ending, Outcome
from planner_loop_ros.core.ports import Ports, Progress
from planner_loop_ros.core.world.layout import DESK
from planner_loop_ros.core.world.scene import distance_xy

TICK_S = 1.0
PARAMETERS = {"skills.blend": False, "execution.watch_gripper": False, "camera.max_rate_hz": 30}
"""It stops at each waypoint, checks only between skills, and only its timer limits its looks."""


class _Leaf(Behaviour):
    def __init__(self, action: Callable[[], bool]) -> None:
        super().__init__(action.__name__)
        self._action = action

    def update(self) -> Status:
        return Status.SUCCESS if self._action() else Status.FAILURE


def _in_turn(*children: Behaviour | Callable[[], bool]) -> Sequence:
    nodes = [each if isinstance(each, Behaviour) else _Leaf(each) for each in children]
    return Sequence("in turn", memory=True, children=nodes)


def _unless(condition: Callable[[], bool], otherwise: Behaviour) -> Selector:
    return Selector("unless", memory=True, children=[_Leaf(condition), otherwise])


def _anyway(child: Behaviour) -> FailureIsSuccess:
    return FailureIsSuccess("anyway", child)


class RetryTree:
    def __init__(
        self,
        ports: Ports,
        settings: Settings,
        sleep: Callable[[float], None],
        looks_after_picks: bool = False,
    ) -> None:
        """By default a pick is checked by the gripper's width alone, which saves a trip home."""
        self._ports, self._settings, self._sleep = ports, settings, sleep
        self._ids = (f"{uuid4().hex}-{number}" for number in count())
        self._calls, self._holding, self._at_home = 0, False, True
        self._given_up: set[str] = set()
        check_pick = (self._go_home, self._look) if looks_after_picks else ()
        fetch = _unless(self._holds, _in_turn(self._pick, *check_pick, self._holds))
        attempt = _in_turn(
            _anyway(_in_turn(fetch, self._place)), self._go_home, self._look, self._is_placed
        )
        retried = Retry("retry", attempt, settings.budget.max_consecutive_failures)
        job = Selector("job", memory=True, children=[retried, _Leaf(self._set_aside)])
        self._root = _in_turn(self._look, Repeat("each", _in_turn(self._choose, job), -1))

    def run(self, task: str) -> Ending:
        stop = self._ports.stop
        self._goal, self._started_s = self._ports.understand(task), stop.clock()
        stop.deadline_s = self._started_s + self._settings.budget.max_seconds
        try:
            while self._root.status != Status.FAILURE:
                self._root.tick_once()
        except Stopped as error:
            return Ending(Outcome.OUT_OF_TIME, str(error), self._calls)
        lost = [each.last_seen.id for each in self._seen.missing if not each.hidden]
        left = [*jobs(self._goal, self._seen, self._settings), *lost]
        if not (left or self._holding):
            return Ending(Outcome.DONE, "nothing is left", self._calls)
        outcome = Outcome.GAVE_UP if self._has_calls() else Outcome.OUT_OF_CALLS
        return Ending(outcome, f"left: {', '.join(left)}", self._calls)

    def _has_calls(self) -> bool:
        return self._calls + 2 <= self._settings.budget.max_skill_calls

    def _look(self) -> bool:
        self._seen = believed(self._ports.eyes.look())
        self._holding = self._seen.gripper_holds
        return True

    def _choose(self) -> bool:
        look = self._seen
        left = jobs(self._goal, look, self._settings)
        free = [seen for seen in look.objects if seen.id in left.keys() - self._given_up]
        if not (free and self._has_calls()):
            return False
        loaded = {seen.support for seen in look.objects}
        self._object = min(
            free, key=lambda seen: (seen.id in loaded, distance_xy(seen.center, look.tool_at))
        )
        self._target, self._tries = left[self._object.id], {}
        return True

    def _holds(self) -> bool:
        return self._holding

    def _pick(self) -> bool:
        return self._has_calls() and self._try(Step(PICK, self._object.id))

    def _place(self) -> bool:
        return self._try(Step(PLACE, self._object.id, self._target))

    def _is_placed(self) -> bool:
        name = self._object.id
        return bool(self._seen.find(name)) and name not in jobs(
            self._goal, self._seen, self._settings
        )

    def _go_home(self) -> bool:
        self._at_home = self._at_home or self._call(Step(LOOK))
        return True

    def _set_aside(self) -> bool:
        self._given_up.add(self._object.id)
        if self._holding:
            self._try(Step(PLACE, self._object.id, DESK))
        return self._go_home() and self._look()

    def _try(self, step: Step) -> bool:
        self._calls += 1
        succeeded = self._call(step, self._tries.get(step, 0))
        self._tries[step] = self._tries.get(step, 0) + (not succeeded)
        return succeeded

    def _call(self, step: Step, attempt: int = 0) -> bool:
        """Blocking, then sleeping to the next tick, is what polling a running action comes to."""
        ports, held = self._ports, self._object if self._holding else None
        ports.progress(Progress("call", f"{step.skill} {step.object}", 1, 1, 0, 0.0))
        look = replace(self._seen, gripper_holds=self._holding)
        result = ports.skills.call(Call(next(self._ids), step, attempt, held), look)
        ports.progress(Progress("result", f"{result.reason.name}: {result.message}", 1, 1, 0, 0.0))
        if result.reason == Reason.FAULT:
            raise Fault(result.message)
        ports.stop.check()
        self._holding = result.holding
        if result.motion_ended_s:
            self._at_home = False
            elapsed_s = ports.stop.clock() - self._started_s
            self._sleep(TICK_S * math.ceil(elapsed_s / TICK_S) - elapsed_s)
        return result.reason == Reason.OK
