"""The loop: look, check the last step, check the goal, plan, make one call."""

from dataclasses import astuple, replace

from planner_loop_ros.core.budget import Budget
from planner_loop_ros.core.calls import Call, Reason, Result
from planner_loop_ros.core.choice import Act, Choice, End, Pause
from planner_loop_ros.core.errors import BadInput, Fault, Stopped
from planner_loop_ros.core.evidence import Evidence
from planner_loop_ros.core.goals.agenda import Agenda
from planner_loop_ros.core.goals.claims import check_goal
from planner_loop_ros.core.goals.goal import Goal
from planner_loop_ros.core.goals.grounding import Grounding, ground
from planner_loop_ros.core.goals.verdict import Judgment, Question, Verdict
from planner_loop_ros.core.loop.proposal import Proposer
from planner_loop_ros.core.loop.step_check import check_steps
from planner_loop_ros.core.loop.validation import last_gate
from planner_loop_ros.core.memory import Memory, OpenCall, Stall, words
from planner_loop_ros.core.outcome import Ending, Outcome
from planner_loop_ros.core.ports import Ports, Progress
from planner_loop_ros.core.recovery import Recovery
from planner_loop_ros.core.recovery.ladder import climb
from planner_loop_ros.core.recovery.turn import Proposal, Turn
from planner_loop_ros.core.situation import Plan, Situation
from planner_loop_ros.core.skill_rules.registry import SkillRegistry
from planner_loop_ros.core.world import MAX_OBJECTS, Look
from planner_loop_ros.core.world.grip import GripState
from planner_loop_ros.core.world.layout import Layout

_LOOKS_BEFORE_MOVING = 2
"""One frame cannot show that an object is real and at rest."""


