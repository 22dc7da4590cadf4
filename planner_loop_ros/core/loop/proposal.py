"""Asks the planner, and holds the first step of its answer against the skill's rules."""

from collections.abc import Callable

from planner_loop_ros.core.calls import Step
from planner_loop_ros.core.choice import Act, End
from planner_loop_ros.core.goals.grounding import Grounding
from planner_loop_ros.core.memory import words
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.core.recovery.turn import Proposal
from planner_loop_ros.core.situation import Plan, Situation
from planner_loop_ros.core.skill_rules.registry import SkillRegistry


class Proposer:
    def __init__(self, skills: SkillRegistry, max_failures: int) -> None:
        self._skills, self._max_failures = skills, max_failures

    def propose(
        self, situation: Situation, grounding: Grounding, plan: Callable[[Situation], Plan]
    ) -> Proposal:
        if not self._is_worth_asking(situation, grounding):
            return Proposal()
        answer = plan(situation)
        if answer.steps:
            return self._validate(answer.steps, situation)
        if answer.cannot:
            return Proposal(cannot=answer.cannot)
        why = "the planner says done, but the goal is not met"
        return Proposal(refused=End(Outcome.NO_PROGRESS, why))

    def _is_worth_asking(self, situation: Situation, grounding: Grounding) -> bool:
        if situation.held or situation.agenda.picks:
            return True
        if grounding.unfounded or not situation.extra_skills:
            return False
        # Another skill may manage what pick and place cannot.
        return any(
            situation.memory.failures(each.key) < self._max_failures
            for each in grounding.objectives
            if each.object and each.why and not each.impediment
        )

    def _validate(self, steps: tuple[Step, ...], situation: Situation) -> Proposal:
        step, memory, agenda = steps[0], situation.memory, situation.agenda
        if memory.guard.is_repeat(step):
            return Proposal(repeated=step)
        rules = self._skills.rules(step)
        if why := rules.refusal(step, situation):
            own = agenda.own.get(step.object)
            outcome = Outcome.BLOCKED if own and own.key in agenda.aside else Outcome.NO_PROGRESS
            return Proposal(refused=End(outcome, f"'{words(step):.200}' was refused: {why}"))
        objective = rules.objective(step, situation)
        if memory.failures(objective) >= self._max_failures:
            why = f"'{words(step)}' was refused: it has failed too often"
            return Proposal(refused=End(Outcome.GAVE_UP, why))
        return Proposal(Act(steps, objective, rules.attempt(step, objective, memory)))
