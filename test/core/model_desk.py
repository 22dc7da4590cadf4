"""A desk with no physics, behind the loop's real ports, with the real goal checker."""

import math
import random
from collections import Counter
from dataclasses import dataclass, field, replace

from planner_loop_ros.core.budget import Budget
from planner_loop_ros.core.calls import LOOK, PICK, PLACE, Reason, Result
from planner_loop_ros.core.codec import from_json, to_json
from planner_loop_ros.core.goals.checker import GoalChecker
from planner_loop_ros.core.loop import Loop
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.ports import Ports
from planner_loop_ros.core.recovery import Recovery
from planner_loop_ros.core.stop import Stop
from planner_loop_ros.core.world import Look, MissingObject, SeenObject
from planner_loop_ros.core.world.layout import DESK, Area, Layout, Place
from planner_loop_ros.planning.grammar import parse_task
from planner_loop_ros.planning.symbolic import SymbolicPlanner

TRAY = Place((0.45, -0.35), (0.40, 0.30), 0.02)
LAYOUT = Layout(places={"tray": TRAY})
SIZE = 0.04
HOME = (0.1, 0.0, 0.4)


@dataclass
class Thing:
    name: str
    color: str
    at: tuple
    shape: str = "block"
    label: str = ""
    on: str = DESK
    refuses: Reason = Reason.OK
    blocked_by: str = ""
    fallen: bool = False