class Loop:
    """One run of one task: a new `Memory` starts it, and a stored one resumes it."""

    def __init__(
        self, ports: Ports, layout: Layout, budget: Budget, recovery: Recovery, memory: Memory
    ) -> None:
        self._ports, self._layout, self._recovery, self._memory = ports, layout, recovery, memory
        caps = zip(astuple(budget), astuple(memory.budget or budget), strict=True)
        self._budget = memory.budget = Budget(*map(min, caps))
        self._skills = SkillRegistry(ports.extra_skills)
        self._proposer = Proposer(self._skills, self._budget.max_consecutive_failures)
        self._look: Look | None = None
        self._motion_ended_s = 0.0
        self._leaving: End | None = None
        """How the task will end once the gripper is empty."""
        self._late_plan: Plan | None = None
        """One that took so long that the desk may have changed; the next look vets it."""

    def run(self, last_look: Look | None = None, dry_run: bool = False) -> Ending:
        memory, stop = self._memory, self._ports.stop
        self._look, memory.stall, memory.dry_run = last_look, Stall(), dry_run
        stop.deadline_s = stop.clock() + self._budget.max_seconds - memory.seconds
        try:
            choice = self._work(dry_run)
        except Stopped as error:
            late = not stop.why and stop.due
            spent = f"the budget of {self._budget.max_seconds:g} s ran out"
            choice = (
                End(Outcome.OUT_OF_TIME, spent)
                if late
                else End(Outcome.CANCELED, stop.why or str(error))
            )
        except Fault as error:
            choice = End(Outcome.FAULT, str(error))
        except BadInput as error:
            choice = End(Outcome.BLOCKED if memory.calls else Outcome.REJECTED, str(error))
        return self._finish(choice)

    def save(self) -> None:
        """Store the memory and the time spent. An adapter may call this while a skill runs."""
        self._memory.seconds = self._budget.max_seconds - self._ports.stop.seconds_left
        self._ports.recorder.commit(self._memory)

    def _work(self, dry_run: bool) -> Act | End:
        ports, memory = self._ports, self._memory
        if memory.goal is None:
            memory.goal = check_goal(ports.understand(memory.text), self._layout)
        goal = memory.goal
        self._tell("goal", goal, str(goal))
        self.save()
        ports.eyes.begin(goal.labels, self._look)
        while True:
            ports.stop.check()
            choice, situation, grip = self._turn(goal)
            if isinstance(choice, Pause):
                self._tell(choice.kind, {"text": choice.why}, choice.why)
                self.save()
            elif dry_run and isinstance(choice, End) and choice.outcome == Outcome.DONE:
                return End(Outcome.DRY_RUN, f"already true: {goal}")
            elif dry_run or isinstance(choice, End):
                return choice
            else:
                self._call(choice, situation, grip)

    def _turn(self, goal: Goal) -> tuple[Choice, Situation, GripState]:
        ports, memory, budget = self._ports, self._memory, self._budget
        ports.checker.ask(Question(memory.task_id, goal, memory.subtask))
        grounding, grip = self._perceive(goal)
        verdict = ports.checker.answer()
        self._tell("verdict", verdict, str(verdict))
        cap = budget.max_consecutive_failures
        situation = Situation(
            grounding.scene,
            goal,
            verdict,
            Agenda(grounding, memory, cap, self._recovery.max_obstacles),
            memory.grasped.id if memory.grasped and grip == GripState.HELD else "",
            memory,
            self._calls_left,
            ports.stop.seconds_left,
            max(0, self._recovery.max_viewpoints - memory.viewpoints),
            self._recovery.max_plan_steps,
            ports.extra_skills,
            ports.eyes.frame,
        )
        late_plan, self._late_plan = self._late_plan, None

        def propose() -> Proposal:
            return self._proposer.propose(
                situation, grounding, lambda situation: late_plan or self._plan(situation)
            )

        turn = Turn(situation, grounding, grip, self._recovery, propose)
        choice = (
            self._leaving
            or self._vet_goal(goal, turn)
            or (None if grip.is_full else self._advance(goal, grounding, verdict))
            or last_gate(climb(turn), turn, self._skills)
        )
        if not isinstance(choice, Act):
            self._late_plan = None
        elif self._late_plan:
            choice = Pause("looking again, since the plan took a while")
        if isinstance(choice, End) and grip.is_full and choice.outcome != Outcome.REJECTED:
            self._leaving = choice
            last = last_gate(turn.put_down("the task is ending"), turn, self._skills)
            still_held = f"{choice.reason}; the gripper still holds {situation.held or 'something'}"
            choice = replace(choice, reason=still_held) if isinstance(last, End) else last
        return choice, situation, grip

    def _perceive(self, goal: Goal) -> tuple[Grounding, GripState]:
        ports, memory = self._ports, self._memory
        look = ports.eyes.look()
        if look.stamp_s < self._motion_ended_s:
            early_s = self._motion_ended_s - look.stamp_s
            raise Fault(f"the camera's frame is from {early_s:.2f} s before the last motion ended")
        if len(look.objects) > MAX_OBJECTS:
            raise BadInput(f"{len(look.objects)} objects are in view; the limit is {MAX_OBJECTS}")
        text = f"{len(look.objects)} in view: {', '.join(seen.id for seen in look.objects):.300}"
        self._tell("look", look.in_brief(), text, ports.eyes.frame())
        before, self._look = self._look, look
        memory.objects.observe(look, self._layout, memory.subtask)
        grounding = ground(goal, memory.subtask, look, memory.objects, self._layout)
        evidence = Evidence(memory, grounding.scene, before or look, self._recovery)
        grip = check_steps(evidence, self._skills)
        for check in evidence.checks:
            self._tell("check", check, f"{words(check.step)} is {check.truth}: {check.text}")
        if memory.tries or memory.dead_ends:
            for objective in grounding.objectives:
                if objective.truth == Judgment.MET:
                    memory.tries.pop(objective.key, None)
                    memory.dead_ends.pop(objective.key, None)
        memory.guard.see(memory.objects, memory.subtask)
        return grounding, grip

    def _vet_goal(self, goal: Goal, turn: Turn) -> End | Pause | None:
        """Before the first motion, make sure that every subtask means one thing."""
        memory, grounding = self._memory, turn.grounding
        if memory.calls:
            return None
        if memory.subtask < len(goal.subtasks):
            look = grounding.scene.look
            grounding = ground(goal, len(goal.subtasks), look, memory.objects, self._layout)
        if grounding.problem:
            return End(Outcome.REJECTED, grounding.problem)
        if grounding.undecided or memory.objects.looks < _LOOKS_BEFORE_MOVING:
            return turn.look_again("looking again to be sure what is there")
        return None

    def _advance(self, goal: Goal, grounding: Grounding, verdict: Verdict) -> End | Pause | None:
        """The checker forgets when it restarts, so our own memory must owe nothing either."""
        memory = self._memory
        if verdict.truth != Judgment.MET or not grounding.met:
            return None
        if memory.subtask == len(goal.subtasks):
            return End(Outcome.DONE, grounding.achievement)
        memory.subtask += 1
        memory.stall, memory.viewpoints = Stall(), 0
        return Pause(f"subtask {memory.subtask - 1} is met", "subtask")

    def _plan(self, situation: Situation) -> Plan:
        started_s = self._ports.stop.clock()
        try:
            plan = self._ports.planner.plan(situation)
        except (Fault, Stopped):
            raise
        except Exception as error:
            raise Fault(f"the planner failed: {error!r}") from error
        plan = Plan(tuple(plan.steps[: situation.max_steps]), plan.cannot)
        if self._ports.stop.clock() - started_s > self._recovery.max_plan_age_s:
            self._late_plan = plan
        self._tell("plan", plan, ", ".join(map(words, plan.steps)) or plan.cannot or "done")
        return plan

    def _call(self, act: Act, situation: Situation, grip: GripState) -> None:
        ports, memory, step, look = self._ports, self._memory, act.steps[0], situation.look
        ports.stop.check()
        if act.why:
            self._tell("recovery", {"text": act.why}, act.why)
        held = memory.grasped if grip == GripState.HELD else None
        call = Call(f"{memory.task_id}-{memory.calls + 1}", step, act.attempt, held)
        rules = self._skills.rules(step)
        memory.calls += 1
        memory.stall = Stall()
        open_call = memory.pending = OpenCall(call.id, step, act.objective)
        rules.note_call(open_call, situation)
        self._tell("call", call, words(step) + (f" (try {act.attempt + 1})" if act.attempt else ""))
        if grip == GripState.DISBELIEVED and not rules.empties_gripper:
            look = replace(look, gripper_holds=False)
        try:
            self.save()
            ports.stop.check()
            started_s = ports.stop.clock()
            result = ports.skills.call(call, look)
        except (Stopped, Fault) as error:
            reason = Reason.FAULT if isinstance(error, Fault) else Reason.CANCELED
            result = Result(reason, str(error))
        open_call.result = result
        self._motion_ended_s = max(self._motion_ended_s, result.motion_ended_s)
        self._tell("result", result, f"{result.reason.name}: {result.message}")
        if result.reason == Reason.FAULT:
            raise Fault(result.message)
        if result.reason == Reason.CANCELED:
            raise Stopped(result.message)
        if result.reason == Reason.OK:
            memory.call_seconds[step.skill] = ports.stop.clock() - started_s
        self.save()

    def _finish(self, choice: Act | End) -> Ending:
        memory = self._memory
        steps = choice.steps if isinstance(choice, Act) else ()
        if isinstance(choice, Act):
            choice = End(Outcome.DRY_RUN, f"would begin with: {', '.join(map(words, steps))}")
        seconds = self._budget.max_seconds - self._ports.stop.seconds_left
        ending = Ending(choice.outcome, choice.reason, memory.calls, seconds, memory.goal, steps)
        try:
            self._ports.recorder.record("ending", ending)
            self.save()
        except Fault as error:
            if ending.outcome != Outcome.FAULT:
                reason = f"{error}; the task had ended {ending.outcome}: {ending.reason}"
                ending = replace(ending, outcome=Outcome.FAULT, reason=reason)
        self._show("ending", f"{ending.outcome}: {ending.reason}")
        return ending

    @property
    def _calls_left(self) -> int:
        return max(0, self._budget.max_skill_calls - self._memory.calls)

    def _tell(self, kind: str, data: object, text: str, frame: bytes = b"") -> None:
        self._ports.recorder.record(kind, data, frame)
        self._show(kind, text)

    def _show(self, kind: str, text: str) -> None:
        memory = self._memory
        subtasks = len(memory.goal.subtasks) if memory.goal else 1
        seconds_left = max(0.0, self._ports.stop.seconds_left)
        self._ports.progress(
            Progress(kind, text, memory.subtask, subtasks, self._calls_left, seconds_left)
        )
