"""What the ladder's rules know of a turn, and the moves that they choose among."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from planner_loop_ros.core.calls import LOOK, PLACE, Step
from planner_loop_ros.core.choice import Act, Choice, End, Pause
from planner_loop_ros.core.goals.grounding import Grounding
from planner_loop_ros.core.goals.objective import Impediment
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.core.recovery import Recovery
from planner_loop_ros.core.situation import Situation
from planner_loop_ros.core.world.grip import GripState
from planner_loop_ros.core.world.layout import DESK


@dataclass(frozen=True)
class Proposal:
    """The planner's answer, validated. At most one field is set; none if it was not asked."""

    act: Act | None = None
    repeated: Step | None = None
    refused: End | None = None
    """Why, with the outcome if the planner goes on like this."""
    cannot: str = ""


class Turn:
    def __init__(
        self,
        situation: Situation,
        grounding: Grounding,
        grip: GripState,
        recovery: Recovery,
        propose: Callable[[], Proposal],
    ) -> None:
        self.situation, self.grounding, self.grip = situation, grounding, grip
        self.memory, self.agenda, self.recovery = situation.memory, situation.agenda, recovery
        self._propose = propose

    @cached_property
    def proposal(self) -> Proposal:
        """The planner is asked only if the ladder gets as far as a rule that reads this."""
        return self._propose()

    @cached_property
    def impediments(self) -> set[Impediment]:
        """Empty if no objective is open: the goal checker disagrees with the planner's look."""
        # What we carry or have just put down is missing from its old spot, not lost.
        ours = (self.situation.held, *self.memory.unverified)
        return {
            Impediment.HIDDEN if each.object and each.object in ours else each.impediment
            for each in self.agenda.open
        }

    @property
    def why_stuck(self) -> str:
        impeded = (each.why for each in self.agenda.open if each.impediment)
        return f"{self.proposal.cannot or next(impeded, '') or self.situation.verdict!s:.300}"

    def look_again(self, why: str) -> Pause | None:
        if self.memory.stall.looks_again >= self.recovery.max_looks_again:
            return None
        self.memory.stall.looks_again += 1
        return Pause(why)

    def wait(self, why: str) -> Pause | None:
        if self.memory.stall.waits >= self.recovery.max_waits:
            return None
        self.memory.stall.waits += 1
        return Pause(f"waiting: {why}")

    def look_elsewhere(self, why: str) -> Choice | None:
        viewpoints = self.memory.viewpoints
        if viewpoints >= self.recovery.max_viewpoints:
            return None
        if self.situation.held and self.situation.is_last_call:
            return self.put_down(why)
        return Act((Step(LOOK),), attempt=viewpoints, why=f"looking from elsewhere: {why}")

    def put_down(self, why: str) -> Choice:
        put_downs, layout = self.memory.put_downs, self.situation.scene.layout
        if put_downs >= self.recovery.max_put_downs:
            return self.end(Outcome.BLOCKED, "the gripper could not be emptied")
        last_try = 0 < put_downs == self.recovery.max_put_downs - 1
        step = Step(PLACE, self.situation.held, (last_try and layout.clear_into) or DESK)
        return Act((step,), "", put_downs, f"emptying the gripper: {why}")

    def end(self, outcome: Outcome, cause: str = "") -> End:
        """The reason lists every objective that is not met."""
        agenda, situation = self.agenda, self.situation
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
        if later := len(situation.goal.subtasks) - self.memory.subtask:
            whys.append(f"subtask {self.memory.subtask} is unfinished, with {later} not begun")
        return End(outcome, "; ".join(dict.fromkeys(filter(None, (cause, *whys)))))
