"""The only judge of `done`. It takes its own looks and knows nothing of plans or skills."""

from collections import defaultdict
from collections.abc import Callable

from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.core.goals.claims import Source
from planner_loop_ros.core.goals.grounding import Grounding, ground
from planner_loop_ros.core.goals.verdict import Finding, Judgment, Question, Verdict, all_of
from planner_loop_ros.core.world import Look
from planner_loop_ros.core.world.history import ObjectHistory
from planner_loop_ros.core.world.layout import Layout

AGREEMENT_GAP_S = 0.5
_STAMP_ROUNDING_S = 1e-6
_MAX_WHYS = 8


class GoalChecker:
    def __init__(self, layout: Layout, look: Callable[[Question, float], Look]) -> None:
        """`look(question, not_before_s)` gives a new look stamped no earlier than that."""
        self._layout, self._look = layout, look
        self._task_id = ""
        self._history = ObjectHistory()
        self._stamp_s: float | None = None

    def check(self, question: Question) -> Verdict:
        if not 1 <= question.subtask <= len(question.goal.subtasks):
            count = len(question.goal.subtasks)
            raise BadInput(f"subtask {question.subtask} is not one of the goal's {count}")
        if question.task_id != self._task_id:
            self._task_id, self._history, self._stamp_s = question.task_id, ObjectHistory(), None
        first = self._look(question, 0.0)
        grounding = self._ground(question, first)
        # Whether it is at rest is for the second frame to show.
        if grounding.met and _verdict(question, grounding, at_rest=False).truth == Judgment.MET:
            second = self._look(question, first.stamp_s + AGREEMENT_GAP_S)
            if (gap_s := second.stamp_s - first.stamp_s) < AGREEMENT_GAP_S - _STAMP_ROUNDING_S:
                raise Fault(
                    f"the goal checker's frames are {gap_s:.2f} s apart;"
                    f" they must be at least {AGREEMENT_GAP_S} s apart"
                )
            grounding = self._ground(question, second)
        return _verdict(question, grounding)

    def _ground(self, question: Question, look: Look) -> Grounding:
        goal, history = question.goal, self._history
        if look.stamp_s != self._stamp_s:
            self._stamp_s = look.stamp_s
            history.observe(look, self._layout, question.subtask)
        if history.looks <= 3 and question.subtask < len(goal.subtasks):
            # Later subtasks mean the objects that are there at the start, as for the planner.
            ground(goal, len(goal.subtasks), look, history, self._layout)
        return ground(goal, question.subtask, look, history, self._layout)


def _verdict(question: Question, grounding: Grounding, at_rest: bool = True) -> Verdict:
    faults: dict[Source, list[tuple[Judgment, str]]] = defaultdict(list)
    for objective in grounding.objectives:
        for source in objective.sources:
            if objective.truth != Judgment.MET:
                faults[source].append((objective.truth, objective.why))
            elif at_rest and not objective.at_rest:
                faults[source].append((Judgment.UNKNOWN, f"{objective.object} is not yet at rest"))
    findings = []
    for subtask, number, predicate in question.goal.numbered(question.subtask):
        found = faults[subtask, number]
        if not found and predicate.what.every and grounding.scene.look.gripper_holds:
            found = [(Judgment.UNKNOWN, "the gripper holds something")]
        truth = all_of(truth for truth, _ in found)
        findings.append(Finding(subtask, str(predicate), truth, summary([why for _, why in found])))
    return Verdict(tuple(findings))


def summary(whys: list[str]) -> str:
    more = f"; and {len(whys) - _MAX_WHYS} more" if len(whys) > _MAX_WHYS else ""
    return "; ".join(whys[:_MAX_WHYS]) + more
