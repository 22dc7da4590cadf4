"""From goal predicates to objectives, for one observer and one look."""

from collections import defaultdict
from dataclasses import dataclass, replace

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.claims import Claim, Source, colored_places, merge, region_targets
from planner_loop_ros.core.goals.goal import COLORS, Description, Goal, Predicate, Relation
from planner_loop_ros.core.goals.objective import Impediment, Objective, judge, stack_up
from planner_loop_ros.core.goals.selection import Selection, select, unrecognized
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.world import Look
from planner_loop_ros.core.world.history import ObjectHistory, location
from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.core.world.scene import Scene, covered_in_place


@dataclass(frozen=True)
class Grounding:
    scene: Scene
    objectives: tuple[Objective, ...]
    spared: frozenset[str]
    """What the goal excepts, or may except. Never moved."""
    problem: str
    """An ambiguity or a contradiction."""
    undecided: bool
    """Another look is needed to tell which object the task means."""
    unfounded: bool
    """The task names something that has never been seen, so nothing is to be moved."""

    @property
    def met(self) -> bool:
        return all(objective.truth == Judgment.MET for objective in self.objectives)

    @property
    def achievement(self) -> str:
        """Where the goal's objects are, once it is met."""
        groups = defaultdict(list)
        for objective in self.objectives:
            groups[self.scene.whereabouts(objective.object)].append(objective.object)
        facts = [f"{_subject(names, 'is', 'are')} {where}" for where, names in groups.items()]
        return "; ".join(facts) or "there was nothing to move"


def _subject(names: list[str], one: str, several: str) -> str:
    return f"{names[0]} {one}" if len(names) == 1 else f"{len(names)} objects {several}"


def ground(
    goal: Goal, through: int, look: Look, history: ObjectHistory, layout: Layout
) -> Grounding:
    """How subtasks 1 to `through` stand in `look`, which `history` has already observed."""
    covers = covered_in_place(look, history)
    grounder = _Grounder(history, Scene(look, layout, covers))
    problem = ""
    for subtask, number, predicate in goal.numbered(through):
        try:
            grounder.add(predicate, (subtask, number))
        except BadInput as error:
            problem = problem or str(error)
            grounder.doubt((subtask, number), str(error), Impediment.HOPELESS)
    try:
        claims = list(merge(grounder.claims).values())
    except BadInput as error:
        problem, claims = problem or str(error), []
        grounder.doubt((through, 1), str(error), Impediment.HOPELESS)
    scene, objectives = _judge_all(claims, grounder.scene, covers)
    return Grounding(
        scene,
        (*objectives, *grounder.doubts),
        frozenset(grounder.spared - {claim.object for claim in claims}),
        problem,
        grounder.undecided,
        grounder.unfounded,
    )


