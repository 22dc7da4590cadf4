"""The recovery ladder. While the goal is not met, the first rule that answers decides the turn."""

from collections.abc import Callable

from planner_loop_ros.core.choice import Choice, Pause
from planner_loop_ros.core.goals.objective import Impediment
from planner_loop_ros.core.guard import MAX_RETURNS
from planner_loop_ros.core.memory import words
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.core.recovery.turn import Turn
from planner_loop_ros.core.world.grip import GripState


def stop_circling(turn: Turn) -> Choice | None:
    if not turn.memory.guard.is_circling:
        return None
    why = f"the desk has come back to the same state {MAX_RETURNS} times"
    return turn.end(Outcome.NO_PROGRESS, why)


def put_down_the_unknown(turn: Turn) -> Choice | None:
    unknown = turn.grip == GripState.UNKNOWN
    return turn.put_down("the gripper holds something unknown") if unknown else None


def put_down_what_is_set_aside(turn: Turn) -> Choice | None:
    aside = turn.agenda.aside.get(turn.memory.serving)
    return turn.put_down(aside[1]) if turn.situation.held and aside else None


def follow_the_plan(turn: Turn) -> Choice | None:
    """Also to retry, to move what is in the way, and to go on past what is set aside: by
    `remedies`, each failure has already changed the agenda that the planner chooses from.
    """
    return turn.proposal.act


def stop_repeating(turn: Turn) -> Choice | None:
    if not (step := turn.proposal.repeated):
        return None
    return turn.end(Outcome.REPEAT, f"'{words(step)}' was proposed again right after it succeeded")


def ask_again_after_a_refusal(turn: Turn) -> Choice | None:
    if not (refused := turn.proposal.refused):
        return None
    turn.memory.note(refused.reason)
    turn.memory.stall.refusals += 1
    if turn.memory.stall.refusals >= turn.recovery.max_refusals:
        return turn.end(refused.outcome, refused.reason)
    return Pause(refused.reason, "refusal")


def stop_when_all_is_set_aside(turn: Turn) -> Choice | None:
    agenda = turn.agenda
    hope = turn.situation.held or agenda.picks or any(each.impediment for each in agenda.open)
    return turn.end(Outcome.BLOCKED) if agenda.aside and not hope else None


def look_again_in_doubt(turn: Turn) -> Choice | None:
    in_doubt = Impediment.UNSURE in turn.impediments or turn.situation.look.intruders
    return look_again(turn) if in_doubt else None


def look_elsewhere_for_the_hidden(turn: Turn) -> Choice | None:
    # What has left its spot has often only fallen under the hand.
    gone = Impediment.GONE in turn.impediments
    under_hand = gone and turn.situation.look.unseen and not turn.memory.viewpoints
    hidden = Impediment.HIDDEN in turn.impediments or under_hand
    return turn.look_elsewhere(turn.why_stuck) if hidden else None


def look_again(turn: Turn) -> Choice | None:
    return turn.look_again(f"looking again: {turn.why_stuck}")


def wait_for_stillness(turn: Turn) -> Choice | None:
    still = all(seen.still for seen in turn.situation.look.objects)
    return None if still else turn.wait(turn.why_stuck)


def look_elsewhere_once(turn: Turn) -> Choice | None:
    """One view of the whole desk is enough to be sure that something is not on it."""
    worth_it = not turn.impediments or turn.impediments & {Impediment.GONE, Impediment.UNSURE}
    return turn.look_elsewhere(turn.why_stuck) if worth_it and not turn.memory.viewpoints else None


def empty_the_gripper(turn: Turn) -> Choice | None:
    situation = turn.situation
    in_the_way = situation.held or (situation.look.gripper_holds and turn.grounding.met)
    return turn.put_down(turn.why_stuck) if in_the_way else None


LADDER: tuple[Callable[[Turn], Choice | None], ...] = (
    stop_circling,
    put_down_the_unknown,
    put_down_what_is_set_aside,
    follow_the_plan,
    stop_repeating,
    ask_again_after_a_refusal,
    stop_when_all_is_set_aside,
    look_again_in_doubt,
    look_elsewhere_for_the_hidden,
    look_again,
    wait_for_stillness,
    look_elsewhere_once,
    empty_the_gripper,
)


def climb(turn: Turn) -> Choice:
    for rule in LADDER:
        if choice := rule(turn):
            return choice
    cannot = turn.proposal.cannot
    return turn.end(Outcome.BLOCKED, cannot and f"the planner cannot go on: {cannot:.300}")
