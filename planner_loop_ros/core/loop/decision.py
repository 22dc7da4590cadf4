"""One turn's choice: call a skill, look again, or end the task."""

from collections.abc import Callable
from dataclasses import dataclass

from planner_loop_ros.core.calls import LOOK, PICK, PLACE, Step
from planner_loop_ros.core.goals.grounding import Grounding
from planner_loop_ros.core.goals.objective import Impediment
from planner_loop_ros.core.guard import MAX_RETURNS
from planner_loop_ros.core.loop.validation import disturbance, refusal
from planner_loop_ros.core.memory import words
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.core.recovery import Recovery, Rung, next_rung
from planner_loop_ros.core.situation import Plan, Situation
from planner_loop_ros.core.world.grip import GripState
from planner_loop_ros.core.world.layout import DESK


@dataclass(frozen=True)
class Act:
    steps: tuple[Step, ...]
    """Only the first runs."""
    objective: str = ""
    attempt: int = 0
    why: str = ""
    """Set when it is the loop's own recovery."""


@dataclass(frozen=True)
class Pause:
    why: str
    kind: str = "recovery"


@dataclass(frozen=True)
class End:
    outcome: Outcome
    reason: str


Choice = Act | Pause | End


class Decision:
    def __init__(
        self,
        situation: Situation,
        grounding: Grounding,
        grip: GripState,
        recovery: Recovery,
        max_failures: int,
    ) -> None:
        self._situation, self._grounding, self._grip = situation, grounding, grip
        self._memory, self._agenda = situation.memory, situation.agenda
        self._recovery, self._max_failures = recovery, max_failures

    def choose(self, plan: Callable[[Situation], Plan]) -> Choice:
        """For a turn in which the goal is not met."""
        situation, memory, agenda = self._situation, self._memory, self._agenda
        if memory.guard.is_circling:
            why = f"the desk has come back to the same state {MAX_RETURNS} times"
            return self.end(Outcome.NO_PROGRESS, why)
        if self._grip == GripState.UNKNOWN:
            return self.put_down("the gripper holds something unknown")
        if situation.held and memory.serving in agenda.aside:
            return self.put_down(agenda.aside[memory.serving][1])
        # Another skill may manage what pick and place cannot.
        worth_asking = (
            situation.extra_skills
            and not self._grounding.unfounded
            and any(
                each.object and not each.impediment and each.why and self._has_tries_left(each.key)
                for each in self._grounding.objectives
            )
        )
        if not (situation.held or agenda.picks or worth_asking):
            return self._recover()
        answer = plan(situation)
        if answer.steps:
            return self._vet(answer.steps)
        if answer.cannot:
            return self._recover(answer.cannot)
        return self._refuse("the planner says done, but the goal is not met", Outcome.NO_PROGRESS)

    def _has_tries_left(self, objective: str) -> bool:
        return self._memory.failures(objective) < self._max_failures

    def _vet(self, steps: tuple[Step, ...]) -> Choice:
        step, situation, memory = steps[0], self._situation, self._memory
        if memory.guard.is_repeat(step):
            why = f"'{words(step)}' was proposed again right after it succeeded"
            return self.end(Outcome.REPEAT, why)
        objective, own = self._served_by(step), self._agenda.own.get(step.object)
        if why := refusal(step, situation):
            hopeless = own and own.key in self._agenda.aside
            outcome = Outcome.BLOCKED if hopeless else Outcome.NO_PROGRESS
            return self._refuse(f"'{words(step):.200}' was refused: {why}", outcome)
        if not self._has_tries_left(objective):
            why = f"'{words(step)}' was refused: it has failed too often"
            return self._refuse(why, Outcome.GAVE_UP)
        attempt = memory.viewpoints if step.skill == LOOK else memory.attempt(objective, step)
        return self._clear(Act(steps, objective, attempt))

    def _served_by(self, step: Step) -> str:
        if step.skill == PICK and step.object in self._agenda.picks:
            return self._agenda.picks[step.object].key
        if step.skill == PLACE:
            return self._memory.serving
        own = self._agenda.own.get(step.object)
        return own.key if own and step.skill != LOOK else f"{step.skill} {step.object}"

    def _clear(self, act: Act) -> Choice:
        """The last gate before any call: the budgets, then stillness."""
        step, situation, seconds = act.steps[0], self._situation, self._memory.call_seconds
        if situation.calls_left < (2 if step.skill == PICK else 1):
            left = "the one call left cannot both pick and put down"
            return self.end(Outcome.OUT_OF_CALLS, left if situation.calls_left else "no calls left")
        pick_s = seconds.get(PICK, 0.0)
        if step.skill == PICK and situation.seconds_left < pick_s + seconds.get(PLACE, pick_s):
            return self.end(Outcome.OUT_OF_TIME, "too little time is left to pick and put down")
        if why := disturbance(step, situation):
            if self._memory.stall.waits >= self._recovery.max_waits:
                return self.end(Outcome.BLOCKED, why)
            self._memory.stall.waits += 1
            return Pause(f"waiting: {why}")
        return act

    def _refuse(self, why: str, outcome: Outcome) -> Choice:
        self._memory.note(why)
        self._memory.stall.refusals += 1
        if self._memory.stall.refusals >= self._recovery.max_refusals:
            return self.end(outcome, why)
        return Pause(why, "refusal")

    def _recover(self, cannot: str = "") -> Choice:
        situation, memory, agenda = self._situation, self._memory, self._agenda
        held, said = situation.held, f"the planner cannot go on: {cannot:.300}" if cannot else ""
        if agenda.aside and not (
            held or any(each.impediment for each in agenda.open) or agenda.picks
        ):
            return self.end(Outcome.BLOCKED)
        why = cannot or next((each.why for each in agenda.open if each.impediment), "")
        why = f"{why or situation.verdict!s:.300}"
        rung = next_rung(agenda.open, situation.look, held, memory, self._recovery)
        if rung == Rung.LOOK_AGAIN:
            memory.stall.looks_again += 1
            return Pause(f"looking again: {why}")
        if rung == Rung.WAIT:
            memory.stall.waits += 1
            return Pause(f"waiting: {why}")
        if rung == Rung.LOOK_ELSEWHERE and not (held and situation.calls_left < 2):
            why = f"looking from elsewhere: {why}"
            return self._clear(Act((Step(LOOK),), attempt=memory.viewpoints, why=why))
        if held or (situation.look.gripper_holds and self._grounding.met):
            return self.put_down(why)
        return self.end(Outcome.BLOCKED, said)

    def put_down(self, why: str) -> Choice:
        memory, held, layout = self._memory, self._situation.held, self._situation.scene.layout
        if memory.put_downs >= self._recovery.max_put_downs:
            return self.end(Outcome.BLOCKED, "the gripper could not be emptied")
        last_try = 0 < memory.put_downs == self._recovery.max_put_downs - 1
        step = Step(PLACE, held, (last_try and layout.clear_into) or DESK)
        return self._clear(Act((step,), "", memory.put_downs, f"emptying the gripper: {why}"))

    def end(self, outcome: Outcome, cause: str = "") -> End:
        """The reason lists every objective that is not met."""
        agenda, situation = self._agenda, self._situation
        if outcome == Outcome.BLOCKED and Outcome.GAVE_UP in dict(agenda.aside.values()):
            outcome = Outcome.GAVE_UP
        whys = [why for _, why in agenda.aside.values()]
        whys += [
            f"{each.object} is not {situation.scene.phrase(each.target)}"
            if each.object and each.object == situation.held and each.impediment != Impediment.NONE
            else each.why
            for each in agenda.open
        ]
        if not whys:
            whys = [f"the goal checker says that {each.why}" for each in situation.verdict.unmet]
        if later := len(situation.goal.subtasks) - self._memory.subtask:
            whys.append(f"subtask {self._memory.subtask} is unfinished, with {later} not begun")
        return End(outcome, "; ".join(dict.fromkeys(filter(None, (cause, *whys)))))