def _judge_all(
    claims: list[Claim], scene: Scene, covers: dict[str, str]
) -> tuple[Scene, list[Objective]]:
    """A covered object counts as present only while its cover is itself where it belongs."""
    stacks: dict[Source, list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.relation == Relation.STACKED:
            stacks[claim.sources[0]].append(claim)
    plain = [claim for claim in claims if claim.relation != Relation.STACKED]
    while True:
        stacked = [claim for members in stacks.values() for claim in stack_up(members, scene)]
        objectives = [judge(claim, scene) for claim in (*plain, *stacked)]
        if not scene.covered:
            return scene, objectives
        placed = {each.object for each in objectives if each.truth == Judgment.MET}
        vouched = [name for name in scene.covered if covers[name] in placed]
        if len(vouched) == len(scene.covered):
            return scene, objectives
        scene = Scene(scene.look, scene.layout, vouched)


class _Grounder:
    def __init__(self, history: ObjectHistory, scene: Scene) -> None:
        self.history, self.scene = history, scene
        self.claims: list[Claim] = []
        self.doubts: list[Objective] = []
        self.spared: set[str] = set()
        self.undecided = self.unfounded = False

    def doubt(self, source: Source, why: str, impediment: Impediment) -> None:
        self.doubts.append(Objective((source,), "", Judgment.UNKNOWN, why, impediment))

    def add(self, predicate: Predicate, source: Source) -> None:
        what, onto = predicate.what, predicate.onto
        subjects = self._select(what, source, needed=not what.every)
        holders = self._select(onto, source, needed=True) if onto else Selection()
        spared = [self._select(each, source, needed=True) for each in predicate.excepting]
        self.spared.update(name for each in spared for name in (*each.sure, *each.maybe))
        if (onto and not holders.sure) or not all(each.sure for each in spared):
            return
        if what.every:
            self._check_coverage(what, subjects, source)
        left_out = {name for each in spared for name in each.sure}
        if what.every:
            left_out.update(holders.sure)
            for name in sorted({*unrecognized(what, source[0], self.history)} - left_out):
                claim = self._claim(name, predicate, holders.sure, source)
                if not (claim and self._holds_anyway(claim)):
                    why = f"whether {name} is a {what.noun} cannot be told"
                    self.doubt(source, why, Impediment.HOPELESS)
        unclear = []
        for name in (*subjects.sure, *(subjects.maybe if what.every else ())):
            if name in left_out:
                continue
            claim = self._claim(name, predicate, holders.sure, source)
            why, impediment = self._may_be_spared(name, predicate.excepting, spared)
            is_unclear = name in subjects.maybe or name in holders.maybe
            if (is_unclear or impediment) and claim and self._holds_anyway(claim):
                continue
            if is_unclear:
                unclear.append(name)
            elif impediment:
                self.doubt(source, why, impediment)
            elif claim:
                self.claims.append(claim)
            else:
                self._no_color_match(name, predicate, source)
        if unclear:
            why = f"{_subject(unclear, 'needs', 'need')} another look"
            self.doubt(source, why, Impediment.UNSURE)

    def _select(self, description: Description, source: Source, needed: bool) -> Selection:
        found = select(description, source[0], self.history, not self.scene.look.unseen)
        if needed and not found.sure:
            self.unfounded |= not found.glimpsed
            self.undecided |= bool(found.maybe)
            if found.maybe:
                self.doubt(source, f"{description} needs another look", Impediment.UNSURE)
            else:
                self._not_found(description, source, found.glimpsed)
        return found

    def _not_found(self, description: Description, source: Source, glimpsed: bool = False) -> None:
        impediment = (
            Impediment.HIDDEN
            if self.scene.look.unseen
            else Impediment.GONE
            if glimpsed
            else Impediment.ABSENT
        )
        hint = " (only a detector can name one)" if description.label and not glimpsed else ""
        self.doubt(source, f"no {description.noun} can be seen{hint}", impediment)

    def _check_coverage(self, what: Description, subjects: Selection, source: Source) -> None:
        """ "All" is not known while part of the desk is unseen, or if none was ever recognized."""
        scene = self.scene
        for seen in (scene.present[name] for name in scene.above.get(None, ())):
            if what.within in ("", location(seen, scene.layout)) and not scene.has_fallen(seen):
                impediment = Impediment.HIDDEN if seen.still else Impediment.UNSURE
                self.doubt(source, f"something unseen may be under {seen.id}", impediment)
        if (region := scene.look.region(what.within)) and region.absent:
            why = f"the {region.name} is not seen where the cell's file says it is"
            self.doubt(source, why, Impediment.HOPELESS)
        elif region and region.unseen:
            self.doubt(source, f"a part of the {region.name} is out of sight", Impediment.HIDDEN)
        if unseen := scene.look.unseen:
            x, y = unseen[0].at
            self.doubt(
                source, f"the desk near x={x:.2f}, y={y:.2f} is out of sight", Impediment.HIDDEN
            )
        elif what.noun != "object" and not (subjects.sure or subjects.maybe):
            anywhere = select(replace(what, within=""), source[0], self.history, True)
            if not what.within or (what.label and not anywhere.sure):
                self._not_found(what, source)

    def _may_be_spared(
        self, name: str, excepting: tuple[Description, ...], found: list[Selection]
    ) -> tuple[str, Impediment]:
        known = self.history.known[name]
        for description, spared in zip(excepting, found, strict=True):
            if description.every:
                # With nothing to tell it by, it could be one more of them.
                unnamed = not description.within or description.within in known.seen_in
            else:
                # The one that was meant may have come back under another id.
                unnamed = known.first_look > self.history.known[spared.sure[0]].last_look
            fit = Judgment.UNMET if description.within else known.fits(description)
            if fit == Judgment.UNKNOWN or name in spared.maybe:
                impediment = Impediment.UNSURE
            elif fit == Judgment.MET or (unnamed and not known.differs_from(description)):
                impediment = Impediment.HOPELESS
            else:
                continue
            self.spared.add(name)
            return f"{name} may be the {description.noun} that is to be left alone", impediment
        return "", Impediment.NONE

    def _claim(
        self, name: str, predicate: Predicate, holders: tuple[str, ...], source: Source
    ) -> Claim | None:
        relation, onto = predicate.relation, predicate.onto
        if relation in (Relation.MATCHED, Relation.MISMATCHED):
            targets = self._by_color(name, predicate, holders)
            if not targets:
                return None
        else:
            targets = holders or region_targets(predicate, self.scene.layout)
        return Claim(name, relation, targets, (source,), bool(onto), bool(onto and onto.label))

    def _by_color(
        self, name: str, predicate: Predicate, holders: tuple[str, ...]
    ) -> tuple[str, ...]:
        color = self.history.known[name].color
        if color not in COLORS:
            return ()
        by_color = {} if holders else colored_places(predicate.place, self.scene.layout)
        for holder in holders:
            by_color.setdefault(self.history.known[holder].color, []).append(holder)
        if predicate.relation == Relation.MATCHED:
            return tuple(by_color.get(color, ()))
        # Starting from the next color spreads the objects over the holders.
        at = COLORS.index(color)
        others = (*COLORS[at + 1 :], *COLORS[:at])
        return tuple(holder for other in others for holder in by_color.get(other, ()))

    def _no_color_match(self, name: str, predicate: Predicate, source: Source) -> None:
        holder = predicate.onto.noun if predicate.onto else predicate.place or "place"
        if not self.history.known[name].color:
            self.doubt(source, f"the color of {name} is in doubt", Impediment.UNSURE)
            return
        which = "its" if predicate.relation == Relation.MATCHED else "another"
        impediment = (
            Impediment.HIDDEN if predicate.onto and self.scene.look.unseen else Impediment.HOPELESS
        )
        self.doubt(source, f"{name} has no {holder} of {which} color", impediment)

    def _holds_anyway(self, claim: Claim) -> bool:
        return claim.relation != Relation.STACKED and judge(claim, self.scene).truth == Judgment.MET
