"""Planners that misbehave."""

import random

from planner_loop_ros.core.calls import LOOK, PICK, PLACE, Step
from planner_loop_ros.core.situation import Plan
from planner_loop_ros.core.world.layout import DESK
from planner_loop_ros.planning.symbolic import SymbolicPlanner


class Scripted:
    """Answers with `choose(situation)`: a plan, or one step."""

    def __init__(self, choose):
        self.choose = choose

    def plan(self, situation):
        answer = self.choose(situation)
        return Plan((answer,)) if isinstance(answer, Step) else answer


def insisting(step):
    return Scripted(lambda situation: step)


def alternating(name):
    return Scripted(
        lambda situation: Step(PLACE, name, DESK) if situation.held else Step(PICK, name)
    )


def erratic(seed, sense):
    """Plans well with chance `sense`; otherwise says anything."""
    rng = random.Random(seed)

    def choose(situation):
        if rng.random() < sense:
            return SymbolicPlanner().plan(situation)
        names = [*situation.scene.visible, *situation.scene.missing, "banana", ""]
        targets = [*names, *situation.scene.layout.places, DESK]
        return rng.choice([
            Plan(),
            Plan(cannot="no"),
            Step(LOOK),
            Step(PICK, rng.choice(names)),
            Step(PLACE, situation.held, rng.choice(targets)),
            Step(rng.choice([PICK, PLACE, "throw"]), rng.choice(names), rng.choice(targets)),
        ])  # fmt: skip

    return Scripted(choose)
