"""What may be moved now and for which objective, and which objectives are set aside and why."""

from planner_loop_ros.core.goals.grounding import Grounding
from planner_loop_ros.core.goals.objective import Impediment, Objective
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.memory import Memory
from planner_loop_ros.core.outcome import Outcome
from planner_loop_ros.core.recovery.remedies import may_move_cover, why_set_aside
from planner_loop_ros.core.world.layout import DESK
from planner_loop_ros.core.world.scene import Scene


class _Immovable(Exception):
    pass


def _maybe_loaded(scene: Scene, memory: Memory) -> set[str]:
    """After a look from elsewhere, it is not the arm that hides anything."""
    if memory.viewpoints:
        return set()
    held = memory.grasped.id if memory.grasped else ""
    hidden = [each for name, each in scene.missing.items() if each.hidden and name != held]
    under = {each.last_seen.support for each in hidden if not each.covered_by}
    under |= {open_call.step.target for open_call in memory.unverified.values()}
    return {name for name in scene.visible if name in under}


class Agenda:
    def __init__(
        self, grounding: Grounding, memory: Memory, max_failures: int, max_obstacles: int
    ) -> None:
        self._scene, self._spared, self._memory = grounding.scene, grounding.spared, memory
        self._max_failures = max_failures
        self.own = {each.object: each for each in grounding.objectives if each.object}
        """Each object's objective."""
        self.aside: dict[str, tuple[Outcome, str]] = {}
        """By the objective's key."""
        self.open: list[Objective] = []
        self.picks: dict[str, Objective] = {}
        """The objects that may be picked now, each with the objective that it would serve."""
        self.covers: set[str] = set()
        """Those among them that would be moved only to see behind them."""
        self.loaded = _maybe_loaded(self._scene, memory)
        """What may have something on it that the arm hides. Neither picked nor built on."""
        self._must_move: set[str] = set()
        self._in_own_way: set[str] = set()
        """Objects that keep their own target from being cleared."""
        firsts: list[tuple[Objective, list[str]]] = []
        for objective in grounding.objectives:
            if objective.truth == Judgment.MET:
                continue
            if aside := why_set_aside(objective, memory, max_failures):
                self.aside[objective.key] = aside
                continue
            try:
                firsts.append((objective, self._to_move_first(objective, max_obstacles)))
                self.open.append(objective)
            except _Immovable as error:
                self.aside[objective.key] = Outcome.BLOCKED, str(error)
        if not grounding.unfounded:
            self._choose_picks(firsts)
            self.picks = {name: why for name, why in self.picks.items() if name not in self.loaded}

    def immovable(self, name: str) -> str:
        """Why an object in view must not be picked, if there is a reason."""
        if why := self.off_limits(name):
            return why
        if name in self._memory.unpickable:
            return self._memory.unpickable[name].why
        own = self.own.get(name)
        if own and self._memory.failures(own.key) >= self._max_failures:
            return f"{name} has been given up on"
        return ""

    def off_limits(self, name: str) -> str:
        """Why no skill may touch an object in view, if there is a reason."""
        if name in self._spared:
            return f"{name} is to be left alone"
        x, y, _ = self._scene.present[name].center
        zones = self._scene.layout.no_pick
        return next((f"{name} is in the no-pick zone '{zone}'"
                     for zone, area in zones.items() if area.contains(x, y)), "")  # fmt: skip

    def destination(self, name: str) -> str:
        """Where an object that is picked now should go: its target if it can, else the desk."""
        own = self.own.get(name)
        if own and own.key not in self.aside and name not in self._memory.blockers:
            return own.target if self._is_ready(own) else DESK
        spot = self._memory.objects.known[name].spot
        # A bystander stays in its place; the goal may count on that.
        return spot if own is None and spot in self._scene.layout.places else DESK

    def _to_move_first(self, objective: Objective, max_obstacles: int) -> list[str]:
        """The objects that are free to be picked on the way to this objective."""
        name, target, scene = objective.object, objective.target, self._scene
        if objective.impediment == Impediment.HIDDEN:
            return self._uncover(objective, max_obstacles)
        if objective.impediment or name not in scene.visible:
            return []
        roots = [name]
        if not objective.roomy and target in scene.present:
            roots += [other for other in scene.above.get(target, ()) if other != name]
        return self._free_ends(roots, name)

    def _uncover(self, objective: Objective, max_obstacles: int) -> list[str]:
        memory, scene = self._memory, self._scene
        missing = scene.missing.get(objective.object) or scene.missing.get(objective.target)
        cover = missing.covered_by if missing else None
        if cover not in scene.visible or not may_move_cover(objective, memory, max_obstacles):
            return []
        ends = self._free_ends([cover], objective.object)
        self.covers.update(ends)
        return ends

    def _free_ends(self, roots: list[str], wanted: str) -> list[str]:
        ends, reached, queue = [], set(roots), list(roots)
        for name in queue:
            if why := self.immovable(name):
                raise _Immovable(why if name == wanted else f"{wanted} has to wait, and {why}")
            hindering = list(self._scene.above.get(name, ()))
            blocker = self._memory.blockers.get(name)
            if blocker and blocker.until_moved in self._scene.visible:
                hindering.append(blocker.until_moved)
            if not hindering and name in self._scene.visible:
                ends.append(name)
            queue += [other for other in hindering if other not in reached]
            reached.update(hindering)
            if wanted in hindering:
                self._in_own_way.add(wanted)
        if not ends and reached <= self._scene.visible.keys():
            raise _Immovable(f"{' and '.join(sorted(reached))} are in each other's way")
        self._must_move |= reached
        return ends

    def _choose_picks(self, firsts: list[tuple[Objective, list[str]]]) -> None:
        for objective, names in firsts:
            for name in names:
                if name != objective.object or name in self._in_own_way:
                    self.picks.setdefault(name, objective)
        for objective, names in firsts:
            if objective.object in names and self._is_ready(objective):
                self.picks[objective.object] = objective

    def _is_ready(self, objective: Objective) -> bool:
        """Whether its target can take the object now, and will not have to move afterwards."""
        scene, target = self._scene, objective.target
        if not scene.is_object(target):
            return True
        if target not in scene.visible or target in self._must_move or target in self.loaded:
            return False
        if not objective.roomy and set(scene.above.get(target, ())) - {objective.object}:
            return False
        base = self.own.get(target)
        return base is None or base.truth == Judgment.MET or base.key in self.aside