def blocks(*colors):
    return [
        Thing(f"{c} block", c, (0.3 + 0.15 * (i % 4), 0.15 * (i // 4)))
        for i, c in enumerate(colors)
    ]


def cup_and_pen():
    return [
        Thing("cup", "white", (0.4, 0.1), "cylinder", "cup"),
        Thing("pen", "black", (0.6, 0.3), "object", "pen"),
    ]


@dataclass
class Faults:
    slip: float = 0.0
    drop: float = 0.0
    misplace: float = 0.0
    skill_lies: float = 0.0
    gripper_lies: float = 0.0
    glitch: float = 0.0
    """Chance per look of one wrong label or color, missed detection or spurious object."""
    arm_hides_m: float = 0.0
    from_above: bool = False
    """The camera cannot see what has something on top."""


class Observer:
    """Its ids carry `suffix`, so that two observers never share one."""

    def __init__(self, desk, suffix="", previous=None):
        self.desk, self.suffix = desk, suffix
        self.previous = {seen.id: seen for seen in previous.objects} if previous else {}
        self.last = {m.last_seen.id: m.last_seen for m in previous.missing} if previous else {}
        self.last |= self.previous
        self.glitched = set()
        self.quiet_looks = 0

    def look(self):
        desk = self.desk
        objects = [self._see(thing) for thing in desk.things.values() if desk.shows(thing)]
        objects = self._glitch(objects)
        self.previous = {seen.id: seen for seen in objects}
        self.last |= self.previous
        missing = [
            self._miss(seen) for name, seen in self.last.items() if name not in self.previous
        ]
        unseen = (Area(desk.tool_at[:2], (0.2, 0.2)),) if desk.hides(desk.tool_at) else ()
        holds = bool(desk.held) or desk.gripper_lying
        return Look(
            desk.now_s, tuple(objects), tuple(missing), unseen, desk.intruders,
            SIZE * holds, holds, desk.tool_at,
        )  # fmt: skip

    def _see(self, thing):
        desk, name = self.desk, thing.name + self.suffix
        center = (*thing.at, desk.height(thing))
        support = thing.on
        if support != DESK:
            support = support + self.suffix if desk.shows(desk.things[support]) else None
        still = name in self.previous and self.previous[name].center == center
        size = (SIZE,) * 3
        return SeenObject(
            name, thing.color, thing.shape, center, size, 0.0, thing.label, support, still
        )

    def _miss(self, seen):
        over = [
            other for other in self.previous.values()
            if other.center[:2] == seen.center[:2] and other.center[2] > seen.center[2]
        ]  # fmt: skip
        if over and self.desk.faults.from_above:
            return MissingObject(seen, True, over[0].id)
        return MissingObject(seen, self.desk.hides(seen.center))

    def _glitch(self, objects):
        """Single errors: never twice on one object, nor in looks close together."""
        rng = self.desk.noise
        self.quiet_looks -= 1
        if not objects or self.quiet_looks > 0 or rng.random() >= self.desk.faults.glitch:
            return objects
        seen = rng.choice(objects)
        if seen.id in self.glitched:
            return objects
        self.glitched.add(seen.id)
        self.quiet_looks = 4
        other = rng.choice(objects)
        ghost = replace(seen, id=f"speck {self.desk.now_s}", center=(0.9, 0.55, 0.02), still=False)
        instead = rng.choice([
            [],
            [replace(seen, color=other.color)],
            [replace(seen, label=other.label or "pen")],
            [replace(seen, shape="cylinder")],
            [replace(seen, id=ghost.id, color=other.color, still=False)],
            [seen, replace(ghost, support=DESK)],
        ])  # fmt: skip
        return [each for each in objects if each is not seen] + instead


@dataclass
class Notebook:
    """A recorder that keeps what a journal would, in memory."""

    durable: bool = False
    records: list = field(default_factory=list)
    committed: int = 0
    memory: str = ""

    def record(self, kind, data, frame=b""):
        self.records.append((kind, data))

    def commit(self, memory):
        self.committed = len(self.records)
        if self.durable:
            self.memory = to_json(memory)

    def of(self, kind):
        return [data for each, data in self.records if each == kind]

    def recover(self):
        del self.records[self.committed :]
        return from_json(Memory, self.memory), next(reversed(self.of("look")), None)


class ModelDesk:
    """The world, and the eyes, skills and checker that the loop reaches it through."""

    def __init__(self, things, faults=None, seed=0, layout=LAYOUT):
        self.things = {thing.name: thing for thing in things}
        self.faults, self.layout = faults or Faults(), layout
        self.picks = random.Random(seed)
        """Drawn once for each pick, and for nothing else."""
        self.noise = random.Random(f"noise {seed}")
        self.now_s, self.tool_at = 0.0, HOME
        self.held, self.gripper_lying, self.intruders = None, False, ()
        self.calls, self.results, self.picked, self.looks = [], [], Counter(), 0
        self.before_look = self.before_call = self.after_call = lambda *_: None
        self.notebook, self.progress = Notebook(), []
        self.restart_checker()

    def run(
        self, task, budget=None, planner=None, recovery=None, memory=None, last_look=None,
        dry_run=False, **ports,
    ):  # fmt: skip
        self.stop = Stop(lambda: self.now_s)
        self.memory = memory or Memory("task", task)
        wired = Ports(
            lambda text: parse_task(text, self.layout), self, self, self,
            planner or SymbolicPlanner(), self.notebook, self.stop, self.progress.append,
        )  # fmt: skip
        budget, recovery = budget or Budget(), recovery or Recovery()
        self.loop = Loop(replace(wired, **ports), self.layout, budget, recovery, self.memory)
        return self.loop.run(last_look, dry_run)

    # The truth.

    def height(self, thing):
        if thing.fallen:
            return -0.7
        return SIZE / 2 if thing.on == DESK else SIZE + self.height(self.things[thing.on])

    def hides(self, at):
        return (
            self.tool_at != HOME and math.dist(at[:2], self.tool_at[:2]) < self.faults.arm_hides_m
        )

    def shows(self, thing):
        covered = self.faults.from_above and self.on_top_of(thing.name)
        return not (covered or self.hides(thing.at))

    def on_top_of(self, name):
        return [thing for thing in self.things.values() if thing.on == name]

    def place_of(self, name):
        thing = self.things.get(name)
        return thing and not thing.fallen and (self.layout.place_at(*thing.at) or DESK)

    def in_tray(self):
        return {name for name in self.things if self.place_of(name) == "tray"}

    @property
    def steps(self):
        return [" ".join(filter(None, vars(call.step).values())) for call in self.calls]

    def free_spot(self, target=DESK):
        area = self.layout.places.get(target) or Area((0.55, 0.25), (0.6, 0.6))
        for _ in range(200):
            at = tuple(
                c + self.noise.uniform(-0.4, 0.4) * s
                for c, s in zip(area.at, area.size, strict=True)
            )
            if all(math.dist(at, thing.at) > 0.05 for thing in self.things.values()):
                break
        return at

    def remove(self, name):
        thing = self.things.pop(name)
        for upper in self.on_top_of(name):
            upper.on = thing.on
        return thing

    def put(self, thing, target=DESK, at=None):
        if thing.name in self.things:
            self.remove(thing.name)
        base = self.things.get(target)
        thing.at, thing.on = (base.at, target) if base else (at or self.free_spot(target), DESK)
        self.things[thing.name] = thing

    # Eyes.

    def begin(self, labels, previous):
        self.observer = Observer(self, previous=previous)

    def look(self):
        self.before_look(self.looks)
        self.looks += 1
        self.now_s += 1.0
        return self.observer.look()

    def frame(self):
        return b"frame %d" % self.looks

    # Checker.

    def restart_checker(self):
        self.checker_observer = Observer(self, "'")
        self.checker = GoalChecker(self.layout, lambda _, stamp_s: self.checker_look(stamp_s))

    def checker_look(self, not_before_s):
        self.now_s = max(self.now_s, not_before_s)
        return self.checker_observer.look()

    def ask(self, question):
        self.question = question

    def answer(self):
        return self.checker.check(self.question)

    # Skills.

    def call(self, call, look):
        self.before_call(call)
        self.calls.append(call)
        self.now_s += 3.0
        skill = {PICK: self._pick, PLACE: self._place, LOOK: self._look}[call.step.skill]
        reason, blocker = skill(call, look), ""
        if reason == Reason.OBSTRUCTED:
            blocker = self.things[call.step.object].blocked_by
        holding = bool(self.held)
        if reason != Reason.OK and self.noise.random() < self.faults.skill_lies:
            reason, holding = Reason.OK, call.step.skill == PICK
        self.results.append(reason)
        self.after_call(call)
        return Result(reason, reason.name.lower(), holding, blocker, self.now_s - 3.0, self.now_s)

    def _pick(self, call, look):
        if look.gripper_holds:
            return Reason.ALREADY_HOLDING
        assert not self.held, "the gripper was opened with something in it"
        self.gripper_lying = False
        thing = self.things.get(call.step.object)
        if thing and thing.refuses:
            return thing.refuses
        blocker = thing and self.things.get(thing.blocked_by)
        if blocker and math.dist(blocker.at, thing.at) < 0.05:
            return Reason.OBSTRUCTED
        self.tool_at = (*look.find(call.step.object).center[:2], 0.2)
        slips = self.picks.random() < self.faults.slip
        if thing is None or self.on_top_of(thing.name):
            return Reason.GRASP_MISSED
        self.picked[thing.name] += 1
        if slips:
            self.put(thing, at=(thing.at[0] + self.noise.uniform(-0.02, 0.02), thing.at[1]))
            self.gripper_lying = self.noise.random() < self.faults.gripper_lies
            return Reason.OK if self.gripper_lying else Reason.GRASP_MISSED
        self.held = self.remove(thing.name)
        return Reason.OK

    def _place(self, call, look):
        thing, self.held, self.gripper_lying = self.held, None, False
        if thing is None:
            return Reason.NOT_HOLDING
        if self.noise.random() < self.faults.drop:
            self.put(thing)
            return Reason.DROPPED
        target = call.step.target
        crowded = target in self.things and not self.things[target].label and self.on_top_of(target)
        self.put(thing, DESK if crowded or self.noise.random() < self.faults.misplace else target)
        self.tool_at = (*thing.at, 0.2)
        return Reason.OK

    def _look(self, call, look):
        self.tool_at = HOME
        return Reason.OK
