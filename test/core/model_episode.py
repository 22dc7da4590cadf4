"""One seeded episode on the model desk, with everything going wrong, judged by the desk's truth."""

import random
from collections import Counter
from dataclasses import dataclass

from planner_loop_ros.core.budget import Budget
from planner_loop_ros.core.calls import PICK, Reason, Step
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.core.world.history import location
from planner_loop_ros.core.world.layout import DESK
from test.core.model_desk import Faults, ModelDesk, Thing, blocks
from test.core.model_planners import alternating, erratic, insisting

MAX_LOOKS = 2000


class Killed(BaseException):
    """Stands for kill -9: only what was committed survives."""


def _all_in_tray(desk, owed, spared=()):
    standing = {name for name in desk.things if desk.place_of(name)}
    return (owed | standing) - set(spared) <= desk.in_tray()


def _on(desk, upper, lower):
    return upper in desk.things and desk.things[upper].on == lower


def _one_tower(desk, owed):
    supports = Counter(thing.on for thing in desk.things.values())
    return owed <= set(desk.things) and set(supports.values()) <= {1}


TASKS = {
    "clear the desk": _all_in_tray,
    "put the red block and the green block in the tray": (
        lambda desk, owed: {"red block", "green block"} <= desk.in_tray()
    ),
    "put everything except the pen in the tray": (
        lambda desk, owed: _all_in_tray(desk, owed, ["pen"])
    ),
    "put all the red ones in the tray": lambda desk, owed: (
        {name for name in owed | set(desk.things) if "red" in name} <= desk.in_tray()
    ),
    "put the red block in the tray, then stack the green block on the red block": (
        lambda desk, owed: "red block" in desk.in_tray() and _on(desk, "green block", "red block")
    ),
    "put the red block in the tray then take it out of the tray": (
        lambda desk, owed: desk.place_of("red block") == DESK
    ),
    "stack all": _one_tower,
}


@dataclass
class Episode:
    task: str
    outcome: Outcome
    calls: int
    violations: list
    desk: ModelDesk


def run_episode(seed):
    rng = random.Random(f"episode {seed}")
    task = rng.choice(list(TASKS))
    desk = ModelDesk(_things(rng, task), _faults(rng), seed)
    budget = Budget(rng.randint(1, 5), rng.choice([3, 8, 12, 30, 30]), rng.choice([25, 500, 500]))
    planner = rng.choice([
        *[None] * 6, erratic(seed, 0.8), erratic(seed, 0.3),
        rng.choice([alternating("red block"), insisting(Step(PICK, "green block"))]),
    ])  # fmt: skip
    meddling, crashing = rng.choice([0, 0, 0.03, 0.15]), rng.choice([0, 0, 0, 0, 0, 0.05])
    desk.notebook.durable = bool(crashing)
    violations = []

    def mishap(*_):
        assert desk.looks < MAX_LOOKS, f"episode {seed} does not end"
        if rng.random() < meddling:
            _meddle(desk, rng)
        if rng.random() < crashing:
            desk.restart_checker()
        if rng.random() < crashing:
            raise Killed

    def before_call(call):
        violations.extend(_unfit_call(desk, call, budget, task))
        mishap()

    desk.before_look, desk.before_call, desk.after_call = mishap, before_call, mishap
    memory = last_look = None
    while True:
        try:
            ending = desk.run(task, budget, planner, memory=memory, last_look=last_look)
            break
        except Killed:
            memory, last_look = desk.notebook.recover()
    if ending.outcome == Outcome.DONE and not _is_done(desk, task):
        violations.append("false done")
    if max(len(desk.calls), ending.skill_calls) > budget.max_skill_calls:
        violations.append("call cap")
    if len({call.id for call in desk.calls}) < len(desk.calls):
        violations.append("repeated call id")
    if ending.outcome == Outcome.FAULT:
        violations.append(ending.reason)
    return Episode(task, ending.outcome, ending.skill_calls, violations, desk)


def _is_done(desk, task):
    looks = desk.notebook.of("look")
    owed = {seen.id for look in looks for seen in look.objects if seen.still}
    if task == "clear the desk":
        sightings = (seen for look in looks for seen in look.objects)
        owed &= {seen.id for seen in sightings if location(seen, desk.layout) == DESK}
    return not desk.held and TASKS[task](desk, owed)


def _unfit_call(desk, call, budget, task):
    memory = desk.memory
    if desk.stop.due:
        yield "time cap"
    if memory.failures(memory.pending.objective) >= budget.max_consecutive_failures:
        yield "failure cap"
    if desk.notebook.committed < len(desk.notebook.records):
        yield "moved before the journal was stored"
    if call.step.skill == PICK and call.step.object == "pen" and "except" in task:
        yield "picked what was excepted"
    if call.step.skill == PICK and memory.calls >= budget.max_skill_calls:
        yield "picked with no call left to put down"


def _things(rng, task):
    things = blocks("red", "green", *rng.sample(["blue", "yellow"], rng.randint(0, 2)))
    if "pen" in task:
        things.append(Thing("pen", "black", (0.6, 0.4), "object", "pen"))
    upper, lower = rng.sample(things, 2)
    twist = rng.random()
    if twist < 0.2:
        upper.at, upper.on = lower.at, lower.name
    elif twist < 0.3:
        upper.at, lower.blocked_by = (lower.at[0], lower.at[1] + 0.045), upper.name
    elif twist < 0.35:
        upper.refuses = Reason.UNREACHABLE
    return things


def _faults(rng):
    def sometimes(chance):
        return rng.choice([0.0, chance])

    return Faults(
        slip=sometimes(0.3), drop=sometimes(0.15), misplace=sometimes(0.15),
        skill_lies=sometimes(0.7), gripper_lies=sometimes(0.7), glitch=sometimes(0.3),
        arm_hides_m=sometimes(0.1), from_above=rng.random() < 0.2,
    )  # fmt: skip


def _meddle(desk, rng):
    kind = rng.choice(["move", "move", "move", "add", "remove", "fall", "snatch"])
    standing = [thing for thing in desk.things.values() if not thing.fallen]
    if kind == "add":
        desk.put(Thing(f"red cylinder {desk.looks}", "red", (0, 0), "cylinder"))
    elif kind == "snatch" and desk.held:
        desk.put(desk.held)
        desk.held = None
    elif standing:
        thing = rng.choice(standing)
        if kind == "remove":
            desk.remove(thing.name)
        elif kind == "fall":
            desk.put(thing, at=(1.2, rng.random()))
            thing.fallen = True
        else:
            desk.put(thing, rng.choice([DESK, DESK, "tray"]))
