"""Task text to goal: by the grammar if it can, and else by the model, subject to confirmation."""

from dataclasses import MISSING, asdict, dataclass
from typing import Any

import yaml

from planner_loop_ros.core.declared import build, declare
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.goal import Goal, Relation
from planner_loop_ros.core.world.layout import DESK, Layout
from planner_loop_ros.planning.goal_file import PredicateEntry, parse_goal
from planner_loop_ros.planning.grammar import NotUnderstood, parse_task
from planner_loop_ros.planning.llm.chat import Chat, Prompt
from planner_loop_ros.planning.llm.fidelity import leftover_words
from planner_loop_ros.planning.llm.reply import list_of, record_of, text

MAX_PREDICATES = 12
"""An operator has to read them all."""
_RULES = """\
Turn a task for a robot arm into what must be true at its end. The user message is JSON with the \
task and the places. Reply with one JSON object, such as, for "neaten up, the stapler stays":
{"predicates":[{"object":"everything","relation":"cleared","target":"","within":"",\
"excepting":["stapler"],"subtask":1}],"cannot":""}
object, excepting: a noun and perhaps a color, in the task's own words; "all" and a plural for \
several; or "everything". Never put another object in place of one that the task names.
relation: in, on, out_of (target is a place or one object); cleared (put away), stacked, \
matched or mismatched (sorted by color), with an empty target.
within: empty, or the place that the objects are taken from.
subtask: 1; count up only for what must happen afterwards.
If these cannot say all that the task asks, give no predicates and say why in "cannot"."""
# No list of objects, here or in the prompt: a model that must choose from one always finds a match.
_SCHEMA = record_of(
    predicates=list_of(
        record_of(
            object=text(),
            relation=text(*map(str, Relation)),
            target=text(),
            within=text(),
            excepting=list_of(text(), MAX_PREDICATES),
            subtask={"type": "integer"},
        ),
        MAX_PREDICATES,
    ),
    cannot=text(),
)


@dataclass(frozen=True)
class _Answer:
    predicates: tuple[PredicateEntry, ...] = declare(MISSING, "As in a goal file.")
    cannot: str | None = declare("", "Why the task cannot be put as predicates.")


class TaskReader:
    """For one run. Without `chat` it is the grammar alone."""

    def __init__(self, layout: Layout, chat: Chat | None = None) -> None:
        self._layout, self._chat = layout, chat
        self.proposed_goal = ""
        """The goal file that awaits an operator's confirmation, once `understand` has refused."""

    def understand(self, task: str) -> Goal:
        try:
            return parse_task(task, self._layout)
        except NotUnderstood:
            if self._chat is None:
                raise
            return self._translate(task, self._chat)

    def _translate(self, task: str, chat: Chat) -> Goal:
        data = {"places": [*self._layout.places, DESK], "task": task}
        answer = chat.ask(Prompt("goal", _RULES, data, _SCHEMA), _read)
        if why := " ".join((answer.cannot or "").split()):
            raise BadInput(f"the language model cannot make a goal of the task: {why:.300}")
        if not answer.predicates:
            raise BadInput("the language model made no goal of the task")
        entries = [_without_blanks(entry) for entry in answer.predicates]
        goal_yaml = yaml.safe_dump({"predicates": entries}, sort_keys=False)
        try:
            # Read back from the file, so that what is shown is what a confirmation sends.
            goal = parse_goal(goal_yaml, self._layout)
            leftovers = leftover_words(task, goal)
        except BadInput as error:
            chat.record("translation", {"task": task, "yaml": goal_yaml, "refused": str(error)})
            raise BadInput(f"the language model's goal is refused: {error}") from None
        runs = chat.settings.run_unconfirmed_goals and not leftovers
        entry = {"task": task, "yaml": goal_yaml, "goal": str(goal), "leftover_words": leftovers}
        chat.record("translation", entry | {"runs_unconfirmed": runs})
        if runs:
            return goal
        self.proposed_goal = goal_yaml
        unused = f" (it makes no use of: {', '.join(leftovers):.300})" if leftovers else ""
        raise BadInput(f"a language model's goal needs confirmation: {goal}{unused}")


def _read(data: dict[str, Any]) -> _Answer:
    answer = build(_Answer, data)
    if len(answer.predicates) > MAX_PREDICATES:
        raise BadInput(f"{len(answer.predicates)} predicates; the limit is {MAX_PREDICATES}")
    return answer


def _without_blanks(entry: PredicateEntry) -> dict[str, Any]:
    return {key: value for key, value in asdict(entry).items() if value}
